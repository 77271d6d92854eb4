import { parseWriterSchema, type WriterSchema } from "../../base/avro/schema.js";
import { JsonNode, Kind } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import type { DeadLetter } from "../../lake/dead-letters.js";
import { MERGED_WITH_ERASED } from "../../lake/erasure/sieve.js";
import { asForbidden, isTrackingMessage } from "../../model/calls/call-metadata.js";
import { openEnvelope } from "../../model/messages/envelope.js";
import type { Message } from "../../model/messages/message.js";

function objectIn(bytes: Buffer): JsonNode | undefined {
  const node = scanWholeJson(bytes);
  return node instanceof JsonNode && node.kind === Kind.Object ? node : undefined;
}

/** Why no configuration can make a message of this letter, if that is so. */
export function whyNotReplayable({ truncated, code, place, data }: DeadLetter): string | undefined {
  if (truncated)
    return `${data.length > 0 ? "only a part" : "nothing"} of it was kept; ingest the original again`;
  if (code === MERGED_WITH_ERASED) return "it holds only a user point; erase that, or discard the letter";
  if (code === "bad_envelope") return "its envelope was broken; mend it and ingest it again";
  // Taken for a message, a broken line would be tried as Version 2.
  const fromLine = code === "bad_json" && place.line !== undefined && place.message_id === undefined;
  if (!fromLine || objectIn(Buffer.from(data, "base64"))?.isUtf8) return undefined;
  return "its bytes are a broken line; mend it and ingest it again";
}

/** Makes each letter the message that it was. Throws `BadInput` if the schema kept with it is damaged. */
export function letterMessages(): (letter: DeadLetter) => Message {
  const schemas = new Map<string, WriterSchema>();
  return ({ code, data, attributes: kept, place, schema: text }) => {
    // The refusal stands unless its source now allows the type.
    const attributes = code === "type_not_allowed" ? asForbidden(kept) : kept;
    if (text !== undefined && !schemas.has(text)) schemas.set(text, parseWriterSchema(text));
    const schema = text === undefined ? undefined : schemas.get(text);
    return { data: Buffer.from(data, "base64"), attributes, place, schema };
  };
}

/** The message inside, if these bytes are a whole saved push body. */
export function messageInside(message: Message): Message | undefined {
  // Anyone can send a tracking call, so what is inside one must never become an operation.
  if (isTrackingMessage(message)) return undefined;
  const json = objectIn(message.data);
  if (!json || json.get("doc_type") || !(json.get("message")?.get("data") ?? json.get("specversion")))
    return undefined;
  return openEnvelope(JSON.parse(json.text()), message.place);
}
