import { forgetStoppedRun, recordStoppedRun } from "../shared/admin/status/stopped-runs.js";
import { messageOf } from "../shared/base/errors.js";
import { isLasting } from "../shared/base/lasting.js";
import { withoutData } from "../shared/base/redact.js";
import { LeaseHeld } from "../shared/lake/lease.js";
import { createStoredStreams } from "../shared/lake/stored-streams.js";
import type { Runtime } from "../shared/runtime/runtime.js";
import { EVENT_JOB } from "../shared/tables/events/load.js";
import { LOG_JOB } from "../shared/tables/log/load-logs.js";
import { MERGE_JOB } from "../shared/tables/merge/merge.js";
import { mergeEverything } from "../shared/tables/merge-everything.js";
import type { Job } from "../shared/tables/run/job.js";
import type { MergeOptions } from "../shared/tables/run/run.js";
import { type HttpHandler, refusedMethod, type Service } from "./service.js";

interface Failure {
  readonly table?: string;
  readonly error: string;
  /** A retry can't mend it. */
  readonly lasting?: boolean;
}

/** A part of the work, and what its log entries call it. */
interface Part extends Pick<Job, "event" | "name"> {
  /** Whether a whole merge does this work too. */
  readonly inMerge?: boolean;
  run(runtime: Runtime, deadline: number): Promise<{ complete: boolean; failures: readonly Failure[] }>;
}

interface Answer {
  readonly status: number;
  readonly body: object;
}

function merging({ event, name }: Job, only?: MergeOptions["only"]): Part {
  return {
    event,
    name,
    inMerge: true,
    run: (runtime, deadline) => mergeEverything(runtime, { deadline, only }),
  };
}

const JOBS = new Map<unknown, Part>([
  [undefined, merging(MERGE_JOB)],
  ["events", merging(EVENT_JOB, "events")],
  ["logs", merging(LOG_JOB, "logs")],
  [
    "compact",
    {
      event: "compacted",
      name: "compaction",
      run: async (runtime, deadline) =>
        (await import("../shared/admin/compact/compact.js")).compact(runtime, { deadline }),
    },
  ],
  [
    "erase",
    {
      event: "erased",
      name: "erasure",
      run: async (runtime, deadline) =>
        (await import("../shared/admin/erase/erase.js")).continueErasures(runtime, { deadline }),
    },
  ],
]);

/**
 * `collect` may not list the bucket, so a missing object can look forbidden to it. An apply starts this
 * function first. Terraform can't make the object itself: it would overwrite one that is there.
 */
async function prepareForCollect({ config, lake, logger }: Runtime): Promise<boolean> {
  if (!config.events.live_changes) return true;
  try {
    await createStoredStreams(lake);
    return true;
  } catch (err) {
    logger.error({ event: "streams_not_created", err }, "collect may answer 503; the next run tries again");
    return false;
  }
}

/**
 * Scheduler runs, and the warehouse bills, anything but a 200 again. So when no retry can mend any of the failures,
 * the answer is 200, and the alert and `status` tell of them instead.
 */
async function statusOfFailed(runtime: Runtime, part: Part, failures: readonly Failure[]): Promise<number> {
  if (!failures.every(({ lasting }) => lasting)) return 500;
  const { lake, logger, clock } = runtime;
  const error = failures
    .map(({ table, error }) => `${table ? `${table}: ` : ""}${withoutData(error)}`)
    .join("; ");
  logger.error({ event: "run_stopped", job: part.name }, `${part.name} failed, and is not retried: ${error}`);
  const at = new Date(clock()).toISOString();
  try {
    await recordStoppedRun(lake, part.name, { at, error, part_of_merge: part.inMerge ?? false });
    return 200;
  } catch (err) {
    // Then only Scheduler's own record can show `status` the failure.
    logger.error(
      { event: "stop_not_recorded", err },
      "the failure could not be stored, so the run is retried",
    );
    return 500;
  }
}

async function runPart(runtime: Runtime, part: Part): Promise<Answer> {
  const { config, lake, logger, wallClock } = runtime;
  try {
    const report = await part.run(runtime, wallClock() + config.merge.deadline_seconds * 1000);
    if (report.failures.length > 0)
      return { status: await statusOfFailed(runtime, part, report.failures), body: report };
    if (report.complete) await forgetStoppedRun(lake, part.name);
    return { status: report.complete ? 200 : 503, body: report };
  } catch (err) {
    const { event, name } = part;
    const error = messageOf(err);
    if (err instanceof LeaseHeld) {
      logger.warn({ event, outcome: "busy" }, error);
      return { status: 409, body: { error } };
    }
    logger.error({ event, outcome: "failed", err }, `${name} failed`);
    const status = await statusOfFailed(runtime, part, [{ error, lasting: isLasting(err) }]);
    return { status, body: { complete: false, error } };
  }
}

/** For Cloud Scheduler. `?only=` picks a part of the work. */
export async function createMerge(runtime: Runtime): Promise<Service<HttpHandler>> {
  let prepared = await prepareForCollect(runtime);
  return {
    async handle(request, response) {
      if (refusedMethod(request, response)) return;
      if (!prepared) prepared = await prepareForCollect(runtime);
      const part = JOBS.get(request.query.only);
      if (!part) {
        response.status(400).json({ error: `only must be one of ${[...JOBS.keys()].slice(1).join(", ")}` });
        return;
      }
      const { status, body } = await runPart(runtime, part);
      response.status(status).json(body);
    },
  };
}
