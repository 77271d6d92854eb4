// When a feed, which is a document type or a source of tracking calls, has been quiet for too long.
import { DAY_MS, HOUR_MS } from "../../base/time.js";

const LEAST_SILENCE_MS = 6 * HOUR_MS;
/** Twice a shorter gap is under the least silence, so it needn't be remembered. */
const SHORT_GAP_MS = LEAST_SILENCE_MS / 2;
export const USUAL_DAYS = 14;
const LEAST_DAYS = 3;

/** The first and last of a series of arrivals that has only short gaps. */
export type Period = [first: number, last: number];

export interface Silence {
  /** The last arrival. */
  readonly since: number;
  /** How long a silence had to last to count. */
  readonly limit: number;
}

/** Puts periods in order, joins those that are close, and forgets those that no longer say what is usual. */
export function joinPeriods(periods: readonly Period[]): Period[] {
  const joined: Period[] = [];
  for (const [first, last] of periods.toSorted(([a], [b]) => a - b)) {
    const previous = joined.at(-1);
    if (previous && first - previous[1] <= SHORT_GAP_MS) previous[1] = Math.max(previous[1], last);
    else joined.push([first, last]);
  }
  const newest = joined.at(-1)?.[1] ?? 0;
  // Whole days, so that a weekly feed has its three however its hour varies.
  const from = newest - (newest % DAY_MS) - USUAL_DAYS * DAY_MS;
  return joined.filter(([, last]) => last >= from).map(([first, last]) => [Math.max(first, from), last]);
}

/** `periods` are as `joinPeriods` gives them. */
export function silenceOf(periods: readonly Period[], now: number): Silence | undefined {
  const days = new Set<number>();
  let limit = LEAST_SILENCE_MS;
  let since: number | undefined;
  for (const [first, last] of periods) {
    for (let day = Math.floor(first / DAY_MS); day * DAY_MS <= last; day++) days.add(day);
    limit = Math.max(limit, 2 * (first - (since ?? first)));
    since = last;
  }
  return since !== undefined && days.size >= LEAST_DAYS && now - since >= limit
    ? { since, limit }
    : undefined;
}
