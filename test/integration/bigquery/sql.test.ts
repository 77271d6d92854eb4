import { expect, test } from "vitest";
import { ContainerWriter } from "../../../shared/base/avro/container-writer.js";
import { MAX_MICROS, MIN_MICROS } from "../../../shared/base/time.js";
import { schemaFileName } from "../../../shared/connectors/warehouse/bigquery/external-tables.js";
import { queryRows } from "../../../shared/connectors/warehouse/warehouse.js";
import { trackingEvent } from "../../../shared/model/calls/record.js";
import { avroSchemaOf } from "../../../shared/model/documents/avro-schema.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { eventTable } from "../../../shared/tables/events/tables.js";
import { CONNECTION } from "../../connectors/warehouse/bigquery/loopback.js";
import { PROJECT } from "../../connectors/warehouse/bigquery/server.js";
import { VENDOR_TABLES } from "../../support/avsc.js";
import { martsync } from "../../support/command.js";
import { iso, NOW } from "../../support/messages.js";
import { query } from "../../support/workspace.js";
import { bigqueryRuntime } from "./runtime.js";
import { apiResult } from "./values.js";
import type { Proto } from "./zetasql.js";

// ZetaSQL knows functions that BigQuery lacks. Look a new one up in BigQuery's reference before adding it.
const FUNCTIONS =
  `abs coalesce concat current_timestamp count date date_from_unix_date farm_fingerprint floor greatest lag lead least lower max md5 min mod
  json_query json_query_array json_value regexp_contains regexp_extract unix_date
  parse_json rank row_number sha256 substr sum timestamp_add timestamp_micros to_hex to_json_string unix_micros`.split(
    /\s+/,
  );

test("all that `martsync sql` prints is accepted and runs, and makes the vendor's tables", async () => {
  const runtime = await bigqueryRuntime();
  const { storage, layout } = runtime.lake;
  for (const type of [...runtime.selection.logged, trackingEvent]) {
    const empty = await new ContainerWriter(avroSchemaOf(type), () => {}).finish();
    for (const name of [schemaFileName(layout, type), layout.logName(type, NOW, "0", 0)])
      await storage.create(name, empty);
  }
  const { stdout } = await martsync([
    "sql",
    "--dialect",
    "bigquery",
    "--json",
    "--now",
    iso(NOW),
    "--dir",
    runtime.dir,
  ]);
  const statements = JSON.parse(stdout);
  expect(statements.length).toBeGreaterThan(100);
  for (const { sql } of statements)
    await runtime.engine.run(
      // A job defines the table of its files, which the log table stands in for here.
      sql
        .replace(/`files_(\w+)_[0-9a-f]{16}`/g, "`my-project.martsync.$1_log`")
        .replaceAll("my-project.eu.martsync", CONNECTION)
        .replaceAll("my-project", PROJECT),
    );
  const views = [...runtime.engine.stored].filter(([, { view }]) => view);
  expect(views).toHaveLength(22);
  for (const [name] of views) await runtime.engine.run(`SELECT * FROM \`${name}\``);

  const named = [...runtime.engine.functionsUsed].filter((name) => !name.startsWith("$"));
  expect(named.filter((name) => !FUNCTIONS.includes(name))).toEqual([]);
  const [tables, bases] = ["martsync", "martsync_internal"].map((name) => runtime.engine.tables(name));
  const asSql = { INTEGER: "INT64", BOOLEAN: "BOOL", RECORD: "RECORD REPEATED" };
  for (const [name, { columns, cluster_by }] of Object.entries<Proto>(VENDOR_TABLES)) {
    const path = `${PROJECT}.martsync.${name}`;
    const stored = runtime.engine.stored.get(path);
    const { fields } = stored.view
      ? await runtime.engine.run(`SELECT * FROM \`${path}\``)
      : apiResult({ columns: stored.columns.filter((column) => !column.isPseudoColumn), rows: [] });
    const keys = name.endsWith("_log") ? ["year", "month", "day", "hour"].map((key) => [key, "INT64"]) : [];
    expect(
      fields.map((field) => [field.name, asSql[field.type] ?? field.type]),
      name,
    ).toEqual([...columns.map((column) => [column.name, column.bigquery]), ...keys]);
    expect((bases[`base_${name}`] ?? tables[name]).clustering?.fields ?? [], name).toEqual(
      [cluster_by ?? []].flat(),
    );
  }
});

