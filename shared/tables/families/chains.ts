// A long line of merges is a chain. Its ids get pairs with a few of the others, instead of with all.
import type { Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { constantRows, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";

/** An id with this many links in a line below it is on a chain. */
export const CHAIN_HEIGHT = 8;

/** Each link of a finished tree as a chain of its own. It leaves that chain for `exit_id`, at `exit_ts`. */
export function singleLinks(dialect: Dialect, tree: TableRef): Sql {
  return sqlTemplate(dialect)`
    (SELECT "user_point_id", "top_id" AS "survivor_id", "link_ts", "depth", "height", "parent_id" AS "exit_id", "link_ts" AS "exit_ts",
       CASE WHEN "height" >= ${CHAIN_HEIGHT} THEN "user_point_id" END AS "chain_id"
     FROM ${tree})`;
}

/** An id's tallest child goes on with its chain, if it is tall enough. A survivor is on none. */
export function startChains(dialect: Dialect, tree: TableRef, chains: TableRef): Statement {
  const select = sqlTemplate(dialect)`
    SELECT l.*, ("chain_id" IS NOT NULL AND "depth" > 1
      AND ROW_NUMBER() OVER (PARTITION BY "exit_id" ORDER BY "height" DESC, "user_point_id") = 1) AS "goes_on"
    FROM ${singleLinks(dialect, tree)} AS l`;
  return { step: "start_chains", sql: dialect.createWorkTable(chains, select) };
}

/** Changes nothing once every id knows the top of its chain. */
export function joinChains(dialect: Dialect, chains: TableRef): Statement {
  return {
    step: "join_chains",
    sql: sqlTemplate(dialect)`
      MERGE INTO ${chains} AS t
      USING (
        SELECT n."user_point_id", up."chain_id", up."exit_id", GREATEST(n."exit_ts", up."exit_ts") AS "exit_ts", up."goes_on"
        FROM ${chains} AS n
        JOIN ${chains} AS up ON up."user_point_id" = n."exit_id"
        WHERE n."goes_on"
      ) AS s
      ON t."user_point_id" = s."user_point_id"
      WHEN MATCHED THEN
        UPDATE SET "chain_id" = s."chain_id", "exit_id" = s."exit_id", "exit_ts" = s."exit_ts", "goes_on" = s."goes_on"`,
  };
}

/**
 * The pairs within chains. For each power of two, an id is paired with the nearest id above it and the nearest below
 * it whose depth is a multiple of that. Between any two ids lies one that both are paired with, and it relays.
 */
export function pairChains(dialect: Dialect, chains: TableRef, depth: number, pairs: TableRef): Statement {
  const sql = sqlTemplate(dialect);
  const spans = Array.from({ length: Math.log2(depth) }, (_, power) => [sql`${2 ** (power + 1)}`]);
  const select = sql`
    WITH spanned AS (
      SELECT c.*, s."span", "depth" - MOD("depth", "span") AS "above",
        "depth" + MOD("span" - MOD("depth", "span"), "span") AS "below"
      FROM ${chains} AS c
      CROSS JOIN (
        ${constantRows(dialect, ["span"], spans)}
      ) AS s
      WHERE "chain_id" IS NOT NULL
    ), timed AS (
      SELECT s.*,
        MAX(CASE WHEN "depth" > "above" THEN "link_ts" END) OVER (
          PARTITION BY "chain_id", "span", "above" ORDER BY "depth"
        ) AS "since_above",
        MAX("link_ts") OVER (
          PARTITION BY "chain_id", "span", "below" ORDER BY "depth" DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS "since_below"
      FROM spanned AS s
    )
    SELECT "user_point_id", "ancestor_id", "since_ts", "survivor_id", "link_ts", MAX("up") = 1 AS "leads_up", MIN("up") = 0 AS "relay"
    FROM (
      SELECT t."user_point_id", o."user_point_id" AS "ancestor_id", t."since_above" AS "since_ts", t."survivor_id", t."link_ts", 1 AS "up"
      FROM timed AS t JOIN ${chains} AS o ON o."chain_id" = t."chain_id" AND o."depth" = t."above"
      UNION ALL
      SELECT o."user_point_id", t."user_point_id", t."since_below", o."survivor_id", o."link_ts", 0
      FROM timed AS t JOIN ${chains} AS o ON o."chain_id" = t."chain_id" AND o."depth" = t."below"
    ) AS found
    WHERE "user_point_id" <> "ancestor_id"
    GROUP BY "user_point_id", "ancestor_id", "since_ts", "survivor_id", "link_ts"`;
  return { step: "pair_chains", sql: dialect.createWorkTable(pairs, select) };
}

/** Adds those pairs to the finished `paths`. A path that enters a chain goes on as the id where it enters does. */
export function addChainPairs(dialect: Dialect, pairs: TableRef, paths: TableRef): Statement[] {
  const sql = sqlTemplate(dialect);
  // Apart, because DuckDB lets the second part of a UNION ALL read what the first has inserted.
  return [
    sql`
      SELECT p."user_point_id", c."ancestor_id", GREATEST(p."since_ts", c."since_ts"), FALSE, p."survivor_id", p."link_ts"
      FROM ${paths} AS p
      JOIN ${pairs} AS c ON c."user_point_id" = p."ancestor_id"
      WHERE c."leads_up"`,
    sql`SELECT "user_point_id", "ancestor_id", "since_ts", "relay", "survivor_id", "link_ts" FROM ${pairs}`,
  ].map((select) => ({
    step: "add_chain_pairs",
    sql: sql`
      INSERT INTO ${paths} ("user_point_id", "ancestor_id", "since_ts", "relay", "survivor_id", "link_ts")
      ${select}`,
  }));
}
