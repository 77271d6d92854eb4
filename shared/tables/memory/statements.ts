// Memory grows by INSERT alone, which no warehouse bills for its target. A row that is there twice does no harm.

import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import type { Dialect, KeyColumn, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field } from "../../model/documents/fields.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { dayOf, dayOfSql } from "./days.js";
import { winnerFirst } from "./digest.js";
import { isKeptByDay, memoryTable, recordColumns, USER_POINT } from "./tables.js";

function fromLog(dialect: Dialect, field: Field): Sql {
  const value = column(dialect, "l", field.name);
  // Other writers' UUIDs were not lower-cased on the way in.
  if (field.type === "uuid") return fragment`LOWER(${value})`;
  return field.type === "list" ? dialect.jsonText(value) : value;
}

/** The records of `log`, a query, as memory spells them. */
export function normalizedRecords(dialect: Dialect, type: DocumentType, log: Sql): Sql {
  const fields = type.fields.filter((field) => recordColumns(type).some(({ name }) => name === field.name));
  return sqlTemplate(dialect)`
    SELECT ${fields.map((field) => fragment`${fromLog(dialect, field)} AS ${dialect.identifier(field.name)}`)}
    FROM (${log}) AS l`;
}

/** Gives `records`, a query for the columns of `recordColumns`, the rest of memory's. */
export function asMemoryRows(
  dialect: Dialect,
  type: DocumentType,
  records: Sql,
  batch: number,
  reconcileRun?: number,
): Sql {
  const sql = sqlTemplate(dialect);
  const of = (name: string): Sql => column(dialect, "r", name);
  const values = [
    columnList(dialect, "r", recordColumns(type)),
    sql`CAST(${batch} AS BIGINT) AS "batch"`,
    sql`CAST(${reconcileRun ?? "NULL"} AS BIGINT) AS "reconcile_run"`,
  ];
  if (isKeptByDay(type)) {
    values.push(
      sql`${dayOfSql(dialect, of("ts"))} AS "day"`,
      sql`${dialect.hash64(of("activity_key"))} AS "key_hash"`,
    );
  }
  return sql`
    SELECT ${joined(values, ",\n  ")}
    FROM (
      ${records}
    ) AS r`;
}

/** What tells the rows that memory must keep apart. Among the rest, one supersedes the others. */
function identity(type: DocumentType): KeyColumn[] {
  return [USER_POINT, ...type.key, { name: "op" }];
}

/** The same over the alias `d`, for memory itself. */
function identityInMemory(dialect: Dialect, type: DocumentType): Sql {
  const sql = sqlTemplate(dialect);
  // A UserPoint DELETE may turn out to be a merge's clean-up, so an older one must not be forgotten for it.
  const everyDelete = type === userPoint ? [sql`CASE WHEN d."op" = 'DELETE' THEN d."ts" END`] : [];
  // A DELETE of `reconcile` can be taken back, so it supersedes none of the platform's, nor another run's.
  return sql`${[columnList(dialect, "d", identity(type)), ...everyDelete]}, d."reconcile_run"`;
}

/** A link is the oldest UPDATE that names another id. */
function namesAnother(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`d."op" = 'UPDATE' AND d."parent_user_point_id" <> d."user_point_id"`;
}

/** A slice's records without most of those that another of them supersedes. */
function reduced(dialect: Dialect, type: DocumentType, records: Sql): Sql {
  // Few activities come twice in one batch, and they are wide to sort. User points' records are too narrow to matter.
  if (isKeptByDay(type) || type === userPoint) return records;
  if (type !== userPointParent) return dialect.latestRows(records, identity(type));
  return sqlTemplate(dialect)`
    SELECT * FROM (
      ${records}
    ) AS d
    WHERE ${namesAnother(dialect)}`;
}

