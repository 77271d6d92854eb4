// The one loop that consumes new log files. A job says only what to do with a slice, and how to finish.

import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import { dropTable } from "../../connectors/warehouse/sql.js";
import { withChecksums } from "../../lake/log/file-damage.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { readCheckpoints } from "./checkpoints.js";
import { followExpiry, readNewlyExpired, refuseIfMissed } from "./expired-hours.js";
import { withLeasedWarehouse } from "./leased-warehouse.js";
import { type LoadedSlice, loadSlices, takeSlice } from "./load-slices.js";
import { Progress } from "./progress.js";
import { recordFiles } from "./progress-statements.js";
import { Round } from "./round.js";
import { type LeaseName, type MergeOptions, type MergeReport, Run, WORK_PREFIXES } from "./run.js";
import { createTable, MERGED_FILES, META } from "./tables.js";
import { takeBackUndoneRuns } from "./undone-runs.js";

export { type LoadedSlice, loadSlices };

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
  finish?(round: Round, progress: Progress): Promise<void>;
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

/** Refuses a newer format, creates the internal tables that are missing and drops dead runs' work tables. */
export async function prepareRun(run: Run, job: Pick<Job, "tables">): Promise<void> {
  const { dialect, warehouse } = run;
  const existing = await warehouse.listTables("internal");
  run.checkpoints = await readCheckpoints(warehouse, existing);
  for (const table of [META, MERGED_FILES, ...job.tables(run.runtime)]) {
    if (!existing.includes(table.name)) await run.execute(createTable(dialect, table));
  }
  for (const name of existing.filter((name) => name.startsWith(WORK_PREFIXES[run.lease]))) {
    await run.execute(dropTable(dialect, { area: "internal", name }));
  }
}

async function consume(run: Run, progress: Progress, consumer: Consumer): Promise<void> {
  const { type, progressKeys } = consumer;
  const folders = progress.changedFolders(type, run.options.full, progressKeys);
  const take = consumer.take?.bind(consumer);
  for await (const loaded of loadSlices(run, type, folders, undefined, take !== undefined)) {
    const slice = take ? await takeSlice(run, type, loaded, take) : loaded;
    // A file on a disk can change in place. An object in a bucket can't, so its generation is enough.
    const { config, lake } = run.runtime;
    const fresh = config.storage.type === "folder" ? await withChecksums(lake, slice.fresh) : slice.fresh;
    for (const statement of recordFiles(run.dialect, type, progressKeys[0], fresh))
      await run.execute(statement, type.table);
    if (!consumer.name) run.line(type.table).files_read += slice.files.length;
  }
  if (!run.outOfTime) await consumer.finish?.();
}

/** A job's steps, for a caller that already holds its lease. */
export async function runSteps(run: Run, job: Job): Promise<void> {
  await prepareRun(run, job);
  const expired = await readNewlyExpired(run);
  refuseIfMissed(run, expired);
  // Before a rebuild forgets anything, since a round says what has been read.
  const round = await Round.open(run, job.round);
  const { consumers, finish } = await job.begin(run);
  await takeBackUndoneRuns(run, consumers);
  if (expired) await followExpiry(run, expired);
  const progress = await Progress.read(run.warehouse, run.runtime.lake);
  for (const [index, consumer] of consumers.entries()) {
    const table = consumer.name ?? consumer.type.table;
    run.line(consumer.type.table);
    if (round.hasRead(table) || run.isLate()) continue;
    run.options.onProgress?.(`reading ${table}`, index, consumers.length);
    const succeeded = await run.attempt(table, () => consume(run, progress, consumer));
    if (succeeded && !run.outOfTime) round.markRead(table);
  }
  // Another warehouse may have expired files that this run had listed, or was about to.
  refuseIfMissed(run, await readNewlyExpired(run));
  if (!run.outOfTime) await finish?.(round, progress);
  await (run.outOfTime ? round.keep() : round.drop());
  if (round.isStale) run.report.complete = false;
}

/** Runs a job under its lease, and logs how it ended. A run that dies anywhere is finished by the next. */
export async function runJob(runtime: Runtime, job: Job, options: MergeOptions): Promise<MergeReport> {
  const { logger, wallClock } = runtime;
  const started = wallClock();
  const report = await withLeasedWarehouse(runtime, job.lease, async (warehouse) => {
    const run = new Run(runtime, warehouse, options, job.lease);
    await runSteps(run, job);
    return run.report;
  });
  if (job.logsTables)
    for (const line of report.tables) logger.info({ event: "table_merged", ...line }, "merged a table");
  const outcome = report.failures.length > 0 ? "failed" : report.complete ? "complete" : "unfinished";
  logger.info(
    { event: job.event, outcome, seconds: (wallClock() - started) / 1000 },
    `${job.name} ${outcome}`,
  );
  return report;
}
