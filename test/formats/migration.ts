// Holds any warehouse to the migrations from older formats.
import { expect } from "vitest";
import { undoReconcile } from "../../shared/admin/reconcile/reconcile.js";
import type {
  Column,
  ColumnType,
  TableDefinition,
  TableRef,
} from "../../shared/connectors/warehouse/dialect.js";
import { JsonText, queryRows, UnsettledStatement } from "../../shared/connectors/warehouse/warehouse.js";
import { type Runtime, withWarehouse } from "../../shared/runtime/runtime.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { createTable } from "../../shared/tables/run/tables.js";
import { asMessage, decoder } from "../support/messages.js";
import { ingest, rowsOf, type TestRuntime, withOverrides } from "../support/workspace.js";
import { expectModelHistory } from "../tables/history/checks.js";
import { canonical, expectModelState, readState } from "../tables/state/histories.js";
import { modelState } from "../tables/state/model.js";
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

// What only DuckDB has, and the record of files that the other warehouse doesn't get.
const LOCAL = /^(records_|log_files|merged_files|event_)/;

function layoutOf(name: string, { selected }: Runtime["selection"]) {
  if (name.startsWith("memory_by_day_")) return { partitionBy: "day" };
  if (/^(memory|versions)_/.test(name)) return { clusterBy: "user_point_id" };
  if (name === "martsync_changes") return { partitionBy: "merged_at" };
  const type = selected.find(({ table }) => name === table || name === `${table}_history`);
  return { clusterBy: type?.clusterBy, isState: name === type?.table };
}

/** Each warehouse has its own hash, so those columns are read as the text that was hashed. */
function selectUnhashed(name: string, table: string) {
  if (name.startsWith("memory_by_day_")) return `SELECT * REPLACE (activity_key AS key_hash) FROM ${table}`;
  if (name !== "activity_days") return `FROM ${table}`;
  return `SELECT activity_key, user_point_id, day, batch FROM martsync_internal.memory_by_day_user_activity`;
}

