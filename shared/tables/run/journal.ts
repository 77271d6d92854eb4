// A cloud warehouse's statement outlives the process that sent it. So each is noted on the lease before it is sent,
// and whoever takes the lease next waits for its end before changing anything.

import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { isLasting } from "../../base/lasting.js";
import { withoutData } from "../../base/redact.js";
import {
  newTag,
  type StatementResult,
  StillRunning,
  TimedOut,
  type TrackedStatement,
  UnsettledStatement,
  type Warehouse,
} from "../../connectors/warehouse/warehouse.js";
import { type Lease, LeaseHeld } from "../../lake/lease.js";
import type { Runtime } from "../../runtime/runtime.js";

// A statement that was sent shows within this time, one that reached its time-out has stopped, and clocks differ less.
const GRACE_MS = 300_000;
// Even past the deadline, so that a short statement isn't left for the next call.
const LEAST_WAIT_MS = 60_000;

const endedShape = z.object({
  step: z.string(),
  hash: z.string(),
  rows: z.number().default(0),
  /** Only until a run has reported it. */
  bytes: z.number().optional(),
  failure: z.object({ message: z.string(), lasting: z.boolean() }).optional(),
});

const roundShape = z.object({
  id: z.string(),
  now: z.number(),
  /** The consumers that have had every new file. */
  read: z.array(z.string()),
  /** The last slice that was begun. */
  slice: z.object({ table: z.string(), newest: z.string() }).optional(),
  /** In the order in which they ran. */
  ended: z.array(endedShape),
});
export type KeptRound = z.infer<typeof roundShape>;

/** The round that sends a statement. With a hash, it is to remember how the statement ended. */
const placeShape = z.object({ job: z.string(), hash: z.string().optional() });
type Place = z.infer<typeof placeShape>;

const openShape = z.object({
  tag: z.string(),
  step: z.string(),
  sent_at: z.number(),
  limit_seconds: z.number(),
  sender: z.string().optional(),
  place: placeShape.optional(),
});
type OpenStatement = z.infer<typeof openShape>;

const noteShape = z
  .object({
    /** The statement that may be running. */
    open: openShape.optional(),
    /** The unfinished round of each job. */
    rounds: z.record(z.string(), roundShape).default({}),
    /** The steps that reached a time-out, and its seconds. */
    timed_out: z.record(z.string(), z.number()).default({}),
  })
  .prefault({});

export class Journal {
  private readonly kept: z.infer<typeof noteShape>;

  /** Past the `deadline`, on the wall clock, a statement is left running. */
  constructor(
    private readonly runtime: Runtime,
    private readonly warehouse: Warehouse,
    private readonly lease: Lease,
    private readonly deadline = Infinity,
  ) {
    this.kept = noteShape.parse(lease.note);
  }

  /** Whether statements are noted. They need not be where they end with their process. */
  get tracks(): boolean {
    return this.warehouse.finder !== undefined;
  }

  get hasOpen(): boolean {
    return this.kept.open !== undefined;
  }

  get rounds(): Record<string, KeptRound> {
    return this.kept.rounds;
  }

  /** What the next holder has to know. */
  get note(): unknown {
    const { open, rounds, timed_out } = this.kept;
    return open || Object.keys({ ...rounds, ...timed_out }).length > 0 ? this.kept : undefined;
  }

  save(): Promise<void> {
    return this.lease.leave(this.note);
  }

