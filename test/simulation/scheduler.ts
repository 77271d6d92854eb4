import { setImmediate as turn } from "node:timers/promises";
import { vi } from "vitest";
import type { Random } from "../../cli/sample/random.js";
import { UnsettledStatement } from "../../shared/connectors/warehouse/warehouse.js";
import { LAST_CLOCK } from "./traffic.js";

const FAULTS = [
  "fail before",
  "fail after",
  "crash before",
  "crash after",
  // The call outlives its caller, and takes effect later.
  "crash during",
  "unsettled",
  // Others go on for a long while, before the call takes effect or before its answer comes.
  "slow call",
  "slow answer",
  // The same, for so long that every lease runs out.
  "stall",
] as const;
export type Fault = (typeof FAULTS)[number];

/** One process. Once dead it makes no further call and hears no answer. */
export interface Actor {
  readonly name: string;
  /** The percentage of its calls that meet a fault. */
  readonly faultRate: number;
  dead: boolean;
  /** How many more of its calls go through before it is killed. */
  callsLeft?: number;
}

interface Call {
  readonly actor: Actor;
  readonly label: string;
  /** A change to the warehouse, which is stopped at its time-out. */
  readonly statement: boolean;
  readonly effect: () => Promise<unknown>;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: unknown) => void;
  /** Set once it has met its fault: the step from which it may go on. */
  readonly notBefore?: number;
}

// Each history has one kind of call that often fails, since some paths need several failures in one place.
const WEAK_SPOTS = [
  "reduce_",
  "write_meta",
  "record_progress_",
  "merge_",
  "insert_events",
  "load ",
  "delete ",
];

// Longer than any lease.
const STALL_MS = 3_600_000;

/** Holds every actor's calls, and lets them through one at a time, in an order that the seed decides. */
export class Scheduler {
  readonly trace: string[] = [];
  readonly faults: Fault[] = [];
  /** Whose each change to the warehouse was, in the order in which they took effect. */
  readonly changes: string[] = [];
  wallTime = LAST_CLOCK;
  faulty = true;
  private pending: Call[] = [];
  private steps = 0;
  private last: Actor | undefined;

  private readonly weakSpot: string;

  constructor(private readonly random: Random) {
    this.weakSpot = random.pick(WEAK_SPOTS);
  }

  get idle() {
    return this.pending.length === 0;
  }

  call<T>(actor: Actor, label: string, effect: () => Promise<T>, statement = false) {
    return new Promise<T>((resolve, reject) => {
      if (actor.dead) return;
      this.pending.push({
        actor,
        label,
        statement,
        effect,
        resolve: (value) => actor.dead || resolve(value as T),
        reject: (error) => actor.dead || reject(error),
      });
    });
  }

  isUnderWay(effect: Call["effect"]) {
    return this.pending.some((call) => call.effect === effect);
  }

  /** Lets every lease run out. The statements that are under way reach their time-out first. */
  passTime() {
    this.wallTime += STALL_MS;
    this.trace.push("an hour passes");
    for (const call of this.pending) if (call.statement) call.reject(new Error("injected: timed out"));
    this.pending = this.pending.filter((call) => !call.statement);
  }

  /** Lets one call through, and waits until every actor has got as far as it can. */
  async step() {
    const call = this.choose();
    if (call) {
      const fault = this.faultFor(call);
      this.trace.push(`${call.actor.name}: ${call.label}${fault ? ` [${fault}]` : ""}`);
      if (fault) this.faults.push(fault);
      await this.play(call, fault);
    }
    await turn();
    // A writer that learns of an erasure loads the code that cleans its files.
    if (call?.label.includes("control/erased.") && /^(push|drain|replay)/.test(call.actor.name)) {
      await vi.dynamicImportSettled();
      await turn();
    }
  }

  private choose() {
    this.steps++;
    const due = this.pending.filter(({ notBefore = 0 }) => notBefore <= this.steps);
    // Runs of one actor's calls let it get far between two calls of another.
    const same = due.filter(({ actor }) => actor === this.last);
    const call = this.random.pick(same.length > 0 && this.random.chance(75) ? same : due);
    this.pending = this.pending.filter((other) => other !== call);
    this.last = call?.actor;
    return call;
  }

  private faultFor({ actor, label, statement, notBefore }: Call) {
    if (!this.faulty || actor.dead || notBefore !== undefined) return undefined;
    if (actor.callsLeft !== undefined && actor.callsLeft-- === 0)
      return this.random.pick(["crash before", "crash after", "crash during"] as const);
    if (label.startsWith(this.weakSpot) && this.random.chance(15))
      return this.random.pick(["fail before", "fail after"] as const);
    // Writes that no lease covers are the ones that can race with an erasure.
    const racing = /^(push|drain|refresh|replay)/.test(actor.name) && /^(create|delete|load) /.test(label);
    if (racing && this.random.chance(25)) return "slow call";
    if (!this.random.chance(actor.faultRate)) return undefined;
    const fault = this.random.pick(FAULTS);
    return fault === "unsettled" && !statement ? "slow call" : fault;
  }

  private async play(call: Call, fault: Fault | undefined) {
    const later = (changes: Partial<Call> = {}) =>
      this.pending.push({ ...call, ...changes, notBefore: this.steps + this.random.below(500) });
    const failure = new Error(`injected: ${fault}`);
    if (fault?.startsWith("crash")) call.actor.dead = true;
    if (fault === "fail before" || fault === "crash before") return call.reject(failure);
    if (fault === "unsettled") call.reject(new UnsettledStatement(failure.message));
    if (fault === "unsettled" || fault === "crash during" || fault === "slow call") return later();

    if (call.statement) this.changes.push(call.actor.name);
    const outcome = call.effect();
    const [settled] = await Promise.allSettled([outcome]);
    if (fault === "fail after") return call.reject(failure);
    if (fault === "stall") this.passTime();
    if (fault === "stall" || fault === "slow answer")
      return later({ label: `the answer to ${call.label}`, statement: false, effect: () => outcome });
    return settled.status === "fulfilled" ? call.resolve(settled.value) : call.reject(settled.reason);
  }
}
