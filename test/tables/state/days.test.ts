import { expect, test } from "vitest";
import { MAX_MICROS, MIN_MICROS } from "../../../shared/base/time.js";
import { duckdbDialect as dialect } from "../../../shared/connectors/warehouse/duckdb/dialect.js";
import { dayOf, dayOfSql, rangesOf } from "../../../shared/tables/memory/days.js";
import { query, testRuntime } from "../../support/workspace.js";

const DAY = 86_400_000_000n;
const TIMES = [
  MIN_MICROS,
  -1n,
  ...Array.from({ length: 15_000 }, (_, n) => BigInt(14_000 + n) * DAY + 5n),
  MAX_MICROS,
];

test("every time there is falls into fewer partitions than one BigQuery job may change", () => {
  expect(new Set(TIMES.map(dayOf)).size).toBe(3993);
});

test("the SQL gives the same partitions", async () => {
  const some = TIMES.filter((_, index) => index < 2 || index % 101 === 0).concat(MAX_MICROS);
  const rows = some.map((micros) => `(${dialect.timestamp(micros)})`).join();
  const found = await query(
    await testRuntime(),
    `SELECT epoch_us(${dayOfSql(dialect, "ts")}) AS day FROM (VALUES ${rows}) AS t(ts)`,
  );
  expect(found.map(({ day }) => BigInt(day))).toEqual(some.map(dayOf));
});

test("a few ranges cover every time of the days that they were made for, however scattered", () => {
  const some = TIMES.filter((_, index) => index % 3 === 0).concat(MAX_MICROS);
  const ranges = rangesOf([...new Set(some.map(dayOf))]);
  expect(ranges.length).toBeLessThanOrEqual(400);
  const uncovered = some.filter(
    (ts) => !ranges.some(({ from = MIN_MICROS, until }) => ts >= from && (until === undefined || ts < until)),
  );
  expect(uncovered).toEqual([]);
  expect(rangesOf([20_000n * DAY, 20_001n * DAY, 20_005n * DAY])).toHaveLength(2);
});
