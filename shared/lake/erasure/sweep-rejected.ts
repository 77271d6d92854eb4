import {
  type DeadLetter,
  letterDigest,
  listDeadLetterFiles,
  readStoredLetters,
  removeLetters,
} from "../dead-letters.js";
import type { Lake } from "../lake.js";
import { lettersAreTrusted } from "../log/file-names.js";
import { REASON_SUFFIX } from "../quarantine.js";
import type { StoredObject } from "../storage/storage.js";
import { updateObject } from "../storage/update-object.js";
import { type CleanedQuarantine, cleanQuarantined } from "./clean-quarantine.js";
import type { ErasureList, Erasures } from "./erasure-list.js";
import { deadLetterMentionsErased } from "./mentions.js";

// S3 dates an object from the start of its upload.
const LONGEST_UPLOAD_MS = 3_600_000;

export interface RejectedRemovals {
  dead_letters: number;
  quarantined_records: number;
  /** Quarantined files that were kept, but can't be read far enough to say who is in them. */
  readonly unreadable: string[];
}

interface RejectedSweep {
  readonly lake: Lake;
  readonly list: ErasureList;
  /** The digests of dead letters that go too. */
  readonly letters?: readonly string[];
  /** Only counts. */
  readonly dryRun?: boolean;
  readonly onStep?: (what: string) => Promise<void>;
  readonly skip?: (object: StoredObject) => boolean;
}

async function sweepDeadLetters(
  { lake, list, letters, dryRun, onStep, skip }: RejectedSweep,
  removed: RejectedRemovals,
): Promise<void> {
  const named = new Set(letters);
  for await (const file of listDeadLetterFiles(lake)) {
    if (skip?.(file)) continue;
    await onStep?.("dead letters");
    const goes = (letter: DeadLetter): boolean =>
      deadLetterMentionsErased(list, letter) || (named.size > 0 && named.has(letterDigest(letter)));
    if (!dryRun) removed.dead_letters += await removeLetters(lake, file, goes);
    else
      for await (const { letter } of readStoredLetters(lake, file)) if (goes(letter)) removed.dead_letters++;
  }
}

async function sweepQuarantine(
  { lake, list, dryRun, onStep, skip }: RejectedSweep,
  removed: RejectedRemovals,
): Promise<void> {
  const { storage, layout } = lake;
  for await (const object of storage.list(layout.quarantine)) {
    if (object.name.endsWith(REASON_SUFFIX) || skip?.(object)) continue;
    await onStep?.("quarantine");
    let cleaned: CleanedQuarantine | undefined;
    await updateObject(storage, object.name, async (current) => {
      cleaned = current && (await cleanQuarantined(list, current));
      if (dryRun || !cleaned?.bytes) return undefined;
      return cleaned.bytes.length > 0 ? cleaned.bytes : null;
    });
    removed.quarantined_records += cleaned?.removed ?? 0;
    if (cleaned?.unsure) removed.unreadable.push(object.name);
  }
}

/** Takes everyone on the list out of the dead letters and the quarantine. */
export async function sweepRejected(sweep: RejectedSweep): Promise<RejectedRemovals> {
  const removed: RejectedRemovals = { dead_letters: 0, quarantined_records: 0, unreadable: [] };
  await sweepDeadLetters(sweep, removed);
  await sweepQuarantine(sweep, removed);
  return removed;
}

/** Sweeps what arrived after the last erasure: dead letters that were in flight, and newly quarantined files. */
export async function sweepLateArrivals(lake: Lake, erasures: Erasures): Promise<void> {
  const { current: list, changedAt } = erasures;
  if (list.version === 0) return;
  const skip = ({ name, createdAt }: StoredObject): boolean =>
    createdAt < changedAt - LONGEST_UPLOAD_MS || lettersAreTrusted(name, list.version);
  await sweepRejected({ lake, list, skip });
}
