import { promisedSize } from "../../base/avro/container-reader.js";
import { forEachAtOnce } from "../../base/concurrency.js";
import type { RecordType } from "../../model/documents/fields.js";
import { fileKey, type LogFile } from "../layout.js";
import type { QuarantinedFile } from "../quarantine.js";
import type { Storage } from "../storage/storage.js";
import { type CleanOptions, cleanFile, type Screened } from "./clean-file.js";
import { isOwn, isTrusted } from "./file-names.js";
import { following, resolveFiles } from "./follow.js";
import type { LogAccess } from "./replace.js";
import { openLogFile } from "./reservations.js";

const LIST_MAX_AGE_MS = 60_000;
const HEADERS_AT_ONCE = 32;
// More than the header of any file in our schemas.
const HEADER_BYTES = 16_384;

async function seemsWhole(storage: Storage, { name, size }: LogFile): Promise<boolean> {
  const stream = await openLogFile(storage, name, HEADER_BYTES);
  try {
    return size >= promisedSize(await stream.peek(HEADER_BYTES));
  } finally {
    await stream.close();
  }
}

/**
 * For a reader other than ours, which would take a file that is cut off between two blocks for a whole one. It reads
 * the headers of our own files, and moves away those that are shorter than they say.
 */
export async function removeCutFiles(
  access: LogAccess,
  type: RecordType,
  files: readonly LogFile[],
): Promise<Screened> {
  const doubtful: LogFile[] = [];
  await forEachAtOnce(
    files.filter(({ baseName }) => isOwn(baseName)),
    HEADERS_AT_ONCE,
    async (file) => {
      if (!(await seemsWhole(access.lake.storage, file))) doubtful.push(file);
    },
  );
  const cleaned = new Map<LogFile, Screened>();
  for (const file of doubtful) cleaned.set(file, await cleanFile(access, type, file));
  return {
    good: files.flatMap((file) => cleaned.get(file)?.good ?? file),
    quarantined: [...cleaned.values()].flatMap(({ quarantined }) => quarantined),
    erased: [...cleaned.values()].reduce((sum, { erased }) => sum + erased, 0),
  };
}

/**
 * Reads other writers' files through, and ours that predate an erasure. One that would break a query is moved away,
 * and one that holds erased people gives way to a cleaned copy.
 */
export async function screenFiles(
  access: LogAccess,
  type: RecordType,
  listed: readonly LogFile[],
  options: CleanOptions,
): Promise<Screened> {
  const { lake, erasures, logger } = access;
  // A listing for each file of ours would double what the bucket costs, and the merge looks again anyway.
  const allOurs = listed.every((file) => isTrusted(file.baseName, erasures.current.version));
  const { version } = await erasures.refresh(allOurs ? LIST_MAX_AGE_MS : 0);
  const quarantined: QuarantinedFile[] = [];
  const read = new Set<string>();
  let erased = 0;
  const good = await following(lake, listed, async (files) => {
    // An interrupted erasure can leave a file beside its copy.
    const byKey = new Map<string, LogFile>();
    for (const file of files) {
      const isSound = isTrusted(file.baseName, version) || read.has(file.name);
      const cleaned = isSound ? undefined : await cleanFile(access, type, file, options);
      quarantined.push(...(cleaned?.quarantined ?? []));
      erased += cleaned?.erased ?? 0;
      for (const kept of cleaned?.good ?? [file]) {
        read.add(kept.name);
        byKey.set(fileKey(kept), kept);
      }
    }
    return resolveFiles(lake, [...byKey.values()]);
  });
  if (erased > 0)
    logger.info({ event: "records_erased", table: type.table, records: erased }, "cleaned new files");
  return { good, quarantined, erased };
}
