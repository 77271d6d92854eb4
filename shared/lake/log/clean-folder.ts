import { forEachAtOnce } from "../../base/concurrency.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { LogFile } from "../layout.js";
import { ObjectNotFound } from "../storage/storage.js";
import { type CleanOptions, cleanFile } from "./clean-file.js";
import { withMembers } from "./compacted-files.js";
import { writesOf } from "./follow.js";
import { type LogAccess, listAfterStaleRewrites } from "./replace.js";

const MAX_LISTINGS = 20;
const SMALL_FILES_AT_ONCE = 8;
// A file's copy is held in memory.
const LARGE_FILES_AT_ONCE = 2;
const LARGE_BYTES = 16 * 1024 * 1024;

export interface FolderCleaning {
  /** The identities of the files to clean. Whatever has been made from them since counts too. Absent for all. */
  readonly among?: readonly string[];
  /** Is called before each file, and says how to clean it. It may throw to stop there. */
  willClean(file: LogFile): Promise<CleanOptions>;
}

/** Also the inputs that a compaction has yet to remove, since they hold the same records. */
function sharingWrites(files: readonly LogFile[], among: readonly string[] | undefined): readonly LogFile[] {
  if (!among) return files;
  const wanted = new Set(among);
  for (const write of files.filter(({ identity }) => wanted.has(identity)).flatMap(writesOf))
    wanted.add(write);
  return files.filter((file) => writesOf(file).some((write) => wanted.has(write)));
}

/** Once it resolves, nobody on the erasure list is in these files, or in any that is or will be made from them. */
export async function cleanFolder(
  access: LogAccess,
  type: RecordType,
  folder: string,
  { among, willClean }: FolderCleaning,
): Promise<void> {
  const { lake, erasures } = access;
  const done = new Set<string>();
  for (let listings = 1; ; listings++) {
    const listed = await listAfterStaleRewrites(
      lake,
      { recordName: type.recordName, folder },
      await erasures.refresh(),
    );
    const files = sharingWrites(await withMembers(lake, listed.files), among).filter(
      ({ name }) => !done.has(name),
    );
    const atOnce = files.some(({ size }) => size > LARGE_BYTES) ? LARGE_FILES_AT_ONCE : SMALL_FILES_AT_ONCE;
    try {
      return await forEachAtOnce(files, atOnce, async (file) => {
        const outcome = await cleanFile(access, type, file, await willClean(file));
        for (const { name } of outcome.good) done.add(name);
      });
    } catch (error) {
      if (!(error instanceof ObjectNotFound) || listings === MAX_LISTINGS) throw error;
    }
  }
}
