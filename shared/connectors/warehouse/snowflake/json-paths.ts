import { fragment, joined } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function snowflakeJsonPaths(dialect: Dialect): JsonPaths {
  return {
    textAt(sql, keys) {
      const path = joined(
        keys.map((key) => fragment`[${dialect.string(key)}]`),
        "",
      );
      return fragment`TO_JSON(${dialect.parseJson(sql)}${path})`;
    },
    number: (sql) => fragment`TRY_CAST(${sql} AS DOUBLE)`,
  };
}