/** Makes the fixture's memory and state in another warehouse, as its format laid them out. It gets no log files. */
async function copyTables(fixture: Runtime, target: Runtime) {
  const wanted = [...target.selection.logged, ...target.selection.selected].map(({ table }) => table);
  const isWanted = (name: string) =>
    !LOCAL.test(name) && wanted.includes(/user_.*?(?=(_history)?$)/.exec(name)?.[0] ?? wanted[0]);
  await withWarehouse(fixture, (from) =>
    withWarehouse(target, async (to) => {
      const { dialect } = to;
      const literal = (cell, { name, type }: Column) => {
        if (cell === null) return `CASE WHEN FALSE THEN ${literal(EXAMPLES[type], { name: "", type })} END`;
        if (name.endsWith("_hash") && type === "long") return dialect.hash64(dialect.string(cell));
        if (cell instanceof JsonText) return dialect.parseJson(dialect.string(cell.text));
        if (type === "timestamp") return dialect.timestamp(BigInt(Date.parse(cell)) * 1000n);
        return type === "long" ? cell : dialect.string(cell);
      };
      for (const { schema_name, table_name: name } of await rowsOf(
        from,
        "FROM duckdb_tables() WHERE schema_name IN ('main', 'martsync_internal')",
      )) {
        if (!isWanted(name)) continue;
        const ref: TableRef = { area: schema_name === "main" ? "public" : "internal", name };
        const described = await rowsOf(from, `DESCRIBE ${from.dialect.table(ref)}`);
        const columns = described.map((row) => ({ name: row.column_name, type: TYPES[row.column_type] }));
        const table: TableDefinition = { ...ref, columns, ...layoutOf(name, target.selection) };
        await to.execute(createTable(dialect, table));
        const rows = await queryRows(from, {
          step: "read",
          sql: selectUnhashed(name, from.dialect.table(ref)),
        });
        if (rows.length === 0) continue;
        const values = rows.map(
          (row) => `SELECT ${row.map((cell, i) => literal(cell, columns[i])).join(", ")}`,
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

async function copyControl(fixture: Runtime, target: Runtime, name: string) {
  const { bytes } = await fixture.lake.storage.read(fixture.lake.layout.control(name));
  await target.lake.storage.create(target.lake.layout.control(name), bytes);
}

/** Returns the state that it now has, and the messages that made it. */
export async function inFormat1(runtime: TestRuntime) {
  const { runtime: fixture, expected } = await openFixture(1, MIGRATED);
  const before = canonical(await readState(fixture));
  runtime.time.now = Date.parse(expected.now);
  await copyTables(fixture, runtime);
  await copyControl(fixture, runtime, "erased.json");
  return { before, input: expected.input };
}

/** Kills the migration after each statement in turn, and has the next attempt go on from there. Counts the kills. */
async function mergeThroughKills(runtime: TestRuntime, afterEach: () => Promise<void>) {
  const killedAfter = new Set<string>();
  let migrated = false;
  for (let died = true; died; ) {
    let stage = "";
    const dying = withOverrides(runtime, (real) => ({
      async execute(statement) {
        const result = await real.execute(statement);
        if (migrated) return result;
        if (statement.sql.includes("'merge' AS")) {
          stage = statement.sql;
          migrated = !stage.includes("migration");
        }
        const text = (statement.sql + stage.length).replace(/[\da-f]{12}/gi, "round");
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
    if (!/^MERGE INTO \S+meta\W/i.test([...killedAfter].at(-1)) || !died) await afterEach();
  }
  return killedAfter.size;
}

/** All log files are gone, so the DELETEs that the last check needs can only have come through memory. */
export async function checkMigration(runtime: TestRuntime) {
  const { before, input } = await inFormat1(runtime);
  const kills = await mergeThroughKills(runtime, async () => {
    // No warehouse turns a table into a view in one statement. A name is whole or absent, and never in part.
    const there = await withWarehouse(runtime, (warehouse) => warehouse.listTables("public"));
    if (runtime.selection.selected.every(({ table }) => there.includes(table)))
      expect(canonical(await readState(runtime))).toEqual(before);
  });
  expect(kills).toBeGreaterThan(20);

  expect(await withWarehouse(runtime, (warehouse) => warehouse.listTables("internal"))).not.toContain(
    "ancestry",
  );
  await ingest(
    runtime,
    input.split("\n").filter((line) => line.includes('"UPDATE"')),
  );
  for (const options of [{}, { full: true }]) {
    expect(await merge(runtime, options)).toMatchObject({ complete: true });
    expect(canonical(await readState(runtime))).toEqual(before);
  }
}

export const DEFERRED = {
  replication: { documents: [...MIGRATED.replication.documents, "UserProfile"] },
  merge: { history: ["UserSegment", "UserProfile"] },
};

export async function inFormat2(runtime: TestRuntime) {
  const { runtime: fixture, expected } = await openFixture("2-deferred");
  runtime.time.now = Date.parse(expected.now);
  await copyTables(fixture, runtime);
  await copyControl(fixture, runtime, "reconcile/1.json");
  return expected;
}

/** Holds a warehouse that has the fixture `2-deferred` to the model, before and after its reconcile run is undone. */
export async function checkDeferred(runtime: TestRuntime, { input, reconciled }, { killing = true } = {}) {
  if (killing) expect(await mergeThroughKills(runtime, async () => {})).toBeGreaterThan(20);
  else expect(await merge(runtime)).toMatchObject({ complete: true });
  const decode = decoder();
  const log = input.split("\n").flatMap((line) => decode(asMessage(JSON.parse(line))));
  const whole = canonical(modelState(log, runtime.time.now));
  const swept = (row: string) => row.includes(reconciled) || row.includes('"segment_id":"2"');
  const state = canonical(await readState(runtime));
  expect(whole.user_segment.some(swept)).toBe(true);
  expect(state).toEqual({
    ...Object.fromEntries(Object.keys(state).map((table) => [table, whole[table]])),
    user_segment: whole.user_segment.filter((row) => !swept(row)),
  });

  await undoReconcile(runtime, 1);
  await merge(runtime);
  await expectModelState(runtime, log);
  await expectModelHistory(runtime, log);
}
