import type { Sql } from "../../base/sql.js";

/** Reads inside JSON text. Neither function fails on any data. */
export interface JsonPaths {
  /** The JSON text of the member that `keys` lead to; `null` or NULL if there is none. A key holds no `" \ * ?`. */
  textAt(sql: Sql, keys: readonly string[]): Sql;
  /** Text as a double, or NULL. */
  number(sql: Sql): Sql;
}
