// Long work. A job is in the bucket from its start, so any console can show it, now or after a restart.
import { setTimeout as sleep } from "node:timers/promises";
import { Aborted, type Journal, type Mart, type Outcome, type WorkOptions } from "../../shared/api.js";
import { withoutData } from "../../shared/base/redact.js";
import type { Page, User } from "../contract/common.js";
import { type Job, type JobKind, type JobResult, job as jobShape } from "../contract/jobs.js";
import { collectWarnings } from "./logged-warnings.js";
import { Refusal, textOf } from "./refusal.js";

const HEARTBEAT_MS = 4000;
const SILENT_MS = 5 * HEARTBEAT_MS;
const INTERRUPTED = "The console stopped before the job ended. Start it again to finish the work.";

export interface Ending<Kind extends JobKind> {
  /** As the library gave it. Its outcome and warnings decide the job's state. */
  readonly result: JobResult<Kind> & Outcome;
  readonly summary: string;
  /** A part of it failed. */
  readonly error?: string;
}

export type Work<Kind extends JobKind> = (options: Required<WorkOptions>) => Promise<Ending<Kind>>;

function stateOf({ outcome, warnings }: Outcome): Job["state"] {
  return outcome === "done" && warnings.length === 0 ? "succeeded" : "findings";
}

const now = (): string => new Date().toISOString();

export class Jobs {
  private readonly running = new Map<Job, Promise<void>>();
  /** By job. An error may quote a row, so the bucket gets only its start, and the whole stays here. */
  private readonly errors = new Map<string, string>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly mart: Mart,
    private readonly journal: Journal<Job>,
    private readonly onEnd: (job: Job) => void,
  ) {}

  /** `announce` runs once the job is stored. If either fails, no work is done. */
  async start<Kind extends JobKind>(
    given: { kind: Kind; replication: string; by: string },
    work: Work<Kind>,
    announce: (job: Job) => Promise<void>,
  ): Promise<Job> {
    this.requireNoneOf(given.kind);
    const blank = { state: "running", progress: null, summary: null, error: null, result: null };
    const id = this.journal.newId(Date.now());
    const job = jobShape.parse({ ...given, ...blank, id, started_at: now(), updated_at: now() });
    const stored = this.journal.write(job).then(() => announce(job));
    const ended = this.run(job, (options) => stored.then(() => work(options)));
    this.running.set(
      job,
      ended.finally(() => this.running.delete(job)),
    );
    await stored;
    return job;
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  runningOf(kind: JobKind): Job | undefined {
    return [...this.running.keys()].find((job) => job.kind === kind && job.state === "running");
  }

  requireNoneOf(kind: JobKind): void {
    const other = this.runningOf(kind);
    if (other) throw new Refusal(409, "such a job is running already; wait for it to end", { job: other.id });
  }

  async read(user: User, id: string): Promise<Job> {
    const job = await this.journal.read(id);
    if (!job) throw new Refusal(404, "there is no such job");
    return this.shownTo(user, job);
  }

  async page(user: User, offset: number, limit: number): Promise<Page<Job>> {
    const { items, more } = await this.journal.page(offset, limit);
    return { items: items.map((job) => this.shownTo(user, job)), more };
  }

  /** Stops each job at its next safe point, and stores that. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.running.values());
  }

  private shownTo({ role }: User, stored: Job): Job {
    const job = this.current(stored);
    if (job.error === null) return job;
    const error =
      role === "operator" ? (this.errors.get(job.id) ?? job.error) : "Only operators can see why it failed.";
    return { ...job, error };
  }

  /** Returns what may be stored. */
  private keepError({ id }: Job, error: unknown): string {
    this.errors.set(id, textOf(error));
    return withoutData(textOf(error));
  }

  private current(stored: Job): Job {
    const own = [...this.running.keys()].find(({ id }) => id === stored.id);
    if (own) return own;
    const died = stored.state === "running" && Date.now() - Date.parse(stored.updated_at) > SILENT_MS;
    return died ? { ...stored, state: "interrupted", summary: INTERRUPTED } : stored;
  }

  private async run<Kind extends JobKind>(job: Job, work: Work<Kind>): Promise<void> {
    const done = new AbortController();
    const beating = this.beat(job, done.signal);
    const logged = new Set<string>();
    let end: object;
    try {
      const { result, summary, error } = await collectWarnings(logged, () =>
        work({
          signal: this.stopping.signal,
          onProgress: (progress) => {
            job.progress = progress;
          },
        }),
      );
      job.outcome = result.outcome;
      job.warnings = result.warnings;
      const state = error ? "failed" : stateOf(result);
      end = { state, result, summary, error: error ? this.keepError(job, error) : null };
    } catch (err) {
      if (err instanceof Aborted) end = { state: "interrupted", summary: INTERRUPTED };
      else {
        end = { state: "failed", error: this.keepError(job, err) };
        this.mart.console.logger.error(
          { event: "console_job_failed", kind: job.kind, job: job.id, err },
          "a job failed",
        );
      }
    }
    done.abort();
    await beating;
    const ended = { ...job, ...end, warnings: [...job.warnings, ...logged], progress: null };
    await this.save(ended);
    this.onEnd(job);
    Object.assign(job, ended);
  }

  private async beat(job: Job, signal: AbortSignal): Promise<void> {
    while (await sleep(HEARTBEAT_MS, true, { signal }).catch(() => false)) await this.save(job);
  }

  /** The work goes on without its record, which then reads as interrupted. */
  private async save(job: Job): Promise<void> {
    job.updated_at = now();
    await this.journal.write(job).catch((err: unknown) => {
      this.mart.console.logger.error(
        { event: "console_job_unsaved", job: job.id, err },
        "a job could not be stored",
      );
    });
  }
}
