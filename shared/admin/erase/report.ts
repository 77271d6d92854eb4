import { otherReplications } from "../../lake/erasure/other-replications.js";
import type { HashedId, IdKind } from "../../lake/erasure/person-id.js";
import type { LogRemovals } from "../../lake/erasure/plans.js";
import type { RejectedRemovals } from "../../lake/erasure/sweep-rejected.js";
import type { Lake } from "../../lake/lake.js";
import type { RemovedRows } from "../../tables/run/erasures.js";
import type { MergeOptions } from "../../tables/run/run.js";
import type { Who } from "../person/find-people.js";
import type { Identifier } from "../person/identifiers.js";

export type BucketRemovals = LogRemovals & RejectedRemovals;

export interface EraseOptions extends Pick<MergeOptions, "onProgress" | "signal" | "deadline"> {
  /** Read every log file for everyone on the list, and don't go by what the warehouse says. */
  readonly allFiles?: boolean;
  /** The user's own name for the request, which its receipt keeps. */
  readonly reference?: string;
  /** What led to the ids, for the receipt. With it, a request that found nobody gets one too. */
  readonly asked?: { readonly identifiers: readonly Identifier[]; readonly before?: number };
}

export interface EraseReport {
  /** How many of each kind, those merged with the given ones included. */
  readonly ids: Record<IdKind, number>;
  readonly tables: RemovedRows;
  readonly bucket: BucketRemovals;
  /** The given ids that matched nothing. They are erased all the same, for whatever comes later. */
  readonly not_found: string[];
  /** The identifiers among those. They have no user point to put on the list, so nothing is kept out for them. */
  readonly led_to_nobody?: string[];
  /** In a dry run, whom it found. */
  readonly who?: Who;
  /** The paths of the bucket's other replications, which were not cleaned. */
  readonly other_replications: string[];
  /** The ids of the receipts that were written. */
  readonly receipts: string[];
  /** Nothing was changed, and the counts are of what would go. */
  readonly dry_run: boolean;
}

export function countKinds(ids: readonly HashedId[]): Record<IdKind, number> {
  const counts = { user_point: 0, user: 0, anonymous: 0, device: 0 };
  for (const { kind } of ids) counts[kind]++;
  return counts;
}

/** `found` holds digests. */
export function notFound(given: readonly HashedId[], found: ReadonlySet<string>): string[] {
  return given.filter(({ digest }) => !found.has(digest)).flatMap(({ id }) => id ?? []);
}

export async function otherPaths(lake: Lake): Promise<string[]> {
  return (await otherReplications(lake)).map(({ layout }) => layout.root.slice(0, -1));
}
