import { allFinished } from "../base/concurrency.js";
import { messageOf } from "../base/errors.js";
import { isLasting } from "../base/lasting.js";
import { LeaseHeld } from "../lake/lease.js";
import { recordMergeRun } from "../lake/merge-runs.js";
import { trackingEvent } from "../model/calls/record.js";
import type { Runtime } from "../runtime/runtime.js";
import { loadEvents } from "./events/load.js";
import { watchFields, watchForSilence } from "./feeds/watch.js";
import { loadLogs } from "./log/load-logs.js";
import { MERGE_JOB } from "./merge/merge.js";
import { type Job, runJob } from "./run/job.js";
import { howItEnded, type MergeOptions, type MergeReport, type TableReport } from "./run/run.js";

/** The fields are sampled while the warehouse recomputes, when this process would only wait. */
const SAMPLING_MERGE: Job = {
  ...MERGE_JOB,
  async begin(run) {
    const steps = await MERGE_JOB.begin(run);
    return {
      ...steps,
      async finish(...soFar) {
        await allFinished([steps.finish(...soFar), watchFields(run.runtime, run.options)]);
      },
    };
  },
};

async function mergeAndLoadEvents(runtime: Runtime, options: MergeOptions): Promise<MergeReport> {
  const state = await runJob(runtime, SAMPLING_MERGE, options);
  // The event load has a schedule of its own, and must not take this call past its time-out.
  if (runtime.wallClock() > (options.deadline ?? Infinity)) return state;
  let events: MergeReport;
  try {
    events = await loadEvents(runtime, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    // The scheduled load is at work, which serves as well unless old files were to be read again.
    if (error instanceof LeaseHeld && !options.full && !options.fromScratch) {
      runtime.logger.warn(
        { event: "events_loaded", outcome: "busy" },
        `events were not loaded: ${error.message}`,
      );
      return state;
    }
    const { table } = trackingEvent;
    runtime.logger.error({ event: "table_failed", table, err: error }, "events could not be loaded");
    return {
      ...state,
      complete: false,
      failures: [...state.failures, { table, error: messageOf(error), lasting: isLasting(error) }],
    };
  }
  return {
    ...state,
    ...events,
    complete: state.complete && events.complete,
    tables: [...state.tables, ...events.tables],
    quarantined: [...state.quarantined, ...events.quarantined],
    failures: [...state.failures, ...events.failures],
  };
}

async function mergeAndRecord(runtime: Runtime, options: MergeOptions): Promise<MergeReport> {
  const { lake, clock, wallClock, logger } = runtime;
  const [started_at, started] = [new Date(clock()).toISOString(), wallClock()];
  const report = await mergeAndLoadEvents(runtime, options);
  const total = (name: Exclude<keyof TableReport, "table">): number =>
    report.tables.reduce((sum, line) => sum + line[name], 0);
  await recordMergeRun(lake, {
    started_at,
    seconds: (wallClock() - started) / 1000,
    outcome: howItEnded(report),
    files_read: total("files_read"),
    rows_changed: total("rows_changed"),
    bytes_billed: total("bytes_billed"),
  }).catch((err: unknown) =>
    logger.warn({ event: "merge_run_not_recorded", err }, "the merge's figures were not stored"),
  );
  return report;
}

/** The merge, then the event tables, in one report; or the one part that `only` names. */
export async function mergeEverything(runtime: Runtime, options: MergeOptions = {}): Promise<MergeReport> {
  const job = options.only === "logs" ? loadLogs : options.only ? loadEvents : mergeAndRecord;
  const report = await job(runtime, options);
  await watchForSilence(runtime, options);
  return report;
}
