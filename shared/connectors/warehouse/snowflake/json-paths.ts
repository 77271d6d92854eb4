import { fragment, joined } from "../../../base/sql.js";
import type { Dialect } from "../dialect.js";
import type { JsonPaths } from "../json-dialect.js";

export function snowflakeJsonPaths({ string }: Dialect): JsonPaths {
  return {
    member: (json, keys) => joined([json, ...keys.map((key) => fragment`[${string(key)}]`)], ""),
    spelled: (json) => fragment`TO_JSON(${json})`,
    unquoted: (json) => fragment`AS_VARCHAR(${json})`,
    items: (table, columns, array) =>
      fragment`SELECT ${columns}, f.VALUE AS "ITEM"\nFROM ${table} AS s, LATERAL FLATTEN(INPUT => ${array}, MODE => 'ARRAY') AS f`,
    number: (text) => fragment`TRY_CAST(${text} AS DOUBLE)`,
    decimal: (text) => fragment`TRY_CAST(${text} AS DECIMAL(38, 9))`,
    // A cast would go by the account's DATE_INPUT_FORMAT.
    days: (text) => fragment`DATEDIFF(DAY, DATE_FROM_PARTS(1970, 1, 1), TRY_TO_DATE(${text}, 'YYYY-MM-DD'))`,
    matches: (text, pattern) => fragment`REGEXP_LIKE(${text}, ${string(`(${pattern})`)})`,
    extract: (text, pattern) => fragment`REGEXP_SUBSTR(${text}, ${string(pattern)}, 1, 1, 'e', 1)`,
  };
}
