import pLimit from "p-limit";
import { forEachAtOnce } from "../../base/concurrency.js";
import { messageOf } from "../../base/errors.js";
import { isLasting } from "../../base/lasting.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { dropTable, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { LogFile } from "../../lake/layout.js";
import type { QuarantinedFile } from "../../lake/quarantine.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type Change, Checkpoints } from "./checkpoints.js";
import { isNotErased, predatesAllowance } from "./erased-rows.js";
import { endsTheRun } from "./leased-warehouse.js";
import { newRound, Round } from "./round.js";

export interface MergeOptions {
  /** Read every file again and recompute every row, keeping what is remembered. */
  readonly full?: boolean;
  /** Forget what is remembered first. */
  readonly fromScratch?: boolean;
  /** With `fromScratch`: files that are gone don't stop it, and their rows leave the log tables too. */
  readonly acceptMissingFiles?: boolean;
  /** Make this replication the owner of a warehouse that belongs to another. */
  readonly takeOver?: boolean;
  /** On the wall clock. No new piece of work starts after it. */
  readonly deadline?: number;
  /** Stops the run before its next statement. The next run finishes the work. */
  readonly signal?: AbortSignal;
  /** Does one part of the work, and leaves state alone. */
  readonly only?: "logs" | "events";
  readonly onProgress?: (step: string, done: number, total: number) => void;
}

export interface TableReport {
  readonly table: string;
  files_read: number;
  rows_changed: number;
  bytes_billed: number;
}

export interface TableFailure {
  readonly table: string;
  readonly error: string;
  /** Whether it will fail again until a person changes something. */
  readonly lasting: boolean;
}

export interface MergeReport {
  /** False when the deadline or a failure left work for the next merge. */
  complete: boolean;
  /** When the run began whose work this one went on with. Files that came since may be left for the next. */
  resumed_from?: string;
  /** The step whose statement was left running. The next run waits for it, and goes on from there. */
  running?: string;
  readonly tables: TableReport[];
  readonly quarantined: QuarantinedFile[];
  readonly failures: TableFailure[];
  /** How many events became dead letters for want of a table. Absent when none did. */
  events_turned_away?: number;
}

export function howItEnded({ failures, complete }: MergeReport): "failed" | "complete" | "unfinished" {
  return failures.length > 0 ? "failed" : complete ? "complete" : "unfinished";
}

/** Each lease has its own, because a run drops the work tables that it finds under it. */
export const WORK_PREFIXES = { merge: "work_", events: "events_work_" } as const;
export type LeaseName = keyof typeof WORK_PREFIXES;

/** What the steps of one job share: the leased warehouse, the clock, and the report so far. */
export class Run {
  readonly dialect: Dialect;
  readonly now: number;
  readonly report: MergeReport = { complete: true, tables: [], quarantined: [], failures: [] };
  checkpoints = Checkpoints.NONE;
  /** Whether the warehouse has an erasure list, which reads of the log must then apply. */
  hasErasures = false;
  /** Whether the deadline has left work undone. */
  outOfTime = false;
  private readonly workTables = new Map<string, TableRef>();
  private readonly saving = pLimit(1);
  private started = false;

  constructor(
    readonly runtime: Runtime,
    readonly warehouse: Warehouse,
    readonly options: MergeOptions,
    readonly lease: LeaseName = "merge",
    readonly round: Round = new Round(newRound(runtime.clock())),
  ) {
    this.dialect = warehouse.dialect;
    this.now = round.now;
  }

  /** The report's line for a table. */
  line(table: string): TableReport {
    const existing = this.report.tables.find((line) => line.table === table);
    if (existing) return existing;
    const line = { table, files_read: 0, rows_changed: 0, bytes_billed: 0 };
    this.report.tables.push(line);
    return line;
  }

  /** Returns the rows changed. The cost goes on `table`'s line. */
  async execute(statement: Statement, table = "internal"): Promise<number> {
    this.options.signal?.throwIfAborted();
    const { rowsChanged, bytesBilled } = await this.warehouse.execute(statement);
    if (bytesBilled) this.line(table).bytes_billed += bytesBilled;
    return rowsChanged;
  }