  /** Waits for the statement that the last holder left. */
  async settle(): Promise<void> {
    const { open } = this.kept;
    const { finder } = this.warehouse;
    if (!open || !finder) return;
    const { tag, step, sent_at: sentAt } = open;
    const { wallClock, logger } = this.runtime;
    const stopsAt = sentAt + open.limit_seconds * 1000;
    const hasStopped = wallClock() > stopsAt + GRACE_MS;
    logger.info({ event: "statement_awaited", step, tag }, `waiting for ${step}, which an earlier run sent`);
    let result: Partial<StatementResult> | undefined;
    try {
      result = await finder.rejoin({
        tag,
        step,
        notBefore: sentAt - GRACE_MS,
        waitMs: this.waitMs,
        leftMs: stopsAt - wallClock(),
      });
    } catch (error) {
      if (!(error instanceof UnsettledStatement)) return this.failed(open, error);
      if (error instanceof StillRunning || !hasStopped) throw error;
      logger.warn(
        { event: "statement_lost", step, err: error },
        `${step} has stopped by now, and is done again`,
      );
    }
    // A loop that goes on while rows change must not be ended by a guess.
    if (result) return this.ended(open, { rows: result.rowsChanged ?? 1, bytes: result.bytesBilled });
    const until = (open.sender === finder.sender ? sentAt : stopsAt) + GRACE_MS;
    if (wallClock() <= until) {
      throw new LeaseHeld(
        `${step}, which an earlier run sent${open.sender ? ` as ${open.sender}` : ""}, can't be found and may be running until ${new Date(until).toISOString()}`,
      );
    }
    // By then the warehouse may have forgotten a statement that did run.
    if (hasStopped) this.kept.rounds = {};
    this.kept.open = undefined;
  }

  /** A statement that no round sends may change what the rounds rely on, so it ends them. */
  async send(statement: TrackedStatement, place?: Place): Promise<StatementResult> {
    const endsRounds = !place && Object.keys(this.rounds).length > 0;
    if (endsRounds) this.kept.rounds = {};
    if (!this.tracks) {
      await (endsRounds ? this.save() : this.lease.cover());
      return this.warehouse.execute(statement);
    }
    const open = await this.announce(statement, place);
    try {
      const result = await this.warehouse.execute({
        ...statement,
        tracking: { tag: open.tag, waitMs: this.waitMs },
      });
      this.ended(open, { rows: result.rowsChanged });
      return result;
    } catch (error) {
      if (!(error instanceof UnsettledStatement)) this.failed(open, error);
      throw error;
    }
  }

  private get waitMs(): number {
    return Math.max(LEAST_WAIT_MS, this.deadline - this.runtime.wallClock());
  }

  private async announce(
    { step, tracking }: TrackedStatement,
    place: Place | undefined,
  ): Promise<OpenStatement> {
    if (this.kept.open) throw new UnsettledStatement(`${this.kept.open.step} may still be running`);
    const limit_seconds = this.runtime.config.merge.statement_timeout_seconds;
    const open = {
      // Under two leases, both note the same tag.
      tag: tracking?.tag ?? newTag(step),
      step,
      sent_at: this.runtime.wallClock(),
      limit_seconds,
      sender: this.warehouse.finder?.sender,
      place,
    };
    try {
      // A run without a deadline is a person's, who may have given the warehouse more capacity.
      if (this.deadline < Infinity && (this.kept.timed_out[step] ?? 0) >= limit_seconds)
        throw new TimedOut(step, limit_seconds, "in an earlier run");
      this.kept.open = open;
      await this.save();
    } catch (error) {
      this.failed(open, error);
      throw error;
    }
    return open;
  }

  private failed(open: OpenStatement, error: unknown): void {
    if (error instanceof TimedOut) this.kept.timed_out[open.step] = open.limit_seconds;
    const message = error instanceof TimedOut ? error.message : withoutData(messageOf(error));
    this.ended(open, { rows: 0, failure: { message, lasting: isLasting(error) } });
  }

  private ended(
    { step, place }: OpenStatement,
    outcome: Omit<z.infer<typeof endedShape>, "step" | "hash">,
  ): void {
    if (!outcome.failure) delete this.kept.timed_out[step];
    if (place?.hash) this.rounds[place.job]?.ended.push({ step, hash: place.hash, ...outcome });
    this.kept.open = undefined;
  }
}
