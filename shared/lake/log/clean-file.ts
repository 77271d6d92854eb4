// Reads a log file through, and takes out of the log what must not be in it: erased people, and broken files.
import { openContainer } from "../../base/avro/container-reader.js";
import { BadInput } from "../../base/errors.js";
import type { LogRecord, RecordType } from "../../model/documents/fields.js";
import { convertLogFile } from "../convert-log-file.js";
import { cleanContainer } from "../erasure/clean-container.js";
import type { ErasureList } from "../erasure/erasure-list.js";
import { matchesErasureList } from "../erasure/erasure-match.js";
import type { BlockSearch } from "../erasure/file-search.js";
import type { LogFile } from "../layout.js";
import { readRecords } from "../log-reader.js";
import { type QuarantinedFile, quarantine } from "../quarantine.js";
import { resolvesToReference } from "../record-check.js";
import { findObject, ObjectNotFound, type Storage } from "../storage/storage.js";
import { cleanedBaseName } from "./file-names.js";
import { type LogAccess, storeReplacement } from "./replace.js";
import { openLogFile } from "./reservations.js";

export interface Screened {
  /** What stands for the files in the log now. */
  readonly good: LogFile[];
  readonly quarantined: QuarantinedFile[];
  /** How many records of erased people were taken out. */
  readonly erased: number;
}

export interface CleanOptions {
  /** Also rewrite a file that Avro's schema resolution would reject. */
  readonly convert?: boolean;
  /** For a file that is known to be sound: at this version of the list, only these blocks can hold anyone on it. */
  readonly only?: { readonly version: number; readonly mayHold: BlockSearch };
  /** Is told the digest of each id that matches. */
  readonly onMatch?: (digest: string) => void;
}

/** Nothing if the file can stay as it is. */
async function copyOf(
  storage: Storage,
  list: ErasureList,
  type: RecordType,
  name: string,
  { convert, only }: CleanOptions,
): Promise<{ bytes: Buffer; removed: number } | undefined> {
  const mayHold = only?.version === list.version ? only.mayHold : undefined;
  if (!mayHold) {
    const isErased = (record: LogRecord): boolean => matchesErasureList(list, record);
    const stream = await openLogFile(storage, name);
    let affected = false;
    try {
      const container = await openContainer(stream);
      if (convert && !resolvesToReference(type, container.schema))
        return await convertLogFile(storage, type, name, isErased);
      for await (const records of readRecords(type, container)) affected ||= records.some(isErased);
    } finally {
      await stream.close();
    }
    if (!affected) return undefined;
  }
  const { bytes, removed, damage } = await cleanContainer(list, await openLogFile(storage, name), mayHold);
  if (damage || !bytes) throw damage;
  return removed > 0 ? { bytes, removed } : undefined;
}

export async function moveToQuarantine(
  { lake, clock, logger }: LogAccess,
  { file, reason }: { readonly file: LogFile; readonly reason: string },
): Promise<QuarantinedFile[]> {
  const moved = await quarantine(lake, file, reason, clock());
  if (!moved) return [];
  logger.error({ event: "file_quarantined", ...moved }, "moved a broken file to quarantine");
  return [moved];
}

/** Goes by the erasure list as last seen, or a newer one. Throws `ObjectNotFound` if the file has been replaced. */
export async function cleanFile(
  access: LogAccess,
  type: RecordType,
  file: LogFile,
  options: CleanOptions = {},
): Promise<Screened> {
  const { storage } = access.lake;
  for (;;) {
    const { current } = access.erasures;
    const list = options.onMatch ? current.watched(options.onMatch) : current;
    let copy: Awaited<ReturnType<typeof copyOf>>;
    try {
      copy = await copyOf(storage, list, type, file.name, options);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      const quarantined = await moveToQuarantine(access, { file, reason: error.message });
      if (quarantined.length === 0) throw new ObjectNotFound(file.name);
      return { good: [], quarantined, erased: 0 };
    }
    if (!copy) return { good: [file], quarantined: [], erased: 0 };
    // It is written even when empty, so that the original doesn't count as lost.
    const baseName = cleanedBaseName(file, list.version);
    const cleaned = await storeReplacement(access, { type, input: file, baseName, bytes: copy.bytes, list });
    if (cleaned) {
      await storage.delete(file.name, file.generation);
      return { good: [{ ...cleaned, members: file.members }], quarantined: [], erased: copy.removed };
    }
    if ((await findObject(storage, file.name))?.generation !== file.generation)
      throw new ObjectNotFound(file.name);
  }
}
