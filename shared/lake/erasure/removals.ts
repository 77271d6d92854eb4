// What erasures have removed so far, counted for the request whose people it was.
import * as z from "zod";
import { append } from "../../base/lists.js";
import { ControlObject, readControlFolder } from "../control.js";
import type { Lake } from "../lake.js";
import { newId } from "./plans.js";
import { isForEveryone, openRequests } from "./requests.js";

const COUNTS = "erase-counts/";

/** Rows, records or files that went from one place, for the ids or letters with these digests. */
export interface Removal {
  readonly from: string;
  readonly digests: readonly string[];
  readonly count: number;
}

/** By place. */
export type Counts = Record<string, number>;

const byRequest = z.record(z.string(), z.record(z.string(), z.number()));

export function sumOf(removals: Iterable<readonly [from: string, count: number]>): Counts {
  const total: Counts = {};
  for (const [from, count] of removals) total[from] = (total[from] ?? 0) + count;
  return total;
}

export function countRemovals(removals: readonly Removal[]): Counts {
  return sumOf(removals.map(({ from, count }) => [from, count]));
}

/** Each process adds an object of its own, so none waits for another. */
export async function recordRemovals(lake: Lake, removals: readonly Removal[]): Promise<void> {
  if (removals.length === 0) return;
  const requests = await openRequests(lake);
  const owners = new Map<string, string[]>();
  for (const { id, ids, letters = [] } of requests)
    for (const digest of [...ids.map(({ digest }) => digest), ...letters]) append(owners, digest, id);
  const forEveryone = requests.filter(isForEveryone).map(({ id }) => id);
  const theirs = new Map<string, Removal[]>();
  for (const removal of removals) {
    const named = new Set(removal.digests.flatMap((digest) => owners.get(digest) ?? []));
    for (const id of named.size > 0 ? named : forEveryone) append(theirs, id, removal);
  }
  const counts = Object.fromEntries([...theirs].map(([id, some]) => [id, countRemovals(some)]));
  await new ControlObject(lake, `${COUNTS}${newId()}.json`, byRequest).create(counts);
}

/** `tidy` removes the counts that no open request needs. */
export async function readRemovals(
  lake: Lake,
): Promise<{ of(request: string): Counts; tidy(): Promise<void> }> {
  const stored = await readControlFolder(lake, COUNTS, byRequest);
  return {
    of: (request) => sumOf([...stored.values()].flatMap((counts) => Object.entries(counts[request] ?? {}))),
    async tidy() {
      const open = await openRequests(lake);
      for (const [object, counts] of stored) if (!open.some(({ id }) => id in counts)) await object.delete();
    },
  };
}