/** Adds the log's records to memory. Where reading is billed, it reads them once. */
export function rememberRecords(
  dialect: Dialect,
  type: DocumentType,
  log: Sql,
  batch: number,
  reconcileRun?: number,
): Statement {
  const records = reduced(dialect, type, normalizedRecords(dialect, type, log));
  return {
    step: `reduce_${type.table}`,
    sql: dialect.addRows(memoryTable(type), asMemoryRows(dialect, type, records, batch, reconcileRun)),
  };
}

/** Memory without its superseded rows. */
export function foldedMemory(dialect: Dialect, type: DocumentType): Sql {
  const sql = sqlTemplate(dialect);
  const memory = memoryTable(type);
  const isLink = type === userPointParent;
  return sql`
    SELECT ${columnList(dialect, undefined, memory.columns)} FROM (
      SELECT d.*, ROW_NUMBER() OVER (
        PARTITION BY ${identityInMemory(dialect, type)}
        ORDER BY ${isLink ? sql`d."ts", d."parent_user_point_id"` : winnerFirst(dialect, type, "d")}
      ) AS "place"
      FROM ${memory} AS d
      WHERE ${isLink ? namesAnother(dialect) : "TRUE"}
    ) AS ranked
    WHERE "place" = 1`;
}

/** Each type's `table_name`, and how many rows its memory has. */
export function countRecords(dialect: Dialect, types: readonly DocumentType[]): Statement {
  const sql = sqlTemplate(dialect);
  const counts = types.map(
    (type) =>
      sql`SELECT ${dialect.string(type.table)} AS "table_name", COUNT(*) AS "all_rows" FROM ${memoryTable(type)}`,
  );
  return { step: "count_records", sql: unionAll(counts) };
}

/** How many rows memory has, and about how many a fold would leave. */
export function countMemory(dialect: Dialect, type: DocumentType): Statement {
  const sql = sqlTemplate(dialect);
  // An activity's events come again with it, so its hash and batches tell enough, for a fifth of the bytes.
  const documents = isKeptByDay(type)
    ? sql`SELECT COUNT(*) AS "rows", COUNT(DISTINCT "batch") AS "versions" FROM ${memoryTable(type)} GROUP BY "key_hash"`
    : sql`SELECT COUNT(*) AS "rows", COUNT(*) AS "versions" FROM ${memoryTable(type)} AS d GROUP BY ${identityInMemory(dialect, type)}`;
  return {
    step: `count_memory_${type.table}`,
    sql: sql`
      SELECT COALESCE(SUM("rows"), 0) AS "all_rows", CAST(COALESCE(SUM("rows" / "versions"), 0) AS BIGINT) AS "needed_rows"
      FROM (${documents}) AS documents`,
  };
}

export function foldMemory(dialect: Dialect, type: DocumentType): Statement {
  return {
    step: `fold_memory_${type.table}`,
    sql: dialect.replaceTable(memoryTable(type), foldedMemory(dialect, type)),
  };
}

/** Drops the payloads from before a time. The DELETEs stay. */
export function dropOldPayloads(dialect: Dialect, type: DocumentType, before: bigint): Statement {
  const sql = sqlTemplate(dialect);
  const days = isKeptByDay(type) ? sql`"day" <= ${dialect.timestamp(dayOf(before))}` : "TRUE";
  return {
    step: `retain_${type.table}`,
    sql: sql`DELETE FROM ${memoryTable(type)} WHERE "op" = 'UPDATE' AND "ts" < ${dialect.timestamp(before)} AND ${days}`,
  };
}

export function forgetReconcileRun(dialect: Dialect, type: DocumentType, run: number): Statement {
  return {
    step: `undo_${type.table}`,
    sql: sqlTemplate(dialect)`DELETE FROM ${memoryTable(type)} WHERE "reconcile_run" = ${run}`,
  };
}

export function emptyTable(dialect: Dialect, table: TableRef): Statement {
  return { step: `forget_${table.name}`, sql: fragment`DELETE FROM ${dialect.table(table)} WHERE TRUE` };
}
