import { expect, test } from "vitest";
import { countDifferences, verify } from "../../shared/admin/verify/verify.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { query, testRuntime, withOneConnection } from "../support/workspace.js";
import { openFixture } from "./fixtures.js";
import { checkDeferred, checkMigration, DEFERRED, inFormat2, MIGRATED } from "./migration.js";

test("a migration that is killed after any statement is finished, with no log file left", async () => {
  await checkMigration(await withOneConnection(await testRuntime(MIGRATED)));
});

test("format 2 migrates with deferred rows, compacted and expired files, and a reconcile run that is undone later", async () => {
  const { runtime, expected } = await openFixture("2-deferred");
  await checkDeferred(runtime, expected, { killing: false });
});

test("format 2 migrates whichever statement it is killed after, with no log file left", async () => {
  const runtime = await withOneConnection(await testRuntime(DEFERRED));
  await checkDeferred(runtime, await inFormat2(runtime));
});

test("state that format 1 had left marked is recomputed", async () => {
  const { runtime, expectTables } = await openFixture(1);
  await query(
    runtime,
    `INSERT INTO martsync_internal.marks SELECT DISTINCT 'user_event', user_point_id FROM user_event;
     DELETE FROM user_event`,
  );
  await merge(runtime);
  await expectTables(/user_event$/);
});

test("events that format 2 had from both the queue and the platform's files are there once", async () => {
  const { runtime, expectTables } = await openFixture(2);
  const copy = (table: string) =>
    `INSERT INTO ${table} SELECT * REPLACE (event_id[:14] || '4' || event_id[16:] AS event_id) FROM ${table}`;
  await query(runtime, `${copy("martsync_internal.memory_by_day_user_event")}; ${copy("user_event")}`);
  await merge(runtime);
  await expectTables(/user_event$/);
});

test("verify reads a format 1 warehouse as it is", async () => {
  const { runtime } = await openFixture(1);
  expect(countDifferences(await verify(runtime))).toBe(0);
  expect(
    await query(runtime, "SELECT value FROM martsync_internal.meta WHERE name = 'format_version'"),
  ).toEqual([{ value: "1" }]);
});
