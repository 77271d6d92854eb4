import { fragment } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function bigqueryJsonPaths({ string, jsonText, identifier }: Dialect): JsonPaths {
  return {
    member: (json, keys) =>
      fragment`JSON_QUERY(${json}, ${string(`$${keys.map((key) => `."${key}"`).join("")}`)})`,
    spelled: jsonText,
    unquoted: (json) => fragment`JSON_VALUE(${json})`,
    items: (table, columns, array) =>
      fragment`SELECT ${columns}, ${identifier("item")}\nFROM ${table} AS s CROSS JOIN UNNEST(JSON_QUERY_ARRAY(${array})) AS ${identifier("item")}`,
    number: (text) => fragment`SAFE_CAST(${text} AS FLOAT64)`,
    decimal: (text) => fragment`SAFE_CAST(${text} AS NUMERIC)`,
    days: (text) => fragment`UNIX_DATE(SAFE_CAST(${text} AS DATE))`,
    matches: (text, pattern) => fragment`REGEXP_CONTAINS(${text}, ${string(`^(${pattern})$`)})`,
    extract: (text, pattern) => fragment`REGEXP_EXTRACT(${text}, ${string(pattern)})`,
  };
}
