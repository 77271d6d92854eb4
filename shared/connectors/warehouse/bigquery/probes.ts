// Ways to run a statement for what BigQuery says of it, and not for its result.
import type { WarehouseContext } from "../context.js";
import type { Statement } from "../sql.js";
import { Api } from "./api.js";
import { Jobs } from "./jobs.js";
import { REAL_TIME } from "./pacing.js";
import type { BigQuerySettings } from "./settings.js";

/** Runs a statement, and gives the bytes that it processed, or NaN. Unlike the bytes billed, these have no minimum. */
export type Meter = (statement: Statement) => Promise<number>;

/** Throws what BigQuery finds while it plans a statement, such as that it is too complex. */
export type DryRun = (statement: Statement) => Promise<void>;

export function openProbes(
  settings: BigQuerySettings,
  context: Pick<WarehouseContext, "logger" | "statementTimeoutSeconds">,
): { meter: Meter; dryRun: DryRun } {
  const jobs = new Jobs(new Api(settings, REAL_TIME), settings, context, REAL_TIME);
  return {
    meter: async (statement) => Number((await jobs.run(statement)).statistics?.query?.totalBytesProcessed),
    dryRun: (statement) => jobs.dryRun(statement),
  };
}
