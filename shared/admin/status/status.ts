import { HOUR_MS } from "../../base/time.js";
import type { Job } from "../../connectors/scheduler/scheduler.js";
import { type HeldLease, listLeases } from "../../lake/lease.js";
import { compareUsedPrefixes } from "../../lake/used-prefixes.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { Runtime } from "../../runtime/runtime.js";
import { compareSelection } from "../../runtime/selection.js";
import { FIXES, type Problem, problemOf } from "../lifecycle/problem.js";
import {
  type ReplicationState,
  type ReplicationStatus,
  readReplicationState,
} from "../lifecycle/replication-state.js";
import { type Arrivals, countArrivals, type Waiting } from "./arrivals.js";
import { checkErasures } from "./erasure-check.js";
import { checkExpiry } from "./expiry-check.js";
import { feedWarnings } from "./feed-health.js";
import { upstreamWarnings } from "./feeds-check.js";
import { checkFiles } from "./files-check.js";
import type { Findings } from "./findings.js";
import { checkForwarding } from "./forwarding-check.js";
import { countDeadLetters, countQuarantined, type DeadLetterCount } from "./rejected-input.js";
import { checkStoppedRuns } from "./stopped-runs.js";
import { checkStreams } from "./streams-check.js";
import { NO_FACTS, readWarehouseFacts } from "./warehouse-facts.js";

/** For one external table. */
const BIGQUERY_FILE_LIMIT = 10_000_000;
const NEAR_LIMIT = 0.8 * BIGQUERY_FILE_LIMIT;
/** What Scheduler makes of a 409: another run had the lease. */
const ABORTED = 10;
/** And of a 503, which a call answers when it leaves a statement running. */
const UNAVAILABLE = 14;
/** A day, and an hour for the merge to run. */
const OVERDUE_HOURS = 25;
const CHECKS = [checkErasures, checkExpiry, checkFiles, checkStreams, checkForwarding, checkStoppedRuns];

export interface TableStatus extends Arrivals {
  readonly table: string;
  /** Null when it has no state table. */
  readonly state_rows: number | null;
  /** The last merge that brought its state table up to date. */
  readonly merged_at: string | null;
}

/** What could not be read is null or empty, and has a problem that says why. */
export interface Status {
  readonly replication: string;
  readonly status: ReplicationStatus;
  readonly problems: Problem[];
  readonly warnings: string[];
  /** With a line for the log of tracking calls, once it has a file. */
  readonly tables: TableStatus[];
  /** As `schema.table`. */
  readonly event_tables: { readonly table: string; readonly rows: number }[];
  readonly last_merge: string | null;
  readonly next_merge: string | null;
  readonly waiting: Waiting | null;
  /** Who has the DuckDB file. What only the warehouse knows is then null, without a problem. */
  readonly warehouse_held_by: string | null;
  readonly leases: HeldLease[];
  readonly dead_letters: DeadLetterCount | null;
  readonly quarantined_files: number | null;
}

/** Jobs whose last attempt failed. A merge that has finished since makes up for its job's. */
function failedJobs(
  { jobs }: ReplicationState,
  mergeJob: string | undefined,
  mergedAt: string | null,
  leases: readonly HeldLease[],
): Problem[] {
  return [...jobs].flatMap(([part, { state, failure, lastAttemptAt }]) => {
    if (state !== "ENABLED" || failure === undefined || failure === ABORTED) return [];
    if (failure === UNAVAILABLE && leases.some(({ statement }) => statement)) return [];
    if (part === mergeJob && mergedAt && lastAttemptAt && mergedAt > lastAttemptAt) return [];
    const cause = `its last attempt, at ${lastAttemptAt}, failed with status ${failure}`;
    return [{ part, cause, fix: 'read the function\'s log, or run "martsync merge" to see the error' }];
  });
}

export function fileLimitWarnings(tables: readonly Pick<TableStatus, "table" | "files">[]): string[] {
  return tables
    .filter(({ files }) => files >= NEAR_LIMIT)
    .map(
      ({ table, files }) =>
        `${table}_log is at ${Math.floor((100 * files) / BIGQUERY_FILE_LIMIT)}% of the 10 million files that BigQuery reads in one table; let old log files expire, or change to pull delivery, which writes fewer`,
    );
}

function totalWaiting(parts: readonly Waiting[]): Waiting {
  const [oldest = null] = parts.flatMap(({ oldest }) => oldest ?? []).sort();
  return { files: parts.reduce((sum, { files }) => sum + files, 0), oldest };
}

