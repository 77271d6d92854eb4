// Whether a log file still is what it was.
import { crc32 } from "node:zlib";
import { openContainer } from "../../base/avro/container-reader.js";
import { forEachAtOnce } from "../../base/concurrency.js";
import { BadInput } from "../../base/errors.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Lake } from "../lake.js";
import type { FileRecord, LogFile } from "../layout.js";
import { readLogFile } from "../log-reader.js";
import { ObjectNotFound, type Storage } from "../storage/storage.js";
import { manifestOf } from "./compacted-files.js";
import { isTrusted } from "./file-names.js";
import { openLogFile } from "./reservations.js";

const FILES_AT_ONCE = 8;

async function checksumOfFile(storage: Storage, name: string): Promise<number> {
  let checksum = 0;
  for await (const chunk of storage.stream(name)) checksum = crc32(chunk, checksum);
  return checksum;
}

async function checksumOfRecords(storage: Storage, name: string): Promise<number> {
  const stream = await openLogFile(storage, name);
  let checksum = 0;
  try {
    for await (const { bytes } of (await openContainer(stream)).blocks) checksum = crc32(bytes, checksum);
    return checksum;
  } finally {
    await stream.close();
  }
}

async function countRecords(storage: Storage, type: RecordType, name: string): Promise<number> {
  let count = 0;
  for await (const records of readLogFile(storage, type, name)) count += records.length;
  return count;
}

async function unlessUnreadable(reading: Promise<number>): Promise<number | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof BadInput) return undefined;
    throw error;
  }
}

/** Whether two records of a file agree, as far as both go. A cleaned copy has another name, and can't be compared. */
export function agree(a: FileRecord, b: FileRecord): boolean {
  const same = (key: "size" | "checksum"): boolean => (a[key] ?? b[key]) === (b[key] ?? a[key]);
  return a.baseName !== b.baseName || (same("size") && same("checksum"));
}

/** It reads the file unless `recorded` settles the matter. Throws `ObjectNotFound` if it has gone. */
export async function isIntact(
  { storage }: Lake,
  type: RecordType,
  file: LogFile,
  recorded: FileRecord,
): Promise<boolean> {
  if (!agree(file, recorded)) return false;
  const isCopy = file.baseName !== recorded.baseName;
  if (!isCopy && recorded.checksum !== undefined)
    return recorded.checksum === (await checksumOfFile(storage, file.name));
  if (!isCopy && recorded.generation === file.generation) return true;
  const count = await unlessUnreadable(countRecords(storage, type, file.name));
  if (count === undefined) return false;
  // A file of ours from before any erasure is never empty, so it was cut off after its header.
  return count > 0 || recorded.size !== undefined || !isTrusted(file.baseName, 0);
}

/** Holds a compacted file against its manifest, or just reads it if an erasure has rewritten it. */
export async function compactedIsIntact(lake: Lake, type: RecordType, file: LogFile): Promise<boolean> {
  const manifest = await manifestOf(lake, file).read();
  if (manifest?.baseName === file.baseName)
    return manifest.checksum === (await unlessUnreadable(checksumOfRecords(lake.storage, file.name)));
  return (await unlessUnreadable(countRecords(lake.storage, type, file.name))) !== undefined;
}

/** Has the files' marks tell later whether their bytes have changed. A compacted file's manifest does that already. */
export async function withChecksums({ storage }: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const checksums = new Map<LogFile, number>();
  await forEachAtOnce(
    files.filter((file) => !file.members),
    FILES_AT_ONCE,
    async (file) => {
      try {
        checksums.set(file, await checksumOfFile(storage, file.name));
      } catch (error) {
        if (!(error instanceof ObjectNotFound)) throw error;
      }
    },
  );
  return files.map((file) => ({ ...file, checksum: checksums.get(file) }));
}
