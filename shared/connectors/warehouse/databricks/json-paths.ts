import { fragment } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function databricksJsonPaths(dialect: Dialect): JsonPaths {
  return {
    textAt(sql, keys) {
      const path = dialect.string(`$${keys.map((key) => `["${key}"]`).join("")}`);
      return dialect.jsonText(fragment`try_variant_get(${dialect.parseJson(sql)}, ${path}, 'variant')`);
    },
    number: (sql) => fragment`try_cast(${sql} AS DOUBLE)`,
  };
}
