import { expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { userPoint } from "../../../shared/model/documents/types/user-point.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { logFiles, SEGMENTS_ONLY, segmentIds, writeEach } from "../../support/log-files.js";
import { B, HOUR, remove, T, update } from "../../support/messages.js";
import { ingest } from "../../support/workspace.js";
import { randomHistory } from "../../tables/state/histories.js";
import { expectSummaries, playForAnalysts } from "../../tables/views/checks.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";

const SETTINGS = {
  replication: { documents: ["UserSegment", "UserProfile", "UserAccount", "UserPointParent"] },
  merge: { history: ["UserSegment", "UserProfile"] },
};

test.each([
  ["bigquery", () => bigqueryRuntime(SETTINGS)],
  ["snowflake", () => translatedRuntime("snowflake", SETTINGS)],
  ["databricks", () => translatedRuntime("databricks", SETTINGS)],
])("on %s, live views, history, changes and summaries equal the models", async (_, open) => {
  const runtime = await open();
  await playForAnalysts(runtime, randomHistory(3, { worlds: 5, steps: 2, messages: 120 }));
  await expectSummaries(runtime);
  expect(countDifferences(await verify(runtime))).toBe(0);
});

test("on BigQuery, a live view reads a type's first file, and no folder from before the last merge", async () => {
  const runtime = await bigqueryRuntime({ ...SEGMENTS_ONLY, refresh: { min_interval_seconds: 0 } });
  await writeEach(runtime, 1, update("UserSegment", `${B}:2`));
  runtime.time.now += 2 * HOUR;
  await merge(runtime);
  await ingest(runtime, [remove("UserPoint", B, T + 1)]);
  const [first] = await logFiles(runtime, userPoint);
  await new Refresher(runtime).fileArrived(first);
  runtime.engine.filesRead.length = 0;
  expect(await segmentIds(runtime, "user_segment_live")).toEqual([1]);
  expect(runtime.engine.filesRead).toEqual([first.name]);
});

test("on BigQuery, no view reads a log table of its own dataset, where analysts may not", async () => {
  const runtime = await bigqueryRuntime(SEGMENTS_ONLY);
  await writeEach(runtime, 1);
  await merge(runtime);
  const views = runtime.server.statements.filter((sql) => /CREATE (OR REPLACE )?VIEW/.test(sql)).join("\n");
  expect(views.match(/\w+\.\w+_log\b/g)).toContain("mart_internal.user_segment_log");
  expect(views).not.toMatch(/\bmart\.\w+_log\b|VIEW `[^`]*mart_internal/);
});
