import { expect, test } from "vitest";
import { openWarehouse } from "../../../shared/connectors/warehouse/registry.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { withLeasedWarehouse } from "../../../shared/tables/run/leased-warehouse.js";
import { A, remove, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime } from "../../support/workspace.js";
import { startDatabricks } from "./databricks/server.js";
import { warehouseContext } from "./remote/loopback.js";
import { startSnowflake } from "./snowflake/server.js";

const replication = { documents: ["UserSegment"] };
const SEGMENTS = "SELECT segment_id FROM user_segment ORDER BY 1";

test("a second warehouse fills from the bucket while the first is leased, and each keeps its own progress", async () => {
  const first = await testRuntime({ replication });
  await ingest(first, [update("UserSegment", `${A}:1`), update("UserSegment", `${A}:2`)]);
  await merge(first);
  await ingest(first, [remove("UserSegment", `${A}:1`, T + 1)]);

  const second = await testRuntime(
    { replication, warehouse: { type: "duckdb", path: "second.duckdb" } },
    first.dir,
  );
  const filesRead = async (runtime) =>
    (await merge(runtime)).tables.find(({ table }) => table === "user_segment")?.files_read;
  await withLeasedWarehouse(first, "merge", async () => {
    expect(await filesRead(second)).toBe(2);
    const { id } = await withWarehouse(second, async (warehouse) => warehouse);
    expect(await first.lake.storage.read(first.lake.layout.control(`merge-${id}.lease`))).toBeUndefined();
    expect(
      await first.lake.storage.read(first.lake.layout.control("merge-duckdb-warehouse.lease")),
    ).toBeDefined();
  });
  expect(await query(second, SEGMENTS)).toEqual([{ segment_id: "2" }]);
  expect(await query(first, SEGMENTS)).toHaveLength(2);
  expect(await filesRead(first)).toBe(1);
  expect(await query(first, SEGMENTS)).toEqual([{ segment_id: "2" }]);
});

test.each([
  {
    start: startSnowflake,
    others: ["account", "database", "internal_schema"],
    same: { database: "ANALYTICS", warehouse: "large" },
  },
  {
    start: startDatabricks,
    others: ["catalog", "internal_schema"],
    same: { catalog: "SPARK_CATALOG", warehouse_id: "w2" },
  },
])("a cloud warehouse's id goes by where its progress is kept: $others", async ({ start, others, same }) => {
  const { settings, env } = await start(() => ({ columns: [], rows: [] }));
  const context = warehouseContext(await testRuntime(), env);
  const idWith = async (changes: object) => (await openWarehouse({ ...settings, ...changes }, context)).id;
  const ids = await Promise.all([{}, ...others.map((key) => ({ [key]: "other" }))].map(idWith));
  expect(new Set(ids).size).toBe(others.length + 1);
  expect(await idWith(same)).toBe(ids[0]);
});
