import { bare, type Sql } from "../../base/sql.js";
import { column } from "../../connectors/warehouse/columns.js";
import type { Dialect, KeyColumn, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { internalTable } from "../run/tables.js";

/**
 * What user point merges and DELETEs have made of each id. A merged-away id has a row for its survivor, and for
 * other ancestors. A survivor has one for itself if anything is to be said of it.
 *
 * A line of n merges has n²/2 pairs of an id and an ancestor, so on long lines only some are stored. Every pair
 * is then a stored one, or a `relay` followed by a stored one.
 */
export const LINKS = internalTable("links", {
  user_point_id: "string",
  ancestor_id: "string",
  // The latest link between the two: the ancestor's DELETEs reach down from then on.
  since_ts: "timestamp",
  // Whether the id hands the ancestor's DELETEs on to those below it.
  relay: "boolean",
  survivor_id: "string",
  // The user point's own link.
  link_ts: "timestamp",
  // The newest UserPoint DELETE that reaches the id, and the newest that reaches its whole family.
  deleted_ts: "timestamp",
  family_deleted_ts: "timestamp",
  // When its family last changed.
  batch: "long",
  // When it last changed in a way that an overlay can't show.
  reread_batch: "long",
});

/** One row for each id of `links`. */
export function familyMembers(dialect: Dialect, links: Sql | TableRef = LINKS): Sql {
  return sqlTemplate(dialect)`(SELECT * FROM ${links} WHERE "ancestor_id" = "survivor_id")`;
}

/** One row for each merged-away user point. */
export function survivors(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`
    (SELECT "user_point_id", "survivor_id", "link_ts" FROM ${LINKS} WHERE "ancestor_id" = "survivor_id" AND "link_ts" IS NOT NULL)`;
}

/**
 * A join that keeps each row once by itself, with `alias` as NULL, and once more for each row of `table` whose
 * column `name` equals `value`. A UNION would do the same, but BigQuery would then work out the left side twice.
 */
export function itselfAnd(dialect: Dialect, table: Sql, alias: string, name: string, value: Sql): Sql {
  const sql = sqlTemplate(dialect);
  return sql`
    CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
    LEFT JOIN ${table} AS ${bare(alias)} ON ${column(dialect, alias, name)} = CASE WHEN NOT side."itself" THEN ${value} END`;
}

/** A query for the ids that the query `touched` gives, with everyone who shares a survivor with one. It keeps the `kept` columns. */
export function familiesOf(dialect: Dialect, touched: Sql, kept: readonly KeyColumn[] = []): Sql {
  const sql = sqlTemplate(dialect);
  const others = kept.map(({ name }) => column(dialect, "t", name));
  return sql`
    SELECT DISTINCT ${[...others, sql`COALESCE(m."user_point_id", t."survivor_id") AS "user_point_id"`]}
    FROM (
      SELECT DISTINCT ${[...others, sql`COALESCE(s."survivor_id", t."user_point_id") AS "survivor_id"`]}
      FROM (
        ${touched}
      ) AS t
      LEFT JOIN ${familyMembers(dialect)} AS s ON s."user_point_id" = t."user_point_id"
    ) AS t
    ${itselfAnd(dialect, familyMembers(dialect), "m", "survivor_id", sql`t."survivor_id"`)}`;
}
