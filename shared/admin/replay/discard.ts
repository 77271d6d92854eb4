import {
  type DeadLetter,
  listDeadLetterFiles,
  readStoredLetters,
  removeLetters,
} from "../../lake/dead-letters.js";
import type { Lake } from "../../lake/lake.js";
import type { StoredObject } from "../../lake/storage/storage.js";

/** The letters to discard. Without `codes`, all of them. */
export interface Found {
  readonly codes: readonly string[] | undefined;
  readonly files: readonly StoredObject[];
  readonly count: number;
}

function hasCode(codes: Found["codes"], { code }: DeadLetter): boolean {
  return !codes || codes.includes(code);
}

export async function findLetters(
  lake: Lake,
  codes: Found["codes"],
  onProgress?: (count: number) => void,
): Promise<Found> {
  const found = { codes, files: [] as StoredObject[], count: 0 };
  for await (const file of listDeadLetterFiles(lake)) {
    let count = 0;
    for await (const { letter } of readStoredLetters(lake, file)) if (hasCode(codes, letter)) count++;
    if (count > 0) found.files.push(file);
    found.count += count;
    onProgress?.(found.count);
  }
  return found;
}

/** Removes dead letters for good, and returns how many. Those that arrived after they were found stay. */
export async function discard(
  lake: Lake,
  { codes, files }: Found,
  onProgress?: (count: number) => void,
): Promise<number> {
  let discarded = 0;
  for (const file of files) {
    discarded += await removeLetters(lake, file, (letter) => hasCode(codes, letter));
    onProgress?.(discarded);
  }
  return discarded;
}
