import { MAGIC } from "../../base/avro/container-format.js";
import { ByteStream } from "../../base/byte-stream.js";
import { BadInput } from "../../base/errors.js";
import { MemberName } from "../../base/json/member-name.js";
import { type JsonNode, Kind } from "../../base/json/node.js";
import { member } from "../../model/calls/call-fields.js";
import { openEnvelope } from "../../model/messages/envelope.js";
import { type Message, NO_ATTRIBUTES, type Place } from "../../model/messages/message.js";
import { FileCallIds } from "../events/file-call-ids.js";
import { type FileCallOptions, fileCalls } from "../events/file-calls.js";
import { readAvroItems } from "./avro-items.js";
import { decodeInput } from "./decoding.js";
import { JsonItems } from "./json-items.js";
import { withLineFeeds } from "./line-ends.js";
import { requireJson } from "./require-json.js";

const DOC_TYPE = MemberName.of("doc_type");
const GROUP_SIZE = 256;
// Pub/Sub takes 100 attributes of 1 KB or so, and gives 1,000 messages to a pull.
const MAX_BESIDE_DATA = 1024 * 1024;
const MAX_PULLED = 100_000;

function opened(body: JsonNode, place: Place): Message | undefined {
  const message = ((body.get("specversion") && body.get("data")) || body).get("message");
  const data = message?.get("data");
  // Only a real envelope is unwrapped. Any other object with a "message" member would lose its bytes.
  if (!data && !member(message, "messageId")) return undefined;
  const text = body.text();
  const dataLength = data?.kind === Kind.String ? data.text().length : 0;
  return text.length - dataLength > MAX_BESIDE_DATA ? undefined : openEnvelope(JSON.parse(text), place);
}

/** A saved push body, pull response or batch of tracking calls stands for the messages inside it. */
function unwrap(
  item: Message,
  json: JsonNode,
  options: FileCallOptions,
  ids: FileCallIds,
): Iterable<Message> {
  const calls = fileCalls(item, json, options, ids);
  if (calls) return calls;
  const pulled = json.get("receivedMessages");
  const messages: Message[] = [];
  for (const body of pulled?.kind === Kind.Array ? pulled.items() : [json]) {
    const message = opened(body, item.place);
    if (!message || messages.length === MAX_PULLED) return [item];
    messages.push(message);
  }
  return messages;
}

function mayWrap(item: Message): item is Message & { json: JsonNode } {
  return item.json !== undefined && !item.json.get(DOC_TYPE);
}

function* unwrapAll(
  items: readonly Message[],
  options: FileCallOptions,
  ids: FileCallIds,
): Generator<Message[]> {
  let group: Message[] = [];
  for (const item of items) {
    for (const message of mayWrap(item) ? unwrap(item, item.json, options, ids) : [item]) {
      if (group.push(message) < GROUP_SIZE) continue;
      yield group;
      group = [];
    }
  }
  if (group.length > 0) yield group;
}

/** Reads an input file of any supported form, in groups of messages. What is broken comes with a `problem`. */
export async function* readInput(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  file: string,
  calls: FileCallOptions = { clock: Date.now },
): AsyncGenerator<Message[]> {
  const source = new ByteStream(chunks);
  const ids = new FileCallIds(() => calls.sources?.() ?? []);
  let read = 0;
  let damage: string | undefined;
  try {
    const stream = await decodeInput(source, (reason) => {
      damage = reason;
    });
    const isAvro = MAGIC.equals((await stream.peek(MAGIC.length)).subarray(0, MAGIC.length));
    const groups = isAvro
      ? readAvroItems(stream, file)
      : requireJson(new JsonItems(new ByteStream(withLineFeeds(stream)), file).read());
    for await (const items of groups) {
      for (const group of items.some(mayWrap) ? unwrapAll(items, calls, ids) : [items]) {
        read += group.length;
        yield group;
      }
    }
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    damage ??= error.message;
  } finally {
    await source.close();
  }
  if (damage === undefined) return;
  const where = read === 0 ? "" : ` past its first ${read} messages`;
  const problem = new BadInput("unreadable_file", `the file can't be read${where}: ${damage}`);
  yield [{ data: Buffer.alloc(0), attributes: NO_ATTRIBUTES, place: { file }, problem, truncated: true }];
}
