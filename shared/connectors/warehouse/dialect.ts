import { joined, type Sql } from "../../base/sql.js";
import type { RecordType } from "../../model/documents/fields.js";

/** `public` holds the log and state tables, and `internal` what the merge remembers. */
export type Area = "public" | "internal" | { readonly schema: string };

export interface TableRef {
  readonly area: Area;
  readonly name: string;
  /** Only this run reads it, so a warehouse in this process need not store it. */
  readonly transient?: boolean;
}

export type ColumnType = "string" | "long" | "timestamp" | "boolean" | "json";

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  /** A string that holds JSON. */
  readonly isJsonText?: boolean;
}

export interface TableDefinition extends TableRef {
  readonly columns: readonly Column[];
  readonly clusterBy?: string;
  /** A timestamp column that queries filter on: day partitions on BigQuery, clustering elsewhere. */
  readonly partitionBy?: string;
  /** It holds a type's state, and so gets the dialect's `extraStateColumns`. */
  readonly isState?: boolean;
}

/** A table or view with what its readers are told of it, and of each column in order. */
export interface Described extends TableRef {
  readonly description: string;
  readonly columns: Readonly<Record<string, string>>;
}

/** A column that a warehouse adds to each state table. `sql` computes it from the row's `ts`. */
interface ExtraColumn {
  readonly name: string;
  readonly type: Sql;
  readonly sql: (ts: Sql) => Sql;
}

export interface KeyColumn {
  readonly name: string;
  readonly nullable?: boolean;
}

/** A common table expression. */
export interface Cte {
  readonly name: string;
  readonly sql: Sql;
}

export interface RowSync {
  readonly table: TableDefinition;
  readonly key: readonly KeyColumn[];
  /** Named queries that end in `wanted`, which has the table's columns and at most one row for each key. */
  readonly ctes: readonly Cte[];
  /** A condition on the table under the alias `c`, for the rows that `wanted` decides. The others stay. */
  readonly decided: Sql;
  /** A condition on constants that all those rows meet, by which a warehouse can skip partitions. */
  readonly within?: (alias: string) => Sql;
  /** The table is known to have no rows. */
  readonly isEmpty?: boolean;
  /** Takes out the rows that aren't wanted, and writes none. */
  readonly removeOnly?: boolean;
}

/** Writes the SQL in which warehouses differ. */
export interface Dialect {
  readonly name: string;
  readonly extraStateColumns: readonly ExtraColumn[];
  /** Whether a table may have only a few thousand days as partitions. */
  readonly limitsPartitions?: boolean;
  /** A statement is billed for the whole of each column that it reads. */
  readonly billsColumns?: boolean;
  /** Whether one request may hold several statements, each ended by a semicolon. */
  readonly runsScripts?: boolean;

  identifier(name: string): Sql;
  table(table: TableRef): Sql;
  string(value: string): Sql;
  timestamp(micros: bigint): Sql;

  /** An integer as text. */
  text(sql: Sql): Sql;
  epochMicros(sql: Sql): Sql;
  fromMicros(sql: Sql): Sql;
  /** The date that many days after 1970-01-01. */
  fromDays(sql: Sql): Sql;
  /** Text as a 64-bit integer. It is stored, so it must never change. */
  hash64(sql: Sql): Sql;
  /** Lower-case hexadecimal. */
  md5(sql: Sql): Sql;
  sha256(sql: Sql): Sql;
  /** Rounds numbers that are too wide, and gives NULL for text that isn't JSON. */
  parseJson(sql: Sql): Sql;
  /** A JSON value, or a log's list of records, as text. A value that was parsed from the same text gives the same. */
  jsonText(sql: Sql): Sql;
  /** A JSON value as text in which the order of its keys makes no difference, at any depth. */
  sortedJsonText(sql: Sql): Sql;

  /** A condition: the text is one of these values, of which there may be thousands. */
  isAmong(text: Sql, values: readonly string[]): Sql;
  /** A query for the rows that have the greatest `ts` of their key. Rows of the same instant all stay. */
  latestRows(rows: Sql, key: readonly KeyColumn[]): Sql;
  /** A query for the first row of each key by `order`, which sees the rows under the alias `l`. */
  winningRows(rows: Sql, key: readonly KeyColumn[], order: Sql, areFew?: boolean): Sql;
  /** Inserts a query's rows, which have the table's columns by name. */
  addRows(table: TableDefinition, rows: Sql): Sql;
  /** Makes a table's rows equal to a query's in one step, and writes only those that differ. */
  syncRows(sync: RowSync): Sql;

  /** Does nothing if the table exists. Its schema is the deployment's to create, except on DuckDB. */
  createTable(table: TableDefinition): Sql;
  /** Replaces an internal table's rows and columns in one step. `select` may read the table itself. */
  replaceTable(table: TableDefinition, select: Sql): Sql;
  /** A table for one run, which later statements can see. A filter on the column `clusterBy` reads only part of it. */
  createWorkTable(table: TableRef, select: Sql, clusterBy?: string): Sql;
  /** Creates a view, or gives one that `exists` a new query and keeps its grants. */
  defineView(view: Described, select: Sql, exists: boolean): Sql[];
  describeTable(table: Described): Sql[];
}

/** `write` gives the SQL for one column, from its quoted name and its description as a literal. */
export function eachDescribed(
  { identifier, string }: Pick<Dialect, "identifier" | "string">,
  { columns }: Described,
  write: (name: Sql, description: Sql) => Sql,
): Sql[] {
  return Object.entries(columns).map(([name, text]) => write(identifier(name), string(text)));
}

export function logTable(type: RecordType): TableRef {
  return { area: "public", name: `${type.table}_log` };
}

/** In one script, where the warehouse takes scripts. */
export function asRequests({ runsScripts }: Dialect, statements: readonly Sql[]): readonly Sql[] {
  return runsScripts && statements.length > 0 ? [joined(statements, ";\n")] : statements;
}
