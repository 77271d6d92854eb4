import { openContainer, readBlock } from "../../base/avro/container-reader.js";
import { ContainerWriter } from "../../base/avro/container-writer.js";
import type { ByteStream } from "../../base/byte-stream.js";
import { BadInput } from "../../base/errors.js";
import type { BlockSearch } from "./file-search.js";
import type { Sieve } from "./sieve.js";

export interface CleanedContainer {
  /** Absent when not even the header could be read. */
  readonly bytes: Buffer | undefined;
  readonly kept: number;
  /** Set when the copy ends early, because the rest can't be read. */
  readonly damage: BadInput | undefined;
}

/** Copies an Avro file without the erased people's records. The others keep their bytes and their schema. */
export async function cleanContainer(
  sieve: Sieve,
  stream: ByteStream,
  /** Other blocks are copied without being decoded. */
  mayHold?: BlockSearch,
): Promise<CleanedContainer> {
  let copy: ContainerWriter<Buffer> | undefined;
  let damage: BadInput | undefined;
  try {
    const { schema, blocks } = await openContainer(stream);
    copy = new ContainerWriter(schema.text, (writer, record) => writer.raw(record));
    for await (const block of blocks) {
      if (block.deflated && mayHold?.(block) === false) {
        copy.addDeflated(block.count, block.deflated);
        continue;
      }
      readBlock(schema, block, (record, start, end) => {
        if (!sieve.drops(record)) copy?.add(block.bytes.subarray(start, end));
      });
      await copy.keepPace();
    }
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    damage = error;
  } finally {
    await stream.close();
  }
  return { bytes: await copy?.finish(), kept: copy?.count ?? 0, damage };
}
