import { fragment } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function duckdbJsonPaths({ string, text }: Dialect): JsonPaths {
  return {
    member: (json, keys) =>
      fragment`json_extract(${json}, ${string(`$${keys.map((key) => `."${key}"`).join("")}`)})`,
    spelled: text,
    unquoted: (json) => fragment`json_extract_string(${json}, '$')`,
    // In the select list, since a filter doesn't pass through a lateral join.
    items: (table, columns, array) =>
      fragment`SELECT ${columns}, unnest(json_extract(${array}, '$[*]')) AS item\nFROM ${table} AS s`,
    number: (text) => fragment`TRY_CAST(${text} AS DOUBLE)`,
    decimal: (text) => fragment`TRY_CAST(${text} AS DECIMAL(38, 9))`,
    days: (text) => fragment`(TRY_CAST(${text} AS DATE) - DATE '1970-01-01')`,
    matches: (text, pattern) => fragment`regexp_full_match(${text}, ${string(pattern)})`,
    extract: (text, pattern) => fragment`regexp_extract(${text}, ${string(pattern)}, 1)`,
  };
}
