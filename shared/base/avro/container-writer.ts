import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { deflateRaw } from "node:zlib";
import { ByteWriter } from "./byte-writer.js";
import { MAGIC, SYNC_BYTES, writeBlocksLength } from "./container-format.js";

const deflate = promisify(deflateRaw);

export const BLOCK_BYTES = 512 * 1024;
// Random ids take up most of a file, so higher levels and a wider window cost far more time than they save space.
const DEFLATE = { level: 1, memLevel: 9, windowBits: 12 };

// A few block buffers are reused, since large, long-lived ones trigger full garbage collections.
const MAX_SPARE_BLOCKS = 8;
const spareBlocks: ByteWriter[] = [];

function recycle(block: ByteWriter): void {
  const usual = block.length >= BLOCK_BYTES && block.length < 2 * BLOCK_BYTES;
  block.length = 0;
  if (usual && spareBlocks.length < MAX_SPARE_BLOCKS) spareBlocks.push(block);
}

/** Builds one deflate container file in memory. Full blocks are compressed on the thread pool. */
export class ContainerWriter<T> {
  count = 0;
  /** Encoded size before compression. */
  size = 0;
  private readonly sync = randomBytes(SYNC_BYTES);
  private readonly blocks: Promise<Buffer[]>[] = [];
  private block = new ByteWriter();
  private inBlock = 0;

  constructor(
    private readonly schema: string,
    private readonly encode: (writer: ByteWriter, record: T) => void,
  ) {}

  add(record: T): void {
    const before = this.block.length;
    this.encode(this.block, record);
    this.size += this.block.length - before;
    this.count++;
    this.inBlock++;
    if (this.block.length >= BLOCK_BYTES) this.nextBlock();
  }

  /** Adds a whole block of another file that has this schema and codec. It doesn't count towards `size`. */
  addDeflated(count: number, deflated: Buffer): void {
    if (this.inBlock > 0) this.nextBlock();
    const head = new ByteWriter(32);
    head.int(count);
    head.int(deflated.length);
    this.count += count;
    this.blocks.push(Promise.resolve([head.bytes(), Buffer.from(deflated), this.sync]));
  }

  /** Backpressure: waits while compression lags, so that a fast producer can't pile up raw blocks. */
  async keepPace(): Promise<void> {
    await this.blocks.at(-4);
  }

  async finish(): Promise<Buffer> {
    if (this.inBlock > 0) this.seal();
    const header = new ByteWriter();
    header.raw(MAGIC);
    header.int(2);
    for (const text of ["avro.schema", this.schema, "avro.codec", "deflate"]) header.string(text);
    header.int(0);
    const blocks = (await Promise.all(this.blocks)).flat();
    // Every block ends with this very buffer.
    writeBlocksLength(
      this.sync,
      blocks.reduce((sum, part) => sum + part.length, 0),
    );
    return Buffer.concat([header.bytes(), this.sync, ...blocks]);
  }

  private nextBlock(): void {
    this.seal();
    this.block = spareBlocks.pop() ?? new ByteWriter(BLOCK_BYTES + 16_384);
  }

  private seal(): void {
    const { block } = this;
    const head = new ByteWriter(32);
    head.int(this.inBlock);
    this.inBlock = 0;
    // Room for the whole output, so that a block takes one trip to the pool.
    const chunkSize = Math.max(1024, block.length >> 1);
    const sealed = deflate(block.bytes(), { ...DEFLATE, chunkSize }).then((compressed) => {
      recycle(block);
      head.int(compressed.length);
      return [head.bytes(), Buffer.from(compressed), this.sync];
    });
    // finish() reports a failure; until then it must not count as unhandled and end the process.
    sealed.catch(() => {});
    this.blocks.push(sealed);
  }
}
