import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Analyze, startAnalyzer } from "../../../bench/billing/analyzer.js";
import { buildLog } from "../../../bench/billing/log.js";
import { Meter } from "../../../bench/billing/meter.js";
import { play } from "../../../bench/billing/play.js";
import { summarize } from "../../../bench/billing/summary.js";
import { meteredWarehouse } from "../../../bench/billing/warehouse.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { query, rowsOf, tempDir } from "../../support/workspace.js";

let analyze: Analyze;
let stop: (() => void) | undefined;
beforeAll(async () => {
  analyze = await startAnalyzer((end) => {
    stop = end;
  });
});
afterAll(() => stop?.());

async function openMeter() {
  const instance = await DuckDBInstance.create(":memory:");
  const db = await instance.connect();
  onTestFinished(() => {
    db.closeSync();
    instance.closeSync();
  });
  return Meter.open(db, analyze);
}

const day = (n: number, time = "00:00:00") => `TIMESTAMP '2025-01-0${n} ${time}+00'`;

/**
 * Two tables of the same rows, `flat` and `dated` by ts, and a view that joins `dated` to one row of 16 bytes.
 * A row has 8 bytes of id, 8 of ts and 12 of body. Day 1 has two rows, and days 2 and 3 have one.
 */
async function withTables() {
  const meter = await openMeter();
  const run = (sql: string, step = "test") => meter.run({ step, sql: sql.replace(/@(\w+)/g, "`p.d.$1`") });
  const columns = "(id INT64, ts TIMESTAMP, body STRING)";
  const rows = [1, 1, 2, 3].map((n, index) => `(${index + 1}, ${day(n, `0${index}:30:00`)}, 'éééé\\'.')`);
  await run(`CREATE TABLE @flat ${columns}`);
  await run(`INSERT INTO @flat (id, ts, body) VALUES ${rows}`);
  await run("CREATE TABLE @dated PARTITION BY DATE(ts) CLUSTER BY id AS SELECT * FROM @flat");
  await run("CREATE TABLE @moved AS SELECT 1 AS id, 2 AS new_id");
  await run(`CREATE VIEW @overlaid AS SELECT COALESCE(m.new_id, b.id) AS id, b.ts, b.body
    FROM (SELECT * FROM @dated UNION ALL SELECT * FROM @dated) AS b LEFT JOIN @moved AS m ON m.id = b.id`);
  return run;
}

const SOURCE = `USING (SELECT 3 AS id UNION ALL SELECT 9) AS s ON t.id = s.id`;

