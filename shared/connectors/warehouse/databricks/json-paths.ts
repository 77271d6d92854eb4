import { fragment } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function databricksJsonPaths({ string, jsonText }: Dialect): JsonPaths {
  return {
    member: (json, keys) =>
      fragment`try_variant_get(${json}, ${string(`$${keys.map((key) => `["${key}"]`).join("")}`)}, 'variant')`,
    spelled: jsonText,
    unquoted: (json) => fragment`try_variant_get(${json}, '$', 'string')`,
    items: (table, columns, array) =>
      fragment`SELECT ${columns}, explode(try_variant_get(${array}, '$', 'array<variant>')) AS item\nFROM ${table} AS s`,
    number: (text) => fragment`try_cast(${text} AS DOUBLE)`,
    decimal: (text) => fragment`try_cast(${text} AS DECIMAL(38, 9))`,
    days: (text) => fragment`unix_date(try_cast(${text} AS DATE))`,
    // Java's $ also matches before a last line break.
    matches: (text, pattern) => fragment`(${text} RLIKE ${string(`^(${pattern})\\z`)})`,
    extract: (text, pattern) => fragment`regexp_extract(${text}, ${string(pattern)}, 1)`,
  };
}
