import { fragment } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function bigqueryJsonPaths(dialect: Dialect): JsonPaths {
  return {
    textAt(sql, keys) {
      const path = dialect.string(`$${keys.map((key) => `."${key}"`).join("")}`);
      return dialect.jsonText(fragment`JSON_QUERY(${dialect.parseJson(sql)}, ${path})`);
    },
    number: (sql) => fragment`SAFE_CAST(${sql} AS FLOAT64)`,
  };
}
