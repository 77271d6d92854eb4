import type { Sql } from "../../base/sql.js";

/** Reads inside JSON, and inside the text that it holds. No function fails on any data. */
export interface JsonPaths {
  /** The JSON value of the member that `keys` lead to; `null` or NULL if there is none. A key holds no `" \ * ?`. */
  member(json: Sql, keys: readonly string[]): Sql;
  /** A JSON value as JSON text. */
  spelled(json: Sql): Sql;
  /** What a JSON string says, without its quotes and escapes. */
  unquoted(json: Sql): Sql;
  /** A query with a row for each item of `array`, and none if that is no array. It has `columns` of the table `s`, and `item`. */
  items(table: Sql, columns: readonly Sql[], array: Sql): Sql;

  /** Text as a double, or NULL. */
  number(text: Sql): Sql;
  /** Text as a decimal of 38 digits, 9 of them after the point, or NULL. It may round. */
  decimal(text: Sql): Sql;
  /** The days from 1970-01-01 to a `YYYY-MM-DD`, or NULL if there is no such day. */
  days(text: Sql): Sql;
  /** Whether a pattern matches the whole text. Patterns keep to POSIX's extended syntax, without backslashes. */
  matches(text: Sql, pattern: string): Sql;
  /** What the pattern's only group matched; NULL or empty without a match. */
  extract(text: Sql, pattern: string): Sql;
}
