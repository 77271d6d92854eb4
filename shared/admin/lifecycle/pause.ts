import { UsageError } from "../../base/errors.js";
import type { Outcome } from "../../base/outcome.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Problem } from "./problem.js";
import { type ReplicationStatus, readSwitches, setSwitches } from "./replication-state.js";
import { withSwitches } from "./switches.js";

export interface PauseReport extends Outcome {
  readonly status: ReplicationStatus;
  readonly problems: Problem[];
  /** How long Pub/Sub keeps each message. Null where there is no subscription. */
  readonly backlog_retention_seconds: number | null;
  /** When a message that is published now will be dropped. */
  readonly backlog_kept_until: string | null;
}

/** Stops delivery and the jobs. Running it again finishes a pause that was left half done. */
export async function pause(runtime: Runtime): Promise<PauseReport> {
  const { pubsub, scheduler } = runtime.config;
  if (pubsub && !pubsub.push && !scheduler) {
    throw new UsageError(
      "there is nothing to pause: the configuration has neither pubsub.push nor scheduler",
    );
  }
  return withSwitches(runtime, async (switches) => {
    const failures = await setSwitches(switches, false);
    const { status, broken, misconfigured, retentionSeconds } = await readSwitches(switches);
    const problems = failures.length > 0 ? failures : [...broken, ...misconfigured];
    return {
      outcome:
        failures.length === switches.length ? "nothing_done" : problems.length > 0 ? "partly_done" : "done",
      warnings: [],
      status: failures.length > 0 ? "ERROR" : status,
      problems,
      backlog_retention_seconds: retentionSeconds ?? null,
      backlog_kept_until: retentionSeconds
        ? new Date(runtime.clock() + retentionSeconds * 1000).toISOString()
        : null,
    };
  });
}
