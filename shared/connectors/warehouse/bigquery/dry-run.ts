import type { WarehouseContext } from "../context.js";
import type { Statement } from "../sql.js";
import { Api } from "./api.js";
import { Jobs } from "./jobs.js";
import { REAL_TIME } from "./pacing.js";
import type { BigQuerySettings } from "./settings.js";

/** Throws what BigQuery finds while it plans a statement, such as that it is too complex. */
export type DryRun = (statement: Statement) => Promise<void>;

export function openDryRun(
  settings: BigQuerySettings,
  context: Pick<WarehouseContext, "logger" | "statementTimeoutSeconds">,
): DryRun {
  const jobs = new Jobs(new Api(settings, REAL_TIME), settings, context, REAL_TIME);
  return (statement) => jobs.dryRun(statement);
}