/** Without a job nothing is due until files wait. A job that runs less than daily is on time if its last attempt merged. */
export function overdueWarnings(
  waiting: Waiting,
  mergedAt: string | null,
  job: Job | undefined,
  now: number,
): string[] {
  if (job?.state === "ENABLED" && mergedAt && job.lastAttemptAt && mergedAt >= job.lastAttemptAt) return [];
  const since = (job && mergedAt) || waiting.oldest;
  const hours = since ? Math.floor((now - Date.parse(since)) / HOUR_MS) : 0;
  if (hours < OVERDUE_HOURS) return [];
  const sign =
    since === waiting.oldest ? `files have waited for ${hours} hours` : `the last was ${hours} hours ago`;
  return [`the merge is overdue: ${sign}; run "martsync merge"`];
}

/** Never fails because one part does, and doesn't wait for a merge. */
export async function readStatus(
  runtime: Runtime,
  onProgress?: (step: string) => void,
  readFacts = () => readWarehouseFacts(runtime),
): Promise<Status> {
  const { config, lake, selection } = runtime;
  const now = runtime.clock();
  const problems: Problem[] = [];
  const attempt = <T>(part: keyof typeof FIXES, work: Promise<T>): Promise<T | null> =>
    work.catch((error: unknown) => {
      if (!problems.some((problem) => problem.part === part))
        problems.push(problemOf(part, error, FIXES[part]));
      return null;
    });

  onProgress?.("reading the warehouse");
  const [delivery, known, deadLetters, quarantined] = await Promise.all([
    readReplicationState(runtime),
    attempt("warehouse", readFacts()),
    attempt("bucket", countDeadLetters(lake)),
    attempt("bucket", countQuarantined(lake)),
  ]);
  const facts = known ?? NO_FACTS;
  let tables: TableStatus[] | null = null;
  let waiting: Waiting | null = null;
  let leases: HeldLease[] = [];
  let feed: string[] = [];
  let findings: (Findings | null)[] = [];
  if (problems.every(({ part }) => part !== "bucket")) {
    onProgress?.("listing the bucket");
    await attempt("selection", compareSelection(runtime));
    await attempt("selection", compareUsedPrefixes(lake, runtime.prefixes));
    findings = await Promise.all(CHECKS.map((check) => attempt("bucket", check(runtime))));
    // A run holds DuckDB's file as long as its lease, so with the file free any lease is a dead run's.
    if (config.warehouse.type !== "duckdb" || facts.heldBy)
      leases = (await attempt("bucket", listLeases(lake, runtime.wallClock()))) ?? [];
    const listing = [...selection.logged, trackingEvent].map(async (type) => ({
      type,
      ...(await countArrivals(lake, type, facts.merged.get(type.recordName) ?? new Map(), now)),
    }));
    const listed = await attempt("bucket", Promise.all(listing));
    if (listed) {
      const shown = listed.filter(({ type, arrivals }) => type !== trackingEvent || arrivals.files > 0);
      tables = shown.map(({ type: { table }, arrivals }) => ({
        table,
        ...arrivals,
        state_rows: facts.rows.get(table) ?? null,
        merged_at: facts.tableClocks?.get(table) ?? null,
      }));
      if (known && !known.heldBy) waiting = totalWaiting(listed.map((line) => line.waiting));
      const latest = new Map(selection.logged.map((type, index) => [type, listed[index]?.latest ?? []]));
      feed = (await attempt("bucket", feedWarnings(lake, latest, now))) ?? [];
      feed.push(...(await upstreamWarnings(runtime, delivery.status === "PAUSED")));
    }
  }

  const mergeJob = config.scheduler?.merge_job;
  const job = delivery.jobs.get(mergeJob ?? "");
  problems.push(
    ...delivery.broken.filter(({ part }) => !problems.some((problem) => problem.part === part)),
    ...findings.flatMap((found) => found?.problems ?? []),
    ...delivery.misconfigured,
    ...failedJobs(delivery, mergeJob, facts.mergedAt, leases),
  );
  return {
    replication: config.replication.id,
    status: problems.length > 0 ? "ERROR" : delivery.status,
    problems,
    warnings: [
      ...(facts.heldBy
        ? [`the warehouse is held by ${facts.heldBy}, so state rows and the last merge are unknown`]
        : []),
      ...feed,
      ...(facts.graces ?? []),
      ...(facts.migration ? [facts.migration] : []),
      ...(waiting && delivery.status !== "PAUSED" ? overdueWarnings(waiting, facts.mergedAt, job, now) : []),
      ...(facts.unfinished ? ["a merge is running or stopped short, so state may be behind"] : []),
      ...findings.flatMap((found) => found?.warnings ?? []),
      ...(config.warehouse.type === "bigquery" ? fileLimitWarnings(tables ?? []) : []),
    ],
    tables: tables ?? [],
    event_tables: [...(facts.eventRows ?? [])].map(([table, rows]) => ({ table, rows })),
    last_merge: facts.mergedAt,
    next_merge: job?.nextAt ?? null,
    waiting,
    warehouse_held_by: facts.heldBy ?? null,
    leases,
    dead_letters: deadLetters,
    quarantined_files: quarantined,
  };
}
