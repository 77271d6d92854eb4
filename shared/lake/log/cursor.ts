// What a consumer of the log stores about the files that it has had. Only the catalogue reads the marks.

import { inChunks } from "../../base/chunks.js";
import { append } from "../../base/lists.js";
import type { FileRecord, LogFile } from "../layout.js";
import { originalsOf } from "./compacted-files.js";
import { type Tally, tallyOf } from "./file-names.js";

export type { Tally };

/** How far one consumer has got with one type. */
export interface Cursor {
  /** The folders in which it has had anything. */
  readonly folders: ReadonlySet<string>;
  /** Whether its tallies of the folder add up to this one. It spares the look-up of a folder that hasn't changed. */
  addsUpTo(folder: string, tally: Tally): boolean;
  /** By folder. */
  marksIn(folders: readonly string[]): Promise<ReadonlyMap<string, readonly string[]>>;
}

/** Of a consumer that has had nothing. */
export const START: Cursor = { folders: new Set(), addsUpTo: () => false, marksIn: async () => new Map() };

/** Some files of one folder, to be stored. Tallies add up, so having more files only ever appends. */
export interface Marks extends Tally {
  readonly folder: string;
  readonly marks: readonly string[];
}

function markOf({ identity, baseName, size, checksum, generation }: FileRecord): string {
  // A checksum makes the generation needless.
  return [identity, baseName, size, checksum, checksum === undefined ? generation : ""].join("/");
}

function parseMark(mark: string): FileRecord {
  const [identity = "", baseName = "", size, checksum, ...generation] = mark.split("/");
  return {
    identity,
    baseName,
    size: size ? Number(size) : undefined,
    checksum: checksum ? Number(checksum) : undefined,
    generation: generation.join("/") || undefined,
  };
}

/** What moves a cursor past these files, in groups of at most `size` marks. */
export function marksOf(files: readonly LogFile[], size: number): Marks[][] {
  const originals = files.flatMap((file) =>
    originalsOf(file).map((record) => [file.folder, record] as const),
  );
  return [...inChunks(originals, size)].map((some) => {
    const byFolder = new Map<string, FileRecord[]>();
    for (const [folder, record] of some) append(byFolder, folder, record);
    return [...byFolder].map(([folder, records]) => ({
      folder,
      ...tallyOf(records),
      marks: records.map(markOf),
    }));
  });
}

/** By folder, then by identity. */
export async function recordsIn(
  cursor: Cursor,
  folders: readonly string[],
): Promise<Map<string, Map<string, FileRecord>>> {
  const known = folders.filter((folder) => cursor.folders.has(folder));
  const marks = known.length > 0 ? [...(await cursor.marksIn(known))] : [];
  return new Map(
    marks.map(([folder, some]) => [
      folder,
      new Map(some.map(parseMark).map((record) => [record.identity, record])),
    ]),
  );
}
