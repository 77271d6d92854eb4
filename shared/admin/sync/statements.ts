// What a sync sends: the operations in memory that still decide anything, under the ids that they came with.
// State is a function of those, so a receiver treats whatever comes later, or comes again, as the sender would.

import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import { type Dialect, logTable, type TableRef } from "../../connectors/warehouse/dialect.js";
import { cteList, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field } from "../../model/documents/fields.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { WHOLE_MEMORY } from "../../tables/families/scope.js";
import type { Cutoffs } from "../../tables/memory/cutoffs.js";
import { winnerFirst } from "../../tables/memory/digest.js";
import { foldedMemory } from "../../tables/memory/statements.js";
import { rememberedFields, USER_POINT } from "../../tables/memory/tables.js";
import { isDerived, winners } from "../../tables/state/winners.js";
import { SLOTS, slotOf } from "../parts.js";

export interface Source {
  readonly dialect: Dialect;
  /** A type's documents are left out by these times. */
  readonly cutoffs: (type: DocumentType) => Cutoffs;
  /** What `selectEventCounts` gave, if events are selected. */
  readonly events: TableRef | undefined;
}

/** UPDATEs have the second run of slots. So a consumer that takes messages in order gets a key's DELETE first. */
export const FIRST_UPDATE_SLOT = SLOTS;

/** What a DELETE says. */
export function namingFields(type: DocumentType): Field[] {
  return [...type.fields.slice(0, 3).filter(({ name }) => name !== "op"), ...type.key];
}

/** What an UPDATE says. A list is left out, since it is derived from `data`. */
export function sentFields(type: DocumentType): Field[] {
  const values = rememberedFields(type).filter((field) => field.type !== "list" && !type.key.includes(field));
  return [...namingFields(type), ...values];
}

/** The work table's columns, from the rows of `w`. One for which `isUpdate` doesn't hold is a DELETE, without a value. */
function columns(dialect: Dialect, type: DocumentType, isUpdate: Sql): Sql {
  const sql = sqlTemplate(dialect);
  const named = namingFields(type);
  const values = sentFields(type).map((field) => {
    const value = column(dialect, "w", field.name);
    return sql`${named.includes(field) ? value : sql`CASE WHEN ${isUpdate} THEN ${value} END`} AS ${dialect.identifier(field.name)}`;
  });
  const hasData = sentFields(type).some(({ name }) => name === "data");
  return joined(
    [
      sql`${slotOf(dialect, sql`w."user_point_id"`)} + CASE WHEN ${isUpdate} THEN ${FIRST_UPDATE_SLOT} ELSE 0 END AS "slot"`,
      sql`${hasData ? sql`CASE WHEN ${isUpdate} THEN COALESCE(LENGTH(w."data"), 0) ELSE 0 END` : 0} AS "data_size"`,
      ...values,
    ],
    ",\n  ",
  );
}

export function selectDeletes(dialect: Dialect, type: DocumentType): Sql {
  return sqlTemplate(dialect)`
    SELECT ${columns(dialect, type, fragment`FALSE`)}
    FROM (${foldedMemory(dialect, type)}) AS w WHERE w."op" = 'DELETE'`;
}

/** Every link with its own parent, also one that a DELETE hides: it still decides whose DELETEs reach whom. */
function selectLinks(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`
    SELECT ${columns(dialect, userPointParent, fragment`TRUE`)} FROM (${foldedMemory(dialect, userPointParent)}) AS w`;
}

/**
 * The DELETEs, and each id's newest living UPDATE of each key. A document that has expired goes as a DELETE, which
 * keeps its older versions from coming back without handing its value out. An expired activity stays an UPDATE
 * while one of its events outlives it.
 */
export function selectOperations({ dialect, cutoffs, events }: Source, type: DocumentType): Sql {
  if (type === userPointParent) return selectLinks(dialect);
  const sql = sqlTemplate(dialect);
  const { clock, retained } = cutoffs(type);
  const order = winnerFirst(dialect, type, "l");
  const by = (id: string): Sql => columnList(dialect, "l", [{ name: id }, ...type.key]);
  const winnersExpiry = sql`, FIRST_VALUE(l."expiration_ts") OVER (PARTITION BY ${by("survivor_id")} ORDER BY ${order}) AS "winner_expires"`;
  const carried = type === userActivity && events;
  const isUpdate =
    clock === undefined
      ? fragment`TRUE`
      : sql`(w."winner_expires" IS NULL OR w."winner_expires" > ${dialect.timestamp(clock)}${carried ? sql` OR e."survivor_id" IS NOT NULL` : ""})`;
  const rules = winners(dialect, type, WHOLE_MEMORY, {});
  const upToLiving = rules.slice(0, rules.findIndex(({ name }) => name === `living_${type.table}`) + 1);
  return sql`
    WITH ${cteList(upToLiving)}, versions AS (
      SELECT l.*, ROW_NUMBER() OVER (PARTITION BY ${by(USER_POINT.name)} ORDER BY ${order}) AS "place"${clock === undefined ? "" : winnersExpiry}
      FROM living_${bare(type.table)} AS l
    )
    SELECT ${columns(dialect, type, isUpdate)}
    FROM versions AS w
    ${carried ? sql`LEFT JOIN ${events} AS e ON e."survivor_id" = w."survivor_id" AND e."activity_key" = w."activity_key"` : ""}
    WHERE w."place" = 1${retained === undefined ? "" : sql` AND w."ts" >= ${dialect.timestamp(retained)}`}
    UNION ALL
    ${selectDeletes(dialect, type)}`;
}

/** The activities that have current events, with how many of those came in other writers' files. */
export function selectEventCounts({ dialect, cutoffs }: Omit<Source, "events">): Sql {
  const sql = sqlTemplate(dialect);
  return sql`
    WITH ${cteList(winners(dialect, userEvent, WHOLE_MEMORY, cutoffs(userEvent)))}
    SELECT "survivor_id", "activity_key",
      SUM(CASE WHEN ${isDerived(sql`"event_id"`)} THEN 0 ELSE 1 END) AS "other_events"
    FROM winners
    GROUP BY "survivor_id", "activity_key"`;
}

/** State shows the events of every version of an activity that has the same `ts`, and only the log has those versions. */
export function addActivitiesOfTheSameTime(dialect: Dialect, table: TableRef): Sql {
  const sql = sqlTemplate(dialect);
  const fields = sentFields(userActivity);
  const named = namingFields(userActivity);
  const values = fields.map((field) => column(dialect, named.includes(field) ? "w" : "l", field.name));
  return sql`
    INSERT INTO ${table} ("slot", "data_size", ${columnList(dialect, undefined, fields)})
    SELECT DISTINCT w."slot", LENGTH(l."data") AS "data_size", ${values}
    FROM ${table} AS w
    JOIN ${logTable(userActivity)} AS l
      ON LOWER(l."user_point_id") = w."user_point_id" AND LOWER(l."activity_key") = w."activity_key" AND l."ts" = w."ts"
    WHERE w."slot" >= ${FIRST_UPDATE_SLOT} AND l."op" = 'UPDATE' AND l."data" <> w."data"`;
}
