import { ContainerWriter } from "../base/avro/container-writer.js";
import { ByteStream } from "../base/byte-stream.js";
import { allFinished } from "../base/concurrency.js";
import type { Clock } from "../base/time.js";
import { avroSchemaOf } from "../model/documents/avro-schema.js";
import type { Draft, RecordType } from "../model/documents/fields.js";
import type { DeadLetter } from "./dead-letters.js";
import type { Entry } from "./entries.js";
import { type ErasureList, Erasures } from "./erasure/erasure-list.js";
import { deadLetterMentionsErased } from "./erasure/mentions.js";
import { Sieve } from "./erasure/sieve.js";
import type { Lake } from "./lake.js";
import { partitionId, randomWriterId } from "./log/file-names.js";
import { recordEncoder } from "./record-encoder.js";

export interface WrittenFile {
  readonly name: string;
  /** Absent for a file of dead letters. */
  readonly type: RecordType | undefined;
  readonly records: number;
  readonly bytes: number;
}

interface PendingFile {
  readonly container: ContainerWriter<Draft>;
  /** The number of messages whose first record is in this file. */
  messages: number;
}

/** Records and dead letters that are not durable yet: one file in the making for each type. */
export class PendingFiles {
  readonly byType = new Map<RecordType, PendingFile>();
  readonly letters: DeadLetter[] = [];
  /** The user points that dropped records tied to an erased person. `commit` may add some, and stores none. */
  readonly merged = new Set<string>();
  /** Before compression. */
  size = 0;

  /** `erasureVersion` is the version of the erasure list that the caller filters records with. */
  constructor(readonly erasureVersion = 0) {}

  /** One message's records. */
  add(entries: readonly Entry[]): void {
    for (let n = 0; n < entries.length; n++) {
      const { type, record } = entries[n] as Entry;
      const file = this.byType.get(type) ?? this.begin(type);
      const before = file.container.size;
      file.container.add(record);
      this.size += file.container.size - before;
      if (n === 0) file.messages++;
    }
  }

  addDeadLetter(letter: DeadLetter): void {
    this.letters.push(letter);
    this.size += letter.data.length + letter.reason.length + (letter.schema?.length ?? 0);
  }

  async keepPace(): Promise<void> {
    for (const { container } of this.byType.values()) await container.keepPace();
  }

  private begin(type: RecordType): PendingFile {
    const file = {
      container: new ContainerWriter(avroSchemaOf(type), recordEncoder(type.fields)),
      messages: 0,
    };
    this.byType.set(type, file);
    return file;
  }
}

const MAX_NAME_CLASHES = 3;

interface Content {
  readonly records: number;
  readonly bytes: Buffer;
}

async function contentOf(file: ContainerWriter<Draft>, erasedSince: Sieve | undefined): Promise<Content> {
  const bytes = await file.finish();
  if (!erasedSince) return { records: file.count, bytes };
  const { cleanContainer } = await import("./erasure/clean-container.js");
  const cleaned = await cleanContainer(erasedSince, new ByteStream([bytes]));
  if (cleaned.damage || !cleaned.bytes)
    throw new Error("a file could not be read back", { cause: cleaned.damage });
  return { records: cleaned.kept, bytes: cleaned.bytes };
}

/** Names and stores files. Commits may overlap. */
export class LakeWriter {
  readonly erasures: Erasures;
  private writerId = randomWriterId();
  private readonly offsets = new Map<RecordType | undefined, number>();

  constructor(
    readonly lake: Lake,
    private readonly clock: Clock,
  ) {
    this.erasures = new Erasures(lake);
  }

  /** Resolves once every file is durable. After a failure some may be, which only repeats records. */
  async commit(pending: PendingFiles): Promise<WrittenFile[]> {
    // Someone may have been erased while these records were held.
    const list = await this.erasures.refresh();
    const erasedSince = list.version > pending.erasureVersion ? new Sieve(list, Infinity) : undefined;
    const uploads = [...pending.byType].map(async ([type, { container }]) =>
      this.store(type, await contentOf(container, erasedSince), list),
    );
    const letters = pending.letters.filter((letter) => !deadLetterMentionsErased(list, letter));
    const bytes = Buffer.concat(letters.map((letter) => Buffer.from(`${JSON.stringify(letter)}\n`)));
    uploads.push(this.store(undefined, { records: letters.length, bytes }, list));
    const written = (await allFinished(uploads)).flat();
    for (const id of erasedSince?.merged ?? []) pending.merged.add(id);
    return written;
  }

  private async store(
    type: RecordType | undefined,
    { records, bytes }: Content,
    list: ErasureList,
  ): Promise<WrittenFile[]> {
    if (records === 0) return [];
    const { storage, layout } = this.lake;
    const offset = this.offsets.get(type) ?? 0;
    this.offsets.set(type, offset + records);
    for (let attempt = 1; ; attempt++) {
      const partition = partitionId(this.writerId, list.version);
      const name = type
        ? layout.logName(type, this.clock(), partition, offset)
        : layout.deadLetterName(this.clock(), partition, offset);
      if (await storage.create(name, bytes)) return [{ name, type, records, bytes: bytes.length }];
      if (attempt === MAX_NAME_CLASHES)
        throw new Error(`${name} already exists, as did the names tried before it`);
      this.writerId = randomWriterId();
    }
  }
}