test.each<[string, number, number?]>([
  ["SELECT * FROM @flat", 112],
  ["SELECT * FROM @overlaid", 128],
  ["SELECT COUNT(*) FROM @flat", 0],
  ["WITH a AS (SELECT *, MD5(body) AS m FROM @flat), b AS (SELECT * FROM @dated) SELECT id FROM a", 32],
  ["SELECT id FROM (SELECT * FROM @flat UNION ALL SELECT * FROM @dated)", 64],
  ["SELECT id FROM (SELECT DISTINCT * FROM @flat)", 112],
  ["SELECT id FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY ts) AS n FROM @flat) WHERE n = 1", 64],
  ["SELECT a.id FROM @flat AS a JOIN @flat AS b ON a.id = b.id", 32],
  ["SELECT 1 FROM @flat AS a WHERE EXISTS (SELECT * FROM @dated AS b WHERE b.id = a.id)", 64],
  ["SELECT body FROM @dated WHERE id = 1", 80],
  [`SELECT id FROM @dated WHERE ts >= ${day(2)} AND ts < ${day(3)} AND id > 0`, 16],
  [`SELECT id FROM @dated WHERE ts BETWEEN ${day(1, "23:00:00")} AND ${day(2)} OR ${day(5)} < ts`, 48],
  [`SELECT id FROM @dated WHERE ts >= ${day(3)} OR id = 1`, 64],
  [`SELECT id FROM @dated WHERE TIMESTAMP_TRUNC(ts, DAY) = ${day(3)}`, 64],
  ["SELECT id FROM @dated WHERE ts IN (SELECT MAX(ts) FROM @flat)", 96],
  [`SELECT id FROM (SELECT * FROM @dated) WHERE ts >= ${day(3)}`, 16],
  [`SELECT a.id FROM @dated AS a JOIN @flat AS b ON a.id = b.id WHERE a.ts >= ${day(3)}`, 48],
  [`SELECT body FROM @dated WHERE ts >= ${day(3)} UNION ALL SELECT CAST(id AS STRING) FROM @dated`, 52],
  [`SELECT * FROM @overlaid WHERE ts >= ${day(3)}`, 44],
  [`SELECT id FROM (SELECT id, TIMESTAMP_TRUNC(ts, DAY) AS ts FROM @dated) WHERE ts >= ${day(3)}`, 64],
  [`SELECT id FROM (SELECT * FROM @dated LIMIT 9) WHERE ts >= ${day(3)}`, 64],
  [`SELECT n FROM (SELECT ts, COUNT(*) OVER () AS n FROM @dated) WHERE ts >= ${day(3)}`, 32],
  ["INSERT INTO @dated (id, ts) SELECT id, ts FROM @flat", 64],
  ["CREATE OR REPLACE TABLE @flat AS SELECT id FROM @flat", 32],
  ["UPDATE @flat SET body = 'x' WHERE id = 1", 32, 112],
  ["UPDATE @dated SET body = 'x' WHERE id = 1", 32, 56],
  ["UPDATE @dated SET body = 'x' WHERE id = 9", 32, 0],
  [`UPDATE @dated SET ts = ${day(7)} WHERE id = 1`, 32, 56],
  [`DELETE FROM @dated WHERE ts < ${day(2)} AND id = 1`, 32, 56],
  [`DELETE FROM @dated WHERE ts < ${day(1, "01:00:00")}`, 16, 56],
  [`DELETE FROM @dated WHERE ts < ${day(3)}`, 0],
  ["DELETE FROM @flat WHERE TRUE", 0],
  ["TRUNCATE TABLE @dated", 0],
  [`MERGE INTO @flat AS t ${SOURCE} WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)`, 32],
  [`MERGE INTO @flat AS t ${SOURCE} WHEN MATCHED THEN DELETE`, 32, 112],
  [`MERGE INTO @dated AS t ${SOURCE} AND t.ts >= ${day(3)} WHEN NOT MATCHED BY SOURCE THEN DELETE`, 64, 112],
  [
    `MERGE INTO @dated AS t ${SOURCE} AND t.ts >= ${day(2)} WHEN MATCHED THEN UPDATE SET body = 'x'
    WHEN NOT MATCHED THEN INSERT (ts, id) VALUES (${day(1)}, s.id)`,
    32,
    28,
  ],
])("%s reads %i bytes", async (sql, read, rewritten = 0) => {
  expect(await (await withTables())(sql)).toMatchObject({ read, rewritten });
});

test("tells the bytes that are charged both as read and as rewritten", async () => {
  const run = await withTables();
  expect(await run("DELETE FROM @dated WHERE id = 1")).toMatchObject({
    read: 32,
    rewritten: 56,
    overlap: 16,
  });
});

