// Whose UPDATEs a DELETE can reach, as named queries.
import { bare, fragment, type Sql } from "../../base/sql.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Cte, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { USER_POINT } from "../memory/tables.js";
import { standings } from "./links.js";

// A merged-away id's DELETE is the merge's clean-up from this long before its link.
const CLEAN_UP_MICROS = 3_600_000_000;

/**
 * Ends in `reach`: each merged-away id with those of its ancestors that matter, and the time from which their
 * DELETEs reach it. `deleters` is a query for the ids that have DELETEs; only their pairs on a chain are spelled out.
 */
export function reach(dialect: Dialect, links: Sql | TableRef, deleters: Sql): Cte[] {
  const sql = sqlTemplate(dialect);
  return [
    {
      name: "chain_reach",
      sql: sql`
        SELECT below."user_point_id", above."user_point_id" AS "ancestor_id",
          MAX(below."link_ts") OVER (PARTITION BY above."user_point_id" ORDER BY below."depth") AS "since_ts"
        FROM ${standings(dialect, links)} AS above
        JOIN ${standings(dialect, links)} AS below ON below."chain_id" = above."chain_id" AND below."depth" > above."depth"
        WHERE above."user_point_id" IN (${deleters})`,
    },
    {
      name: "reach",
      sql: sql`
        SELECT "user_point_id", "ancestor_id", "since_ts" FROM ${links} WHERE "user_point_id" <> "ancestor_id"
        UNION ALL
        SELECT "user_point_id", "ancestor_id", "since_ts" FROM chain_reach
        UNION ALL
        SELECT l."user_point_id", c."ancestor_id", GREATEST(l."since_ts", c."since_ts")
        FROM ${links} AS l
        JOIN chain_reach AS c ON c."user_point_id" = l."ancestor_id"`,
    },
  ];
}

/** `deletes_<table>`: the DELETEs among a type's records. */
export function deletes(dialect: Dialect, type: DocumentType, records: Sql | TableRef): Cte {
  return {
    name: `deletes_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT ${columnList(dialect, undefined, [USER_POINT, ...type.key, { name: "ts" }])} FROM ${records} WHERE "op" = 'DELETE'`,
  };
}

/** Whether a UserPoint DELETE at the `ts` of `record` is clean-up. `standing` is its id's row of the links, if any. */
export function isCleanUp(dialect: Dialect, record: string, standing: string): Sql {
  const [ts, link] = [column(dialect, record, "ts"), column(dialect, standing, "link_ts")];
  return fragment`(${link} IS NOT NULL AND ${dialect.epochMicros(ts)} >= ${dialect.epochMicros(link)} - ${CLEAN_UP_MICROS})`;
}

/** `deletes_user_point`, which leaves out the clean-up after merges (rule 2). */
export function userPointDeletes(dialect: Dialect, links: Sql | TableRef, records: Sql | TableRef): Cte {
  return {
    name: "deletes_user_point",
    sql: sqlTemplate(dialect)`
      SELECT d."user_point_id", d."ts"
      FROM ${records} AS d
      LEFT JOIN ${standings(dialect, links)} AS own ON own."user_point_id" = d."user_point_id"
      WHERE d."op" = 'DELETE'
        AND NOT ${isCleanUp(dialect, "d", "own")}`,
  };
}

/** A query for each of `deletes_<table>`, under every user point that it reaches. */
export function reachingDeletes(dialect: Dialect, type: DocumentType): Sql {
  return sqlTemplate(dialect)`
    SELECT ${columnList(dialect, undefined, [USER_POINT, ...type.key])}, "ts" FROM deletes_${bare(type.table)}
    UNION ALL
    SELECT r."user_point_id", ${columnList(dialect, "d", [...type.key, { name: "ts" }])}
    FROM deletes_${bare(type.table)} AS d
    JOIN reach AS r ON r."ancestor_id" = d."user_point_id"
    WHERE d."ts" >= r."since_ts"`;
}

/** `deleted_<table>`: the newest of `deletes_<table>` that reaches each user point, by key. */
export function deleted(dialect: Dialect, type: DocumentType): Cte {
  const key = columnList(dialect, undefined, [USER_POINT, ...type.key]);
  return {
    name: `deleted_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT ${key}, MAX("ts") AS "ts" FROM (
        ${reachingDeletes(dialect, type)}
      ) AS reached
      GROUP BY ${key}`,
  };
}
