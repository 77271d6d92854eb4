import { hash, randomBytes } from "node:crypto";
import * as z from "zod";
import { LastingError } from "../../base/lasting.js";
import type { Statement } from "../../connectors/warehouse/sql.js";
import type { StatementResult, Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { LogFile } from "../../lake/layout.js";
import { Checkpoint, Checkpoints, readCheckpoints } from "./checkpoints.js";
import type { Journal, KeptRound } from "./journal.js";

/** A resumed run went another way than the one before it. Its round has to begin again. */
export class Diverged extends Error {}

/** Where a round is kept between runs. */
export interface Keeper {
  readonly job: string;
  readonly journal: Journal;
  readonly warehouse: Warehouse;
}

/** The id of a job's last kept round. A warehouse that was restored or made anew has another. */
function roundId(job: string): Checkpoint<string | undefined> {
  return new Checkpoint(`job:${job}`, z.string().optional());
}

export function newRound(now: number, id: string = randomBytes(6).toString("hex")): KeptRound {
  return { id, now, read: [], ended: [] };
}

/**
 * One pass over every consumer's new files, and then the job's last step. A run that hits its deadline is resumed
 * with the same consumers done and the same clock. Otherwise new files could keep it from ever finishing.
 *
 * The resumed run therefore asks for the same statements again. Those that have ended are answered from the
 * journal, so each runs once and is billed once, however many runs it takes.
 */
export class Round {
  /** How many of the ended statements this run has got past. */
  private passed = 0;
  /** A statement's text may name only folders, so its hash covers the slice's files too. */
  private files = "";
  private isRecording = false;
  private hasStoredId: boolean;

  constructor(
    private readonly kept: KeptRound,
    private readonly keeper?: Keeper,
    readonly isResumed = false,
  ) {
    this.hasStoredId = isResumed;
  }

  /** Goes on with the round that the last run left, if `wanted` and the warehouse is as that run left it. */
  static async open(keeper: Keeper, now: number, wanted: (left: KeptRound) => boolean): Promise<Round> {
    const { job, journal, warehouse } = keeper;
    const left = journal.rounds[job];
    const resumes = left && wanted(left) && (await readCheckpoints(warehouse)).get(roundId(job)) === left.id;
    const round = new Round(resumes ? left : newRound(now), keeper, resumes);
    // The stored round says what has been read, so it has to go before a rebuild can forget anything.
    if (journal.tracks) journal.rounds[job] = round.kept;
    else delete journal.rounds[job];
    if (left) await journal.save();
    return round;
  }

  get id(): string {
    return this.kept.id;
  }

  get now(): number {
    return this.kept.now;
  }

  /** Whether statements that an earlier run sent still lie ahead. Nobody asks again for a table that is there. */
  get isReplaying(): boolean {
    return this.kept.ended.slice(this.passed).some(({ step }) => !step.startsWith("create_"));
  }

  /** The rounds, of any job, whose work tables are still needed. */
  get idsAtWork(): string[] {
    return Object.values(this.keeper?.journal.rounds ?? {}).flatMap(({ id, ended }) => (ended[0] ? id : []));
  }

  hasRead(table: string): boolean {
    return this.kept.read.includes(table);
  }

  markRead(table: string): void {
    this.kept.read.push(table);
  }

  /** The name of the last file in the slice that an earlier run was taking, if that was this consumer's. */
  interruptedAt(table: string): string | undefined {
    return this.isReplaying && this.kept.slice?.table === table ? this.kept.slice.newest : undefined;
  }

  async withSlice(table: string, files: readonly LogFile[], work: () => Promise<void>): Promise<void> {
    const names = files.map(({ name }) => name).sort();
    this.kept.slice = { table, newest: names.at(-1) ?? "" };
    this.files = hash("sha256", names.join());
    try {
      await work();
    } finally {
      this.files = "";
    }
  }

  /** Call it once `meta` exists. */
  beginRecording(): void {
    this.isRecording = true;
  }

  /** Whether `execute` would answer from the journal. */
  hasEnded(statement: Statement): boolean {
    return this.indexOf(statement) >= 0;
  }

  /** Leaves it for the next run, with nothing to replay, since a run that stops in time has saved its work. */
  async keep(): Promise<void> {
    if (!this.keeper) return;
    await this.storeId(this.keeper);
    this.forgetEnded();
    this.keeper.journal.rounds[this.keeper.job] = this.kept;
  }

  drop(): void {
    if (this.keeper) delete this.keeper.journal.rounds[this.keeper.job];
  }

  /** For every statement of the round, in turn. */
  async execute(statement: Statement, keeper: Keeper): Promise<StatementResult> {
    const { job, journal } = keeper;
    // A checkpoint is saved only if it differs from the stored one.
    if (!journal.tracks || statement.step === "write_meta") return journal.send(statement, { job });
    if (this.hasEnded(statement)) return this.replay(this.indexOf(statement));
    if (this.isReplaying) {
      const skippedSome = this.passed > 0;
      this.forgetEnded();
      if (skippedSome) throw new Diverged();
    }
    // What has made a work table must be done again, once that is gone.
    if (!this.isRecording || statement.step === "drop_work_table") {
      this.forgetEnded();
      return journal.send(statement, { job });
    }
    await this.storeId(keeper);
    try {
      return await journal.send(statement, { job, hash: this.hashOf(statement) });
    } finally {
      this.passed = this.kept.ended.length;
    }
  }

  private replay(index: number): StatementResult {
    const [ended] = this.kept.ended.slice(index);
    const { rows = 0, bytes, failure } = ended ?? {};
    this.passed = index + 1;
    delete ended?.bytes;
    if (failure) throw new (failure.lasting ? LastingError : Error)(failure.message);
    return { rowsChanged: rows, bytesBilled: bytes };
  }

  private hashOf({ sql }: Statement): string {
    return hash("sha256", this.files + sql, "base64url").slice(0, 22);
  }

  private indexOf(statement: Statement): number {
    if (this.passed >= this.kept.ended.length) return -1;
    const wanted = this.hashOf(statement);
    return this.kept.ended.findIndex((ended, index) => index >= this.passed && ended.hash === wanted);
  }

  private forgetEnded(): void {
    this.kept.ended = [];
    this.passed = 0;
  }

  private async storeId({ job, journal, warehouse }: Keeper): Promise<void> {
    if (this.hasStoredId) return;
    const { NONE } = Checkpoints;
    const statement = NONE.with([roundId(job).set(this.id)]).savingSince(NONE, warehouse.dialect);
    if (statement) await journal.send(statement, { job });
    this.hasStoredId = true;
  }
}
