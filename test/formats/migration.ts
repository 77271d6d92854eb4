// Holds any warehouse to the migration from format 1.
import { expect } from "vitest";
import type { ColumnType, TableDefinition } from "../../shared/connectors/warehouse/dialect.js";
import { JsonText, queryRows, UnsettledStatement } from "../../shared/connectors/warehouse/warehouse.js";
import { type Runtime, withWarehouse } from "../../shared/runtime/runtime.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { createTable } from "../../shared/tables/run/tables.js";
import { ingest, rowsOf, type TestRuntime, withOverrides } from "../support/workspace.js";
import { canonical, readState } from "../tables/state/histories.js";
import { openFixture } from "./fixtures.js";

export const MIGRATED = {
  replication: { documents: ["UserSegment", "UserActivity", "UserEvent", "UserPointParent"] },
};

const TYPES: Record<string, ColumnType> = {
  VARCHAR: "string",
  BIGINT: "long",
  TIMESTAMP: "timestamp",
  JSON: "json",
};

const EXAMPLES = { string: "", long: "0", timestamp: "2000-01-01T00:00:00Z", json: new JsonText("1") };

/** Makes the fixture's memory and state in another warehouse, as format 1 laid them out. It gets no log files. */
async function copyFormat1(fixture: Runtime, target: Runtime) {
  const { logged, selected } = target.selection;
  const internal = ["meta", "erased", "marks", "ancestry", ...logged.map(({ table }) => `memory_${table}`)];
  const tables = [
    ...internal.map((name) => ({
      area: "internal" as const,
      name,
      clusterBy: name.startsWith("memory_") ? "user_point_id" : undefined,
    })),
    ...selected.map(({ table, clusterBy }) => ({ area: "public" as const, name: table, clusterBy })),
  ];
  await withWarehouse(fixture, (from) =>
    withWarehouse(target, async (to) => {
      const { dialect } = to;
      const literal = (cell, type: ColumnType) => {
        if (cell === null) return `CASE WHEN FALSE THEN ${literal(EXAMPLES[type], type)} END`;
        if (cell instanceof JsonText) return dialect.parseJson(dialect.string(cell.text));
        if (type === "timestamp") return dialect.timestamp(BigInt(Date.parse(cell)) * 1000n);
        return type === "long" ? cell : dialect.string(cell);
      };
      for (const ref of tables) {
        const described = await rowsOf(from, `DESCRIBE ${from.dialect.table(ref)}`);
        const columns = described.map((row) => ({ name: row.column_name, type: TYPES[row.column_type] }));
        const table: TableDefinition = { ...ref, columns };
        await to.execute(createTable(dialect, table));
        const rows = await queryRows(from, { step: "read", sql: `FROM ${from.dialect.table(ref)}` });
        if (rows.length === 0) continue;
        const values = rows.map(
          (row) => `SELECT ${row.map((cell, i) => literal(cell, columns[i].type)).join(", ")}`,
        );
        const names = columns.map(({ name }) => dialect.identifier(name)).join(", ");
        await to.execute({
          step: "copy",
          sql: `INSERT INTO ${dialect.table(table)} (${names}) ${values.join(" UNION ALL ")}`,
        });
      }
    }),
  );
}

/** Returns the state that it now has, and the messages that made it. */
export async function inFormat1(runtime: TestRuntime) {
  const { runtime: fixture, expected } = await openFixture(1, MIGRATED);
  const before = canonical(await readState(fixture));
  runtime.time.now = Date.parse(expected.now);
  await copyFormat1(fixture, runtime);
  const list = await fixture.lake.storage.read(fixture.lake.layout.control("erased.json"));
  await runtime.lake.storage.create(runtime.lake.layout.control("erased.json"), list.bytes);
  return { before, input: expected.input };
}

/**
 * Kills the migration after each statement in turn, and has the next attempt go on from there. All log files are
 * gone, so the DELETEs that the last check needs can only have come through memory.
 */
export async function checkMigration(runtime: TestRuntime) {
  const { before, input } = await inFormat1(runtime);

  const killedAfter = new Set<string>();
  for (let died = true; died; ) {
    let stage = "";
    const dying = withOverrides(runtime, (real) => ({
      async execute(statement) {
        const result = await real.execute(statement);
        if (statement.step === "write_meta") stage = statement.sql;
        const text = (statement.sql + stage.length).replace(/work_[\da-f]{12}/gi, "work");
        if (killedAfter.has(text)) return result;
        killedAfter.add(text);
        throw new UnsettledStatement("killed");
      },
    }));
    // A killed run's lease has to run out.
    const wallClock = () => Date.now() + killedAfter.size * 3_600_000;
    died = await merge({ ...dying, wallClock }).then(
      () => false,
      (error) => error instanceof UnsettledStatement || Promise.reject(error),
    );
    const there = await withWarehouse(runtime, (warehouse) => warehouse.listTables("public"));
    if (runtime.selection.selected.every(({ table }) => there.includes(table)))
      expect(canonical(await readState(runtime))).toEqual(before);
    else expect(runtime.config.warehouse.type).toBe("bigquery");
  }
  expect(killedAfter.size).toBeGreaterThan(20);

  await withWarehouse(runtime, async (warehouse) => {
    expect(await warehouse.listTables("internal")).not.toContain("ancestry");
    expect((await warehouse.listTables("public")).filter((name) => name.includes("format"))).toEqual([]);
  });
  await ingest(
    runtime,
    input.split("\n").filter((line) => line.includes('"UPDATE"')),
  );
  for (const options of [{}, { full: true }]) {
    expect(await merge(runtime, options)).toMatchObject({ complete: true });
    expect(canonical(await readState(runtime))).toEqual(before);
  }
}
