// Repairs missed DELETEs after an initial synchronisation. It writes them into the log, so state stays a function of it.
import { messageOf, UsageError } from "../../base/errors.js";
import { number } from "../../base/numbers.js";
import { HOUR_MS } from "../../base/time.js";
import { type Backlog, lookForBacklog } from "../../connectors/pubsub/backlog.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { Lease } from "../../lake/lease.js";
import {
  beginRun,
  listRuns,
  markUndone,
  type RunRecord,
  readRun,
  removeRunFiles,
} from "../../lake/reconcile-runs.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { findDocumentType } from "../../model/documents/registry.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Runtime } from "../../runtime/runtime.js";
import { MERGE_JOB } from "../../tables/merge/merge.js";
import { runSteps } from "../../tables/run/job.js";
import { withLeasedWarehouse } from "../../tables/run/leased-warehouse.js";
import { type MergeOptions, Run } from "../../tables/run/run.js";
import { plan, refuseIfLogHasExpired, type TablePlan } from "./plan.js";
import { typesWithDeadLetters } from "./rejected-input.js";
import type { TablesByType } from "./statements.js";
import { writeDeletes } from "./write-deletes.js";

const MOST_THAT_MAY_GO = 0.1;
const PUSH_MARGIN_SECONDS = 60;
// A tick of 15 minutes, and a drain.
const PULL_WAIT_SECONDS = 25 * 60;

type Work = Pick<MergeOptions, "signal" | "onProgress">;

export interface ReconcileReport {
  /** The start of the hour from which arrivals count. */
  readonly since: string;
  readonly dry_run: boolean;
  /** The number that undoes it. Absent when nothing was written. */
  readonly run?: number;
  readonly tables: TablePlan[];
  /** Absent without a subscription. It is `unseen` if neither a pull nor Cloud Monitoring can tell. */
  readonly backlog?: "waiting" | "none" | "unseen";
  /** What stops it, unless it is forced. */
  readonly objections: string[];
}

export interface ReconcileOptions extends Work {
  /** In epoch milliseconds. */
  readonly since: number;
  /** Default: every selected type but links. */
  readonly documents?: readonly string[];
  readonly dryRun?: boolean;
  readonly force?: boolean;
  /** Called before any DELETE is written, if there are any. It throws to stop there. */
  readonly approve?: (plan: ReconcileReport) => void | Promise<void>;
}

export interface UndoReport {
  readonly run: number;
  /** It was undone before, so this only finished what may have been left. */
  readonly already_undone: boolean;
}

export interface ReconcileRun extends RunRecord {
  readonly run: number;
  readonly undone: boolean;
}

function typesNamed({ selection }: Runtime, names: readonly string[] | undefined): DocumentType[] {
  const possible = selection.selected.filter((type) => type !== userPointParent);
  const choices = `choose from ${possible.map(({ docType }) => docType).join(", ")}`;
  const types = names?.map((name) => {
    const type = findDocumentType(name);
    if (type && possible.includes(type)) return type;
    const why =
      type === userPointParent ? "links are permanent" : `it is not a ${type ? "selected" : "document"} type`;
    throw new UsageError(`${JSON.stringify(name)} can't be reconciled, since ${why}; ${choices}`);
  });
  if (possible.length === 0) throw new UsageError("only links are selected, and they are permanent");
  if (types?.length === 0) throw new UsageError(`--documents names no type; ${choices}`);
  return types ?? possible;
}

async function backlogsOf({ config: { pubsub, ingest } }: Runtime): Promise<Backlog[]> {
  if (!pubsub) return [];
  // Live traffic always has some message waiting: in a push's batch, or for the next drain.
  const usualWaitSeconds = pubsub.push ? ingest.max_wait_seconds + PUSH_MARGIN_SECONDS : PULL_WAIT_SECONDS;
  const { subscription, dead_letter_subscription: undelivered } = pubsub;
  return Promise.all([
    lookForBacklog(pubsub, subscription, usualWaitSeconds),
    ...(undelivered ? [lookForBacklog(pubsub, undelivered, 0)] : []),
  ]);
}

function objectionsTo(tables: readonly TablePlan[], backlogs: readonly Backlog[]): string[] {
  return [
    ...backlogs
      .filter(({ state }) => state !== "none")
      .map(({ subscription, state }) =>
        state === "waiting"
          ? `${subscription} still has messages waiting, which may be of the synchronisation`
          : `the backlog of ${subscription} can't be seen in Cloud Monitoring, which takes monitoring.timeSeries.list, so the synchronisation may not have ended`,
      ),
    ...tables
      .filter(({ rows, stale, with_owner }) => stale + with_owner > rows * MOST_THAT_MAY_GO)
      .map(
        ({ table, rows, stale, with_owner }) =>
          `${number(stale + with_owner)} of ${number(rows)} rows of ${table} would go, which is more than a tenth`,
      ),
  ];
}

