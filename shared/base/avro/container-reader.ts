import type { ByteStream } from "../byte-stream.js";
import { BadInput, excerpt, messageOf } from "../errors.js";
import { MAX_AVRO_BLOCK_BYTES } from "../limits.js";
import { ByteReader, badAvro } from "./byte-reader.js";
import { type Codecs, type Decompress, LOG_CODECS } from "./codecs.js";
import { MAGIC, readBlocksLength, SYNC_BYTES } from "./container-format.js";
import type { DatumRecord } from "./datum-reader.js";
import { parseWriterSchema, type WriterSchema } from "./schema.js";

const MAX_HEADER_BYTES = 1024 * 1024;
// A block may hold millions of records, each far larger in memory than in the file.
const GROUP_SIZE = 2048;

export interface Block {
  readonly count: number;
  readonly bytes: Buffer;
  /** As it is stored, if the codec is deflate. */
  readonly deflated?: Buffer;
}

export interface Container {
  readonly schema: WriterSchema;
  readonly blocks: AsyncIterable<Block>;
}

function readMetadata(reader: ByteReader): Map<string, string> {
  const metadata = new Map<string, string>();
  for (let count = reader.int(); count !== 0; count = reader.int()) {
    if (count < 0) reader.int();
    for (let left = Math.abs(count); left > 0; left--) metadata.set(reader.string(), reader.string());
  }
  return metadata;
}

async function* readBlocks(
  stream: ByteStream,
  sync: Buffer,
  codec: string,
  decompress: Decompress,
): AsyncGenerator<Block> {
  let owed = readBlocksLength(sync);
  for (let number = 1; ; number++) {
    const head = new ByteReader(await stream.peek(20));
    if (head.remaining === 0 && owed > 0) throw badAvro(`the file is cut short before block ${number}`);
    if (head.remaining === 0) return;
    const count = head.int();
    const size = head.int();
    if (count < 0 || size < 0 || size > MAX_AVRO_BLOCK_BYTES) {
      throw badAvro(`block ${number} claims ${count} records in ${size} bytes; the limit is 16 MB`);
    }
    stream.skip(head.position);
    const stored = await stream.peek(size + SYNC_BYTES);
    if (stored.length < size + SYNC_BYTES) throw badAvro(`the file is cut short in block ${number}`);
    if (!sync.equals(stored.subarray(size, size + SYNC_BYTES))) {
      throw badAvro(`block ${number} doesn't end with the file's sync marker`);
    }
    stream.skip(size + SYNC_BYTES);
    owed -= head.position + size + SYNC_BYTES;
    const packed = stored.subarray(0, size);
    let bytes: Buffer;
    try {
      bytes = await decompress(packed, count);
    } catch (error) {
      throw badAvro(`block ${number} can't be decompressed into 16 MB: ${messageOf(error)}`);
    }
    if (count > bytes.length)
      throw badAvro(`block ${number} claims ${count} records in ${bytes.length} bytes`);
    yield { count, bytes, deflated: codec === "deflate" ? packed : undefined };
  }
}

function readHeader(bytes: Buffer): { metadata: Map<string, string>; sync: Buffer; size: number } {
  const header = new ByteReader(bytes.subarray(0, MAX_HEADER_BYTES));
  if (header.remaining < MAGIC.length || !MAGIC.equals(header.bytes(MAGIC.length))) {
    throw badAvro("not an Avro container file");
  }
  return { metadata: readMetadata(header), sync: header.bytes(SYNC_BYTES), size: header.position };
}

/** The bytes that end the file's header and each of its blocks. */
export function syncMarkerOf(file: Buffer): Buffer {
  return readHeader(file).sync;
}

/** The least size that a file which begins like this can have. Infinite if this is not a whole header. */
export function promisedSize(start: Buffer): number {
  try {
    const { sync, size } = readHeader(start);
    return size + readBlocksLength(sync);
  } catch (error) {
    if (error instanceof BadInput) return Infinity;
    throw error;
  }
}

/** `openContainer` for a caller that may know the schema, which takes longer to parse than a small file to read. */
export async function openBlocks(
  stream: ByteStream,
  codecs: Codecs,
): Promise<{ schemaText: string; blocks: AsyncIterable<Block> }> {
  const { metadata, sync, size } = readHeader(await stream.peek(MAX_HEADER_BYTES));
  stream.skip(size);
  const codec = metadata.get("avro.codec") ?? "null";
  const decompress = codecs.get(codec);
  if (!decompress)
    throw badAvro(`the codec ${excerpt(codec)} is not one of ${[...codecs.keys()].join(", ")}`);
  return {
    schemaText: metadata.get("avro.schema") ?? "",
    blocks: readBlocks(stream, sync, codec, decompress),
  };
}

/** Opens an Avro container file. It holds one block in memory at a time. */
export async function openContainer(stream: ByteStream, codecs: Codecs = LOG_CODECS): Promise<Container> {
  const { schemaText, blocks } = await openBlocks(stream, codecs);
  return { schema: parseWriterSchema(schemaText), blocks };
}

/** Takes a record, and the range of the block's bytes that it came from. */
type Visit<T> = (record: DatumRecord, start: number, end: number) => T;

/** What `visit` makes of each record of a block, a group at a time. */
export function* mapBlock<T>(schema: WriterSchema, block: Block, visit: Visit<T>): Generator<T[]> {
  const reader = new ByteReader(block.bytes);
  let group: T[] = [];
  for (let left = block.count; left > 0; left--) {
    if (group.length === GROUP_SIZE) {
      yield group;
      group = [];
    }
    const start = reader.position;
    group.push(visit(schema.read(reader), start, reader.position));
  }
  if (reader.remaining > 0) throw badAvro(`a block has ${reader.remaining} bytes after its last record`);
  yield group;
}

export function readBlock(schema: WriterSchema, block: Block, visit: Visit<void>): void {
  for (const _ of mapBlock(schema, block, visit));
}
