// Follows one harmless message along the real path: a UserPointParent DELETE is logged, and state ignores it.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { BadInput } from "../../base/errors.js";
import { fragment, joined } from "../../base/sql.js";
import { openPublisher } from "../../connectors/pubsub/publisher.js";
import { logTable } from "../../connectors/warehouse/dialect.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import { createIntake } from "../../ingest/create-intake.js";
import { ingestStream } from "../../ingest/ingest-stream.js";
import { hourFolder, parseHourFolder } from "../../lake/layout.js";
import { readLogFile } from "../../lake/log-reader.js";
import { ObjectNotFound, type StoredObject } from "../../lake/storage/storage.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { Refresher } from "../../tables/log/refresher.js";
import { FixableError } from "../lifecycle/problem.js";
import type { ReplicationStatus } from "../lifecycle/replication-state.js";
import { createEncoder, type EncodedMessage } from "../publish/encoder.js";
import { findTopic } from "../publish/topic.js";
import { type Checklist, failed, outcomeOf, passed } from "./checklist.js";
import { AS_OPERATOR } from "./replication.js";

export interface CanaryOptions {
  /** For each hop. */
  readonly waitSeconds: number | undefined;
  readonly signal: AbortSignal | undefined;
  readonly onStep: (step: string) => void;
}

// A hop that runs on a schedule gets a tick of 15 minutes and a run.
const WAIT_SECONDS = { prompt: 600, scheduled: 1500 };
const FIRST_POLL_MS = 250;
// BigQuery bills each look at a table.
const MAX_POLL_MS = 5000;
// The functions' clocks may differ from this machine's.
const SKEW_MS = 300_000;
const HOUR_MS = 3_600_000;

class Canary {
  private readonly id = randomUUID();
  private readonly seen = new Set<string>();
  private readonly clock: () => number;
  private readonly sentAt: number;
  private message: EncodedMessage | undefined;
  private file: StoredObject | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: CanaryOptions,
  ) {
    this.clock = runtime.config.pubsub ? runtime.wallClock : runtime.clock;
    this.sentAt = this.clock();
  }

  async send(): Promise<string> {
    const { config } = this.runtime;
    const topic = config.pubsub && (await findTopic(config.pubsub.topic, config));
    const fields = { ts: this.sentAt, docType: userPointParent.docType, docId: this.id, op: "DELETE" };
    const message = createEncoder(topic?.format)({ ...fields, ctxId: undefined, value: undefined });
    this.message = message;
    if (!config.pubsub) {
      await ingestStream(await createIntake(this.runtime), [[{ ...message, place: {} }]]);
      return `a UserPointParent DELETE of ${this.id} was ingested here`;
    }
    const publisher = await openPublisher(config.pubsub, config.pubsub.topic);
    await publisher.publish([message]).finally(() => publisher.close());
    return `${config.pubsub.topic} took a UserPointParent DELETE of ${this.id}`;
  }

  async reachBucket(): Promise<string> {
    const { pubsub } = this.runtime.config;
    this.file = await this.waitFor(Boolean(pubsub && !pubsub.push), () => this.findFile());
    return `it is in ${this.file.name}`;
  }

  async reachLogTable(): Promise<string> {
    const { runtime } = this;
    const file = this.file as StoredObject;
    if (!runtime.config.pubsub) await new Refresher(runtime).fileArrived(file);
    const table = logTable(userPointParent);
    // Only DuckDB's log tables lack the folder's columns, which keep the query cheap.
    const hour = parseHourFolder(runtime.lake.layout.parseLogFile(file)?.folder ?? "");
    const keys = runtime.config.warehouse.type === "duckdb" ? [] : Object.entries(hour);
    // A file that comes just after its table's refresh may have to wait for the scheduled load.
    await this.waitFor(true, () =>
      withWarehouse(runtime, async (warehouse) => {
        const { dialect } = warehouse;
        if (!(await warehouse.listTables("public")).includes(table.name)) return undefined;
        const filter = joined(
          [...keys, ["user_point_id", dialect.string(this.id)] as const].map(
            ([column, value]) => fragment`${dialect.identifier(column)} = ${value}`,
          ),
          " AND ",
        );
        const sql = fragment`SELECT 1 FROM ${dialect.table(table)} WHERE ${filter}`;
        return (await queryRows(warehouse, { step: "doctor", sql }))[0];
      }),
    );
    return `it is in ${table.name}`;
  }

  private async waitFor<T>(scheduled: boolean, look: () => Promise<T | undefined>): Promise<T> {
    const { signal, waitSeconds = WAIT_SECONDS[scheduled ? "scheduled" : "prompt"] } = this.options;
    const { wallClock } = this.runtime;
    const deadline = wallClock() + waitSeconds * 1000;
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(MAX_POLL_MS, pause * 1.5)) {
      const found = await look();
      if (found) return found;
      if (wallClock() >= deadline) throw new Error(`it had not arrived after ${waitSeconds} s`);
      await sleep(Math.min(pause, deadline - wallClock()), undefined, { signal });
    }
  }

  /** Objects in the hour folders under `prefix` that may be newer than the message, each only once. */
  private async *newObjects(prefix: string): AsyncGenerator<StoredObject> {
    const since = this.sentAt - SKEW_MS;
    for (let hour = since - (since % HOUR_MS); hour <= this.clock() + SKEW_MS; hour += HOUR_MS) {
      for await (const object of this.runtime.lake.storage.list(`${prefix}${hourFolder(hour)}/`)) {
        const old = this.runtime.config.pubsub && object.createdAt < since;
        if (!old && !this.seen.has(object.name)) yield object;
        this.seen.add(object.name);
      }
    }
  }

  private async findFile(): Promise<StoredObject | undefined> {
    const { storage, layout } = this.runtime.lake;
    for await (const object of this.newObjects(layout.logPrefix(userPointParent))) {
      try {
        for await (const records of readLogFile(storage, userPointParent, object.name))
          if (records.some((record) => record.user_point_id === this.id)) return object;
      } catch (error) {
        // Someone else's broken file, which the refresh deals with.
        if (!(error instanceof BadInput || error instanceof ObjectNotFound)) throw error;
      }
    }
    for await (const { name } of this.newObjects(layout.deadLetters)) {
      if ((await storage.read(name))?.bytes.includes(this.message?.data.toString("base64") ?? this.id))
        throw new FixableError(
          `it became a dead letter, in ${name}`,
          'see why with "martsync dead-letters list"',
        );
    }
    return undefined;
  }
}

