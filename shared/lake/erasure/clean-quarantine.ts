import { constants, inflateRawSync } from "node:zlib";
import { ByteReader } from "../../base/avro/byte-reader.js";
import { MAGIC, SYNC_BYTES } from "../../base/avro/container-format.js";
import { syncMarkerOf } from "../../base/avro/container-reader.js";
import { ByteStream } from "../../base/byte-stream.js";
import { MAX_AVRO_BLOCK_BYTES } from "../../base/limits.js";
import { cleanContainer } from "./clean-container.js";
import type { ErasureList } from "./erasure-list.js";
import { mentionsErased } from "./mentions.js";
import { Sieve } from "./sieve.js";

export interface CleanedQuarantine {
  /** What to keep in the file's place. Absent when it holds nobody who is erased. */
  readonly bytes: Buffer | undefined;
  /** For each record or line that goes, the digests of its ids that are on the list. */
  readonly removed: string[][];
  /** Part of what is kept can't be decoded, so nobody can say who is in it. */
  readonly unsure: boolean;
  /** The user points that a removed link tied to an erased person. */
  readonly merged?: ReadonlySet<string>;
}

function inflatePartial(block: Buffer): Buffer {
  try {
    const reader = new ByteReader(block);
    reader.int();
    reader.int();
    const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_AVRO_BLOCK_BYTES };
    return inflateRawSync(block.subarray(reader.position), options);
  } catch {
    // Not deflate, or too damaged: the raw bytes are searched.
    return block;
  }
}

function damagedBlocksMention(list: ErasureList, bytes: Buffer): boolean {
  const sync = syncMarkerOf(bytes);
  for (let at = bytes.indexOf(sync); at >= 0; ) {
    const start = at + SYNC_BYTES;
    at = bytes.indexOf(sync, start);
    if (mentionsErased(list, inflatePartial(bytes.subarray(start, at < 0 ? undefined : at)))) return true;
  }
  return false;
}

function cleanLines(list: ErasureList, bytes: Buffer): CleanedQuarantine {
  const lines = bytes.toString("latin1").split(/(?<=\n)/);
  const matches = lines.map((line) =>
    list.matchesOf((watched) => mentionsErased(watched, Buffer.from(line, "latin1"))),
  );
  const kept = lines.filter((_, index) => matches[index]?.length === 0);
  const removed = matches.filter((digests) => digests.length > 0);
  const unsure = bytes.includes(0) || MAGIC.equals(bytes.subarray(0, MAGIC.length));
  return { bytes: removed.length > 0 ? Buffer.from(kept.join(""), "latin1") : undefined, removed, unsure };
}

/** Removes erased people from a quarantined file of any format. Damaged Avro blocks go too if it mentions one. */
export async function cleanQuarantined(list: ErasureList, bytes: Buffer): Promise<CleanedQuarantine> {
  const sieve = new Sieve(list);
  const cleaned = await cleanContainer(sieve, new ByteStream([bytes]));
  if (!cleaned.bytes) return cleanLines(list, bytes);
  const removed = sieve.dropped;
  if (removed.length === 0 && cleaned.damage) {
    const digests = list.matchesOf((watched) => damagedBlocksMention(watched, bytes));
    if (digests.length > 0) removed.push(digests);
  }
  if (removed.length > 0) return { bytes: cleaned.bytes, removed, unsure: false, merged: sieve.merged };
  return { bytes: undefined, removed, unsure: cleaned.damage !== undefined };
}
