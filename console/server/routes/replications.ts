import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { SegmentSizes } from "../../../shared/api.js";
import { withoutSecrets } from "../../../shared/base/redact.js";
import { change, pageOf, paging } from "../../contract/common.js";
import { mergeRun, replication, segmentSizes, switched } from "../../contract/replications.js";
import { ifNoBucket, Refusal } from "../refusal.js";
import type { Router } from "../router.js";
import { segmentNames } from "../segment-names.js";
import type { ServedReplication } from "../served-replication.js";
import { shownProblems } from "../status.js";

const COUNT_PATIENCE_MS = 2000;

const counting = new WeakMap<ServedReplication, Promise<unknown>>();

/** DuckDB bills nothing, so there they are counted again unasked. The answer doesn't wait for a merge. */
async function readSizes(served: ServedReplication): Promise<SegmentSizes> {
  const { config, console } = served.mart;
  const kept = await console.segmentSizes();
  if (!kept.stale || config.warehouse.type !== "duckdb") return kept;
  if (!counting.has(served)) {
    const count = console.countSegmentSizes().catch(ifNoBucket(null));
    const patience = sleep(COUNT_PATIENCE_MS, undefined, { ref: false });
    counting.set(served, Promise.race([count.finally(() => counting.delete(served)), patience]));
  }
  await counting.get(served);
  return console.segmentSizes();
}

export function addReplicationRoutes(router: Router): void {
  router.add(
    "get",
    "/replications",
    { summary: "Every replication, with its status", answer: z.array(replication) },
    () => router.replications.describeAll(),
  );
  router.add(
    "get",
    "/replications/{id}",
    {
      summary:
        "One replication. With fresh, which only an operator's request heeds, its warehouse is asked again.",
      query: z.object({ fresh: z.enum(["true", "false"]).optional() }),
      answer: replication,
    },
    ({ param, query, user }) => {
      const served = router.replications.all.find(({ identity }) => identity.id === param("id"));
      if (query.fresh === "true") served?.status.forget({ warehouse: user.role === "operator" });
      return router.replications.describe(param("id"));
    },
  );
  router.add(
    "post",
    "/replications/{id}/activate",
    {
      summary: "Check it, then start delivery. A failed check gives 409, with the problems.",
      answer: switched,
    },
    async ({ replication, user }) => {
      const { status, outcome, checks_passed, problems, warnings } = await replication.mart.activate();
      replication.status.forget({ warehouse: true });
      const details = { problems: shownProblems(problems) };
      if (!checks_passed) throw new Refusal(409, "a check failed, so nothing was changed", details);
      await replication.record(
        user,
        problems.length > 0 ? "Activated a part of the replication" : "Activated the replication",
      );
      if (problems.length > 0) throw new Refusal(409, "not every part could be started", details);
      return { id: replication.identity.id, status, outcome, warnings: warnings.map(withoutSecrets) };
    },
  );
  router.add(
    "post",
    "/replications/{id}/pause",
    { summary: "Stop delivery and the scheduled jobs", answer: switched },
    async ({ replication, user }) => {
      const { problems, ...report } = await replication.mart.pause();
      await replication.record(
        user,
        problems.length > 0 ? "Tried to pause the replication" : "Paused the replication",
      );
      if (problems.length > 0)
        throw new Refusal(409, "not every part could be stopped", { problems: shownProblems(problems) });
      return { id: replication.identity.id, ...report };
    },
  );
  router.add(
    "get",
    "/replications/{id}/merges",
    { summary: "The recent merges, oldest first, whoever started them", answer: z.array(mergeRun) },
    ({ replication }) => replication.mart.mergeRuns(),
  );
  router.add(
    "get",
    "/replications/{id}/segments",
    { summary: "The 100 largest segments' sizes over 90 days, as last counted", answer: segmentSizes },
    async ({ replication }) => {
      const sizes = await readSizes(replication);
      const names = await segmentNames(replication.mart);
      return {
        ...sizes,
        segments: sizes.segments.map((one) => ({ ...one, name: names.get(one.segment_id) ?? null })),
      };
    },
  );
  router.add(
    "get",
    "/replications/{id}/changes",
    {
      summary: "What was changed in a console, by whom and when, newest first",
      query: paging,
      answer: pageOf(change),
    },
    ({ replication, query }) => replication.changes.page(query.offset, query.limit),
  );
}
