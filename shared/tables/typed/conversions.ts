// A JSON value as a typed one. The warehouses' own casts round, and differ in what they accept. So the value's
// text must match a pattern first, and times are worked out by arithmetic.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { MAX_MICROS, MIN_MICROS } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { jsonPaths } from "../../connectors/warehouse/json-paths.js";
import type { ValueType } from "../../runtime/config/views.js";

const NUMBER = "[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?";
const UP_TO_NINE_PLACES = "[+-]?[0-9]+([.][0-9]{1,9}0*)?";
const WITH_EXPONENT = "[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}";
// Some warehouses hold a JSON number as a double, so one with 16 digits or more may have been rounded.
const SIXTEEN_DIGITS = "-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*";
const WHOLE_64_BITS = "-?[0-9]{1,19}";
const CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?";
const ZONE = "[Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?";
const ISO_TIME = `[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]${CLOCK}(${ZONE})?)?`;

/** Names an expression in a query further in, so that its text isn't repeated. It may use those of lower `depth`. */
export type Naming = (depth: number, sql: Sql) => Sql;

/** Depth 0 is the caller's, for `json` itself. */
export function converted(dialect: Dialect, json: Sql, type: ValueType, named: Naming): Sql {
  const { spelled, unquoted, matches, extract, number, decimal, days } = jsonPaths(dialect);
  const when = (condition: Sql, value: Sql): Sql => fragment`CASE WHEN ${condition} THEN ${value} END`;
  const whole = (sql: Sql): Sql => fragment`CAST(${sql} AS BIGINT)`;
  const spelling = named(1, spelled(json));
  const isString = fragment`${spelling} LIKE '"%'`;
  const text = (): Sql =>
    named(2, fragment`CASE WHEN ${isString} THEN ${unquoted(json)} ELSE ${spelling} END`);

  function exact(): Sql {
    const value = decimal(text());
    const isRounded = fragment`${matches(spelling, SIXTEEN_DIGITS)} AND NOT ${matches(spelling, WHOLE_64_BITS)}`;
    const losesNothing = fragment`${number(dialect.text(value))} = ${number(text())}`;
    const fits = fragment`${matches(text(), UP_TO_NINE_PLACES)} OR (${matches(text(), WITH_EXPONENT)} AND ${losesNothing})`;
    return named(3, when(fragment`(${fits}) AND NOT (${isRounded})`, value));
  }

  function integerBetween(least: bigint, most: bigint): Sql {
    const value = exact();
    return when(fragment`${value} BETWEEN ${least} AND ${most} AND ${value} = FLOOR(${value})`, whole(value));
  }

  function isoMicros(): Sql {
    const part = (pattern: string, micros: bigint): Sql =>
      fragment`${whole(fragment`COALESCE(${decimal(extract(text(), pattern))}, 0) * ${micros}`)}`;
    const [hour, minute] = [3_600_000_000n, 60_000_000n];
    const offset = fragment`(${part("^.{16,}[+-]([0-9]{2})", hour)} + ${part("^.{16,}[+-][0-9]{2}:?([0-9]{2})", minute)})`;
    const parts = [
      fragment`${whole(days(fragment`SUBSTR(${text()}, 1, 10)`))} * ${24n * hour}`,
      part("^.{11}([0-9]{2})", hour),
      part("^.{14}([0-9]{2})", minute),
      part("^.{16}:([0-9.]{2,9})", 1_000_000n),
      fragment`CASE WHEN ${matches(text(), ".{16,}-.*")} THEN 1 ELSE -1 END * ${offset}`,
    ];
    return named(3, when(matches(text(), ISO_TIME), joined(parts, " + ")));
  }

  switch (type) {
    case "json":
      return when(fragment`${spelling} <> 'null'`, json);
    case "string": {
      // 8.0 and 8 are one number, which not every warehouse spells alike.
      const branches = [
        fragment`${isString} THEN ${unquoted(json)}`,
        fragment`${matches(spelling, "-?[0-9]+[.]0+")} THEN ${extract(spelling, "(-?[0-9]+)")}`,
        fragment`${matches(spelling, `true|false|${NUMBER}`)} THEN ${spelling}`,
      ];
      return fragment`CASE WHEN ${joined(branches, " WHEN ")} END`;
    }
    case "boolean":
      return fragment`CASE LOWER(${text()}) WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END`;
    case "float":
      return when(fragment`${matches(text(), NUMBER)} AND ABS(${number(text())}) < 1e308`, number(text()));
    case "decimal":
      return exact();
    case "integer":
      return integerBetween(-(2n ** 63n), 2n ** 63n - 1n);
    case "timestamp": {
      const [iso, millis] = [isoMicros(), integerBetween(MIN_MICROS / 1000n, MAX_MICROS / 1000n)];
      const inRange = when(fragment`${iso} BETWEEN ${MIN_MICROS} AND ${MAX_MICROS}`, iso);
      return dialect.fromMicros(fragment`COALESCE(${inRange}, ${millis} * 1000)`);
    }
  }
}
