// Log files as blocks in our own schema, for a reader that decodes them itself.
import { promisify } from "node:util";
import { inflateRaw } from "node:zlib";
import { ByteWriter } from "../base/avro/byte-writer.js";
import { type Codecs, type Decompress, LOG_CODECS } from "../base/avro/codecs.js";
import { type Block, openBlocks } from "../base/avro/container-reader.js";
import { parseWriterSchema } from "../base/avro/schema.js";
import { ByteStream } from "../base/byte-stream.js";
import { MAX_AVRO_BLOCK_BYTES } from "../base/limits.js";
import { avroSchemaOf } from "../model/documents/avro-schema.js";
import type { RecordType } from "../model/documents/fields.js";
import type { LogFile } from "./layout.js";
import { openLogFile } from "./log/reservations.js";
import { readRecords } from "./log-reader.js";
import { recordEncoder } from "./record-encoder.js";
import type { Storage } from "./storage/storage.js";

const FILES_AHEAD = 16;
const SMALL_FILE_BYTES = 1 << 20;
// A smaller block is inflated sooner than it is handed to another thread.
const POOLED_FROM_BYTES = 16_384;

const inflateOnPool = promisify(inflateRaw);
const inflateHere = LOG_CODECS.get("deflate") as Decompress;
const CODECS: Codecs = new Map(LOG_CODECS).set("deflate", (bytes, records) =>
  bytes.length < POOLED_FROM_BYTES
    ? inflateHere(bytes, records)
    : inflateOnPool(bytes, { maxOutputLength: MAX_AVRO_BLOCK_BYTES, chunkSize: 640 * 1024 }),
);

/** Whoever awaits it gets its failure. Until then, that must not end the process. */
function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

async function download(storage: Storage, name: string): Promise<ByteStream> {
  const stream = await openLogFile(storage, name);
  const chunks: Buffer[] = [];
  for await (const chunk of stream.rest()) chunks.push(chunk);
  return new ByteStream(chunks);
}

/** Has the next block inflated while the caller works on this one. */
async function* oneAhead(blocks: AsyncIterable<Block>): AsyncGenerator<Block> {
  const iterator = blocks[Symbol.asyncIterator]();
  let next = iterator.next();
  try {
    for (let result = await next; !result.done; result = await next) {
      next = inBackground(iterator.next());
      if (result.value.bytes.length >= POOLED_FROM_BYTES) await new Promise(setImmediate);
      yield result.value;
    }
  } finally {
    await Promise.allSettled([next]);
  }
}

export class LogBlocks {
  private readonly schema: string;
  private readonly fetched = new Map<LogFile, Promise<ByteStream>>();
  private readonly upcoming: LogFile[];

  /** The small ones of `expected` are fetched ahead, in that order. */
  constructor(
    private readonly storage: Storage,
    private readonly type: RecordType,
    expected: readonly LogFile[],
  ) {
    this.schema = avroSchemaOf(type);
    this.upcoming = expected.filter(({ size }) => size <= SMALL_FILE_BYTES).reverse();
  }

  /** Records in our schema are not looked at. Those in another are checked as `readLogFile` does, and encoded anew. */
  async *read(file: LogFile): AsyncGenerator<Block> {
    const stream = await (this.take(file) ?? openLogFile(this.storage, file.name));
    try {
      const { schemaText, blocks } = await openBlocks(stream, CODECS);
      if (schemaText === this.schema) return yield* oneAhead(blocks);
      const encode = recordEncoder(this.type.fields);
      for await (const records of readRecords(this.type, { schema: parseWriterSchema(schemaText), blocks })) {
        const writer = new ByteWriter();
        for (const record of records) encode(writer, record);
        yield { count: records.length, bytes: writer.bytes() };
      }
    } finally {
      await stream.close();
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.fetched.values());
  }

  private take(file: LogFile): Promise<ByteStream> | undefined {
    while (this.fetched.size < FILES_AHEAD && this.upcoming.length > 0) {
      const next = this.upcoming.pop() as LogFile;
      this.fetched.set(next, inBackground(download(this.storage, next.name)));
    }
    const fetched = this.fetched.get(file);
    this.fetched.delete(file);
    return fetched;
  }
}
