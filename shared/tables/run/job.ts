// The one loop that consumes new log files. A job says only what to do with a slice, and how to finish.

import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import { dropTable } from "../../connectors/warehouse/sql.js";
import { StillRunning, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { LogFile } from "../../lake/layout.js";
import { withChecksums } from "../../lake/log/file-damage.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { readCheckpoints } from "./checkpoints.js";
import { followExpiry, readNewlyExpired, refuseIfMissed } from "./expired-hours.js";
import { endsTheRun, withLeasedWarehouse } from "./leased-warehouse.js";
import { type LoadedSlice, loadSlices, takeSlice } from "./load-slices.js";
import { recordOwner, refuseIfAnothers } from "./owner.js";
import { Progress } from "./progress.js";
import { recordFiles } from "./progress-statements.js";
import { Diverged, type Keeper, Round } from "./round.js";
import {
  howItEnded,
  type LeaseName,
  type MergeOptions,
  type MergeReport,
  Run,
  WORK_PREFIXES,
} from "./run.js";
import { createTable, MERGED_FILES, META } from "./tables.js";
import { takeBackUndoneRuns } from "./undone-runs.js";

export { type LoadedSlice, loadSlices };

// Longer than Cloud Scheduler goes on trying one day's merge. A round that is older leaves newer files unread.
const FRESH_MS = 6 * 3_600_000;

/** Something that is kept up from one type's log. */
export interface Consumer {
  readonly type: RecordType;
  /** Set on a type's second consumer, whose failures go by it. The report counts only the first one's files. */
  readonly name?: string;
  /** Its progress is recorded under the first. A file that is recorded under any is not new to it. */
  readonly progressKeys: readonly [string, ...string[]];
  /** A slice comes again if the run dies before it is recorded, so a repeat must change nothing. */
  take?(slice: LoadedSlice): Promise<void>;
  /** Forgets the slices of a `reconcile` run that was undone, whether or not it had any. It may be called again. */
  takeBack?(reconcileRun: number): Promise<void>;
  /** Called once it has had every new file. */
  finish?(): Promise<void>;
}

/** A job's work in one run. */
export interface JobSteps {
  readonly consumers: readonly Consumer[];
  /** Called after the consumers, unless time has run out. */
  finish(round: Round, progress: Progress): Promise<void>;
}

export interface Job {
  /** What log entries call it. */
  readonly name: string;
  /** Of the log entry at its end. Each job has its own, since metrics count them. */
  readonly event: string;
  /** Whether each table gets a log entry too. */
  readonly logsTables: boolean;
  readonly lease: LeaseName;
  /** Names its unfinished round. */
  readonly round: string;
  /** Its internal tables, besides the runner's. */
  tables(runtime: Runtime): TableDefinition[];
  begin(run: Run): Promise<JobSteps>;
}

/** Refuses a newer format and another replication's warehouse, and creates the internal tables that are missing. Returns those that were there. */
export async function openTables(run: Run, own: readonly TableDefinition[] = []): Promise<string[]> {
  const existing = await run.warehouse.listTables("internal");
  run.checkpoints = await readCheckpoints(run.warehouse, existing);
  await refuseIfAnothers(run);
  for (const table of [META, MERGED_FILES, ...own]) {
    if (!existing.includes(table.name)) await run.execute(createTable(run.dialect, table));
  }
  return existing;
}

/** Opens the job's tables, and drops dead runs' work tables. */
export async function prepareRun(run: Run, job: Pick<Job, "tables">): Promise<void> {
  const { dialect } = run;
  const existing = await openTables(run, job.tables(run.runtime));
  const prefix = WORK_PREFIXES[run.lease];
  for (const name of existing.filter((name) => name.startsWith(prefix))) {
    const id = run.round.idsAtWork.find((id) => name.startsWith(`${prefix}${id}_`));
    if (!id) await run.execute(dropTable(dialect, { area: "internal", name }));
    else if (id === run.round.id) run.workTable(name.slice(`${prefix}${id}_`.length));
  }
}

/** The files that an earlier run was taking make a slice again, so that its statements are the same. */
function splitAfter(slice: LoadedSlice, newest: string | undefined): LoadedSlice[] {
  if (newest === undefined) return [slice];
  const part = (isIn: (file: LogFile) => boolean): LoadedSlice => ({
    ...slice,
    files: slice.files.filter(isIn),
    fresh: slice.fresh.filter(isIn),
  });
  return [part(({ name }) => name <= newest), part(({ name }) => name > newest)].filter(
    ({ files }) => files[0],
  );
}

async function takeAndRecord(run: Run, consumer: Consumer, loaded: LoadedSlice): Promise<void> {
  const { type, progressKeys } = consumer;
  const take = consumer.take?.bind(consumer);
  const table = consumer.name ?? type.table;
  const slice = take
    ? await takeSlice(run, type, loaded, (some) => run.round.withSlice(table, some.files, () => take(some)))
    : loaded;
  // A file on a disk can change in place. An object in a bucket can't, so its generation is enough.
  const { config, lake } = run.runtime;
  const fresh = config.storage.type === "folder" ? await withChecksums(lake, slice.fresh) : slice.fresh;
  for (const statement of recordFiles(run.dialect, type, progressKeys[0], fresh))
    await run.execute(statement, type.table);
  if (!consumer.name) run.line(type.table).files_read += slice.files.length;
}

async function consume(run: Run, progress: Progress, consumer: Consumer): Promise<void> {
  const { type, progressKeys } = consumer;
  const folders = progress.changedFolders(type, run.options.full, progressKeys);
  for await (const loaded of loadSlices(run, type, folders, undefined, consumer.take !== undefined)) {
    for (const slice of splitAfter(loaded, run.round.interruptedAt(consumer.name ?? type.table)))
      await takeAndRecord(run, consumer, slice);
  }
  if (!run.outOfTime) await consumer.finish?.();
}

/** A job's steps, for a caller that already holds its lease. */
export async function runSteps(run: Run, job: Job): Promise<void> {
  await prepareRun(run, job);
  const expired = await readNewlyExpired(run);
  refuseIfMissed(run, expired);
  await recordOwner(run);
  const { round } = run;
  round.beginRecording();
  const { consumers, finish } = await job.begin(run);
  await takeBackUndoneRuns(run, consumers);
  if (expired) await followExpiry(run, expired);
  const progress = await Progress.read(run.warehouse, run.runtime.lake);
  const types = new Set(consumers.map(({ type }) => type));
  for (const { table } of types) run.line(table);
  await run.forEachTable(types, async (type) => {
    for (const consumer of consumers.filter((one) => one.type === type)) {
      const table = consumer.name ?? type.table;
      if (round.hasRead(table) || run.isLate()) continue;
      run.options.onProgress?.(`reading ${table}`, consumers.indexOf(consumer), consumers.length);
      const succeeded = await run.attempt(table, () => consume(run, progress, consumer));
      if (succeeded && !run.outOfTime) round.markRead(table);
    }
  });
  // Another warehouse may have expired files that this run had listed, or was about to.
  refuseIfMissed(run, await readNewlyExpired(run));
  if (!run.outOfTime) await finish(round, progress);
}

/** Runs one round, or as much of it as there is time for. `earlier` is the report of the round before it. */
async function runRound(
  runtime: Runtime,
  job: Job,
  options: MergeOptions,
  keeper: Keeper,
  earlier?: MergeReport,
): Promise<MergeReport> {
  const { deadline, full, fromScratch, signal } = options;
  // A run without a deadline has time for a new round. It only finishes one whose statements are paid for.
  const round = await Round.open(
    keeper,
    runtime.clock(),
    ({ ended }) => !full && !fromScratch && (deadline !== undefined || ended.length > 0),
  );
  const execute: Warehouse["execute"] = (statement) => round.execute(statement, keeper);
  const run = new Run(runtime, { ...keeper.warehouse, execute }, options, job.lease, round);
  const { report } = run;
  report.tables.push(...(earlier?.tables ?? []));
  report.quarantined.push(...(earlier?.quarantined ?? []));
  if (round.isResumed) report.resumed_from = new Date(round.now).toISOString();
  try {
    await runSteps(run, job);
  } catch (error) {
    if (error instanceof StillRunning) return { ...report, complete: false, running: error.step };
    if (error instanceof Diverged) return runRound(runtime, job, options, keeper, report);
    if (!endsTheRun(error) && !signal?.aborted) round.drop();
    throw error;
  }
  if (run.outOfTime) await round.keep();
  else round.drop();
  if (round.isResumed && deadline === undefined) return runRound(runtime, job, options, keeper, report);
  if (round.isResumed && Math.abs(runtime.clock() - round.now) > FRESH_MS) report.complete = false;
  return report;
}

/** Runs a job under its lease, and logs how it ended. A run that dies anywhere is finished by the next. */
export async function runJob(runtime: Runtime, job: Job, options: MergeOptions): Promise<MergeReport> {
  const { logger, wallClock } = runtime;
  const started = wallClock();
  const report = await withLeasedWarehouse(
    runtime,
    job.lease,
    (warehouse, _, journal) => runRound(runtime, job, options, { job: job.round, journal, warehouse }),
    options.deadline,
  ).catch((error: unknown): MergeReport => {
    if (!(error instanceof StillRunning)) throw error;
    return { complete: false, running: error.step, tables: [], quarantined: [], failures: [] };
  });
  // Tables that are worked on at once end in any order.
  report.failures.sort((a, b) => a.table.localeCompare(b.table));
  report.quarantined.sort((a, b) => a.name.localeCompare(b.name));
  if (job.logsTables)
    for (const line of report.tables) logger.info({ event: "table_merged", ...line }, "merged a table");
  const outcome = howItEnded(report);
  logger.info(
    { event: job.event, outcome, running: report.running, seconds: (wallClock() - started) / 1000 },
    `${job.name} ${outcome}`,
  );
  return report;
}
