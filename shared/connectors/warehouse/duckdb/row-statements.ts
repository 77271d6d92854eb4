// DuckDB's faster ways to the outcomes of standard-sql.ts. Reading narrow columns twice costs it less than sorting wide rows.
import { fragment, type Sql } from "../../../base/sql.js";
import { columnList, sameKey } from "../columns.js";
import type { Dialect, KeyColumn, RowSync, TableDefinition } from "../dialect.js";
import { cteList, sqlTemplate } from "../sql.js";
import { differingRows, insertRows, standardIsAmong } from "../standard-sql.js";

/** DuckDB makes a join of any longer list. */
const SHORT_LIST = 5;

/** One long literal takes a fraction of the time to parse and plan that thousands of short ones do. */
export function isAmong(dialect: Dialect, text: Sql, values: readonly string[]): Sql {
  if (values.length <= SHORT_LIST) return standardIsAmong(dialect, text, values);
  return fragment`${text} IN (SELECT unnest(from_json(${dialect.string(JSON.stringify(values))}, '["VARCHAR"]')))`;
}

export function latestRows(dialect: Dialect, rows: Sql, key: readonly KeyColumn[]): Sql {
  const columns = columnList(dialect, undefined, key);
  return sqlTemplate(dialect)`
    SELECT l.* FROM (
      ${rows}
    ) AS l
    JOIN (
      SELECT ${columns}, MAX("ts") AS "ts" FROM (
        ${rows}
      ) AS r GROUP BY ${columns}
    ) AS newest ON ${sameKey(dialect, "l", "newest", [...key, { name: "ts" }])}`;
}

/** Most keys have one row, which is then neither sorted nor copied. That pays off only on a whole table. */
export function winningRows(dialect: Dialect, rows: Sql, key: readonly KeyColumn[], order: Sql): Sql {
  const columns = columnList(dialect, "l", key);
  return sqlTemplate(dialect)`
    WITH candidates AS NOT MATERIALIZED (
      ${rows}
    ), contested AS (
      SELECT hash(${columns}) AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(${columns})
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(${columns})
    QUALIFY ROW_NUMBER() OVER (PARTITION BY ${columns} ORDER BY ${order}) = 1`;
}

/**
 * A user point's rows that lie together take less room, and a merge finds them sooner. Sorting costs what packing then
 * saves, unless the rows are wide.
 */
export function addRows(dialect: Dialect, table: TableDefinition, rows: Sql): Sql {
  const isNarrow = !table.columns.some(({ type, isJsonText }) => type === "json" || isJsonText);
  const sorts = isNarrow && table.columns.some(({ name }) => name === "user_point_id");
  return fragment`${insertRows(dialect, table, rows)}${sorts ? fragment`\nORDER BY s.user_point_id` : ""}`;
}

/**
 * A changed row is deleted and added again, in the script's one transaction. After an UPDATE of a few scattered rows,
 * DuckDB would pack the whole of each updated column anew. The last statement's count is the script's.
 */
export function syncRows(dialect: Dialect, sync: RowSync): Sql {
  const { table, ctes, isEmpty } = sync;
  if (isEmpty) return addRows(dialect, table, fragment`WITH ${cteList(ctes)}\nSELECT * FROM wanted`);
  return sqlTemplate(dialect)`
    CREATE OR REPLACE TEMP TABLE differing AS
    ${differingRows(dialect, sync, fragment`rowid`)};
    DELETE FROM ${table} WHERE rowid IN (SELECT "address" FROM differing);
    ${insertRows(dialect, table, fragment`SELECT * FROM differing WHERE NOT "gone"`)};
    DELETE FROM differing`;
}
