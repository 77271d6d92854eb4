import * as z from "zod";
import type { EraseReport, ErasureReceipt, Mart } from "../../../shared/api.js";
import { counted, sum } from "../../../shared/base/numbers.js";
import { pageOf } from "../../contract/common.js";
import { job } from "../../contract/jobs.js";
import { dryRun, erasure, receipt, receiptQuery, unfinishedErasure } from "../../contract/people.js";
import type { Ending } from "../jobs.js";
import { idsOf } from "../person-ids.js";
import { ifNoBucket, Refusal } from "../refusal.js";
import type { Router } from "../router.js";

function endingOf(report: EraseReport): Ending<"erase"> & Ending<"erase_preview"> {
  const { tables, dry_run, taken, not_found } = report;
  const { unreadable: _, ...bucket } = report.bucket;
  const rows = sum(Object.values(tables));
  const records = bucket.log_records + bucket.dead_letters + bucket.quarantined_records;
  const found = rows + records > 0 || taken.some(({ id }) => !not_found.includes(id));
  const removed = `${counted(rows, "row")} and ${counted(records, "record")} in the bucket ${dry_run ? "would be" : "were"} erased.`;
  const summary =
    report.outcome === "nothing_done"
      ? `Nobody ${dry_run ? "would be" : "was"} erased, and nothing that comes later is kept out.`
      : removed;
  return { result: { ...report, found, bucket }, summary };
}

async function newestReceipts(mart: Mart): Promise<z.input<typeof receipt>[]> {
  const stored = await mart.erasureReceipts().catch(ifNoBucket<ErasureReceipt[]>([]));
  return stored.reverse().map((one) => ({ ...one, ids: [...(one.identifiers ?? []), ...one.ids] }));
}

export function addErasureRoutes(router: Router): void {
  const path = "/replications/{id}";
  router.add(
    "post",
    `${path}/people/erase-preview`,
    { summary: "Start counting what an erasure would remove", body: dryRun, answer: job, status: 202 },
    async ({ replication, user, body }) => {
      const ids = await idsOf(replication.mart, body);
      return replication.startJob(user, "erase_preview", "Started a dry run of an erasure", async (options) =>
        endingOf(
          await replication.mart.erase({ ...ids, ...options, confirmed: body.confirmed, dryRun: true }),
        ),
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
      const { mart } = replication;
      return replication.startJob(user, "erase", "Started erasing a person", async (options) => {
        return endingOf(
          await mart.erase({ ...ids, ...options, reference, confirmed: body.confirmed, by: user.user }),
        );
      });
    },
  );
  router.add(
    "get",
    `${path}/erasures`,
    {
      summary: "The requests that have no receipt yet, oldest first. Empty while this console is erasing.",
      answer: z.array(unfinishedErasure),
      personal: true,
    },
    async ({ replication: { jobs, mart } }) =>
      jobs.runningOf("erase") ? [] : mart.console.unfinishedErasures(),
  );
  router.add(
    "post",
    `${path}/erasures/resume`,
    { summary: "Start finishing them", answer: job, status: 202 },
    ({ replication, user }) =>
      replication.startJob(user, "erase", "Resumed the unfinished erasures", async (options) =>
        endingOf(await replication.mart.erase({ ...options, resume: true })),
      ),
  );
  router.add(
    "get",
    `${path}/receipts`,
    {
      summary: "The erasures' receipts, newest first",
      query: receiptQuery,
      answer: pageOf(receipt),
      personal: true,
    },
    async ({ replication, query: { offset, limit, reference = "" } }) => {
      const receipts = (await newestReceipts(replication.mart)).filter((one) =>
        (one.reference ?? "").toLowerCase().includes(reference.toLowerCase()),
      );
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
