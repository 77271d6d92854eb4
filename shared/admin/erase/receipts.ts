import { planOf, type StoredPlan } from "../../lake/erasure/plans.js";
import { readRemovals, recordRemovals } from "../../lake/erasure/removals.js";
import { closeRequest, openRequests } from "../../lake/erasure/requests.js";
import { sweepRejected } from "../../lake/erasure/sweep-rejected.js";
import type { Runtime } from "../../runtime/runtime.js";
import { countKinds, NOTHING_IN_BUCKET } from "./report.js";
import type { PartOptions } from "./run-parts.js";

export interface Closed {
  readonly receipts: string[];
  /** Quarantined files that are too damaged to search. */
  readonly unreadable: string[];
}

/** For plans whose parts are all done: cleans the dead letters and the quarantine, and gives each request its receipt. */
export async function closePlans(
  runtime: Runtime,
  plans: readonly StoredPlan[],
  { signal, onProgress, onRemoved }: PartOptions,
): Promise<Closed> {
  const { lake, erasures, clock, logger } = runtime;
  const onStep = async (what: string): Promise<void> => {
    signal?.throwIfAborted();
    onProgress?.(`cleaning ${what}`, 0, 0);
  };
  const [list, requests] = [await erasures.refresh(), await openRequests(lake)];
  const letters = requests.flatMap(({ letters = [] }) => letters);
  // Last, since reading the log can add to the quarantine.
  const { removals, unreadable } = await sweepRejected(runtime, { list, letters, onStep });
  await recordRemovals(lake, removals);
  onRemoved?.(removals);

  const removed = await readRemovals(lake);
  for (const request of requests) {
    const plan = plans.find((plan) => plan.requests.includes(request.id));
    if (!plan?.ready) continue;
    const people = countKinds(request.ids);
    await closeRequest(lake, request, {
      finished_at: new Date(clock()).toISOString(),
      list_version: plan.ready.version,
      resumed: plan.resumed.includes(request.id),
      people,
      removed: { ...NOTHING_IN_BUCKET, ...removed.of(request.id) },
    });
    logger.info({ event: "erased", ids: people, version: list.version }, "erased people");
  }
  await removed.tidy();
  for (const { id } of plans) await planOf(lake, id).delete();
  return { receipts: plans.flatMap(({ requests }) => requests).sort(), unreadable };
}
