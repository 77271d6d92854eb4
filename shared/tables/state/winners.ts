// The state rules, as named queries that read from top to bottom.
import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import { sameKey } from "../../connectors/warehouse/columns.js";
import type { Cte, Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { cteList, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { familyMembers } from "../families/links.js";
import { deletedDocuments, deletesAmong } from "../families/reach.js";
import type { Sources } from "../families/scope.js";
import type { Cutoffs } from "../memory/cutoffs.js";
import { winnerFirst } from "../memory/digest.js";
import { inputsOf, USER_POINT } from "../memory/tables.js";

export interface RuleSources extends Sources {
  /** Each id's survivor and UserPoint DELETE, where those are newer than `links` has them. */
  readonly members?: Sql;
  /** What `newestActivities` gives, if that has been stored. */
  readonly activities?: TableRef;
}

function membersOf(dialect: Dialect, sources: RuleSources): Sql {
  return sources.members ?? familyMembers(dialect, sources.links);
}

/** Ends in `living_<table>`: the UPDATEs that no DELETE kills (rules 1 to 3), each with its survivor. */
function living(dialect: Dialect, type: DocumentType, sources: RuleSources): Cte[] {
  const sql = sqlTemplate(dialect);
  const records = sources.records(type);
  // The types whose DELETEs kill by key: its own (rule 1) and its owner's (rule 3).
  const kills = (type === userPoint ? [] : inputsOf(type)).map((killer) => ({
    name: bare(killer === type ? `deleted_${type.table}` : `deleted_owner`),
    key: [USER_POINT, ...killer.key],
    sql: deletedDocuments(
      dialect,
      killer,
      deletesAmong(dialect, killer, sources.records(killer)),
      records,
      sources.links,
    ),
  }));
  const lines = [
    sql`SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM ${records} AS m`,
    sql`LEFT JOIN ${membersOf(dialect, sources)} AS s ON s."user_point_id" = m."user_point_id"`,
    ...kills.map(({ name, key }) => sql`LEFT JOIN ${name} ON ${sameKey(dialect, name, "m", key)}`),
    sql`WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")`,
    ...kills.map(({ name }) => fragment`  ${sql`AND (${name}."ts" IS NULL OR m."ts" > ${name}."ts")`}`),
  ];
  return [...kills, { name: `living_${type.table}`, sql: joined(lines, "\n") }];
}

/** A query for the time of each survivor's winning activity, expired or not. */
export function newestActivities(dialect: Dialect, sources: RuleSources, ctes: readonly Cte[] = []): Sql {
  return sqlTemplate(dialect)`
    WITH ${cteList([...ctes, ...living(dialect, userActivity, sources)])}
    SELECT "survivor_id", "activity_key", MAX("ts") AS "ts" FROM living_user_activity
    GROUP BY "survivor_id", "activity_key"`;
}

/** Whether martsync derived an event from its activity's message. The platform's own files have other ids. */
export function isDerived(eventId: Sql): Sql {
  return fragment`SUBSTR(${eventId}, 15, 1) = '5'`;
}

/** The activities that have events from both the queue and the platform's files, with the newest time of each kind. */
function fedTwice(dialect: Dialect, sources: RuleSources): Cte {
  const sql = sqlTemplate(dialect);
  const derived = isDerived(sql`m."event_id"`);
  return {
    name: "fed_twice",
    sql: sql`
      SELECT * FROM (
        SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m."activity_key",
          MAX(CASE WHEN ${derived} THEN m."ts" END) AS "derived_ts",
          MAX(CASE WHEN NOT ${derived} THEN m."ts" END) AS "other_ts"
        FROM ${sources.records(userEvent)} AS m
        LEFT JOIN ${membersOf(dialect, sources)} AS s ON s."user_point_id" = m."user_point_id"
        WHERE m."op" = 'UPDATE'
        GROUP BY COALESCE(s."survivor_id", m."user_point_id"), m."activity_key"
      ) AS kinds
      WHERE "derived_ts" IS NOT NULL AND "other_ts" IS NOT NULL`,
  };
}

/** Rule 4: a derived event has a row only while it is the newest word on its activity, and then the files' have none. */
function notSuperseded(dialect: Dialect, sources: RuleSources): Cte {
  const sql = sqlTemplate(dialect);
  const activities =
    sources.activities ??
    sql`
      (
        ${newestActivities(dialect, sources)}
      )`;
  const isOvertaken = (ts: Sql): Sql =>
    sql`COALESCE(a."ts" > ${ts}, FALSE) OR COALESCE(f."other_ts" > ${ts}, FALSE)`;
  return {
    name: "not_superseded",
    sql: sql`
      SELECT e.* FROM newest AS e
      LEFT JOIN ${activities} AS a ON a."survivor_id" = e."survivor_id" AND a."activity_key" = e."activity_key"
      LEFT JOIN fed_twice AS f ON f."survivor_id" = e."survivor_id" AND f."activity_key" = e."activity_key"
      WHERE CASE WHEN ${isDerived(sql`e."event_id"`)} THEN NOT (${isOvertaken(sql`e."ts"`)})
        ELSE f."derived_ts" IS NULL OR ${isOvertaken(sql`f."derived_ts"`)} END`,
  };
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
function livingLinks(dialect: Dialect, sources: RuleSources): Cte {
  return {
    name: "winners",
    sql: sqlTemplate(dialect)`
      SELECT s."user_point_id" AS "survivor_id", s."survivor_id" AS "parent_user_point_id", s."link_ts" AS "ts"
      FROM ${membersOf(dialect, sources)} AS s
      WHERE s."link_ts" IS NOT NULL AND (s."deleted_ts" IS NULL OR s."link_ts" > s."deleted_ts")`,
  };
}

/** Ends in `winners`: the records that state must show, each with its `survivor_id`. */
export function winners(dialect: Dialect, type: DocumentType, sources: RuleSources, cutoffs: Bounds): Cte[] {
  if (type === userPointParent) return [livingLinks(dialect, sources)];
  const candidates = living(dialect, type, sources);
  const key = [{ name: "survivor_id" }, ...type.key];
  const [rows, order] = [candidates.at(-1)?.sql ?? "", winnerFirst(dialect, type, "l")];
  return [
    ...candidates,
    { name: "newest", sql: dialect.winningRows(rows, key, order, sources.areFew) },
    ...(type === userEvent ? [fedTwice(dialect, sources), notSuperseded(dialect, sources)] : []),
    current(dialect, type === userEvent ? fragment`not_superseded` : fragment`newest`, cutoffs),
  ];
}
