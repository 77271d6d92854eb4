// Queries for the documents that state shows. They read memory, which has what state leaves out.

import { fragment, joined, type Sql } from "../../base/sql.js";
import { column } from "../../connectors/warehouse/columns.js";
import { type Dialect, logTable, type TableRef } from "../../connectors/warehouse/dialect.js";
import { cteList, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field } from "../../model/documents/fields.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { WHOLE_MEMORY } from "../../tables/families/scope.js";
import type { Cutoffs } from "../../tables/memory/cutoffs.js";
import { foldedMemory } from "../../tables/memory/statements.js";
import { rememberedFields } from "../../tables/memory/tables.js";
import { winners } from "../../tables/state/winners.js";

export interface Source {
  readonly dialect: Dialect;
  /** A type's documents are left out by these times. */
  readonly cutoffs: (type: DocumentType) => Cutoffs;
}

/** The columns of the queries here. A list is left out, since it is derived from `data`. */
export function sentFields(type: DocumentType): Field[] {
  const head = type.fields.slice(0, 3).filter(({ name }) => name !== "op");
  return [...head, ...rememberedFields(type).filter((field) => field.type !== "list")];
}

function columns(dialect: Dialect, type: DocumentType, others: Record<string, string> = {}): Sql {
  const values: Record<string, Sql> = { user_point_id: column(dialect, "w", "survivor_id"), ...others };
  return joined(
    sentFields(type).map(
      ({ name }) => fragment`${values[name] ?? column(dialect, "w", name)} AS ${dialect.identifier(name)}`,
    ),
    ", ",
  );
}

function current({ dialect, cutoffs }: Source, type: DocumentType, instead: Cutoffs = {}): Sql {
  return cteList(winners(dialect, type, WHOLE_MEMORY, { ...cutoffs(type), ...instead }));
}

/** Links keep their own parent, which decides whose DELETEs reach them, unless its link is hidden. */
function selectLinks(source: Source): Sql {
  const { dialect } = source;
  const sql = sqlTemplate(dialect);
  const parent = sql`COALESCE(shown."survivor_id", w."parent_user_point_id")`;
  return sql`
    WITH ${current(source, userPointParent)}
    SELECT ${columns(dialect, userPointParent, { parent_user_point_id: parent })}
    FROM winners AS w
    JOIN (${foldedMemory(dialect, userPointParent)}) AS m ON m."user_point_id" = w."survivor_id"
    LEFT JOIN winners AS shown ON shown."survivor_id" = m."parent_user_point_id"`;
}

export function selectDocuments(source: Source, type: DocumentType): Sql {
  if (type === userPointParent) return selectLinks(source);
  const { dialect } = source;
  return sqlTemplate(dialect)`
    WITH ${current(source, type)}
    SELECT ${columns(dialect, type)} FROM winners AS w`;
}

/** For each activity with current events: how many of them came inside it, and how many in others' files. */
export function selectEventCounts(source: Source): Sql {
  return sqlTemplate(source.dialect)`
    WITH ${current(source, userEvent)}
    SELECT "survivor_id", "activity_key",
      SUM(CASE WHEN SUBSTR("event_id", 15, 1) = '5' THEN 1 ELSE 0 END) AS "own_events",
      SUM(CASE WHEN SUBSTR("event_id", 15, 1) = '5' THEN 0 ELSE 1 END) AS "other_events"
    FROM winners
    GROUP BY "survivor_id", "activity_key"`;
}

export interface Carriers {
  /** What `selectEventCounts` gave. */
  readonly events: TableRef;
  /** Whether activities are wanted for themselves too. */
  readonly selected: boolean;
  /** Whether their log table exists. BigQuery's comes with the first file. */
  readonly logged: boolean;
}

/**
 * The activities to send when events are selected. One that has expired still goes if an event
 * outlives it. So do other versions of the same instant, whose events show beside the winner's;
 * only the log has those.
 */
export function selectCarriers(source: Source, { events, selected, logged }: Carriers): Sql {
  const { dialect } = source;
  const sql = sqlTemplate(dialect);
  const { clock } = source.cutoffs(userActivity);
  const unexpired =
    clock === undefined
      ? "TRUE"
      : sql`w."expiration_ts" IS NULL OR w."expiration_ts" > ${dialect.timestamp(clock)}`;
  const fromLog = Object.fromEntries(
    sentFields(userActivity)
      .filter(({ name }) => name !== "user_point_id" && name !== "activity_key")
      .map(({ name }) => [name, column(dialect, "l", name)]),
  );
  const winning = sql`
    WITH ${current(source, userActivity, { clock: undefined })}, carriers AS (
      SELECT w.*, e."own_events"
      FROM winners AS w
      LEFT JOIN ${events} AS e ON e."survivor_id" = w."survivor_id" AND e."activity_key" = w."activity_key"
      WHERE e."own_events" > 0${selected ? fragment` OR ${unexpired}` : ""}
    )
    SELECT ${columns(dialect, userActivity)} FROM carriers AS w`;
  if (!logged) return winning;
  return sql`
    ${winning}
    UNION ALL
    SELECT DISTINCT ${columns(dialect, userActivity, fromLog)}
    FROM carriers AS w
    JOIN living_user_activity AS m ON m."survivor_id" = w."survivor_id" AND m."activity_key" = w."activity_key" AND m."ts" = w."ts"
    JOIN ${logTable(userActivity)} AS l
      ON LOWER(l."user_point_id") = m."user_point_id" AND LOWER(l."activity_key") = m."activity_key" AND l."ts" = m."ts"
    WHERE w."own_events" > 0 AND l."op" = 'UPDATE' AND l."data" <> w."data"`;
}
