// Reads a day's log files from the end. It goes to the bucket, so no warehouse bills for it.
import { LOG_CODECS } from "../../base/avro/codecs.js";
import { type Block, mapBlock, openBlocks } from "../../base/avro/container-reader.js";
import { parseWriterSchema, type WriterSchema } from "../../base/avro/schema.js";
import { inChunks } from "../../base/chunks.js";
import type { LogFile } from "../../lake/layout.js";
import { openLogFile } from "../../lake/log/reservations.js";
import { recordConverter } from "../../lake/record-check.js";
import { ObjectNotFound, type Storage } from "../../lake/storage/storage.js";
import type { LogRecord, RecordType } from "../../model/documents/fields.js";

const MB = 1024 * 1024;
/** Uncompressed. Of a larger file, the records up to there stand for its newest. */
const MAX_FILE_BYTES = 16 * MB;
const MAX_BYTES = 32 * MB;
const SMALL_FILE_BYTES = 32 * 1024;
const SMALL_FILES_AT_ONCE = 8;

interface Opened {
  readonly schemaText: string;
  readonly blocks: readonly Block[];
  readonly bytes: number;
}

async function open(storage: Storage, { name }: LogFile): Promise<Opened | undefined> {
  try {
    const stream = await openLogFile(storage, name);
    try {
      const { schemaText, blocks: all } = await openBlocks(stream, LOG_CODECS);
      const blocks: Block[] = [];
      let bytes = 0;
      for await (const block of all) {
        blocks.push(block);
        bytes += block.bytes.length;
        if (bytes >= MAX_FILE_BYTES) break;
      }
      return { schemaText, blocks, bytes };
    } finally {
      await stream.close();
    }
  } catch (error) {
    // Compaction or an erasure has replaced it.
    if (error instanceof ObjectNotFound) return undefined;
    throw error;
  }
}

export class NewestRecords {
  private readonly schemas = new Map<string, WriterSchema>();

  constructor(
    private readonly storage: Storage,
    private readonly type: RecordType,
  ) {}

  /** A block's records at a time. The files are given newest first, and so come the records. */
  async *read(files: readonly LogFile[]): AsyncGenerator<LogRecord[]> {
    const atOnce = files.every(({ size }) => size <= SMALL_FILE_BYTES) ? SMALL_FILES_AT_ONCE : 1;
    let bytes = 0;
    for (const some of inChunks(files, atOnce)) {
      if (bytes >= MAX_BYTES) return;
      for (const file of await Promise.all(some.map((file) => open(this.storage, file)))) {
        if (!file) continue;
        bytes += file.bytes;
        const schema = this.schemas.get(file.schemaText) ?? parseWriterSchema(file.schemaText);
        this.schemas.set(file.schemaText, schema);
        const convert = recordConverter(this.type, schema);
        for (const block of file.blocks.toReversed())
          yield [...mapBlock(schema, block, (datum) => convert(datum))].flat().reverse();
      }
    }
  }
}
