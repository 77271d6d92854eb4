import { type Outcome, outcomeOf } from "../../base/outcome.js";
import { ErasureList, Erasures } from "../../lake/erasure/erasure-list.js";
import { otherReplications } from "../../lake/erasure/other-replications.js";
import type { HashedId, IdKind } from "../../lake/erasure/person-id.js";
import { erasureIsUnfinished } from "../../lake/erasure/plans.js";
import type { Counts, Removal } from "../../lake/erasure/removals.js";
import { ErasureListLost } from "../../lake/erasure/stored-list.js";
import type { Lake } from "../../lake/lake.js";
import type { RemovedRows } from "../../tables/run/erasures.js";
import type { MergeOptions } from "../../tables/run/run.js";
import type { Doubtful, TakenId } from "../person/decisions.js";
import type { Who } from "../person/find-people.js";
import type { Subject } from "../person/identifiers.js";
import type { Plan } from "../person/plan.js";

export const NOTHING_IN_BUCKET = { log_files: 0, log_records: 0, dead_letters: 0, quarantined_records: 0 };

export type BucketRemovals = typeof NOTHING_IN_BUCKET & {
  /** Quarantined files that were kept, but can't be read far enough to say who is in them. */
  readonly unreadable: string[];
};

export interface EraseOptions extends Pick<MergeOptions, "onProgress" | "signal" | "deadline"> {
  /** Read every log file for everyone on the list, and don't go by what the warehouse says. */
  readonly allFiles?: boolean;
  /** The user's own name for the request, which its receipt keeps. */
  readonly reference?: string;
  /** Who asked for it, which the receipt keeps. */
  readonly by?: string;
  /** What the request says of each person, where that is more than its ids, or they are of several people. */
  readonly subjects?: readonly Subject[];
  /** Instead: those whom the platform deleted before this time. */
  readonly deletedBefore?: number;
  /** What was confirmed. Without it, the request is recorded first, and then resolved. */
  readonly plan?: Plan;
}

export interface EraseResult {
  /** How many of each kind, those merged with the given ones included. */
  readonly ids: Record<IdKind, number>;
  readonly tables: RemovedRows;
  readonly bucket: BucketRemovals;
  /** The given ids that matched nothing. They are erased all the same, for whatever comes later. */
  readonly not_found: string[];
  /** The identifiers among those. They have no user point to put on the list, so nothing is kept out for them. */
  readonly led_to_nobody?: string[];
  /** Each id that is erased, with the reason. */
  readonly taken: TakenId[];
  /** What may be theirs or someone else's, and was left alone. */
  readonly doubtful: Doubtful[];
  /** Clauses that say where they could not be looked for. */
  readonly unsearched: string[];
  /** Whom it found. Absent if another process resolved the request. */
  readonly who?: Who;
  /** The paths of the bucket's other replications, which have yet to erase them. */
  readonly other_replications: string[];
  /** The ids of the receipts that were written. */
  readonly receipts: string[];
  /** Nothing was changed, and the counts are of what would go. */
  readonly dry_run: boolean;
}

export function countKinds(ids: readonly Pick<HashedId, "kind">[]): Record<IdKind, number> {
  const counts = { user_point: 0, user: 0, anonymous: 0, device: 0 };
  for (const { kind } of ids) counts[kind]++;
  return counts;
}

export function notFound(
  given: readonly HashedId[],
  removals: readonly Pick<Removal, "digests">[],
): string[] {
  const found = new Set(removals.flatMap(({ digests }) => digests));
  return given.filter(({ digest }) => !found.has(digest)).flatMap(({ id }) => id ?? []);
}

export function byPlace(removed: Counts, unreadable: string[]): Pick<EraseResult, "tables" | "bucket"> {
  const { log_files, log_records, dead_letters, quarantined_records, ...tables } = {
    ...NOTHING_IN_BUCKET,
    ...removed,
  };
  return { tables, bucket: { log_files, log_records, dead_letters, quarantined_records, unreadable } };
}

/** The bucket's other replications that haven't erased all of these. Without any, each may know whom we don't. */
export async function otherPaths(lake: Lake, people: readonly Pick<HashedId, "digest">[]): Promise<string[]> {
  const paths: string[] = [];
  for (const other of await otherReplications(lake)) {
    const list = await new Erasures(other).read().catch((error: unknown) => {
      if (!(error instanceof ErasureListLost)) throw error;
      return ErasureList.EMPTY;
    });
    const listed = people.length > 0 && people.every(({ digest }) => list.until(digest) === Infinity);
    if (!listed || (await erasureIsUnfinished(other))) paths.push(other.layout.root.slice(0, -1));
  }
  return paths;
}

export interface EraseReport extends EraseResult, Outcome {}

/** `doubts` is more than the result names if another process resolved the request. */
export function withOutcome(result: EraseResult, doubts = result.doubtful.length): EraseReport {
  const { ids, bucket, not_found, led_to_nobody = [], other_replications } = result;
  const warn = (count: number, what: string): string | false => count > 0 && `${what}: ${count}`;
  const undone = [
    ...result.unsearched,
    warn(doubts, "doubtful ids that were left alone"),
    warn(led_to_nobody.length, "identifiers that led to nobody"),
    warn(bucket.unreadable.length, "quarantined files that are too damaged to search"),
    warn(other_replications.length, "other replications in the bucket that have yet to erase them"),
  ];
  const didSomething =
    Object.values(ids).some((count) => count > 0) || bucket.dead_letters > 0 || !undone.some(Boolean);
  const noticed = [warn(not_found.length - led_to_nobody.length, "ids of which nothing was held")];
  return { ...result, ...outcomeOf({ didSomething, undone, noticed }) };
}
