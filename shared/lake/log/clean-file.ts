// Reads a log file through, and takes out of the log what must not be in it: erased people, and broken files.
import { openContainer } from "../../base/avro/container-reader.js";
import { BadInput } from "../../base/errors.js";
import type { RecordType } from "../../model/documents/fields.js";
import { convertLogFile } from "../convert-log-file.js";
import { cleanContainer } from "../erasure/clean-container.js";
import type { ErasureList } from "../erasure/erasure-list.js";
import type { BlockSearch } from "../erasure/file-search.js";
import { Sieve, storeMergedLetters } from "../erasure/sieve.js";
import type { LogFile } from "../layout.js";
import { readRecords } from "../log-reader.js";
import { type QuarantinedFile, quarantine } from "../quarantine.js";
import { resolvesToReference } from "../record-check.js";
import { findObject, ObjectNotFound, type Storage } from "../storage/storage.js";
import { cleanedBaseName, isOwn } from "./file-names.js";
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
  /** Is told, for each record that went, the digests of its ids that are on the list. */
  readonly onErased?: (records: readonly string[][]) => void;
}

/** Nothing if the file can stay as it is. */
async function copyOf(
  storage: Storage,
  list: ErasureList,
  type: RecordType,
  { name, baseName, createdAt }: LogFile,
  { convert, only }: CleanOptions,
): Promise<{ bytes: Buffer; sieve: Sieve } | undefined> {
  // Our own writers have looked for late records already.
  const newSieve = (): Sieve => new Sieve(list, isOwn(baseName) ? undefined : createdAt);
  const mayHold = only?.version === list.version ? only.mayHold : undefined;
  if (!mayHold) {
    const sieve = newSieve();
    const stream = await openLogFile(storage, name);
    let affected = false;
    try {
      const container = await openContainer(stream);
      if (convert && !resolvesToReference(type, container.schema))
        return { bytes: await convertLogFile(storage, type, name, sieve.drops), sieve };
      for await (const records of readRecords(type, container)) affected ||= records.some(sieve.drops);
    } finally {
      await stream.close();
    }
    if (!affected) return undefined;
  }
  const sieve = newSieve();
  const { bytes, damage } = await cleanContainer(sieve, await openLogFile(storage, name), mayHold);
  if (damage || !bytes) throw damage;
  return sieve.dropped.length > 0 ? { bytes, sieve } : undefined;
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
    const list = access.erasures.current;
    let copy: Awaited<ReturnType<typeof copyOf>>;
    try {
      copy = await copyOf(storage, list, type, file, options);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      const quarantined = await moveToQuarantine(access, { file, reason: error.message });
      if (quarantined.length === 0) throw new ObjectNotFound(file.name);
      return { good: [], quarantined, erased: 0 };
    }
    if (!copy) return { good: [file], quarantined: [], erased: 0 };
    await storeMergedLetters(access, copy.sieve.merged);
    // It is written even when empty, so that the original doesn't count as lost.
    const baseName = cleanedBaseName(file, list.version);
    const cleaned = await storeReplacement(access, { type, input: file, baseName, bytes: copy.bytes, list });
    if (cleaned) {
      await storage.delete(file.name, file.generation);
      const { dropped } = copy.sieve;
      options.onErased?.(dropped);
      return { good: [{ ...cleaned, members: file.members }], quarantined: [], erased: dropped.length };
    }
    if ((await findObject(storage, file.name))?.generation !== file.generation)
      throw new ObjectNotFound(file.name);
  }
}
