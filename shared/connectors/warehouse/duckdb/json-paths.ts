import { fragment } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function duckdbJsonPaths(dialect: Dialect): JsonPaths {
  return {
    textAt(sql, keys) {
      const path = dialect.string(`$${keys.map((key) => `."${key}"`).join("")}`);
      return dialect.text(fragment`json_extract(${dialect.parseJson(sql)}, ${path})`);
    },
    number: (sql) => fragment`TRY_CAST(${sql} AS DOUBLE)`,
  };
}
