import { BadInput } from "../base/errors.js";
import type { Logger } from "../base/logger.js";
import type { Clock } from "../base/time.js";
import { type DeadLetter, deadLetterOf } from "../lake/dead-letters.js";
import type { Entry } from "../lake/entries.js";
import type { ErasureList } from "../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../lake/erasure/erasure-match.js";
import { deadLetterMentionsErased } from "../lake/erasure/mentions.js";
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
  private readonly erased: ErasureList;
  private readonly files: PendingFiles;
  /** Messages that the erasure list kept out, which may be of someone who has been allowed again since. */
  private dropped: Message[] = [];
  private droppedBytes = 0;
  private readonly byCode: Record<string, number> = {};

  constructor(private readonly intake: Intake) {
    this.erased = intake.writer.erasures.current;
    this.files = new PendingFiles(this.erased.version);
  }

  /** The size of what it holds, before compression. */
  get size(): number {
    return this.files.size + this.droppedBytes;
  }

  /** Returns the dead letter, if the message became one. Any other failure is thrown, and adds nothing. */
  add(message: Message): DeadLetter | undefined {
    return this.take(message, this.erased);
  }

  private take(message: Message, erased: ErasureList): DeadLetter | undefined {
    let entries: readonly Entry[];
    try {
      entries = this.intake.decode(message);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      const letter = deadLetterOf(message, error, this.intake.clock());
      this.counts.received++;
      if (deadLetterMentionsErased(erased, letter)) {
        this.drop(message);
        this.counts.filtered++;
        return undefined;
      }
      this.files.addDeadLetter(letter);
      this.counts.dead_letters++;
      this.byCode[error.code] = (this.byCode[error.code] ?? 0) + 1;
      return letter;
    }
    if (erased.version > 0 && entries.length > 0) {
      entries = entries.filter(({ record }) => !matchesErasureList(erased, record));
      if (entries.length === 0) this.drop(message);
    }
    this.files.add(entries);
    this.counts.received++;
    if (entries.length > 0) this.counts.written++;
    else this.counts.filtered++;
    return undefined;
  }

  private drop(message: Message): void {
    // Without its scan, which is many times its size.
    this.dropped.push({ ...message, json: undefined });
    this.droppedBytes += message.data.length;
  }

  /** The batch began with the list as this process last saw it, which may have been long ago. */
  private async reconsiderDropped(): Promise<void> {
    if (this.dropped.length === 0) return;
    const list = await this.intake.writer.erasures.refresh();
    if (list.version === this.erased.version) return;
    const { dropped } = this;
    this.dropped = [];
    this.counts.received -= dropped.length;
    this.counts.filtered -= dropped.length;
    for (const message of dropped) this.take(message, list);
  }

  keepPace(): Promise<void> {
    return this.files.keepPace();
  }

  async commit(): Promise<void> {
    if (this.counts.received === 0) return;
    const { writer, logger } = this.intake;
    await this.reconsiderDropped();
    await this.intake.checkDecoded?.();
    const files = await writer.commit(this.files);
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
