import { UsageError } from "../base/errors.js";
import type { Outcome } from "../base/outcome.js";
import { DIALECT_NAMES, type DialectName } from "../connectors/warehouse/registry.js";
import type { Statement } from "../connectors/warehouse/sql.js";
import type { Cell, ResultPage } from "../connectors/warehouse/warehouse.js";
import type { Runtime } from "../runtime/runtime.js";
import type { MergeReport } from "../tables/run/run.js";
import type { DbtSources } from "../tables/views/dbt-sources.js";
import { warnIfNoBucket } from "./local-data.js";
import { mergeOutcome } from "./outcomes.js";
import { type Row, readPages, readRows, type Value } from "./query.js";
import type { Session, Work, WorkOptions } from "./session.js";

export type { Cell, DbtSources, DialectName, MergeReport, ResultPage, Row, Statement, Value };

export interface MergeOptions extends WorkOptions {
  /** Load the log tables or the event tables, and leave state alone. */
  readonly only?: "logs" | "events";
  /** Read the whole bucket again and recompute every row, keeping what is remembered. */
  readonly full?: boolean;
  /** Forget what is remembered first. Refused if merged files are gone. */
  readonly fromScratch?: boolean;
  /** Go ahead without files that expired before this warehouse had them, and with `fromScratch` without any that are gone. */
  readonly acceptMissingFiles?: boolean;
  /** Make this replication the owner of a warehouse that was merged under another `replication.id`. */
  readonly takeOver?: boolean;
  /** With `acceptMissingFiles`: called before anything is forgotten. Throw to stop there. */
  readonly approve?: (plan: { readonly missing_files: number }) => void | Promise<void>;
}

export type MergeResult = MergeReport & Outcome;

export type QueryOptions = Pick<WorkOptions, "signal">;

export interface TablesApi {
  /** Brings the tables up to date with the bucket. A table that fails is in `failures`, and is not thrown. */
  merge(options?: MergeOptions): Promise<MergeResult>;
  /** Starts the deployment's Scheduler job, and doesn't wait for it. */
  startRemoteMerge(options?: QueryOptions): Promise<{ started: string }>;
  /** Runs SQL in the warehouse's own dialect. */
  query(sql: string, options?: QueryOptions): AsyncGenerator<Row, void>;
  /** Streams the result, with JSON columns as exact text. On DuckDB, other calls wait until it ends. */
  queryPages(sql: string, options?: QueryOptions): AsyncGenerator<ResultPage, void>;
  /** The DDL and one merge's statements, without connecting. The default dialect is the warehouse's. */
  sql(options?: QueryOptions & { readonly dialect?: DialectName }): Promise<Statement[]>;
  /** The content of a dbt sources file for the configuration, without connecting. */
  dbt(options?: QueryOptions): Promise<DbtSources>;
}

async function merge(runtime: Runtime, options: MergeOptions, work: Work): Promise<MergeResult> {
  const { only, full, fromScratch, acceptMissingFiles, takeOver, approve } = options;
  if (only !== undefined && only !== "logs" && only !== "events")
    throw new UsageError("--only must be logs or events");
  if (only === "logs" && (full || fromScratch || acceptMissingFiles))
    throw new UsageError(
      "--only logs loads new files; it doesn't go with --full, --from-scratch or --accept-missing-files",
    );
  warnIfNoBucket(runtime);
  if (acceptMissingFiles && approve) {
    const { countMissingFiles } = await import("../tables/run/missing-files.js");
    work.onProgress("looking for missing files");
    await approve({ missing_files: await countMissingFiles(runtime, fromScratch === true) });
  }
  const { mergeEverything } = await import("../tables/merge-everything.js");
  const report = await mergeEverything(runtime, {
    only,
    full,
    fromScratch,
    acceptMissingFiles,
    takeOver,
    ...work,
  });
  return { ...report, ...mergeOutcome(report) };
}

async function startRemoteMerge({ config: { scheduler } }: Runtime): Promise<{ started: string }> {
  if (!scheduler)
    throw new UsageError(
      "--remote needs scheduler.merge_job; give a deployment's configuration with --config",
    );
  const { startMergeJob } = await import("../connectors/scheduler/scheduler.js");
  await startMergeJob(scheduler);
  return { started: scheduler.merge_job };
}

export function tablesApi(session: Session): TablesApi {
  const { runtime } = session;
  return {
    merge: (options = {}) => session.call(options, (work) => merge(runtime, options, work)),
    startRemoteMerge: (options = {}) => session.call(options, () => startRemoteMerge(runtime)),
    sql: (options = {}) =>
      session.call(options, async () => {
        const { dialect = runtime.config.warehouse.type } = options;
        if (!DIALECT_NAMES.includes(dialect))
          throw new UsageError(`--dialect must be one of ${DIALECT_NAMES.join(", ")}`);
        return (await import("../tables/review.js")).statementsForReview(runtime, dialect);
      }),
    dbt: (options = {}) =>
      session.call(options, async () => (await import("../tables/views/dbt-sources.js")).dbtSources(runtime)),
    query: (sql, options = {}) => session.iterate(options, () => readRows(runtime, sql, options.signal)),
    queryPages: (sql, options = {}) => session.iterate(options, () => readPages(runtime, sql)),
  };
}
