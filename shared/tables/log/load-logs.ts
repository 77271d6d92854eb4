import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { adoptErasures } from "../run/erasures.js";
import { type Job, runJob } from "../run/job.js";
import type { MergeOptions, MergeReport } from "../run/run.js";
import { showFirstFiles, typesWithoutLog } from "../views/first-files.js";

/** The key of the files that are in a log table and wait for the merge. */
export function logProgressKey(type: RecordType): string {
  return `log:${type.recordName}`;
}

export const LOG_JOB: Job = {
  name: "log load",
  event: "logs_loaded",
  logsTables: false,
  lease: "merge",
  round: "logs",
  tables: () => [],
  async begin(run) {
    await adoptErasures(run);
    // The merge loads the log table too, so its progress counts here.
    const { logged } = run.runtime.selection;
    const waiting = await typesWithoutLog(run.warehouse, logged);
    return {
      finish: () => showFirstFiles(run.runtime, run.warehouse, waiting),
      consumers: logged.map((type) => ({ type, progressKeys: [logProgressKey(type), type.recordName] })),
    };
  },
};

/** Brings the log tables up to date and leaves state alone. It is scheduled for buckets that send no events. */
export function loadLogs(runtime: Runtime, options: MergeOptions = {}): Promise<MergeReport> {
  return runJob(runtime, LOG_JOB, options);
}
