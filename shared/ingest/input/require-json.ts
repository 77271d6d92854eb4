import { BadInput, excerpt } from "../../base/errors.js";
import { MAX_ENVELOPE_BYTES } from "../../base/limits.js";
import { type Message, NO_ATTRIBUTES } from "../../model/messages/message.js";

/** A broken object counts, since its bytes are worth a dead letter. A stray `{}` in a binary file doesn't. */
function looksLikeJson({ data, json }: Message): boolean {
  return json ? data.includes('"') : /^\{\s*"\w/.test(data.toString("latin1", 0, 256));
}

/** Holds back a file's items until one is JSON, so that a CSV file is refused once and not line by line. */
export async function* requireJson(groups: AsyncIterable<Message[]>): AsyncGenerator<Message[]> {
  let held: Message[] | undefined = [];
  let [count, bytes] = [0, 0];
  for await (const group of groups) {
    if (held && !group.some(looksLikeJson)) {
      for (const item of group) {
        if (bytes <= MAX_ENVELOPE_BYTES) held.push(item);
        bytes += item.data.length + 1;
        count++;
      }
      continue;
    }
    if (held) yield* release(held, count);
    held = undefined;
    yield group;
  }
  const [first] = held ?? [];
  if (!held || !first) return;
  // Empty objects, or one broken one, are better told by their own reasons.
  if (
    held.every(({ json }) => json) ||
    (count === 1 && /^\{(?!\0)/.test(first.data.toString("latin1", 0, 2)))
  )
    return yield* release(held, count);
  throw new BadInput(
    "unreadable_file",
    `it holds no JSON object, and starts with ${excerpt(first.data.toString("utf8", 0, 400))}; ingest reads JSON Lines and JSON in UTF-8, and Avro, plain or gzipped, but not CSV or other text`,
  );
}

function* release(held: Message[], count: number): Generator<Message[]> {
  const last = held.at(-1);
  if (!last) return;
  yield held;
  if (count === held.length) return;
  const problem = new BadInput(
    "too_large",
    `${count - held.length} more items that aren't JSON follow this one, and aren't kept`,
  );
  yield [{ data: Buffer.alloc(0), attributes: NO_ATTRIBUTES, place: last.place, problem, truncated: true }];
}
