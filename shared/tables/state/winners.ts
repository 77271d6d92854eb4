// The state rules, as named queries that read from top to bottom.
import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import { columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Cte, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { LINKS, standings } from "../families/links.js";
import { deleted, deletes, reach } from "../families/reach.js";
import type { Cutoffs } from "../memory/cutoffs.js";
import { winnerFirst } from "../memory/digest.js";
import { inputsOf, memoryTable, USER_POINT } from "../memory/tables.js";

/** What the rules are applied to. Each is a table, or the name of an earlier query. */
export interface Sources {
  /** A type's records. Those that compete for a row or delete it must be all there, or all absent. */
  records(type: DocumentType): Sql | TableRef;
  readonly links: Sql | TableRef;
}

export const WHOLE_MEMORY: Sources = { records: memoryTable, links: LINKS };

/** The types whose DELETEs kill this one's UPDATEs by key: itself (rule 1) and its owner (rule 3). */
function killers(type: DocumentType): DocumentType[] {
  return type === userPoint ? [] : inputsOf(type);
}

/** Ends in `deleted_<table>` for each killer. */
function deletions(dialect: Dialect, type: DocumentType, sources: Sources): Cte[] {
  const types = killers(type);
  if (types.length === 0) return [];
  const deleters = types.map(
    ({ table }) => sqlTemplate(dialect)`SELECT "user_point_id" FROM deletes_${bare(table)}`,
  );
  return [
    ...types.map((killer) => deletes(dialect, killer, sources.records(killer))),
    ...reach(dialect, sources.links, joined(deleters, " UNION ALL ")),
    ...types.map((killer) => deleted(dialect, killer)),
  ];
}

/** The UPDATEs that no DELETE kills (rules 1 to 3), each with its survivor. */
function living(dialect: Dialect, type: DocumentType, sources: Sources, columns = fragment`m.*`): Cte {
  const sql = sqlTemplate(dialect);
  const kills = killers(type).map(({ table, key }) => ({
    name: `deleted_${table}`,
    key: [USER_POINT, ...key],
  }));
  const lines = [
    sql`SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", ${columns} FROM ${sources.records(type)} AS m`,
    sql`LEFT JOIN ${standings(dialect, sources.links)} AS s ON s."user_point_id" = m."user_point_id"`,
    ...kills.map(({ name, key }) => fragment`LEFT JOIN ${bare(name)} ON ${sameKey(dialect, name, "m", key)}`),
    sql`WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")`,
    ...kills.map(
      ({ name }) => fragment`  ${sql`AND (${bare(name)}."ts" IS NULL OR m."ts" > ${bare(name)}."ts")`}`,
    ),
  ];
  return { name: `living_${type.table}`, sql: joined(lines, "\n") };
}

/** Ends in `newest`: the winner of each survivor and key. */
function newest(dialect: Dialect, type: DocumentType, sources: Sources): Cte[] {
  const key = columnList(dialect, "l", [{ name: "survivor_id" }, ...type.key]);
  const order = winnerFirst(dialect, type, "l");
  if (dialect.firstOfEach && typeof sources.records(type) === "object") {
    const rows = living(dialect, type, sources, fragment`m.${dialect.rowId ?? ""} AS row_id, m.*`).sql;
    return [living(dialect, type, sources), { name: "newest", sql: dialect.firstOfEach(rows, key, order) }];
  }
  const sql = sqlTemplate(dialect)`
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY ${key}
        ORDER BY ${order}
      ) AS "place"
      FROM living_${bare(type.table)} AS l
    ) AS ranked
    WHERE "place" = 1`;
  return [living(dialect, type, sources), { name: "newest", sql }];
}

/** Rule 4: an event that we derived from an earlier version of its activity has no row. */
function notSuperseded(dialect: Dialect, sources: Sources): Cte[] {
  const sql = sqlTemplate(dialect);
  return [
    living(dialect, userActivity, sources),
    {
      name: "newest_activities",
      sql: sql`
        SELECT "survivor_id", "activity_key", MAX("ts") AS "ts" FROM living_user_activity
        GROUP BY "survivor_id", "activity_key"`,
    },
    {
      name: "not_superseded",
      sql: sql`
        SELECT e.* FROM newest AS e
        LEFT JOIN newest_activities AS a ON a."survivor_id" = e."survivor_id" AND a."activity_key" = e."activity_key"
        WHERE a."ts" IS NULL OR a."ts" <= e."ts" OR SUBSTR(e."event_id", 15, 1) <> '5'`,
    },
  ];
}

/** Cut-offs as times, or as SQL for them. */
export type Bounds = { readonly [Name in keyof Cutoffs]: bigint | Sql };

/** Rules 5 and 6: of the rows of `source`, those within their expiry and retention are the winners. */
function current(dialect: Dialect, source: Sql, { clock, retained }: Bounds): Cte {
  const sql = sqlTemplate(dialect);
  const time = (bound: bigint | Sql): Sql => (typeof bound === "string" ? bound : dialect.timestamp(bound));
  const conditions = [
    ...(clock === undefined ? [] : [sql`("expiration_ts" IS NULL OR "expiration_ts" > ${time(clock)})`]),
    ...(retained === undefined ? [] : [sql`"ts" >= ${time(retained)}`]),
  ];
  return {
    name: "winners",
    sql: fragment`SELECT * FROM ${source} WHERE ${joined(conditions, " AND ") || "TRUE"}`,
  };
}

/** A link's row stays under the merged-away id, and names the survivor. */
function livingLinks(dialect: Dialect, { links }: Sources): Cte {
  return {
    name: "winners",
    sql: sqlTemplate(dialect)`
      SELECT s."user_point_id" AS "survivor_id", s."survivor_id" AS "parent_user_point_id", s."link_ts" AS "ts"
      FROM ${standings(dialect, links)} AS s
      WHERE s."link_ts" IS NOT NULL AND (s."deleted_ts" IS NULL OR s."link_ts" > s."deleted_ts")`,
  };
}

/** Ends in `winners`: the records that state must show, each with its `survivor_id`. */
export function winners(dialect: Dialect, type: DocumentType, sources: Sources, cutoffs: Bounds): Cte[] {
  if (type === userPointParent) return [livingLinks(dialect, sources)];
  return [
    ...deletions(dialect, type, sources),
    ...newest(dialect, type, sources),
    ...(type === userEvent ? notSuperseded(dialect, sources) : []),
    current(dialect, type === userEvent ? fragment`not_superseded` : fragment`newest`, cutoffs),
  ];
}
