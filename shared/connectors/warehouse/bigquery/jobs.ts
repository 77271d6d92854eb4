import { messageOf } from "../../../base/errors.js";
import { type RetryOptions, retry } from "../../../base/retry.js";
import type { WarehouseContext } from "../context.js";
import type { Statement } from "../sql.js";
import {
  type LeftStatement,
  type Limits,
  limitsOfLeft,
  limitsOfNew,
  newTag,
  StillRunning,
  TimedOut,
  type TrackedStatement,
  UnsettledStatement,
} from "../warehouse.js";
import type { Api, Job, TableDefinitions } from "./api.js";
import { isTransientRequest, JobFailed, RequestFailed } from "./failures.js";
import { BACKOFF, MAX_ATTEMPTS, type Pacing } from "./pacing.js";
import type { BigQuerySettings } from "./settings.js";

const FIRST_POLL_MS = 250;
const MAX_POLL_MS = 5000;

// How long a cancelled job gets to end.
const CANCEL_MS = 60_000;

// Jobs tried for one statement. They span about four minutes, to outlast a job that locks the table or its cache.
const MAX_JOBS = 14;

interface JobStatement extends TrackedStatement {
  readonly tableDefinitions?: TableDefinitions;
  /** The key for its result. */
  readonly kmsKeyName?: string;
}

function isDone(job: Job | undefined): job is Job {
  return job?.status?.state === "DONE";
}

/** For failures that `callJob` has logged, and after which polling goes on. */
function ignoreFailedRequest(error: unknown): undefined {
  if (!(error instanceof RequestFailed)) throw error;
}

/** Runs statements as query jobs. No job is left running, unless `UnsettledStatement` is thrown. */
export class Jobs {
  constructor(
    private readonly api: Api,
    private readonly settings: BigQuerySettings,
    private readonly context: Pick<WarehouseContext, "logger" | "statementTimeoutSeconds">,
    private readonly pacing: Pacing,
  ) {}

  /** A script that fails may have done half its work, so it is tried again only if it is `repeatable`. */
  async run(statement: JobStatement, { repeatable = false } = {}): Promise<Job> {
    const { step, tracking } = statement;
    const limits = limitsOfNew(statement, this.context.statementTimeoutSeconds, this.pacing.now());
    const name = tracking?.tag ?? newTag(step);
    let retryable: { id: string; failure: JobFailed } | undefined;
    const runJob = async (attempt: number): Promise<Job> => {
      if (retryable) {
        this.context.logger.warn(
          {
            event: "job_retried",
            step,
            job_id: retryable.id,
            reason: retryable.failure.reason,
          },
          "a BigQuery job failed, and is run again",
        );
      }
      // Each attempt needs a new id, since a failed job keeps its own.
      const id = `${name}_${attempt}`;
      const job = await this.follow(step, id, await this.start(id, statement, limits.deadline), limits);
      const failure = this.failureOf(step, id, job, limits);
      if (!failure) return job;
      const atomic = repeatable || job.statistics?.query?.statementType !== "SCRIPT";
      if (failure instanceof JobFailed && failure.transient && atomic) retryable = { id, failure };
      throw failure;
    };
    return retry(runJob, {
      ...this.retriesUntil(limits.deadline),
      attempts: MAX_JOBS,
      shouldRetry: (error) => error === retryable?.failure,
    });
  }

  /** Has BigQuery plan a statement, which bills nothing. */
  async dryRun(statement: Statement): Promise<void> {
    const deadline = this.pacing.now() + CANCEL_MS;
    const { jobReference, configuration } = this.describe("", statement, deadline);
    const job = {
      jobReference: { ...jobReference, jobId: undefined },
      configuration: { ...configuration, dryRun: true },
    };
    await retry(() => this.api.request("POST", "jobs", {}, job), this.retriesUntil(deadline));
  }

  /** Waits for the last job that was started under a tag, if any was. */
  async rejoin(statement: LeftStatement): Promise<Job | undefined> {
    const { step, tag } = statement;
    const limits = limitsOfLeft(statement, this.pacing.now());
    let last: { id: string; job: Job } | undefined;
    for (let attempt = 1; !last || last.job.status?.errorResult; attempt++) {
      const id = `${tag}_${attempt}`;
      const job = await this.find(id);
      if (!job) break;
      last = { id, job };
    }
    if (!last) return undefined;
    const job = await this.follow(step, last.id, last.job, limits);
    const failure = this.failureOf(step, last.id, job, limits);
    if (failure) throw failure;
    return job;
  }

  private async find(id: string): Promise<Job | undefined> {
    try {
      return await this.api.get<Job>(`jobs/${id}`, { location: this.settings.location });
    } catch (error) {
      if (error instanceof RequestFailed && error.status === 404) return undefined;
      throw new UnsettledStatement(`could not look up BigQuery job ${id}: ${messageOf(error)}`);
    }
  }