test("follows changes of rows, views and definitions, and refuses what it doesn't know", async () => {
  const run = await withTables();
  await run("CREATE VIEW @live AS SELECT * FROM @flat");
  expect(await run("SELECT body FROM @live")).toMatchObject({
    read: 48,
    minimum: 10 * 2 ** 20 - 48,
    history: false,
  });
  await run("UPDATE @flat SET body = NULL WHERE id > 1");
  expect((await run("SELECT v.body FROM @live AS v")).read).toBe(12);
  await run("DROP VIEW @live");
  await run("ALTER TABLE @flat ADD COLUMN flag BOOL");
  await run("ALTER TABLE @flat SET OPTIONS (description = 'x')");
  await run("ALTER TABLE @flat RENAME TO flat_history");
  await run("UPDATE @flat_history SET flag = TRUE WHERE TRUE");
  expect(await run("SELECT flag FROM @flat_history")).toMatchObject({ read: 4, history: true });
  expect((await run("SELECT 1", "history_step")).history).toBe(true);
  await expect(run("SELECT * FROM @flat")).rejects.toThrow("not found");
  await expect(run("BEGIN TRANSACTION")).rejects.toThrow("can't bill");
});

test("gives BigQuery's functions their meaning", async () => {
  const run = await withTables();
  const { page } =
    await run(`SELECT DIV(-7, 2), GREATEST(1, NULL), LEAST(3, 2, 4), STRPOS('abc', 'c'), SUBSTR('abc', 2, 1),
    UNIX_MICROS(TIMESTAMP_TRUNC(TIMESTAMP_MICROS(86400000001), DAY)), SUBSTR(TO_HEX(MD5('a')), 1, 6), SUBSTR(TO_HEX(SHA256('a')), 1, 6),
    TO_JSON_STRING(SAFE.PARSE_JSON('{', wide_number_mode => 'round')), FARM_FINGERPRINT('a') = FARM_FINGERPRINT('b')`);
  expect(page.rows[0].map(String).join(" ")).toBe("-3 null 2 3 b 86400000000 0cc175 ca9781 null false");
});

test("charges work that fell before the metered days, and counts history in the ratio", () => {
  const charge = (step, read, history = false) => ({
    step,
    read,
    rewritten: 0,
    overlap: 0,
    minimum: 1,
    history,
  });
  const bills = [
    { day: 10, rebuild: 100, charges: [charge("create", 999)] },
    { day: 20, rebuild: 200, charges: [charge("daily", 999), charge("fold", 100)] },
    { day: 21, rebuild: 400, charges: [charge("daily", 100), charge("history_a", 40, true)] },
  ];
  expect(summarize(bills, 1)).toMatchObject({
    ratio: expect.closeTo(0.25 + 0.05 + 0.1),
    history_bytes: 40,
    minimums_bytes: 2,
  });
});

test("the metered merge bills the log by folder, and ends in the state that DuckDB's does", async () => {
  const dir = tempDir();
  const meter = await openMeter();
  const log = await buildLog(dir, { days: 5, operationsPerDay: 600, scattered: true });
  const schedule = { days: 5, meteredDays: 2, bulkDays: 3 };
  const { bills, runtime } = await play(meter, {
    ...schedule,
    log,
    directory: join(dir, "played"),
  });
  expect(bills.map(({ day }) => day)).toEqual([3, 4, 5]);
  expect(bills[2].rebuild / bills[0].rebuild).toBeCloseTo(5 / 3, 0);

  const warehouse = meteredWarehouse(meter, () => {});
  const table = (name) => warehouse.dialect.table({ area: "public", name });
  const logs = runtime.selection.logged.map((type) => `SELECT ts FROM ${table(`${type.table}_log`)}`);
  const scan = async (filter) =>
    (await meter.run({ step: "test", sql: logs.map((sql) => `${sql} WHERE ${filter}`).join(" UNION ALL ") }))
      .read;
  expect(await scan("TRUE")).toBe(bills[2].rebuild);
  expect(await scan("`day` = 5")).toBe(bills[2].rebuild - bills[1].rebuild);

  expect((await merge(runtime)).complete).toBe(true);
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  let filled = 0;
  for (const { table: name } of runtime.selection.selected) {
    const expected = await query(runtime, `SELECT * FROM ${name}`);
    expect(sorted(await rowsOf(warehouse, `SELECT * FROM ${table(name)}`)), name).toEqual(sorted(expected));
    if (expected.length > 0) filled++;
  }
  expect(filled).toBe(7);
});
