// Event tables have no memory to be filled from. So while a rule's retention is new, what it takes away waits here.
import * as z from "zod";
import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import type { Column, Dialect, TableDefinition, TableRef } from "../../connectors/warehouse/dialect.js";
import { dropTable, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { trackingEvent } from "../../model/calls/record.js";
import { Checkpoint } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { EVENT_COLUMNS, type EventTableRef, qualifiedName } from "./tables.js";

/** In epoch milliseconds. */
const KEPT_UNTIL: Column = { name: "kept_until", type: "long" };

/** Rows that were deleted from the event table that `table_name` names. */
export const ROWS_IN_GRACE: TableDefinition = {
  area: "internal",
  name: "event_rows_in_grace",
  columns: [...EVENT_COLUMNS, { name: "table_name", type: "string" }, KEPT_UNTIL],
};

/** Log records that came too old to be added. */
export const CALLS_IN_GRACE: TableDefinition = {
  area: "internal",
  name: "event_calls_in_grace",
  columns: [
    ...trackingEvent.fields.map(
      ({ name, type }): Column => ({
        name,
        type: type === "timestamp" || type === "boolean" || type === "long" ? type : "string",
      }),
    ),
    KEPT_UNTIL,
  ],
};

export const GRACE_TABLES = [ROWS_IN_GRACE, CALLS_IN_GRACE];

/** The values of `kept_until` that the tables may hold. They exist only while there are any. */
const KEPT = new Checkpoint("event_grace", z.array(z.number()).default([]));

export function hasGraceTables({ checkpoints }: Run): boolean {
  return checkpoints.get(KEPT).length > 0;
}

/** Call it before anything is kept until this time. */
export async function prepareGraceTables(run: Run, until: number): Promise<void> {
  const kept = run.checkpoints.get(KEPT);
  if (kept.includes(until)) return;
  for (const table of GRACE_TABLES) await run.execute(createTable(run.dialect, table));
  await run.save(KEPT.set([...kept, until]));
}

/** Destroys what has waited for its week. */
export async function endGrace(run: Run): Promise<void> {
  const now = run.runtime.wallClock();
  const kept = run.checkpoints.get(KEPT);
  const left = kept.filter((until) => until > now);
  if (left.length === kept.length) return;
  const sql = sqlTemplate(run.dialect);
  for (const table of GRACE_TABLES)
    await run.execute({
      step: "end_event_grace",
      sql: sql`DELETE FROM ${table} WHERE "kept_until" <= ${Math.floor(now)}`,
    });
  await run.save(KEPT.set(left));
  for (const table of left.length === 0 ? GRACE_TABLES : []) await run.execute(dropTable(run.dialect, table));
}

export function keepRows(dialect: Dialect, table: EventTableRef, where: Sql, until: number): Statement {
  return {
    step: "keep_expired_events",
    sql: sqlTemplate(dialect)`
      INSERT INTO ${ROWS_IN_GRACE} (${columnList(dialect, undefined, ROWS_IN_GRACE.columns)})
      SELECT ${columnList(dialect, undefined, EVENT_COLUMNS)}, ${dialect.string(qualifiedName(table).toLowerCase())}, ${until}
      FROM ${table} WHERE ${where}`,
  };
}

/** `where` sees the batch under the alias `b`. */
export function keepCalls(dialect: Dialect, batch: TableRef, where: Sql, until: number): Statement {
  return {
    step: "keep_expired_calls",
    sql: sqlTemplate(dialect)`
      INSERT INTO ${CALLS_IN_GRACE} (${columnList(dialect, undefined, CALLS_IN_GRACE.columns)})
      SELECT ${columnList(dialect, "b", trackingEvent.fields)}, ${until} FROM ${batch} AS b WHERE ${where}`,
  };
}

/** Puts back the kept rows of a table that meet `where`, unless it has them. A row may have been kept twice. */
export function restoreRows(dialect: Dialect, table: EventTableRef, where: Sql): Statement {
  const same = ["write_key_id", "id", "timestamp", "received_at"].map((name) => ({ name }));
  const matches = same.map(
    ({ name }) => fragment`${column(dialect, "e", name)} = ${column(dialect, "k", name)}`,
  );
  return {
    step: "restore_events",
    sql: sqlTemplate(dialect)`
      INSERT INTO ${table} (${columnList(dialect, undefined, EVENT_COLUMNS)})
      SELECT ${columnList(dialect, "k", EVENT_COLUMNS)}
      FROM (
        SELECT g.*, ROW_NUMBER() OVER (PARTITION BY ${columnList(dialect, "g", same)} ORDER BY g."kept_until") AS "place"
        FROM ${ROWS_IN_GRACE} AS g
        WHERE "table_name" = ${dialect.string(qualifiedName(table).toLowerCase())} AND ${where}
      ) AS k
      LEFT JOIN ${table} AS e ON ${joined(matches, " AND ")}
      WHERE k."place" = 1 AND e."id" IS NULL`,
  };
}