  private async follow(
    step: string,
    id: string,
    seen: Job | undefined,
    { deadline, leaveAt }: Limits,
  ): Promise<Job> {
    const job = isDone(seen) ? seen : await this.awaitEnd(id, Math.min(deadline, leaveAt));
    if (job) return job;
    if (leaveAt < deadline) throw new StillRunning(step);
    return this.cancel(id);
  }

  private failureOf(step: string, id: string, { status }: Job, { deadline }: Limits): Error | undefined {
    const error = status?.errorResult;
    if (!error) return undefined;
    if (["stopped", "timeout"].includes(error.reason ?? "") && this.pacing.now() >= deadline)
      return new TimedOut(step, this.context.statementTimeoutSeconds, `BigQuery job ${id}`);
    return new JobFailed(
      id,
      error,
      error.reason === "bytesBilledLimitExceeded" ? "warehouse.max_bytes_billed" : undefined,
    );
  }

  private retriesUntil(deadline: number): RetryOptions {
    return {
      timer: this.pacing,
      backoff: BACKOFF,
      attempts: MAX_ATTEMPTS,
      deadline,
      shouldRetry: isTransientRequest,
    };
  }

  /** Every attempt sends the same id, so the statement can't run twice. Returns the job if BigQuery described it. */
  private async start(id: string, statement: JobStatement, deadline: number): Promise<Job | undefined> {
    let inDoubt = false;
    const insert = (): Promise<Job> =>
      this.api
        .request<Job>("POST", "jobs", {}, this.describe(id, statement, deadline))
        .catch((error: unknown) => {
          inDoubt ||= error instanceof RequestFailed && error.inDoubt;
          throw error;
        });
    try {
      return await retry(insert, this.retriesUntil(deadline));
    } catch (error) {
      if (!(error instanceof RequestFailed)) throw error;
      // The id exists, so an earlier attempt got through.
      if (error.status === 409) return undefined;
      if (!inDoubt) throw error;
      return this.cancel(id, error.message);
    }
  }

  private describe(
    id: string,
    { step, sql, tableDefinitions, kmsKeyName }: JobStatement,
    deadline: number,
  ): Job {
    const { project_id: projectId, location, dataset, max_bytes_billed } = this.settings;
    return {
      jobReference: { projectId, location, jobId: id },
      configuration: {
        jobTimeoutMs: String(Math.max(1000, Math.round(deadline - this.pacing.now()))),
        labels: { app: "martsync", step: step.toLowerCase().replace(/\W/g, "_").slice(0, 63) },
        query: {
          query: sql,
          tableDefinitions,
          destinationEncryptionConfiguration: kmsKeyName ? { kmsKeyName } : undefined,
          useLegacySql: false,
          useQueryCache: false,
          defaultDataset: { projectId, datasetId: dataset },
          maximumBytesBilled: max_bytes_billed?.toString(),
        },
      },
    };
  }

  /** Polls until the job is done, or returns undefined at the deadline. A failed poll doesn't mean a failed job. */
  private async awaitEnd(id: string, deadline: number): Promise<Job | undefined> {
    for (let wait = FIRST_POLL_MS; this.pacing.now() < deadline; wait = Math.min(MAX_POLL_MS, wait * 1.3)) {
      await this.pacing.sleep(wait);
      const job = await this.callJob<Job>("GET", id).catch(ignoreFailedRequest);
      if (isDone(job)) return job;
    }
    return undefined;
  }

  /** Cancelling is only a request: the job may still succeed, and then counts. */
  private async cancel(id: string, why = "its time was up"): Promise<Job> {
    const deadline = this.pacing.now() + CANCEL_MS;
    // Any failure is retried: a job whose insert is in doubt may answer 404 now, and exist a moment later.
    await retry(() => this.callJob("POST", id, "/cancel"), {
      ...this.retriesUntil(deadline - CANCEL_MS / 2),
      shouldRetry: (error) => error instanceof RequestFailed,
    }).catch(ignoreFailedRequest);
    const job = await this.awaitEnd(id, deadline);
    if (job) return job;
    throw new UnsettledStatement(`BigQuery job ${id} may still be running. It was given up because: ${why}`);
  }

  private async callJob<T>(method: "GET" | "POST", id: string, action = ""): Promise<T> {
    try {
      return await this.api.request<T>(method, `jobs/${id}${action}`, { location: this.settings.location });
    } catch (error) {
      this.context.logger.warn({ event: "job_unreachable", job_id: id, err: error }, "could not reach a job");
      throw error;
    }
  }
}
