import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { Random } from "../../cli/sample/random.js";
import { messageOf } from "../../shared/base/errors.js";
import { openDuckDb } from "../../shared/connectors/warehouse/duckdb/driver.js";
import type { Warehouse } from "../../shared/connectors/warehouse/warehouse.js";
import type { Entry } from "../../shared/lake/entries.js";
import { Erasures, type PersonId } from "../../shared/lake/erasure/erasure-list.js";
import { MemoryStorage } from "../../shared/lake/storage/memory.js";
import type { StoredObject } from "../../shared/lake/storage/storage.js";
import { parseConfig } from "../../shared/runtime/config/load.js";
import { createRuntime, dialectContext, type Runtime } from "../../shared/runtime/runtime.js";
import { NOW } from "../support/messages.js";
import { type Features, featuresOf, mergeSettingsOf } from "./features.js";
import { type Plant, plantedStorage, plantedWarehouse } from "./plant.js";
import { type QueryHistory, scheduledStorage, scheduledWarehouse } from "./scheduled.js";
import { type Actor, Scheduler } from "./scheduler.js";
import { readingFolders, shared } from "./shared-database.js";
import { ACTIVITIES, DOCUMENTS, type Sent, Traffic } from "./traffic.js";

export interface Process extends Actor {
  readonly runtime: Runtime;
}

/** One history's bucket, warehouse and queues, and what has been promised so far. */
export class World {
  readonly random: Random;
  readonly scheduler: Scheduler;
  readonly traffic: Traffic;
  now = NOW;
  /** Reaches the bucket and the warehouse directly, without faults. */
  direct: Runtime;
  warehouse: Warehouse;
  /** Another on the same bucket, in the histories that have one. It takes no tracking events. */
  second: Warehouse | undefined;
  close: () => Promise<void>;

  readonly unacknowledged = new Set<Sent>();
  readonly acknowledged = new Set<Sent>();
  readonly finalizeEvents = new Set<StoredObject>();
  /** The records of other writers' good files. */
  readonly foreign: Entry[] = [];
  /** Erasures that were asked for, and have not been reported done. */
  readonly requests = new Set<PersonId[]>();
  readonly erased: PersonId[] = [];
  /** The erasure list as it was when it was last damaged, like a user's export. */
  savedList: string | undefined;
  /** The times of the UPDATEs whose DELETE a completed merge has had to see. */
  readonly buried = new Set<number>();
  /** For each finished run of reconcile, the rows that had been confirmed when it began. */
  readonly confirmed = new Map<number, Set<string>>();
  /** The records of the files that have expired, with their folders. */
  readonly expired: (Entry & { folder: string })[] = [];
  /** What actors finished in spite of the faults. */
  readonly successes: string[] = [];
  readonly failures: string[] = [];

  /** The sound bytes of the log files that were damaged, and whether each had been merged. */
  readonly damaged = new Map<string, { bytes: Buffer; merged: boolean }>();
  readonly features: Features;
  private readonly history: QueryHistory = new Map();

  private readonly jobs = new Set<{ actor: Actor }>();
  private readonly roughness: number;
  private processes = 0;

  private constructor(
    seed: number,
    readonly plant: Plant,
  ) {
    this.random = new Random(seed);
    this.features = featuresOf(seed);
    this.scheduler = new Scheduler(this.random);
    this.traffic = new Traffic(this.random, this.features.activities);
    this.roughness = this.random.pick([1, 2, 4]);
  }

  static async open(seed: number, plant: Plant) {
    const world = new World(seed, plant);
    const { features } = world;
    const settings = {
      storage: { type: "folder", path: "unused" },
      warehouse: { type: "duckdb", path: "unused" },
      replication: { documents: [...DOCUMENTS, ...(features.activities ? ACTIVITIES : [])] },
      ingest: { max_messages: 4 },
      merge: {
        ...(world.random.chance(50) ? { slice_bytes: 1 } : {}),
        ...mergeSettingsOf(features),
      },
    };
    const config = parseConfig({ name: "simulation", directory: ".", settings });
    // An hour, far less than can be set, so that the history's clocks reach it.
    if (features.expiry) config.compact.log_expiry_days = 1 / 24;
    const base = await createRuntime(config, pino({ enabled: false }), () => world.now);
    const lake = { ...base.lake, storage: new MemoryStorage((object) => world.finalizeEvents.add(object)) };
    const opened: Warehouse[] = [];
    const directory = mkdtempSync(join(tmpdir(), "martsync-"));
    async function open(path: string) {
      const real = await openDuckDb(
        { type: "duckdb", path, lock_wait_seconds: 0 },
        { ...dialectContext(base), lake, logger: base.logger, statementTimeoutSeconds: 0, env: {} },
      );
      opened.push(real);
      // On so few rows, optimising a statement takes longer than running it.
      await real.execute({ step: "configure", sql: "SET threads = 1; SET enable_optimizer = false" });
      return features.readsFolders ? readingFolders(shared(real), lake) : shared(real);
    }
    world.warehouse = await open(":memory:");
    // Only one can be in memory.
    if (features.secondWarehouse) world.second = await open(join(directory, "second.duckdb"));
    world.close = async () => {
      for (const real of opened) await real.close();
      rmSync(directory, { recursive: true });
    };
    world.direct = {
      ...base,
      lake,
      erasures: new Erasures(lake),
      wallClock: () => world.scheduler.wallTime,
      openWarehouse: async () => world.warehouse,
    };
    return world;
  }

  get busy() {
    return [...this.jobs].filter(({ actor }) => !actor.dead).length;
  }

  get erasing() {
    return [...this.jobs].some(({ actor }) => !actor.dead && actor.name.startsWith("erase"));
  }

  spawn(role: string, faultRate: number, warehouse = () => this.warehouse): Process {
    const { scheduler, direct } = this;
    const plant = (this.plant.role ?? role) === role ? this.plant : {};
    const actor = { name: `${role} ${++this.processes}`, faultRate: faultRate * this.roughness, dead: false };
    const lake = {
      ...direct.lake,
      storage: plantedStorage(scheduledStorage(scheduler, actor, direct.lake.storage), plant),
    };
    const openWarehouse = async () =>
      scheduledWarehouse(
        scheduler,
        actor,
        plantedWarehouse(warehouse(), plant),
        this.features.findsStatements && warehouse() === this.warehouse ? this.history : undefined,
      );
    return Object.assign(actor, {
      runtime: { ...direct, lake, erasures: new Erasures(lake), openWarehouse },
    });
  }

  start(actor: Actor, work: () => Promise<unknown>) {
    const job = { actor };
    this.jobs.add(job);
    work()
      .then(
        () => {
          this.successes.push(actor.name.split(" ")[0]);
          this.scheduler.trace.push(`${actor.name} is done`);
        },
        (error) => {
          this.failures.push(`${actor.name}: ${messageOf(error)}`);
          this.scheduler.trace.push(`${actor.name} failed: ${messageOf(error).split("\n")[0]}`);
        },
      )
      .finally(() => this.jobs.delete(job));
  }

  acknowledge(actor: Actor, sent: Sent) {
    if (actor.dead) return;
    this.unacknowledged.delete(sent);
    this.acknowledged.add(sent);
  }
}
