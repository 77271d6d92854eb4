import * as z from "zod";
import { Checkpoint } from "./checkpoints.js";
import type { Run } from "./run.js";

// Longer than Cloud Scheduler goes on trying one day's merge.
const FRESH_MS = 6 * 3_600_000;

const kept = z.object({ now: z.number(), read: z.array(z.string()) });
type Kept = z.infer<typeof kept>;

/**
 * One pass over every consumer's new files, and then the job's last step. A run that hits its deadline is resumed
 * with the same consumers done and the same clock. Otherwise new files could keep it from ever finishing.
 */
export class Round {
  private constructor(
    private readonly run: Run,
    private readonly checkpoint: Checkpoint<Kept | null>,
    private readonly kept: Kept,
  ) {}

  /** Goes on with the round that the last run left. A run without a deadline has time for a new one. */
  static async open(run: Run, job: string): Promise<Round> {
    const checkpoint = new Checkpoint(`job:${job}`, kept.nullable().default(null));
    const { deadline, full, fromScratch } = run.options;
    const left = deadline !== undefined && !full && !fromScratch ? run.checkpoints.get(checkpoint) : null;
    const round = new Round(run, checkpoint, left ?? { now: run.now, read: [] });
    if (left) run.report.resumed_from = new Date(round.now).toISOString();
    else await round.drop();
    return round;
  }

  get now(): number {
    return this.kept.now;
  }

  get isStale(): boolean {
    return Math.abs(this.run.now - this.now) > FRESH_MS;
  }

  hasRead(table: string): boolean {
    return this.kept.read.includes(table);
  }

  markRead(table: string): void {
    this.kept.read.push(table);
  }

  keep(): Promise<void> {
    return this.run.save(this.checkpoint.set(this.kept));
  }

  async drop(): Promise<void> {
    if (this.run.checkpoints.get(this.checkpoint)) await this.run.save(this.checkpoint.set(null));
  }
}