  /** A query for these files' records. Whole folders may be read, unscreened files too, so it leaves out the erased. */
  selectLog(type: RecordType, files: readonly LogFile[]): Sql {
    const select = this.warehouse.logs.select(type, files);
    if (!this.hasErasures) return select;
    const { dialect } = this;
    const allowedLater = predatesAllowance(dialect, type.fields, this.runtime.erasures.current).map(
      (rows) => fragment`NOT (${rows})`,
    );
    return sqlTemplate(dialect)`
      SELECT * FROM (${select}) AS whole
      WHERE ${joined([isNotErased(dialect, type.fields), ...allowedLater], "\n  AND ")}`;
  }

  /** Saves these changes in one statement. */
  save(...changes: Change[]): Promise<void> {
    return this.saving(async () => {
      const next = this.checkpoints.with(changes);
      const statement = next.savingSince(this.checkpoints, this.dialect);
      if (statement) await this.execute(statement);
      this.checkpoints = next;
    });
  }

  /** Does each table's work, as many at once as the warehouse allows. */
  forEachTable<T>(tables: Iterable<T>, work: (table: T) => Promise<unknown>): Promise<void> {
    // Under a deadline, one table's running out of time must not count against another that has got through.
    const atOnce = this.options.deadline === undefined ? this.warehouse.tablesAtOnce : 1;
    return forEachAtOnce(tables, atOnce ?? 1, work);
  }

  /** This run's work table of that name, which lasts until `dropWorkTables`. */
  workTable(name: string): TableRef {
    const table = this.nameWorkTable(name);
    this.workTables.set(name, table);
    return table;
  }

  async dropWorkTables(): Promise<void> {
    for (const table of this.workTables.values())
      await this.warehouse.execute(dropTable(this.dialect, table));
    this.workTables.clear();
  }

  /** Drops the work tables afterwards, also when `work` throws, as it does when the user says no. */
  async droppingWorkTables<T>(work: () => Promise<T>): Promise<T> {
    let result: T;
    try {
      result = await work();
    } catch (error) {
      if (!endsTheRun(error)) {
        await this.dropWorkTables().catch((err: unknown) => {
          this.runtime.logger.warn(
            { event: "work_tables_left", err },
            "the next merge drops the work tables",
          );
        });
      }
      throw error;
    }
    await this.dropWorkTables();
    return result;
  }

  /** Work tables that a failure leaves behind are dropped by the next merge. */
  async withWorkTable<T>(name: string, work: (table: TableRef) => Promise<T>): Promise<T> {
    const table = this.nameWorkTable(name);
    const result = await work(table);
    await this.execute(dropTable(this.dialect, table));
    return result;
  }

  /** Runs one table's work. Its failure is reported and fails the run, but lets the other tables go on. */
  async attempt(table: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (endsTheRun(error) || this.options.signal?.aborted) throw error;
      this.report.complete = false;
      this.report.failures.push({ table, error: messageOf(error), lasting: isLasting(error) });
      this.runtime.logger.error(
        { event: "table_failed", table, err: error },
        "a table could not be brought up to date",
      );
      return false;
    }
  }

  /** Whether the deadline has passed. It never has before the first new piece of work, so every run gets somewhere. */
  isLate(): boolean {
    this.outOfTime ||=
      this.started &&
      !this.round.isReplaying &&
      this.runtime.wallClock() > (this.options.deadline ?? Infinity);
    if (this.outOfTime) this.report.complete = false;
    return this.outOfTime;
  }

  /** Begins a piece of work, if there is time. */
  mayContinue(): boolean {
    this.options.signal?.throwIfAborted();
    const late = this.isLate();
    this.started = true;
    return !late;
  }

  /** Named by the round, so that a resumed run finds them, and no other does. */
  private nameWorkTable(name: string): TableRef {
    return {
      area: "internal",
      name: `${WORK_PREFIXES[this.lease]}${this.round.id}_${name}`,
      transient: true,
    };
  }
}