const HOPS = ["canary sent", "canary in the bucket", "canary in the log table"] as const;

export async function sendCanary(
  list: Checklist,
  runtime: Runtime,
  status: ReplicationStatus,
  options: CanaryOptions,
): Promise<void> {
  const [sent, stored, loaded] = HOPS;
  if (status === "PAUSED") {
    list.add(
      sent,
      failed("the replication is PAUSED, so nothing would be delivered", 'run "martsync activate"'),
    );
    return list.skipAfter(sent, stored, loaded);
  }
  const { pubsub, storage } = runtime.config;
  const canary = new Canary(runtime, options);
  const logsOf = (name: string, callers: string): string =>
    pubsub
      ? `read the logs of the ${name} function; if it has none, check that ${callers} may call it`
      : 'mend the cause, and try "martsync run"';
  const hops: [name: string, fix: string, go: () => Promise<string>][] = [
    [sent, "check the settings of the topic and the bucket, and your connection", () => canary.send()],
    [
      stored,
      pubsub?.push ? logsOf("ingest", pubsub.push.service_account) : logsOf("drain", "the invoker account"),
      () => canary.reachBucket(),
    ],
    [
      loaded,
      logsOf(storage.type === "gcs" ? "refresh" : "merge", "the invoker account"),
      () => canary.reachLogTable(),
    ],
  ];
  for (const [index, [name, fix, go]] of hops.entries()) {
    options.onStep(name);
    const startedAt = runtime.wallClock();
    const outcome = await go().then(passed, (error: unknown) =>
      outcomeOf(error, { fix, right: AS_OPERATOR }),
    );
    options.signal?.throwIfAborted();
    list.add(name, { ...outcome, seconds: Math.round((runtime.wallClock() - startedAt) / 100) / 10 });
    if (outcome.status !== "passed") return list.skipAfter(name, ...HOPS.slice(index + 1));
  }
}
