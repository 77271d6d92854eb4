import { expect, test } from "vitest";
import { Random } from "../../../cli/sample/random.js";
import { activate } from "../../../shared/admin/lifecycle/activate.js";
import { readStatus } from "../../../shared/admin/status/status.js";
import type { Runtime } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { synced } from "../../admin/sync/synced.js";
import { A, update } from "../../support/messages.js";
import { ingest, objectNames, query, testRuntime } from "../../support/workspace.js";
import { crowdedMessages } from "../../tables/state/histories.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";

const WAREHOUSES = Object.entries({
  bigquery: bigqueryRuntime,
  snowflake: (settings) => translatedRuntime("snowflake", settings),
  databricks: (settings) => translatedRuntime("databricks", settings),
});

async function operate(runtime: Runtime) {
  const random = new Random(3);
  expect((await activate(runtime)).problems).toEqual([]);
  await ingest(
    runtime,
    [0, 10, 20].flatMap((firstId) => crowdedMessages(random, firstId, 120)),
  );
  expect((await merge(runtime)).failures).toEqual([]);
  return { status: await readStatus(runtime), sent: (await synced(runtime)).messages.map(String).sort() };
}

test.each(WAREHOUSES)("activate, status and sync give on %s what they give on DuckDB", async (_, open) => {
  const settings = { replication: { documents: ["UserActivity", "UserEvent", "UserDeviceTechnicalId"] } };
  const expected = await operate(await testRuntime(settings));
  expect(expected.sent.length).toBeGreaterThan(10);
  expect(await operate(await open(settings))).toEqual(expected);
});

test("on BigQuery, sync needs no activity to have arrived, although their log table does", async () => {
  const runtime = await bigqueryRuntime({ replication: { documents: ["UserSegment", "UserEvent"] } });
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  expect(runtime.engine.tables("mart")).not.toHaveProperty("user_activity_log");
  expect((await synced(runtime)).report).toMatchObject({ sent: 1, by_type: { UserSegment: 1 } });
});

test.each(WAREHOUSES)("on %s, a file that was removed on purpose leaves log and state", async (_, open) => {
  const runtime = await open({ replication: { documents: ["UserSegment"] } });
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  const [misread] = await objectNames(runtime, "replication=local/type=");
  await ingest(runtime, [update("UserSegment", `${A}:2`)]);
  await merge(runtime);
  await runtime.lake.storage.delete(misread);
  expect((await merge(runtime, { fromScratch: true, acceptMissingFiles: true })).failures).toEqual([]);
  const warehouse = await runtime.openWarehouse();
  const { identifier, table } = warehouse.dialect;
  await warehouse.close();
  for (const name of ["user_segment", "user_segment_log"]) {
    const rows = await query(
      runtime,
      `SELECT ${identifier("segment_id")} FROM ${table({ area: "public", name })}`,
    );
    expect(rows.flatMap(Object.values)).toEqual(["2"]);
  }
});
