import { type EraseReport, type ErasureReceipt, type Mart, outcomeOf } from "../../../shared/api.js";
import { pageOf, paging } from "../../contract/common.js";
import { job } from "../../contract/jobs.js";
import { erasure, type Receipt, receipt, who } from "../../contract/people.js";
import { counted, sum } from "../../numbers.js";
import type { Ending } from "../jobs.js";
import { idsOf } from "../person-ids.js";
import { ifNoBucket, Refusal } from "../refusal.js";
import type { Router } from "../router.js";

function endingOf(report: EraseReport): Ending<"erase"> & Ending<"erase_preview"> {
  const { ids, tables, other_replications, receipts, dry_run } = report;
  const { unreadable, ...bucket } = report.bucket;
  const found = report.not_found.length === 0;
  const rows = counted(sum(Object.values(tables)), "row");
  const records = counted(bucket.log_records + bucket.dead_letters + bucket.quarantined_records, "record");
  const outcome = outcomeOf({
    didSomething: found,
    undone: [
      unreadable.length > 0 &&
        `${counted(unreadable.length, "file")} can't be read, and may hold more; "martsync erase --dry-run" names them`,
      other_replications.length > 0 && "the bucket's other replications are not cleaned",
    ],
  });
  return {
    result: { ...outcome, found, ids, tables, bucket, other_replications, receipts },
    summary: found
      ? `${rows} and ${records} in the bucket ${dry_run ? "would be" : "were"} erased.`
      : "Nothing is held about them.",
  };
}

async function newestReceipts(mart: Mart): Promise<Receipt[]> {
  const stored = await mart.erasureReceipts().catch(ifNoBucket<ErasureReceipt[]>([]));
  return stored.reverse().map((one) => ({ ...one, ids: [...(one.identifiers ?? []), ...one.ids] }));
}

export function addErasureRoutes(router: Router): void {
  const path = "/replications/{id}";
  router.add(
    "post",
    `${path}/people/erase-preview`,
    { summary: "Start counting what an erasure would remove", body: who, answer: job, status: 202 },
    async ({ replication, user, body }) => {
      const ids = await idsOf(replication.mart, body);
      return replication.startJob(user, "erase_preview", "Started a dry run of an erasure", async (options) =>
        endingOf(await replication.mart.erase({ ...ids, ...options, dryRun: true })),
      );
    },
  );
  router.add(
    "post",
    `${path}/people/erase`,
    { summary: "Start erasing them for good", body: erasure, answer: job, status: 202 },
    async ({ replication, user, body }) => {
      const ids = await idsOf(replication.mart, body);
      const reference = body.reference || undefined;
      return replication.startJob(user, "erase", "Started erasing a person", async (options) =>
        endingOf(await replication.mart.erase({ ...ids, ...options, reference })),
      );
    },
  );
  router.add(
    "get",
    `${path}/receipts`,
    {
      summary: "The erasures' receipts, newest first",
      query: paging,
      answer: pageOf(receipt),
      personal: true,
    },
    async ({ replication, query: { offset, limit } }) => {
      const receipts = await newestReceipts(replication.mart);
      return { items: receipts.slice(offset, offset + limit), more: receipts.length > offset + limit };
    },
  );
  router.add(
    "get",
    `${path}/receipts/{receipt}`,
    { summary: "One receipt", answer: receipt, personal: true },
    async ({ replication, param }) => {
      const found = (await newestReceipts(replication.mart)).find(({ id }) => id === param("receipt"));
      if (!found) throw new Refusal(404, "there is no such receipt");
      return found;
    },
  );
}
