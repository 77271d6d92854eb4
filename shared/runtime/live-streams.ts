import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.js";
import { copyStoredStreams, readStoredStreams, StreamsLost } from "../lake/stored-streams.js";
import { combine, NOTHING_STORED, type StoredStreams, type Streams } from "../model/calls/streams.js";
import type { Config } from "./config/schema.js";
import type { Runtime } from "./runtime.js";

type Context = Pick<Runtime, "config" | "lake" | "logger" | "wallClock">;

const MAX_AGE_MS = 15_000;
const LOCAL_MAX_AGE_MS = 250;
// A slow bucket holds a request up this long at most.
const PATIENCE_MS = 2000;

/** Off where `collect` only publishes, unless Terraform says that it has been let into the bucket. */
export function hasLiveChanges({ events, storage, pubsub }: Config): boolean {
  return events.live_changes ?? (storage.type === "folder" || !pubsub?.events_topic);
}

/** The sources and rules of this moment. Throws if the stored ones can't be read. */
export async function readStreams({ config, lake }: Pick<Runtime, "config" | "lake">): Promise<Streams> {
  const stored = hasLiveChanges(config) ? await readStoredStreams(lake) : undefined;
  return combine(config.events, stored ?? NOTHING_STORED);
}

export class StreamsUnavailable extends Error {}

/**
 * The sources and rules for a process that keeps running. While a read fails, the last good version serves.
 * None does while the object is lost, since what was last stored is then unknown.
 */
export class LiveStreams {
  private streams: Streams | undefined;
  private version = 0;
  private failure: unknown;
  private readAt = -Infinity;
  private reading: Promise<unknown> | undefined;
  private patience: Promise<unknown> | undefined;

  private constructor(private readonly context: Context) {}

  /** Doesn't throw if the first read fails: `current` does, until one succeeds. */
  static async open(context: Context): Promise<LiveStreams> {
    const live = new LiveStreams(context);
    if (hasLiveChanges(context.config)) await live.read();
    else live.use(NOTHING_STORED);
    return live;
  }

  get isKnown(): boolean {
    return this.streams !== undefined;
  }

  /** What was last read. If that is old, a new read begins. */
  current(): Streams {
    this.refresh();
    if (this.streams) return this.streams;
    const reason = `the stored sources and rules can't be read: ${messageOf(this.failure)}`;
    throw new StreamsUnavailable(reason, { cause: this.failure });
  }

  /** Waits for that read, since an instance may have been idle for hours. */
  async fresh(): Promise<Streams> {
    this.refresh();
    if (this.reading) await this.patience;
    return this.current();
  }

  private refresh(): void {
    const { config, wallClock } = this.context;
    const maxAge = this.streams && config.storage.type !== "folder" ? MAX_AGE_MS : LOCAL_MAX_AGE_MS;
    if (this.reading || Math.abs(wallClock() - this.readAt) < maxAge || !hasLiveChanges(config)) return;
    this.reading = this.read().finally(() => {
      this.reading = undefined;
    });
    this.patience = Promise.race([this.reading, sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  private async read(): Promise<void> {
    const { config, lake, logger, wallClock } = this.context;
    this.readAt = wallClock();
    try {
      // In a deployment the merge function does this, as `collect` may not write.
      if (!this.streams && config.storage.type === "folder") await copyStoredStreams(lake);
      this.use((await readStoredStreams(lake, this.version)) ?? NOTHING_STORED);
      this.failure = undefined;
    } catch (error) {
      if (error instanceof StreamsLost) this.streams = undefined;
      if (this.failure === undefined)
        logger.warn(
          { event: "streams_unreadable", err: error },
          "could not read the stored sources and rules",
        );
      this.failure = error;
    }
  }

  private use(stored: StoredStreams): void {
    this.streams = combine(this.context.config.events, stored);
    this.version = stored.version;
  }
}
