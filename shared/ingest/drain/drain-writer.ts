import type { Acknowledger } from "../../connectors/pubsub/acknowledger.js";
import type { DrainSettings } from "../../connectors/pubsub/settings.js";
import type { Message } from "../../model/messages/message.js";
import { addCounts, Batch, type Counts, type Intake, noCounts } from "../intake.js";
import { UnprovenSchema } from "../operations/op-evidence.js";
import type { WithSchema } from "../topic-schemas.js";

export interface AckableMessage {
  readonly ackId: string;
  readonly message: Message;
}

/** Messages that become durable together, in the bucket or elsewhere. */
export interface DrainBatch {
  readonly counts: Counts;
  readonly size: number;
  add(message: Message): unknown;
  keepPace?(): Promise<void>;
  commit(): Promise<void>;
}

export interface DrainWriterOptions {
  readonly intake: Intake;
  /** By default a batch goes into the bucket, through `intake`. */
  readonly newBatch?: () => DrainBatch;
  /** Prepares a message for decoding, usually by attaching its schema. */
  readonly prepare: WithSchema;
  readonly acknowledger: Acknowledger;
  readonly limits: Pick<DrainSettings, "max_messages" | "max_bytes" | "ack_deadline_seconds">;
  /** Called when a batch has failed, after which there is no point in pulling more. */
  readonly onBroken?: () => void;
}

interface OpenBatch {
  readonly batch: DrainBatch;
  readonly ackIds: string[];
  readonly timer: NodeJS.Timeout;
  /** The bytes that Pub/Sub's flow control counts. They include filtered messages, which make no record. */
  pulledBytes: number;
}

/** A little more than Pub/Sub counts for a message's id, time and framing. */
const ENVELOPE_BYTES = 100;

function pulledSize({ data, attributes }: Message): number {
  let size = data.length + ENVELOPE_BYTES;
  for (const key in attributes) size += key.length + (attributes[key]?.length ?? 0);
  return size;
}

/** Turns pulled messages into large files, filling one batch while the one before is written. */
export class DrainWriter {
  /** Counts only messages that are durable. */
  readonly counts = noCounts();
  handedBack = 0;
  /** The first thing that went wrong. Every one is logged. */
  failure: unknown;
  private open: OpenBatch | undefined;
  private readonly commits = new Set<Promise<void>>();
  private readonly awaitingSchema = new Set<Promise<void>>();

  constructor(private readonly options: DrainWriterOptions) {}

  /** Resolves when there is room for more, with how many messages didn't have to wait for a schema. */
  async take(messages: Iterable<AckableMessage>): Promise<number> {
    const waiting: { ackId: string; ready: Promise<Message> }[] = [];
    const refused: string[] = [];
    let count = 0;
    for (const { ackId, message } of messages) {
      count++;
      const ready = this.options.prepare(message);
      if (ready instanceof Promise) waiting.push({ ackId, ready });
      else if (!this.add(ackId, ready)) refused.push(ackId);
    }
    if (waiting.length + refused.length > 0) track(this.awaitingSchema, this.addWhenReady(waiting, refused));
    await this.open?.batch.keepPace?.();
    while (this.commits.size > 1) await Promise.race(this.commits);
    return count - waiting.length;
  }

  /** Resolves once every message taken has been acknowledged or handed back. */
  async finish(): Promise<void> {
    await Promise.all(this.awaitingSchema);
    this.close();
    await Promise.all(this.commits);
  }

  private add(ackId: string, message: Message): boolean {
    const { intake, limits, newBatch } = this.options;
    this.open ??= {
      batch: newBatch?.() ?? new Batch(intake),
      ackIds: [],
      timer: setTimeout(() => this.close(), (limits.ack_deadline_seconds * 1000) / 4),
      pulledBytes: 0,
    };
    const { open } = this;
    try {
      open.batch.add(message);
    } catch (error) {
      intake.logger.error({ event: "message_failed", err: error }, "could not take a message");
      this.failure ??= error;
      return false;
    }
    open.ackIds.push(ackId);
    open.pulledBytes += pulledSize(message);
    const bytes = Math.max(open.pulledBytes, open.batch.size);
    if (open.ackIds.length >= limits.max_messages || bytes >= limits.max_bytes) this.close();
    return true;
  }

  private async addWhenReady(
    waiting: readonly { ackId: string; ready: Promise<Message> }[],
    refused: string[],
  ): Promise<void> {
    await Promise.all(
      waiting.map(async ({ ackId, ready }) => {
        try {
          if (this.add(ackId, await ready)) return;
        } catch (error) {
          this.failure ??= error;
        }
        refused.push(ackId);
      }),
    );
    await this.handBack(refused);
  }

  private close(): void {
    const { open } = this;
    if (!open) return;
    this.open = undefined;
    clearTimeout(open.timer);
    track(this.commits, this.commit(open));
  }

  private async commit({ batch, ackIds }: OpenBatch): Promise<void> {
    const { intake, acknowledger } = this.options;
    const messages = ackIds.length;
    try {
      await batch.commit();
    } catch (error) {
      intake.logger.error({ event: "batch_failed", messages, err: error }, "could not write a batch");
      if (error instanceof UnprovenSchema) this.failure ??= error;
      else this.break(error);
      return this.handBack(ackIds);
    }
    addCounts(this.counts, batch.counts);
    try {
      await acknowledger.acknowledge(ackIds);
    } catch (error) {
      intake.logger.error({ event: "ack_failed", messages, err: error }, "a written batch may come again");
      this.break(error);
    }
  }

  private break(error: unknown): void {
    this.failure ??= error;
    this.options.onBroken?.();
  }

  /** Nacks messages. Never rejects: if the nack fails, Pub/Sub redelivers them at their ack deadline. */
  async handBack(ackIds: readonly string[]): Promise<void> {
    if (ackIds.length === 0) return;
    const { intake, acknowledger } = this.options;
    this.handedBack += ackIds.length;
    await acknowledger.handBack(ackIds).catch((err: unknown) => {
      intake.logger.warn(
        { event: "deadline_not_set", messages: ackIds.length, err },
        "could not hand messages back",
      );
    });
  }
}

function track(running: Set<Promise<void>>, work: Promise<void>): void {
  const tracked: Promise<void> = work.finally(() => running.delete(tracked));
  running.add(tracked);
}
