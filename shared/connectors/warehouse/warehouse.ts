import { randomBytes } from "node:crypto";
import { LastingError } from "../../base/lasting.js";
import type { Area, Dialect, TableRef } from "./dialect.js";
import type { LogLoader } from "./log-loader.js";
import type { Statement } from "./sql.js";

/** A JSON column's value, kept as text so that its numbers stay exact. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** 64-bit integers and decimals are strings, and times ISO 8601 in UTC. */
export type Cell =
  null | boolean | number | string | JsonText | readonly Cell[] | { readonly [name: string]: Cell };

export interface ResultPage {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

export interface StatementResult {
  /** Inserted, updated and deleted together. */
  readonly rowsChanged: number;
  readonly bytesBilled?: number;
}

/** A statement whose end the driver couldn't learn. It may still be running, so nothing else may write. */
export class UnsettledStatement extends Error {}

/** A statement that was left running, since its caller could wait no longer. */
export class StillRunning extends UnsettledStatement {
  constructor(readonly step: string) {
    super(`${step} is still running`);
  }
}

/** A statement that ran for as long as one may. It changed nothing, and would be billed again for the same end. */
export class TimedOut extends LastingError {
  constructor(step: string, seconds: number, trace: string) {
    super(
      `${step} was stopped after ${seconds} s (${trace}); raise merge.statement_timeout_seconds, or give the warehouse more capacity and run "martsync merge"`,
    );
  }
}

export interface Tracking {
  /** Unique, and of letters, digits and underscores. Another process can find the statement by it. */
  readonly tag: string;
  /** How long to wait for its end before throwing `StillRunning`. */
  readonly waitMs: number;
}

export function newTag(step: string): string {
  return `martsync_${step.replace(/\W/g, "_")}_${randomBytes(12).toString("hex")}`;
}

export interface TrackedStatement extends Statement {
  readonly tracking?: Tracking;
}

/** A statement that another process has sent, or was about to. */
export interface LeftStatement extends Tracking {
  readonly step: string;
  /** The earliest time at which the warehouse can have got it, by its own clock. */
  readonly notBefore: number;
  /** Until it reaches its time-out. */
  readonly leftMs: number;
}

/** On the driver's clock: when a statement reaches its time-out, and when its caller leaves it running. */
export interface Limits {
  readonly deadline: number;
  readonly leaveAt: number;
}

export function limitsOfNew({ tracking }: TrackedStatement, timeoutSeconds: number, now: number): Limits {
  return { deadline: now + timeoutSeconds * 1000, leaveAt: now + (tracking?.waitMs ?? Infinity) };
}

export function limitsOfLeft({ leftMs, waitMs }: LeftStatement, now: number): Limits {
  return { deadline: now + leftMs, leaveAt: now + waitMs };
}

/** For a warehouse whose statements outlive the process that sent them. */
export interface StatementFinder {
  /** Who the warehouse takes us for, if it may hide others' statements from us. */
  readonly sender?: string;
  /**
   * Waits for its end, as `execute` would have. Gives nothing if the warehouse shows no statement with that tag.
   * Any error but `UnsettledStatement` is the statement's own.
   */
  rejoin(statement: LeftStatement): Promise<Partial<StatementResult> | undefined>;
}

/** A statement that changed nothing, and might succeed on fewer rows. */
export class OutOfMemory extends LastingError {}

export interface Grant {
  readonly privilege: string;
  /** As the warehouse spells it. */
  readonly grantee: string;
  /** What else the warehouse says of it, such as a condition. */
  readonly terms?: Readonly<Record<string, string>>;
}

export interface TableAdmin {
  /** What reading all of it bills, where that goes by size. 0 for a table that doesn't exist. */
  bytes?(table: TableRef): Promise<number>;
  /** In words, what hides some of its rows or columns from its readers. A view in its place would have none of it. */
  restrictions(table: TableRef): Promise<string[]>;
  /** Those that were made on the table or view itself, and that a view can have. */
  grants(table: TableRef): Promise<Grant[]>;
  /** Who may read it by a grant on its schema or catalog, which its owner can't take back. */
  inheritedReaders?(table: TableRef): Promise<string[]>;
  grant(view: TableRef, grants: readonly Grant[]): Promise<void>;
  /** Whether a view could not be replaced for want of a right that dropping and creating it doesn't take. */
  refusedToReplace?(error: unknown): boolean;
}

/** An open connection. Each statement is atomic, and is stopped at the configured time-out. */
export interface Warehouse {
  readonly dialect: Dialect;
  readonly logs: LogLoader;
  /** Tells this warehouse from others on the same bucket. Safe in an object name. */
  readonly id: string;
  /** While it is open nobody else can be, so a lease that is still held must be a dead run's. */
  readonly exclusive: boolean;

  /** How many tables a job may work on at once. One, if absent. */
  readonly tablesAtOnce?: number;

  execute(statement: TrackedStatement): Promise<StatementResult>;

  readonly finder?: StatementFinder;

  /** Yields at least one page. */
  query(statement: Statement): AsyncIterable<ResultPage>;

  /** The names of the tables and views in an area, in lower case where the warehouse folds them. */
  listTables(area: Area): Promise<string[]>;

  /** The column that a table is partitioned on, or null. Only where that can't be changed afterwards. */
  partitionColumn?(table: TableRef): Promise<string | null>;

  /** Absent where tables have no grants. */
  readonly tables?: TableAdmin;

  /** Makes `close` remove the bytes of deleted rows, where that is in our hands. */
  scrubOnClose?(): void;

  close(): Promise<void>;
}

/** As much of a warehouse as it takes to send statements. */
export type Connection = Pick<Warehouse, "dialect" | "execute" | "query">;

export async function queryRows(
  warehouse: Pick<Warehouse, "query">,
  statement: Statement,
): Promise<(readonly Cell[])[]> {
  const pages: ResultPage["rows"][] = [];
  for await (const page of warehouse.query(statement)) pages.push(page.rows);
  return pages.flat();
}

/** The rows by their columns' names, in lower case. */
export async function queryRecords(
  warehouse: Pick<Warehouse, "query">,
  statement: Statement,
): Promise<Record<string, Cell>[]> {
  const records: Record<string, Cell>[] = [];
  for await (const { columns, rows } of warehouse.query(statement))
    for (const row of rows)
      records.push(
        Object.fromEntries(columns.map((name, index) => [name.toLowerCase(), row[index] ?? null])),
      );
  return records;
}
