// A scheduled run that a retry can't mend answers 200, so Scheduler takes it for a success. This is where `status` finds it.
import * as z from "zod";
import { ControlObject } from "../../lake/control.js";
import type { Lake } from "../../lake/lake.js";
import { readMergeRuns } from "../../lake/merge-runs.js";
import type { StatusCheck } from "./findings.js";

const stoppedRun = z.object({
  at: z.string(),
  error: z.string(),
  /** Whether a merge does this job's work too, so that a complete one from anywhere makes up for it. */
  part_of_merge: z.boolean(),
});
type StoppedRun = z.infer<typeof stoppedRun>;

/** By the job's name. */
function stoppedRuns(lake: Lake): ControlObject<Record<string, StoppedRun>> {
  return new ControlObject(lake, "stopped-runs.json", z.record(z.string(), stoppedRun));
}

export async function recordStoppedRun(lake: Lake, job: string, run: StoppedRun): Promise<void> {
  await stoppedRuns(lake).update((runs) => ({ ...runs, [job]: run }));
}

export async function forgetStoppedRun(lake: Lake, job: string): Promise<void> {
  await stoppedRuns(lake).update((runs) => {
    delete runs?.[job];
    return runs;
  });
}

export const checkStoppedRuns: StatusCheck = async ({ lake }) => {
  const stopped = Object.entries((await stoppedRuns(lake).read()) ?? {});
  if (stopped.length === 0) return {};
  const merged = (await readMergeRuns(lake)).findLast(({ outcome }) => outcome === "complete");
  return {
    problems: stopped
      .filter(([, { at, part_of_merge }]) => !(part_of_merge && merged && merged.started_at > at))
      .map(([job, { at, error, part_of_merge }]) => ({
        part: job,
        cause: `its scheduled run failed at ${at}, and is not retried: ${error}`,
        fix: `mend the cause, then ${part_of_merge ? 'run "martsync merge", or ' : ""}wait for its next run`,
      })),
  };
};
