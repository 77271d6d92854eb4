import { letterDigest, listDeadLetterFiles, readStoredLetters, removeLetters } from "../dead-letters.js";
import { lettersAreTrusted } from "../log/file-names.js";
import type { LogAccess } from "../log/replace.js";
import { REASON_SUFFIX } from "../quarantine.js";
import type { StoredObject } from "../storage/storage.js";
import { updateObject } from "../storage/update-object.js";
import { type CleanedQuarantine, cleanQuarantined } from "./clean-quarantine.js";
import type { ErasureList } from "./erasure-list.js";
import { deadLetterMentionsErased, namesSomeoneElse } from "./mentions.js";
import type { Removal } from "./removals.js";
import { storeMergedLetters } from "./sieve.js";

// S3 dates an object from the start of its upload.
const LONGEST_UPLOAD_MS = 3_600_000;

export interface RejectedRemovals {
  readonly removals: Removal[];
  /** Quarantined files that were kept, but can't be read far enough to say who is in them. */
  readonly unreadable: string[];
}

interface RejectedSweep {
  readonly list: ErasureList;
  /** The digests of dead letters that go too. */
  readonly letters?: readonly string[];
  /** Only counts. */
  readonly dryRun?: boolean;
  readonly onStep?: (what: string) => Promise<void>;
  readonly skip?: (object: StoredObject) => boolean;
}

async function sweepDeadLetters(
  { lake }: LogAccess,
  { list, letters, dryRun, onStep, skip }: RejectedSweep,
  removed: RejectedRemovals,
): Promise<void> {
  const named = new Set(letters);
  for await (const file of listDeadLetterFiles(lake)) {
    if (skip?.(file)) continue;
    await onStep?.("dead letters");
    const going = new Set<string>();
    for await (const { letter } of readStoredLetters(lake, file)) {
      const byId = list.matchesOf((watched) => deadLetterMentionsErased(watched, letter));
      const digests = byId.length > 0 && !namesSomeoneElse(list, letter) ? byId : [];
      if (named.size > 0 && named.has(letterDigest(letter))) digests.push(letterDigest(letter));
      if (digests.length === 0) continue;
      going.add(letter.data);
      removed.removals.push({ from: "dead_letters", digests, count: 1 });
    }
    if (going.size > 0 && !dryRun) await removeLetters(lake, file, ({ data }) => going.has(data));
  }
}

async function sweepQuarantine(
  access: LogAccess,
  { list, dryRun, onStep, skip }: RejectedSweep,
  removed: RejectedRemovals,
): Promise<void> {
  const { storage, layout } = access.lake;
  for await (const object of storage.list(layout.quarantine)) {
    if (object.name.endsWith(REASON_SUFFIX) || skip?.(object)) continue;
    await onStep?.("quarantine");
    let cleaned: CleanedQuarantine | undefined;
    await updateObject(storage, object.name, async (current) => {
      cleaned = current && (await cleanQuarantined(list, current));
      if (dryRun || !cleaned?.bytes) return undefined;
      if (cleaned.merged) await storeMergedLetters(access, cleaned.merged);
      return cleaned.bytes.length > 0 ? cleaned.bytes : null;
    });
    for (const digests of cleaned?.removed ?? [])
      removed.removals.push({ from: "quarantined_records", digests, count: 1 });
    if (cleaned?.unsure) removed.unreadable.push(object.name);
  }
}

/** Takes everyone on the list out of the quarantine, and out of the dead letters that name nobody else. */
export async function sweepRejected(access: LogAccess, sweep: RejectedSweep): Promise<RejectedRemovals> {
  const removed: RejectedRemovals = { removals: [], unreadable: [] };
  await sweepDeadLetters(access, sweep, removed);
  await sweepQuarantine(access, sweep, removed);
  return removed;
}

/** Sweeps what arrived after the last erasure: dead letters that were in flight, and newly quarantined files. */
export async function sweepLateArrivals(access: LogAccess): Promise<void> {
  const { current: list, changedAt } = access.erasures;
  if (list.version === 0) return;
  const skip = ({ name, createdAt }: StoredObject): boolean =>
    createdAt < changedAt - LONGEST_UPLOAD_MS || lettersAreTrusted(name, list.version);
  await sweepRejected(access, { list, skip });
}
