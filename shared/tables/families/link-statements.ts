// Steps that bring `links` up to date for the families that changed. Each round of a loop doubles how far it
// has looked, so they need no recursive SQL, and a row for each link.
import { joined, type Sql } from "../../base/sql.js";
import type { Cte, Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { foldedMemory } from "../memory/statements.js";
import { memoryTable, USER_POINT } from "../memory/tables.js";
import { familiesOf, familyMembers, LINKS } from "./links.js";
import { deletedUserPoints, userPointDeletes } from "./reach.js";

/** The ids that links or UserPoint DELETEs name after this batch; without one, all. */
function changedIds(dialect: Dialect, settled: number | undefined): Sql {
  const sql = sqlTemplate(dialect);
  const isNew = sql`"batch" > ${settled ?? -1}`;
  return joined(
    [
      sql`SELECT "user_point_id" FROM ${memoryTable(userPointParent)} WHERE ${isNew}`,
      sql`SELECT "parent_user_point_id" FROM ${memoryTable(userPointParent)} WHERE ${isNew}`,
      sql`SELECT "user_point_id" FROM ${memoryTable(userPoint)} WHERE ${isNew} AND "op" = 'DELETE'`,
      ...(settled === undefined ? [sql`SELECT "user_point_id" FROM ${LINKS}`] : []),
    ],
    "\nUNION ALL ",
  );
}

export function findFamilies(dialect: Dialect, settled: number | undefined, families: TableRef): Statement {
  const select = familiesOf(dialect, changedIds(dialect, settled));
  return { step: "find_linked_families", sql: dialect.createWorkTable(families, select) };
}

export function countChangedIds(dialect: Dialect, settled: number | undefined): Statement {
  return {
    step: "count_link_changes",
    sql: sqlTemplate(dialect)`SELECT COUNT(*) AS "total" FROM (${changedIds(dialect, settled)}) AS changed`,
  };
}

/** No line of links without a cycle is longer than this. */
export function countLinks(dialect: Dialect): Statement {
  const sql = sqlTemplate(dialect)`SELECT COUNT(*) AS "total" FROM ${memoryTable(userPointParent)}`;
  return { step: "count_links", sql };
}

/** A row for each link of the changed families. `top_id` is `depth` links above it, with `lowest_id` on the way. */
export function startTree(dialect: Dialect, families: TableRef, tree: TableRef): Statement {
  // Snowflake would make a bare 1 a column of one digit.
  const select = sqlTemplate(dialect)`
    SELECT l."user_point_id", l."parent_user_point_id" AS "parent_id", l."ts" AS "link_ts",
      l."parent_user_point_id" AS "top_id", l."user_point_id" AS "lowest_id",
      CAST(1 AS BIGINT) AS "depth", CAST(0 AS BIGINT) AS "height"
    FROM (
      ${foldedMemory(dialect, userPointParent)}
    ) AS l
    JOIN ${families} AS f ON f."user_point_id" = l."user_point_id"`;
  return { step: "start_tree", sql: dialect.createWorkTable(tree, select) };
}

/** Changes nothing once every `top_id` is a survivor. `height` is then the longest line of links below each id. */
export function climbTree(dialect: Dialect, tree: TableRef): Statement {
  return {
    step: "climb_tree",
    sql: sqlTemplate(dialect)`
      MERGE INTO ${tree} AS t
      USING (
        SELECT n."user_point_id", COALESCE(up."top_id", n."top_id") AS "top_id",
          LEAST(n."lowest_id", COALESCE(up."lowest_id", n."lowest_id")) AS "lowest_id",
          n."depth" + COALESCE(up."depth", 0) AS "depth", GREATEST(n."height", COALESCE(down."height", 0)) AS "height"
        FROM ${tree} AS n
        LEFT JOIN ${tree} AS up ON up."user_point_id" = n."top_id"
        LEFT JOIN (SELECT "top_id", MAX("depth" + "height") AS "height" FROM ${tree} GROUP BY "top_id") AS down
          ON down."top_id" = n."user_point_id"
        WHERE up."user_point_id" IS NOT NULL OR down."top_id" IS NOT NULL
      ) AS s
      ON t."user_point_id" = s."user_point_id"
      WHEN MATCHED THEN
        UPDATE SET "top_id" = s."top_id", "lowest_id" = s."lowest_id", "depth" = s."depth", "height" = s."height"`,
  };
}

/** After more links than there are ids, a `top_id` that still has a link is on a cycle, whose smallest id loses its own. */
export function cutCycles(dialect: Dialect, tree: TableRef): Statement[] {
  const sql = sqlTemplate(dialect);
  return [
    {
      step: "cut_cycles",
      sql: sql`
        DELETE FROM ${tree} WHERE "user_point_id" IN (
          SELECT c."lowest_id" FROM ${tree} AS n JOIN ${tree} AS c ON c."user_point_id" = n."top_id"
        )`,
    },
    {
      step: "restart_tree",
      sql: sql`UPDATE ${tree} SET "top_id" = "parent_id", "depth" = 1, "height" = 0 WHERE TRUE`,
    },
  ];
}

/** Starts `paths` with the step from each id off its chain. */
export function startPaths(dialect: Dialect, chains: Sql | TableRef, paths: TableRef): Statement {
  const select = sqlTemplate(dialect)`
    SELECT "user_point_id", "exit_id" AS "ancestor_id", "exit_ts" AS "since_ts", CAST(1 AS BIGINT) AS "steps",
      FALSE AS "relay", "survivor_id", "link_ts"
    FROM ${chains} AS c`;
  return { step: "start_paths", sql: dialect.createWorkTable(paths, select) };
}

/** Given every path of up to `steps`, adds those of up to twice that. */
export function doublePaths(dialect: Dialect, paths: TableRef, steps: number): Statement {
  return {
    step: "double_paths",
    sql: sqlTemplate(dialect)`
      INSERT INTO ${paths} ("user_point_id", "ancestor_id", "since_ts", "steps", "relay", "survivor_id", "link_ts")
      SELECT a."user_point_id", b."ancestor_id", GREATEST(a."since_ts", b."since_ts"), a."steps" + b."steps",
        FALSE, a."survivor_id", a."link_ts"
      FROM ${paths} AS a
      JOIN ${paths} AS b ON b."user_point_id" = a."ancestor_id"
      WHERE a."steps" = ${steps}`,
  };
}

/** Ends in `wanted`, the changed families' new rows. */
function wantedLinks(dialect: Dialect, families: TableRef, paths: TableRef, batch: number): Cte[] {
  const sql = sqlTemplate(dialect);
  const deletes = userPointDeletes(dialect, paths, memoryTable(userPoint));
  return [
    { name: "deleted_user_point", sql: deletedUserPoints(dialect, deletes, paths) },
    {
      name: "people",
      sql: sql`
        SELECT f."user_point_id", COALESCE(n."survivor_id", f."user_point_id") AS "survivor_id", x."ts" AS "deleted_ts",
          COALESCE(o."survivor_id", f."user_point_id") AS "old_survivor_id", o."deleted_ts" AS "old_deleted_ts",
          o."batch" AS "old_batch", o."reread_batch"
        FROM ${families} AS f
        LEFT JOIN ${familyMembers(dialect, paths)} AS n ON n."user_point_id" = f."user_point_id"
        LEFT JOIN deleted_user_point AS x ON x."user_point_id" = f."user_point_id"
        LEFT JOIN ${familyMembers(dialect)} AS o ON o."user_point_id" = f."user_point_id"`,
    },
    {
      name: "compared",
      sql: sql`
        SELECT p.*,
          CASE WHEN COUNT("deleted_ts") OVER (PARTITION BY "survivor_id") = COUNT(*) OVER (PARTITION BY "survivor_id")
            THEN MIN("deleted_ts") OVER (PARTITION BY "survivor_id") END AS "family_deleted_ts",
          MIN("survivor_id") OVER (PARTITION BY "old_survivor_id")
            <> MAX("survivor_id") OVER (PARTITION BY "old_survivor_id") AS "split"
        FROM people AS p`,
    },
    {
      // State rows name only their survivor. So an overlay can't show a family that splits, a DELETE that
      // reaches a part of it, or one that no longer holds.
      name: "wanted",
      sql: sql`
        SELECT c."user_point_id", COALESCE(p."ancestor_id", c."user_point_id") AS "ancestor_id", p."since_ts",
          COALESCE(p."relay", FALSE) AS "relay", c."survivor_id", p."link_ts", c."deleted_ts", c."family_deleted_ts", ${batch} AS "batch",
          CASE WHEN c."split" OR c."deleted_ts" IS DISTINCT FROM c."family_deleted_ts"
              OR (c."old_deleted_ts" IS NOT NULL AND (c."deleted_ts" IS NULL OR c."deleted_ts" < c."old_deleted_ts"))
            THEN ${batch} ELSE c."reread_batch" END AS "reread_batch"
        FROM compared AS c
        LEFT JOIN ${paths} AS p ON p."user_point_id" = c."user_point_id"
        WHERE p."user_point_id" IS NOT NULL OR c."deleted_ts" IS NOT NULL OR c."old_batch" IS NOT NULL OR c."split"`,
    },
  ];
}

/** Replaces the changed families' rows in one step. */
export function applyLinks(dialect: Dialect, families: TableRef, paths: TableRef, batch: number): Statement {
  return {
    step: "apply_links",
    sql: dialect.syncRows({
      table: LINKS,
      key: [USER_POINT, { name: "ancestor_id" }],
      ctes: wantedLinks(dialect, families, paths, batch),
      decided: sqlTemplate(dialect)`c."user_point_id" IN (SELECT "user_point_id" FROM ${families})`,
    }),
  };
}
