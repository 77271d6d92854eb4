import type { WriterSchema } from "../../base/avro/schema.js";
import { BadInput } from "../../base/errors.js";
import { JsonNode } from "../../base/json/node.js";
import { parseJson, scanWholeJson, skipSpace } from "../../base/json/scan.js";
import type { Message } from "./message.js";
import { readBinaryFields, readJsonEncodedFields, SCHEMA_SETTING } from "./version-2.js";
import { readJsonFields, type WireFields, wireMembers } from "./wire-fields.js";

export const ENCODING_ATTRIBUTE = "googclient_schemaencoding";
const OPEN_OBJECT = 0x7b;

function noSchema(what: string): BadInput {
  return new BadInput(
    "no_schema",
    `${what}; set ${SCHEMA_SETTING}, or give the topic a schema. "martsync schema infer" works it out from these messages`,
  );
}

function startsWithFixed({ fields }: WriterSchema): boolean {
  const [first] = fields.values();
  return first?.typeName === "fixed";
}

/** The message as JSON, or nothing if it can only be binary. */
function jsonOf(message: Message, schema: WriterSchema | undefined): JsonNode | undefined {
  if (message.json) return message.json;
  if (message.attributes[ENCODING_ATTRIBUTE] === "BINARY") return undefined;
  const { data } = message;
  const bytes = data[0] === 0xef && data[1] === 0xbb && data[2] === 0xbf ? data.subarray(3) : data;
  const start = skipSpace(bytes, 0);
  if (bytes[start] !== OPEN_OBJECT) return undefined;
  // A leading brace is JSON, unless a UUID's own bytes come first. After whitespace it may be Avro, where a
  // string's length can look like a space.
  if (!schema || (start === 0 && !startsWithFixed(schema))) return parseJson(bytes, "the message");
  const node = scanWholeJson(bytes);
  return node instanceof JsonNode ? node : undefined;
}

function looksWrapped(value: JsonNode | undefined): boolean {
  const [only, ...others] = value?.entries(2) ?? [];
  return others.length === 0 && (only?.[0] === "string" || only?.[0] === "bytes");
}

/** Tells Version 1 from Version 2, and reads either. */
export function readWireFields(message: Message, schema: WriterSchema | undefined): WireFields {
  if (message.data.length === 0) throw new BadInput("bad_field", "the message is empty");
  const json = jsonOf(message, schema);
  if (!json) {
    if (!schema) throw noSchema("the message is not a JSON object, and Version 2 needs a schema");
    return readBinaryFields(message.data, schema);
  }
  const declared = message.attributes[ENCODING_ATTRIBUTE] === "JSON";
  const members = wireMembers(json);
  if (!declared && !members.ctx_id) return readJsonFields(members);
  if (schema) return readJsonEncodedFields(members, schema);
  if (declared || looksWrapped(members.value)) {
    throw noSchema("the message is in Avro's JSON encoding, which needs a schema");
  }
  return readJsonFields(members);
}
