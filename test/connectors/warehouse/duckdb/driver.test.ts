import { truncateSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { allFinished } from "../../../../shared/base/concurrency.js";
import { OutOfMemory } from "../../../../shared/connectors/warehouse/warehouse.js";
import { listHourFolders } from "../../../../shared/lake/lake.js";
import { userProfile } from "../../../../shared/model/documents/types/user-profile.js";
import { userSegment } from "../../../../shared/model/documents/types/user-segment.js";
import { withWarehouse } from "../../../../shared/runtime/runtime.js";
import { merge } from "../../../../shared/tables/merge/merge.js";
import { A, B, update } from "../../../support/messages.js";
import { CLI, startNode } from "../../../support/processes.js";
import { collect, ingest, query, rowsOf, testRuntime } from "../../../support/workspace.js";

const limited = (memory_limit: unknown) =>
  testRuntime({ warehouse: { type: "duckdb", path: "warehouse.duckdb", memory_limit } });

test("a file that is cut short is named as such, with the way out", async () => {
  const runtime = await testRuntime();
  await query(runtime, "CREATE TABLE t AS FROM range(10)");
  truncateSync(join(runtime.dir, "warehouse.duckdb"), 20_000);
  await expect(query(runtime, "FROM t")).rejects.toThrow(/warehouse.duckdb is cut short.*martsync merge/);
});

test.each([
  ["latest", ["ZSTD"]],
  ["v1.0.0", []],
])("in a file of the format %s, activities' JSON is packed as %j", async (format, packed) => {
  const runtime = await testRuntime({ replication: { documents: ["UserActivity"] } });
  const path = join(runtime.dir, "warehouse.duckdb");
  (await DuckDBInstance.create(path, { storage_compatibility_version: format })).closeSync();
  await ingest(runtime, [update("UserActivity", `${A}:${B}`)]);
  expect(await merge(runtime)).toMatchObject({ complete: true });
  for (const table of [
    "martsync_internal.base_user_activity",
    "martsync_internal.records_user_activity",
    "martsync_internal.memory_by_day_user_activity",
  ]) {
    const sql = `SELECT compression FROM pragma_storage_info('${table}') WHERE column_name = 'data' AND compression = 'ZSTD'`;
    expect((await query(runtime, sql)).map((row) => row.compression)).toEqual(packed);
  }
});

test("work past the memory limit spills to disk, and what can't names the setting", async () => {
  const runtime = await limited("64MB");
  await query(
    runtime,
    "SET threads = 1; CREATE TEMP TABLE t AS SELECT repeat(md5(range::VARCHAR), 30) FROM range(100000)",
  );
  const tooMuch = query(runtime, "SELECT len(list(range)) FROM range(50000000)");
  await expect(tooMuch).rejects.toThrow(/out of memory with warehouse.memory_limit at 64MB/);
  await expect(tooMuch).rejects.toThrow(OutOfMemory);
});

test("statements that fit in memory only one at a time all succeed when they are sent at once", async () => {
  await withWarehouse(await limited("128MB"), async (warehouse) => {
    const make = (name: string) =>
      warehouse.execute({
        step: "test",
        sql: `CREATE TABLE ${name} AS SELECT len(list(range)) FROM range(2500000)`,
      });
    await allFinished(["a", "b", "c", "d"].map(make));
    expect((await warehouse.listTables("public")).sort()).toEqual(["a", "b", "c", "d"]);
  });
});

test.each([512, "lots", "0GB"])("the memory limit %j is refused", async (limit) => {
  await expect(limited(limit)).rejects.toThrow("warehouse.memory_limit: must be a size");
});

test("wide rows come in pages of a few megabytes, nested or not", async () => {
  const sql = "SELECT range::INT AS n, [repeat('x', 200000)] AS wide FROM range(50)";
  const pages = await withWarehouse(await testRuntime(), (warehouse) =>
    collect(warehouse.query({ step: "test", sql })),
  );
  expect(pages.map(({ rows }) => rows.length)).toEqual([0, 20, 20, 10]);
  expect(pages.flatMap(({ rows }) => rows.map(([n]) => n))).toEqual([...Array(50).keys()]);
});

test("a result that is larger than the heap is read through", async () => {
  const runtime = await testRuntime();
  await query(runtime, "SELECT 1");
  const sql = "SELECT range AS n, repeat('x', 200000) AS wide FROM range(1000)";
  const { child, exited } = startNode(["--max-old-space-size=128", CLI, "query", "--dir", runtime.dir, sql]);
  child.stdout.removeAllListeners("data").resume();
  expect(await exited).toMatchObject({ status: 0, stderr: expect.stringContaining("of 1,000 rows") });
});

test("the list of tables follows each statement that makes or drops one, a failed script's too", async () => {
  await withWarehouse(await testRuntime(), async (warehouse) => {
    const execute = (sql: string) => warehouse.execute({ step: "test", sql });
    const names = async () => (await warehouse.listTables("public")).sort();
    expect(await names()).toEqual([]);
    await execute("create table a (n INT)");
    expect(await names()).toEqual(["a"]);
    await rowsOf(warehouse, "CREATE VIEW b AS FROM a");
    expect(await names()).toEqual(["a", "b"]);
    await expect(execute("DROP VIEW b; ALTER TABLE a RENAME TO c; FROM nowhere")).rejects.toThrow("nowhere");
    expect([await names(), await warehouse.listTables("internal")]).toEqual([["c"], []]);
  });
});

test("statements that run at once share their work tables, and the time zone", async () => {
  await withWarehouse(await testRuntime(), async (warehouse) => {
    const { dialect } = warehouse;
    const table = { area: "internal", name: "work_1", transient: true } as const;
    await warehouse.execute({ step: "test", sql: dialect.createWorkTable(table, "SELECT 1 AS n") });
    const sql = `SELECT n, current_setting('TimeZone') AS zone FROM ${dialect.table(table)}`;
    const rows = await Promise.all([1, 2, 3].map(() => rowsOf(warehouse, sql)));
    expect(rows).toEqual(Array(3).fill([{ n: 1, zone: "UTC" }]));
    expect(await warehouse.listTables("internal")).toEqual([]);
  });
});

test("two types' files that are loaded at once get different numbers", async () => {
  const runtime = await testRuntime({ replication: { documents: ["UserProfile", "UserSegment"] } });
  await ingest(runtime, [update("UserProfile", `${A}:1`), update("UserSegment", `${A}:7`)]);
  await withWarehouse(runtime, (warehouse) =>
    Promise.all(
      [userProfile, userSegment].map(async (type) => {
        const [{ files }] = await collect(listHourFolders(runtime.lake, type));
        await warehouse.logs.load(type, files);
      }),
    ),
  );
  const sql = "SELECT DISTINCT id FROM martsync_internal.log_files ORDER BY id";
  expect(await query(runtime, sql)).toEqual([{ id: "1" }, { id: "2" }]);
});