test("any text is safe as a literal and as a name", async () => {
  const texts = [
    "it's",
    '"',
    "\\",
    "\\'",
    "`",
    "'''",
    "a\nb\r\n",
    "\0\x7f\u0085\u2028",
    "é😀",
    "{{projectId}}",
    "-- ?;",
  ];
  await withWarehouse(await bigqueryRuntime(), async (warehouse) => {
    const { dialect } = warehouse;
    const sql = `SELECT ${texts.map((text) => `${dialect.string(text)} AS ${dialect.identifier(text)}`).join(", ")}`;
    expect(sql).not.toMatch(/[\n\r]/);
    for await (const page of warehouse.query({ step: "test", sql }))
      expect(page).toEqual({ columns: texts, rows: [texts] });
  });
});

test("times, hashes and JSON mean what the interface says", async () => {
  await withWarehouse(await bigqueryRuntime(), async (warehouse) => {
    const d = warehouse.dialect;
    const json = (text: string) => d.jsonText(d.parseJson(d.string(text)));
    const cases = [
      ...[MIN_MICROS, -1n, MAX_MICROS].map((micros) => [d.epochMicros(d.timestamp(micros)), String(micros)]),
      [d.md5(d.string("abc")), "900150983cd24fb0d6963f7d28e17f72"],
      [d.sha256(d.string("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"],
      [json('{"b":9007199254740993, "a":0.50000000000000000000001}'), '{"a":0.5,"b":9007199254740993}'],
      [d.parseJson(d.string("{")), null],
    ];
    const sql = `SELECT ${cases.map(([expression]) => expression).join(", ")}`;
    expect(await queryRows(warehouse, { step: "test", sql })).toEqual([cases.map(([, value]) => value)]);
  });
});

test("an event table lies in its own dataset, partitioned by day", async () => {
  const runtime = await bigqueryRuntime();
  await withWarehouse(runtime, async (warehouse) => {
    const table = eventTable("web", "tracks", "timestamp");
    await warehouse.execute({ step: "create", sql: warehouse.dialect.createTable(table) });
    expect(await warehouse.listTables({ schema: "web" })).toEqual(["tracks"]);
    expect(await warehouse.partitionColumn(table)).toBe("timestamp");
  });
});

const times = (count: number, name: string) => Array(count).fill(`SELECT a FROM ${name}`).join(" UNION ALL ");

test.each([
  ["SELECT 1 FROM t AS x LEFT JOIN t AS y ON x.a = y.a OR x.b = y.b", /needs an equality/],
  ["SELECT 1 FROM t AS x JOIN t AS y ON x.a < y.a AND x.a = x.b AND y.a = 1", /needs an equality/],
  ["MERGE t AS x USING t AS y ON x.a IS NOT DISTINCT FROM y.a WHEN MATCHED THEN DELETE", /needs an equality/],
  ["SELECT 1 FROM t AS x JOIN t AS y ON x.a = y.a AND x.b IN (SELECT b FROM t)", /join predicate/],
  ["SELECT 1 FROM t AS x WHERE EXISTS (SELECT 1 FROM t AS y WHERE y.a > x.a)", /Correlated/],
  ["SELECT (SELECT y.b FROM t AS y WHERE y.a = x.a LIMIT 1) FROM t AS x", /Correlated/],
  ["MERGE t AS x USING t AS y ON x.a = y.a WHEN MATCHED THEN UPDATE SET b = y.b", /at most one source row/],
  [`WITH u AS (${times(2, "t")}), v AS (${times(4, "u")}) ${times(4, "v")}`, /scans 32 tables/],
  ["CREATE TABLE u (a INT64) OPTIONS (expires = 1)", /Unknown option/],
  ["CREATE TABLE u (a INT64) OPTIONS (expiration_timestamp = 1)", /must be TIMESTAMP/],
  ["CREATE TABLE u (a STRING) PARTITION BY a", /PARTITION BY/],
  ["CREATE TABLE u (a JSON) CLUSTER BY a", /CLUSTER BY/],
  ["SELECT JSON '1' = JSON '1'", /JSON/],
])("the harness refuses %s", async (sql, reason) => {
  const runtime = await bigqueryRuntime();
  await query(runtime, "CREATE TABLE t AS SELECT 1 AS a, b FROM UNNEST([1, 2]) AS b");
  await expect(query(runtime, sql)).rejects.toThrow(reason);
});
