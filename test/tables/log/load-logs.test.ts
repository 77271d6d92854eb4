import { expect, test } from "vitest";
import { loadLogs } from "../../../shared/tables/log/load-logs.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, update } from "../../support/messages.js";
import { ingest, query, testRuntime } from "../../support/workspace.js";

const SETTINGS = { replication: { documents: ["UserSegment", "UserEmail"] }, merge: { slice_bytes: 1 } };
const filesRead = ({ tables }) => tables.reduce((sum, line) => sum + line.files_read, 0);

test("log loads that each run out of time reach the last type, though the first keeps getting files", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(runtime, [update("UserSegment", `${A}:0`), update("UserEmail", `${A}:0`)]);
  for (const n of [1, 2]) {
    await loadLogs(runtime, { deadline: 0 });
    await ingest(runtime, [update("UserSegment", `${A}:${n}`)]);
  }
  expect(await query(runtime, "SELECT email_hash FROM user_email_log")).toEqual([{ email_hash: "0" }]);
});

test("the log load reads each file once, counts what a merge has read, and hides nothing from the merge", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  await ingest(runtime, [update("UserSegment", `${A}:2`)]);
  expect(filesRead(await loadLogs(runtime))).toBe(1);
  expect(filesRead(await loadLogs(runtime))).toBe(0);
  expect(filesRead(await merge(runtime))).toBe(1);
  expect(await query(runtime, "SELECT count(*) AS n FROM user_segment")).toEqual([{ n: "2" }]);
  expect(filesRead(await loadLogs(runtime))).toBe(0);
});
