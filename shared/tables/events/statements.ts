import { fragment, joined, type Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { ORIGINAL_TIMESTAMP } from "../../model/calls/call.js";
import { type PartitionColumn, trackingEvent } from "../../model/calls/record.js";
import type { Rule } from "../../model/calls/rules.js";
import { EVENT_COLUMNS, type EventTable } from "./tables.js";

const DAY = toMicros(DAY_MS);

/** Times from `first` to `last`, in microseconds. */
export interface TimeRange {
  readonly first: bigint;
  readonly last: bigint;
  /** Some of its times depend on when the call arrived, so a copy may lie on any day. */
  readonly undated: boolean;
}

/** Which of a batch's records go into a table. An absent list means all. */
export interface EventFilter {
  readonly sourceIds?: readonly string[];
  readonly stems?: readonly string[];
  /** SQL that is NULL for the records that the rule's filters let through. */
  readonly failedFilter?: Sql;
}

function fieldFor(name: string): string {
  return name === "timestamp" ? "ts" : name;
}

/** The time by which copies are told. Only `sent_at` can be null. */
function timeOf(dialect: Dialect, alias: string, name: string): Sql {
  const value = column(dialect, alias, name);
  return name === "sent_at" ? fragment`COALESCE(${value}, ${column(dialect, alias, "received_at")})` : value;
}

/** The time is when a file was ingested, or the call's timestamp was moved far towards its arrival. */
function isUndated(dialect: Dialect, time: Sql): Sql {
  const wasMoved = fragment`${column(dialect, "b", "context")} LIKE ${dialect.string(`%"${ORIGINAL_TIMESTAMP}":%`)}`;
  return sqlTemplate(
    dialect,
  )`CASE WHEN b."undated" AND (${time} = b."received_at" OR ${wasMoved}) THEN 1 ELSE 0 END`;
}

/** Whether a record of the batch is older than this, by the partition column. */
export function isBefore(dialect: Dialect, partition: PartitionColumn, micros: bigint): Sql {
  return fragment`${timeOf(dialect, "b", fieldFor(partition))} < ${dialect.timestamp(micros)}`;
}

/** A condition for a rule's rows, where other sources' rules may fill the same table. */
export function isOfRule(dialect: Dialect, { source }: Rule): Sql {
  return source === undefined ? "TRUE" : sqlTemplate(dialect)`"write_key_id" = ${dialect.string(source)}`;
}

/** A condition for a rule's rows from before a time. It compares the bare partition column, so that a warehouse skips the days that stay. */
export function isExpiredRow(dialect: Dialect, rule: Rule, micros: bigint): Sql {
  const sql = sqlTemplate(dialect);
  const [name, cutoff] = [dialect.identifier(rule.partition_column), dialect.timestamp(micros)];
  const withoutTime =
    rule.partition_column === "sent_at"
      ? fragment` OR ${sql`(${name} IS NULL AND "received_at" < ${cutoff})`}`
      : "";
  return sql`(${name} < ${cutoff}${withoutTime}) AND ${isOfRule(dialect, rule)}`;
}

/** Reads the log once for all tables. */
export function gatherEvents(dialect: Dialect, log: Sql, batch: TableRef): Statement {
  const select = sqlTemplate(dialect)`
    SELECT ${columnList(dialect, "l", trackingEvent.fields)}
    FROM (${log}) AS l`;
  return { step: "gather_events", sql: dialect.createWorkTable(batch, select) };
}

/** A range and a count for each source, type, day and failed filter. Its ends are exact, however a division rounds. */
export function selectTimeRanges(
  dialect: Dialect,
  batch: TableRef,
  partition: PartitionColumn,
  failedFilter = fragment`''`,
): Statement {
  const time = timeOf(dialect, "b", fieldFor(partition));
  return {
    step: "read_event_days",
    sql: sqlTemplate(dialect)`
      SELECT "write_key_id", "table_stem",
        MIN("micros") AS "first_micros", MAX("micros") AS "last_micros", MAX("undated") AS "any_undated",
        "failed_filter", COUNT(*) AS "calls"
      FROM (
        SELECT b."write_key_id", b."table_stem", ${dialect.epochMicros(time)} AS "micros",
          FLOOR(${dialect.epochMicros(time)} / ${DAY}) AS "day_number", ${isUndated(dialect, time)} AS "undated",
          ${failedFilter} AS "failed_filter"
        FROM ${batch} AS b
      ) AS d
      GROUP BY "write_key_id", "table_stem", "day_number", "failed_filter"`,
  };
}

export function selectColumns(dialect: Dialect, table: TableRef): Statement {
  return { step: "read_event_columns", sql: sqlTemplate(dialect)`SELECT * FROM ${table} LIMIT 0` };
}

/** Constants on the bare partition column, which is what lets a warehouse skip the other days. */
function nearRanges(dialect: Dialect, partition: PartitionColumn, ranges: readonly TimeRange[]): Sql {
  if (ranges.some(({ undated }) => undated)) return "TRUE";
  const name = dialect.identifier(partition);
  const near = ranges.map(
    ({ first, last }) =>
      fragment`${name} BETWEEN ${dialect.timestamp(first - DAY)} AND ${dialect.timestamp(last + DAY)}`,
  );
  return joined([...near, ...(partition === "sent_at" ? [fragment`${name} IS NULL`] : [])], "\nOR ");
}

/** One statement's share of a batch. The ranges are in order. */
interface Share {
  readonly filter: EventFilter;
  readonly ranges: readonly TimeRange[];
}

/** The conditions on a share's times, sources and types. */
function selecting(dialect: Dialect, time: Sql, { filter, ranges }: Share): Sql[] {
  const among = (name: string, values: readonly string[] | undefined): Sql[] =>
    values
      ? [fragment`${column(dialect, "b", name)} IN (${values.map((text) => dialect.string(text))})`]
      : [];
  const [from, to] = [
    dialect.timestamp(ranges[0]?.first ?? 0n),
    dialect.timestamp(ranges.at(-1)?.last ?? 0n),
  ];
  return [
    fragment`${time} BETWEEN ${from} AND ${to}`,
    ...among("write_key_id", filter.sourceIds),
    ...among("table_stem", filter.stems),
  ];
}

/** Deletes the rows that were made of the share's records: of those that fail the filter, if there is one. */
export function removeEvents(dialect: Dialect, batch: TableRef, table: EventTable, share: Share): Statement {
  const { failedFilter } = share.filter;
  const unwanted = [
    ...selecting(dialect, timeOf(dialect, "b", fieldFor(table.partitionBy)), share),
    ...(failedFilter ? [fragment`${failedFilter} IS NOT NULL`] : []),
  ];
  // A row has its own record's times, so no other day needs reading.
  const ranges = share.ranges.map((range) => ({ ...range, undated: false }));
  return {
    step: "remove_events",
    sql: sqlTemplate(dialect)`
      MERGE INTO ${table} AS t
      USING (
        SELECT DISTINCT b."write_key_id", b."id", b."ts", b."received_at" AS "arrival"
        FROM ${batch} AS b
        WHERE ${joined(unwanted, "\n  AND ")}
      ) AS s
      ON t."write_key_id" = s."write_key_id" AND t."id" = s."id"
        AND t."timestamp" = s."ts" AND t."received_at" = s."arrival"
        AND (${nearRanges(dialect, table.partitionBy, ranges)})
      WHEN MATCHED THEN DELETE`,
  };
}

/** Adds the filter's events that lie in `ranges`, except for copies. Repeating it is safe. */
export function insertEvents(
  dialect: Dialect,
  batch: TableRef,
  table: EventTable,
  { filter, ranges }: Share,
): Statement {
  const sql = sqlTemplate(dialect);
  const time = timeOf(dialect, "b", fieldFor(table.partitionBy));
  const wanted = [
    ...selecting(dialect, time, { filter, ranges }),
    ...(filter.failedFilter ? [fragment`${filter.failedFilter} IS NULL`] : []),
  ];
  const values = EVENT_COLUMNS.map(({ name, type }) => {
    const value = column(dialect, "s", fieldFor(name));
    return type === "json" ? dialect.parseJson(value) : value;
  });
  return {
    step: "insert_events",
    sql: sql`
      INSERT INTO ${table} (${columnList(dialect, undefined, EVENT_COLUMNS)})
      SELECT ${values}
      FROM (
        SELECT b.*, ${dialect.epochMicros(time)} AS "micros", ${isUndated(dialect, time)} AS "any_day",
          LAG(${dialect.epochMicros(time)}) OVER (
            PARTITION BY b."write_key_id", b."id" ORDER BY ${time}, b."received_at"
          ) AS "previous_micros"
        FROM ${batch} AS b
        WHERE ${joined(wanted, "\n  AND ")}
      ) AS s
      LEFT JOIN (
        SELECT e."write_key_id", e."id", ${dialect.epochMicros(timeOf(dialect, "e", table.partitionBy))} AS "micros"
        FROM ${table} AS e
        WHERE ${nearRanges(dialect, table.partitionBy, ranges)}
      ) AS t
        ON t."write_key_id" = s."write_key_id" AND t."id" = s."id"
        AND ABS(t."micros" - s."micros") * (1 - s."any_day") <= ${DAY}
      WHERE t."id" IS NULL
        AND (s."previous_micros" IS NULL OR (s."any_day" = 0 AND s."micros" - s."previous_micros" > ${DAY}))`,
  };
}

/** Changes nothing, and fails if the table is gone, lacks a column or may not be written. */
export function probeTable(dialect: Dialect, table: TableRef): Statement {
  const columns = columnList(dialect, undefined, EVENT_COLUMNS);
  return {
    step: "probe_event_table",
    sql: sqlTemplate(dialect)`INSERT INTO ${table} (${columns}) SELECT ${columns} FROM ${table} WHERE FALSE`,
  };
}
