// Compaction and erasure replace files while others read them. This is the one way to recover from that.
import { type Lake, listFolder, placeKey } from "../lake.js";
import { fileKey, type LogFile } from "../layout.js";
import { ObjectNotFound } from "../storage/storage.js";
import { originalsOf, withMembers, withoutLeftovers } from "./compacted-files.js";
import { isCompacted, isOwn, tallyOf } from "./file-names.js";

/**
 * Names each write whose records the file holds, uniquely in its folder. A rewrite keeps them all, so a reader that
 * remembers these never takes a record twice.
 */
export function writesOf(file: LogFile): string[] {
  return originalsOf(file).map(({ identity }) => identity);
}

/** How many writes it holds. Its name says so, which spares a look-up. */
export function countWrites(file: LogFile): number {
  return isCompacted(file.identity) ? tallyOf([file]).count : 1;
}

/** `writesOf`, made unique in the whole log. */
export function keysOf(file: LogFile): string[] {
  const { recordName, folder } = file;
  return originalsOf(file).map(({ identity }) => fileKey({ recordName, folder, identity }));
}

/** Makes listed files ready to read: each knows its writes, and one that another of them holds is left out. */
export async function resolveFiles(lake: Lake, listed: readonly LogFile[]): Promise<LogFile[]> {
  return withoutLeftovers(await withMembers(lake, listed));
}

/** The files that hold these files' records now: themselves, or what has taken their place. */
export async function currentFiles(lake: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const wanted = new Set((await withMembers(lake, files)).flatMap(keysOf));
  const current: LogFile[] = [];
  for (const place of new Map(files.map((file) => [placeKey(file), file])).values()) {
    for (const file of await resolveFiles(lake, (await listFolder(lake, place)).files))
      if (keysOf(file).some((key) => wanted.has(key))) current.push(file);
  }
  return current;
}

function versionOf({ name, generation }: LogFile): string {
  return `${name} ${generation}`;
}

/**
 * Calls `read` with the files. If it fails for want of one, and they have changed, it is called again with those
 * that hold their records now. `isFileFault` names the errors that a missing file can cause.
 */
export async function following<T>(
  lake: Lake,
  files: readonly LogFile[],
  read: (files: readonly LogFile[]) => Promise<T>,
  isFileFault = (error: unknown): boolean => error instanceof ObjectNotFound,
): Promise<T> {
  try {
    return await read(files);
  } catch (error) {
    if (!isFileFault(error)) throw error;
    const current = await currentFiles(lake, files);
    const before = new Set(files.map(versionOf));
    if (current.length === files.length && current.every((file) => before.has(versionOf(file)))) throw error;
    return following(lake, current, read, isFileFault);
  }
}

/**
 * For after a warehouse has read files by itself: it takes a reservation under a file's name, or no file at all, for
 * one without records. Returns those that are not what they were when listed. Only ours are ever rewritten.
 */
export async function changedSinceListed(lake: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const ours = files.filter(({ baseName }) => isOwn(baseName));
  const present = new Set<string>();
  for (const place of new Map(ours.map((file) => [placeKey(file), file])).values())
    for (const file of (await listFolder(lake, place)).files) present.add(versionOf(file));
  return ours.filter((file) => !present.has(versionOf(file)));
}

/** Those of martsync's own files that have left the log, and whose records no other file holds. */
export async function unaccountedFor(lake: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const ours = await withMembers(
    lake,
    files.filter(({ baseName }) => isOwn(baseName)),
  );
  const held = new Set((await currentFiles(lake, ours)).flatMap(keysOf));
  return ours.filter((file) => keysOf(file).some((key) => !held.has(key)));
}