async function mergeWhole(runtime: Runtime, warehouse: Warehouse, options: MergeOptions): Promise<Run> {
  const run = new Run(runtime, warehouse, options);
  await runSteps(run, MERGE_JOB);
  const [failure] = run.report.failures;
  if (failure) throw new Error(`${failure.table} could not be merged: ${failure.error}`);
  return run;
}

async function apply(
  run: Run,
  lease: Lease,
  { since, tables }: ReconcileReport,
  deletes: TablesByType,
): Promise<number> {
  const { runtime, warehouse, options } = run;
  const { lake, logger } = runtime;
  const counts = Object.fromEntries(
    tables.filter((line) => line.deletes > 0).map((line) => [line.table, line.deletes]),
  );
  // The question may have been open for longer than the lease lasts.
  await lease.cover();
  options.signal?.throwIfAborted();
  const begun = await beginRun(lake, { at: new Date(run.now).toISOString(), since, deletes: counts });
  logger.info({ event: "reconcile_begun", run: begun, since, deletes: counts }, "writing missed DELETEs");
  try {
    for (const [index, entry] of [...deletes].entries()) {
      options.onProgress?.(`writing DELETEs of ${entry[0].table}`, index, deletes.size);
      await writeDeletes(run, lease, begun, entry);
    }
    // An undo from another warehouse may have come before the last file.
    if ((await listRuns(lake)).undone.includes(begun)) await removeRunFiles(lake, begun);
    await mergeWhole(runtime, warehouse, options);
  } catch (error) {
    // The error keeps its class, which says whether the lease may be let go.
    if (error instanceof Error && !options.signal?.aborted)
      error.message = `run ${begun} stopped part-way; reconcile again to finish it, or take it back with --undo ${begun}: ${messageOf(error)}`;
    throw error;
  }
  return begun;
}

/** Merges wait meanwhile. A run that dies has written some of its DELETEs at most, and can be repeated or undone. */
export async function reconcile(runtime: Runtime, options: ReconcileOptions): Promise<ReconcileReport> {
  const { signal, onProgress, dryRun = false } = options;
  const types = typesNamed(runtime, options.documents);
  if (options.since > runtime.clock())
    throw new UsageError("--since is in the future; give the time at which the synchronisation began");
  const from = Math.floor(options.since / HOUR_MS) * HOUR_MS;
  await refuseIfLogHasExpired(runtime, from);
  // A message moves from Pub/Sub to the dead letters to the log, so looking in that order misses none.
  onProgress?.("looking for a backlog and dead letters", 0, 0);
  const backlogs = await backlogsOf(runtime);
  const withDeadLetters = await typesWithDeadLetters(runtime, from);
  return withLeasedWarehouse(runtime, "merge", async (warehouse, lease) => {
    const run = await mergeWhole(runtime, warehouse, { signal, onProgress });
    return run.droppingWorkTables(async () => {
      const { tables, deletes, objections } = await plan(run, { from, types, withDeadLetters });
      const report: ReconcileReport = {
        since: new Date(from).toISOString(),
        dry_run: dryRun,
        tables,
        backlog: backlogs[0]?.state,
        objections: deletes.size > 0 ? [...objections, ...objectionsTo(tables, backlogs)] : [],
      };
      if (dryRun || deletes.size === 0) return report;
      if (report.objections.length > 0 && !options.force) {
        throw new Error(
          `nothing was deleted: ${report.objections.join("; ")}. Check that the whole synchronisation has arrived, and that --since is before its start. --dry-run shows examples, and --force goes ahead`,
        );
      }
      await options.approve?.(report);
      return { ...report, run: await apply(run, lease, report, deletes) };
    });
  });
}

/** Once the bucket has the mark, every warehouse's next merge takes the run back. This does so for its own. */
export async function undoReconcile(runtime: Runtime, run: number, work: Work = {}): Promise<UndoReport> {
  const { lake, clock, logger } = runtime;
  const { begun, undone } = await listRuns(lake);
  if (![...begun, ...undone].includes(run)) {
    const known = begun.length > 0 ? `the runs are ${begun.join(", ")}` : "there has been none";
    throw new UsageError(`there is no run ${run} of reconcile; ${known}`);
  }
  await withLeasedWarehouse(runtime, "merge", async (warehouse) => {
    work.signal?.throwIfAborted();
    await markUndone(lake, run, clock());
    logger.info({ event: "reconcile_undone", run }, "taking a run's DELETEs back");
    await removeRunFiles(lake, run);
    await mergeWhole(runtime, warehouse, work);
  });
  return { run, already_undone: undone.includes(run) };
}

/** Oldest first. */
export async function listReconcileRuns({ lake }: Runtime): Promise<ReconcileRun[]> {
  const { begun, undone } = await listRuns(lake);
  const runs: ReconcileRun[] = [];
  for (const run of begun) {
    const record = await readRun(lake, run);
    if (record) runs.push({ run, ...record, undone: undone.includes(run) });
  }
  return runs;
}
