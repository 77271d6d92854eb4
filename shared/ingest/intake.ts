import { BadInput } from "../base/errors.js";
import type { Logger } from "../base/logger.js";
import type { Clock } from "../base/time.js";
import { type DeadLetter, deadLetterOf } from "../lake/dead-letters.js";
import type { Entry } from "../lake/entries.js";
import { deadLetterMentionsErased, othersInLink } from "../lake/erasure/mentions.js";
import { mergedLetter, Sieve, storeMergedLetters } from "../lake/erasure/sieve.js";
import { type LakeWriter, PendingFiles } from "../lake/writer.js";
import type { Message } from "../model/messages/message.js";
import type { Decoder } from "./operations/decoder.js";

/** Every message received is counted in exactly one of the other three. */
export interface Counts {
  received: number;
  written: number;
  filtered: number;
  dead_letters: number;
}

export function noCounts(): Counts {
  return { received: 0, written: 0, filtered: 0, dead_letters: 0 };
}

export function addCounts(total: Counts, more: Counts): void {
  total.received += more.received;
  total.written += more.written;
  total.filtered += more.filtered;
  total.dead_letters += more.dead_letters;
}

/** The dependencies that push, pull and file ingestion share. */
export interface Intake {
  readonly decode: Decoder;
  /** Throws if what has been decoded shows that a setting is wrong. Then nothing may be written. */
  checkDecoded?(): Promise<void>;
  readonly writer: LakeWriter;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Messages that become durable together. None may be acknowledged before `commit` resolves. */
export class Batch {
  readonly counts = noCounts();
  private readonly sieve: Sieve;
  private readonly files: PendingFiles;
  /** Messages that the erasure list kept out, which may be of someone who has been allowed again since. */
  private dropped: Message[] = [];
  private droppedBytes = 0;
  /** How many of them count as dead letters, since they tie another user point to an erased person. */
  private merges = 0;
  private readonly byCode: Record<string, number> = {};

  constructor(private readonly intake: Intake) {
    this.sieve = new Sieve(intake.writer.erasures.current, Infinity);
    this.files = new PendingFiles(this.sieve.list.version);
  }

  /** The size of what it holds, before compression. */
  get size(): number {
    return this.files.size + this.droppedBytes;
  }

  /** Returns the dead letter, if the message became one. Any other failure is thrown, and adds nothing. */
  add(message: Message): DeadLetter | undefined {
    return this.take(message, this.sieve);
  }

  private take(message: Message, sieve: Sieve): DeadLetter | undefined {
    const erased = sieve.list;
    let entries: readonly Entry[];
    try {
      entries = this.intake.decode(message);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      const letter = deadLetterOf(message, error, this.intake.clock());
      if (deadLetterMentionsErased(erased, letter)) return this.drop(message, othersInLink(erased, letter));
      this.counts.received++;
      this.files.addDeadLetter(letter);
      this.counts.dead_letters++;
      this.byCode[error.code] = (this.byCode[error.code] ?? 0) + 1;
      return letter;
    }
    if (erased.version > 0 && entries.length > 0) {
      entries = entries.filter(({ record }) => !sieve.drops(record));
      if (entries.length === 0 || sieve.merged.size > 0) {
        const merged = [...sieve.merged];
        sieve.merged.clear();
        return this.drop(message, merged);
      }
    }
    this.files.add(entries);
    this.counts.received++;
    if (entries.length > 0) this.counts.written++;
    else this.counts.filtered++;
    return undefined;
  }

  /** `merged` are the user points that it tied to an erased person. */
  private drop(message: Message, merged: readonly string[]): DeadLetter | undefined {
    // Without its scan, which is many times its size.
    this.dropped.push({ ...message, json: undefined });
    this.droppedBytes += message.data.length;
    this.counts.received++;
    if (merged[0] === undefined) {
      this.counts.filtered++;
      return undefined;
    }
    for (const id of merged) this.files.merged.add(id);
    this.merges++;
    this.counts.dead_letters++;
    return mergedLetter(merged[0], message.place, this.intake.clock());
  }

  /** The batch began with the list as this process last saw it, which may have been long ago. */
  private async reconsiderDropped(): Promise<void> {
    if (this.dropped.length === 0) return;
    const list = await this.intake.writer.erasures.refresh();
    if (list.version === this.sieve.list.version) return;
    const { dropped } = this;
    this.dropped = [];
    this.counts.received -= dropped.length;
    this.counts.filtered -= dropped.length - this.merges;
    this.counts.dead_letters -= this.merges;
    this.merges = 0;
    this.files.merged.clear();
    const sieve = new Sieve(list, Infinity);
    for (const message of dropped) this.take(message, sieve);
  }

  keepPace(): Promise<void> {
    return this.files.keepPace();
  }

  async commit(): Promise<void> {
    if (this.counts.received === 0) return;
    const { writer, clock, logger } = this.intake;
    await this.reconsiderDropped();
    await this.intake.checkDecoded?.();
    const files = await writer.commit(this.files);
    await storeMergedLetters({ lake: writer.lake, clock, logger }, this.files.merged);
    for (const { name, type, records, bytes } of files) {
      if (!type) continue;
      const messages = this.files.byType.get(type)?.messages ?? 0;
      logger.info(
        { event: "file_written", table: type.table, name, messages, records, bytes },
        "wrote a file",
      );
    }
    for (const [code, count] of Object.entries(this.byCode)) {
      logger.warn({ event: "dead_letters", code, count }, "wrote dead letters");
    }
    logger.info({ event: "batch_committed", ...this.counts, files: files.length }, "committed a batch");
  }
}
