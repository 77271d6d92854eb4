import type { Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Cte, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { internalTable } from "../run/tables.js";

/**
 * What user point merges and DELETEs have made of each id. A merged-away id has a row for its survivor, and for
 * each id between the two that isn't on its chain. A survivor has one for itself if anything is to be said of it.
 */
export const LINKS = internalTable("links", {
  user_point_id: "string",
  ancestor_id: "string",
  // The latest link between the two: the ancestor's DELETEs reach down from then on.
  since_ts: "timestamp",
  survivor_id: "string",
  // The user point's own link.
  link_ts: "timestamp",
  // A long line of merges is a chain, named after its top. Its pairs are worked out when they are needed.
  chain_id: "string",
  depth: "long",
  // The newest UserPoint DELETE that reaches the id, and the newest that reaches its whole family.
  deleted_ts: "timestamp",
  family_deleted_ts: "timestamp",
  // When its family last changed.
  batch: "long",
  // When it last changed in a way that its activities' state rows can't follow in place.
  reread_batch: "long",
});

/** One row for each id of `links`. */
export function standings(dialect: Dialect, links: Sql | TableRef = LINKS): Sql {
  return sqlTemplate(dialect)`(SELECT * FROM ${links} WHERE "ancestor_id" = "survivor_id")`;
}

/** One row for each merged-away user point. */
export function survivors(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`
    (SELECT "user_point_id", "survivor_id", "link_ts" FROM ${LINKS} WHERE "ancestor_id" = "survivor_id" AND "link_ts" IS NOT NULL)`;
}

/** Ends in `family`: the ids that the query `touched` gives, with everyone who shares a survivor with one. */
export function familyOf(dialect: Dialect, touched: Sql): Cte[] {
  const sql = sqlTemplate(dialect);
  return [
    { name: "touched", sql: touched },
    {
      name: "touched_survivors",
      sql: sql`
        SELECT DISTINCT COALESCE(s."survivor_id", t."user_point_id") AS "user_point_id"
        FROM touched AS t
        LEFT JOIN ${standings(dialect)} AS s ON s."user_point_id" = t."user_point_id"`,
    },
    {
      name: "family",
      sql: sql`
        SELECT "user_point_id" FROM touched_survivors
        UNION ALL
        SELECT s."user_point_id" FROM ${standings(dialect)} AS s
        JOIN touched_survivors AS t ON t."user_point_id" = s."survivor_id"
        WHERE s."user_point_id" <> s."survivor_id"`,
    },
  ];
}
