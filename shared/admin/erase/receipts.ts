import type { ErasureList } from "../../lake/erasure/erasure-list.js";
import { distinctIds } from "../../lake/erasure/person-id.js";
import { planOf, readCounts, type StoredPlan } from "../../lake/erasure/plans.js";
import { closeRequest, openRequests } from "../../lake/erasure/requests.js";
import { sweepRejected } from "../../lake/erasure/sweep-rejected.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { RemovedRows } from "../../tables/run/erasures.js";
import { countKinds, type EraseOptions, type EraseReport } from "./report.js";

export type Closed = Pick<EraseReport, "ids" | "tables" | "bucket" | "receipts">;

/** For plans whose parts are all done: cleans the dead letters and the quarantine, and gives each request its receipt. */
export async function closePlans(
  { lake, clock, logger }: Runtime,
  plans: readonly StoredPlan[],
  list: ErasureList,
  { signal, onProgress }: EraseOptions,
): Promise<Closed> {
  const onStep = async (what: string): Promise<void> => {
    signal?.throwIfAborted();
    onProgress?.(`cleaning ${what}`, 0, 0);
  };
  // Last, since reading the log can add to the quarantine.
  const { unreadable, ...rejected } = await sweepRejected({
    lake,
    list,
    letters: plans.flatMap(({ letters }) => letters),
    onStep,
  });
  const counts = await readCounts(lake);
  const ids = countKinds(distinctIds(plans.flatMap((plan) => plan.ids)));
  const tables: RemovedRows = {};
  for (const [table, rows] of plans.flatMap(({ ready }) => Object.entries(ready?.tables ?? {})))
    tables[table] = (tables[table] ?? 0) + rows;

  for (const request of await openRequests(lake)) {
    const plan = plans.find(({ requests }) => requests.includes(request.id));
    if (!plan?.ready) continue;
    await closeRequest(lake, request, {
      finished_at: new Date(clock()).toISOString(),
      list_version: plan.ready.version,
      resumed: plan.resumed || plans.length > 1,
      doubtful: request.doubtful ?? plan.doubtful,
      people: ids,
      removed: { ...tables, ...counts.total, ...rejected },
    });
  }
  await counts.clear();
  for (const { id } of plans) await planOf(lake, id).delete();
  logger.info({ event: "erased", ids, version: list.version }, "erased people");
  const receipts = plans.flatMap(({ requests }) => requests).sort();
  return { ids, tables, bucket: { ...counts.total, ...rejected, unreadable }, receipts };
}
