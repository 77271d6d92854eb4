import type { Outcome } from "../../base/outcome.js";
import type { Runtime } from "../../runtime/runtime.js";
import { runChecks } from "./checks.js";
import type { Problem } from "./problem.js";
import { type ReplicationStatus, readSwitches, setSwitches } from "./replication-state.js";
import { withSwitches } from "./switches.js";

export interface ActivateReport extends Outcome {
  /** The status after the call. */
  readonly status: ReplicationStatus;
  /** When false, nothing was changed. */
  readonly checks_passed: boolean;
  readonly problems: Problem[];
}

/** Starts delivery and the jobs, if every check passes. Running it again finishes one that was left half done. */
export function activate(runtime: Runtime, onProgress?: (step: string) => void): Promise<ActivateReport> {
  return withSwitches(runtime, async (switches) => {
    onProgress?.("checking");
    const [checks, before] = await Promise.all([runChecks(runtime), readSwitches(switches)]);
    const { warnings } = checks;
    const others = before.broken.filter(({ part }) => !checks.problems.some((found) => found.part === part));
    const problems = [...checks.problems, ...others];
    if (problems.length > 0)
      return { outcome: "nothing_done", status: before.status, checks_passed: false, problems, warnings };

    onProgress?.("activating");
    const failures = await setSwitches(switches, true);
    const { status, broken, misconfigured } = await readSwitches(switches);
    const left = failures.length > 0 ? failures : [...broken, ...misconfigured];
    return {
      outcome: left.length > 0 ? "partly_done" : "done",
      status,
      checks_passed: true,
      problems: left,
      warnings,
    };
  });
}
