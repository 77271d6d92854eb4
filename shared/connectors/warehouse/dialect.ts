import { joined, type Sql } from "../../base/sql.js";
import type { RecordType } from "../../model/documents/fields.js";

/** `public` holds the log and state tables, and `internal` what the merge remembers. */
export type Area = "public" | "internal" | { readonly schema: string };

export interface TableRef {
  readonly area: Area;
  readonly name: string;
  /** Only this run reads it, so a warehouse that has sessions need not store it. */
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
  /** Where the dialect has a `partitionTime`, the writer sets that, and the table needs no column for it. */
  readonly partitionedByWriter?: boolean;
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

/** Writes the SQL in which warehouses differ. */
export interface Dialect {
  readonly name: string;
  readonly extraStateColumns: readonly ExtraColumn[];
  /** The pseudo-column that names a row's partition, where there is one. */
  readonly partitionTime?: Sql;
  /** The pseudo-column that tells a table's rows apart within one statement, where there is one. */
  readonly rowId?: Sql;
  /** Whether reading a table's narrow columns a second time costs less than sorting its wide rows. */
  readonly rereadsCheaply?: boolean;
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
  /** A JSON value, or a log's list of records, as text. Equal values give equal text. */
  jsonText(sql: Sql): Sql;

  /**
   * A query for the first row of each `key` by `order`, where that can be had without sorting them all. Both see the
   * rows under the alias `l`. `rows` must select its table's `rowId` as `row_id`.
   */
  firstOfEach?(rows: Sql, key: Sql, order: Sql): Sql;

  /** Does nothing if the table exists. Its schema is the deployment's to create, except on DuckDB. */
  createTable(table: TableDefinition, extraColumns?: readonly ExtraColumn[]): Sql;
  /** Replaces an internal table's rows and columns in one step. `select` may read the table itself. */
  replaceTable(table: TableDefinition, select: Sql): Sql;
  /** Gives an existing table its definition's clustering. Absent where that needs a copy, or means nothing. */
  clusterTable?(table: TableDefinition): Sql;
  /** A table for one run, which later statements can see. */
  createWorkTable(table: TableRef, select: Sql): Sql;
  replaceView(view: Described, select: Sql): Sql[];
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
