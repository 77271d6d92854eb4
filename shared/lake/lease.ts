import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import pLimit from "p-limit";
import * as z from "zod";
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
  /** Set when something else already proves that no holder is alive. */
  readonly takeOver: boolean;
}

// Long enough for a request that its holder has just sent to arrive or fail, with a margin for clock skew.
const COVERED_MS = 300_000;
/** Each renewal adds this much, to keep renewals rare: an object may be written only once a second. */
export const RENEW_EVERY_MS = 60_000;

const leaseShape = z.object({
  holder: z.string().optional(),
  expires_at: z.string(),
  since: z.string().optional(),
  process: z.string().optional(),
  note: z
    .looseObject({
      open: z.looseObject({ step: z.string(), sent_at: z.number(), limit_seconds: z.number() }).optional(),
    })
    .optional(),
});
type Stored = z.infer<typeof leaseShape>;

/** One that can't be read is held by nobody. */
function parsed(bytes: Buffer | undefined): Stored | undefined {
  try {
    return bytes && leaseShape.parse(JSON.parse(bytes.toString()));
  } catch {
    return undefined;
  }
}

export interface HeldLease {
  /** Its purpose and its warehouse. */
  readonly name: string;
  /** The process and its machine. Null, like `since`, if an earlier version took it. */
  readonly holder: string | null;
  readonly since: string | null;
  /** When it runs out if its holder has died. */
  readonly expires_at: string;
  /** The step of a statement that may be running. Until it has ended, the lease counts as held. */
  readonly statement?: string;
}

/** The leases that are held. */
export async function listLeases({ storage, layout }: Lake, now: number): Promise<HeldLease[]> {
  const prefix = layout.control("");
  const held: HeldLease[] = [];
  for await (const { name } of storage.list(prefix)) {
    const lease = name.endsWith(".lease") ? parsed((await storage.read(name))?.bytes) : undefined;
    const open = lease?.note?.open;
    const statement = open && now < open.sent_at + open.limit_seconds * 1000 ? open.step : undefined;
    if (!lease || !(statement || Date.parse(lease.expires_at) > now)) continue;
    held.push({
      name: name.slice(prefix.length, -".lease".length),
      holder: lease.process ?? null,
      since: lease.since ?? null,
      expires_at: lease.expires_at,
      statement,
    });
  }
  return held;
}

/** One holder at a time, named in an object in the bucket. A dead holder's lease runs out. */
export class Lease {
  /** What a holder leaves for the next, whether it releases the lease or dies. */
  note: unknown;
  private readonly holder = randomUUID();
  private expiresAt = 0;
  private since: string | undefined;
  // Of two writes at once, one would take the other for a rival's.
  private readonly inTurn = pLimit(1);

  private constructor(private readonly options: LeaseOptions) {}

  static async acquire(options: LeaseOptions): Promise<Lease> {
    const lease = new Lease(options);
    await lease.write((current) => {
      lease.note = current?.note;
      if (current && Date.parse(current.expires_at) > options.clock() && !options.takeOver)
        throw new LeaseHeld(`another run holds ${options.name}, until ${current.expires_at} if it has died`);
    });
    return lease;
  }

  /** Renews the lease if it wouldn't outlast one more request. Call it before each that changes something. */
  cover(): Promise<void> {
    return this.inTurn(async () => {
      // A loop, since a slow renewal may be out of date by the time it returns.
      while (this.expiresAt < this.options.clock() + COVERED_MS) await this.renew();
    });
  }

  /** Stores a note, which proves that the lease is still held, and covers one more request. */
  async leave(note: unknown): Promise<void> {
    this.note = note;
    await this.inTurn(() => this.renew());
    await this.cover();
  }

  release(note?: unknown): Promise<void> {
    const { storage, name, clock } = this.options;
    const released =
      note === undefined ? null : toBytes({ expires_at: new Date(clock() - COVERED_MS).toISOString(), note });
    return this.inTurn(() =>
      updateObject(storage, name, (current) =>
        parsed(current)?.holder === this.holder ? released : undefined,
      ),
    );
  }

  private renew(): Promise<void> {
    return this.write((current) => {
      if (current?.holder !== this.holder)
        throw new LeaseLost(
          `${this.options.name} ran out and another run took it; that run finishes the work`,
        );
    });
  }

  /** `check` throws if the lease may not be written over. */
  private async write(check: (current: Stored | undefined) => void): Promise<void> {
    const { storage, name, clock } = this.options;
    const expiresAt = clock() + COVERED_MS + RENEW_EVERY_MS;
    this.since ??= new Date(clock()).toISOString();
    await updateObject(storage, name, (current) => {
      check(parsed(current));
      return toBytes({
        holder: this.holder,
        expires_at: new Date(expiresAt).toISOString(),
        since: this.since,
        // Cloud Run names the function, where every host is localhost.
        process: `PID ${process.pid} on ${process.env.K_SERVICE ?? hostname()}`,
        note: this.note,
      });
    });
    this.expiresAt = expiresAt;
  }
}
