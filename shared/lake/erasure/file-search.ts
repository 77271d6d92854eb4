// Avro keeps a string's bytes as they are, so a block can be searched for an id without decoding a record.
import type { Block } from "../../base/avro/container-reader.js";

// With more, searching is no faster than decoding.
const MAX_IDS = 200;

/** False only if none of the ids is in the block. */
export type BlockSearch = (block: Block) => boolean;

const EVERY_BLOCK: BlockSearch = () => true;

/** An undefined id is one of which only the hash is known, and any block may hold that. */
export function searchFor(ids: readonly (string | undefined)[]): BlockSearch {
  const texts = ids.filter((id) => id !== undefined);
  if (texts.length < ids.length || ids.length > MAX_IDS) return EVERY_BLOCK;
  const escaped = texts.map((id) => Buffer.from(id).toString("hex").replace(/../g, "\\x$&"));
  // Other writers may spell a UUID in capitals.
  const pattern = new RegExp(escaped.join("|"), "i");
  return ({ bytes }) => pattern.test(bytes.toString("latin1"));
}
