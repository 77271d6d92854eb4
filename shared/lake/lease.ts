import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Clock } from "../base/time.js";
import { toBytes } from "./control.js";
import type { Lake } from "./lake.js";
import type { Storage } from "./storage/storage.js";
import { updateObject } from "./storage/update-object.js";

export class LeaseHeld extends Error {}
export class LeaseLost extends Error {}

export interface LeaseOptions {
  readonly storage: Storage;
  readonly name: string;
  readonly clock: Clock;
  /** The longest that one piece of work can go on, even after its caller has died. */
  readonly workMs: number;
  /** Set when something else already proves that no holder is alive. */
  readonly takeOver: boolean;
}

// Allows for clock skew, and for warehouses whose time-outs are best effort.
const MARGIN_MS = 120_000;
// Each renewal adds this much, to keep renewals rare: an object may be written only once a second.
const RENEW_EVERY_MS = 60_000;

function memberOf(bytes: Buffer, name: string): string | null {
  return new RegExp(`"${name}":"([^"]+)"`).exec(bytes.toString())?.[1] ?? null;
}

function expiryOf(bytes: Buffer): number {
  return Date.parse(memberOf(bytes, "expires_at") ?? "");
}

export interface HeldLease {
  /** Its purpose and its warehouse. */
  readonly name: string;
  /** The process and its machine. Null, like `since`, if an earlier version took it. */
  readonly holder: string | null;
  readonly since: string | null;
  /** When it runs out if its holder has died. */
  readonly expires_at: string;
}

/** The leases that have not run out. */
export async function listLeases({ storage, layout }: Lake, now: number): Promise<HeldLease[]> {
  const prefix = layout.control("");
  const held: HeldLease[] = [];
  for await (const { name } of storage.list(prefix)) {
    const bytes = name.endsWith(".lease") ? (await storage.read(name))?.bytes : undefined;
    if (!bytes || !(expiryOf(bytes) > now)) continue;
    held.push({
      name: name.slice(prefix.length, -".lease".length),
      holder: memberOf(bytes, "process"),
      since: memberOf(bytes, "since"),
      expires_at: new Date(expiryOf(bytes)).toISOString(),
    });
  }
  return held;
}

/** One holder at a time, named in an object in the bucket. A dead holder's lease runs out. */
export class Lease {
  private readonly holder = randomUUID();
  private expiresAt = 0;
  private since: string | undefined;

  private constructor(private readonly options: LeaseOptions) {}

  static async acquire(options: LeaseOptions): Promise<Lease> {
    const lease = new Lease(options);
    await lease.write((current) => {
      const heldUntil = current ? expiryOf(current) : 0;
      if (!(heldUntil > options.clock()) || options.takeOver) return;
      throw new LeaseHeld(
        `another run holds ${options.name}, until ${new Date(heldUntil).toISOString()} if it has died`,
      );
    });
    return lease;
  }

  /** Renews the lease if it wouldn't outlast one more piece of work. Call it before each. */
  async cover(): Promise<void> {
    const { name, clock, workMs } = this.options;
    // A loop, since a slow renewal may be out of date by the time it returns.
    while (this.expiresAt < clock() + workMs + MARGIN_MS) {
      await this.write((current) => {
        if (!this.isMine(current))
          throw new LeaseLost(`${name} ran out and another run took it; that run finishes the work`);
      });
    }
  }

  release(): Promise<void> {
    const { storage, name } = this.options;
    return updateObject(storage, name, (current) => (this.isMine(current) ? null : undefined));
  }

  private isMine(current: Buffer | undefined): boolean {
    return current !== undefined && memberOf(current, "holder") === this.holder;
  }

  /** `check` throws if the lease may not be written over. */
  private async write(check: (current: Buffer | undefined) => void): Promise<void> {
    const { storage, name, clock, workMs } = this.options;
    const expiresAt = clock() + workMs + MARGIN_MS + RENEW_EVERY_MS;
    this.since ??= new Date(clock()).toISOString();
    await updateObject(storage, name, (current) => {
      check(current);
      return toBytes({
        holder: this.holder,
        expires_at: new Date(expiresAt).toISOString(),
        since: this.since,
        // Cloud Run names the function, where every host is localhost.
        process: `PID ${process.pid} on ${process.env.K_SERVICE ?? hostname()}`,
      });
    });
    this.expiresAt = expiresAt;
  }
}
