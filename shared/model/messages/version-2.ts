import { ByteReader } from "../../base/avro/byte-reader.js";
import type { Datum, InPlaceRecord } from "../../base/avro/datum-reader.js";
import { branchesOf, parseWriterSchema, type WriterSchema } from "../../base/avro/schema.js";
import { BadInput } from "../../base/errors.js";
import { toNumber } from "../../base/int64.js";
import { JsonNode } from "../../base/json/node.js";
import { Span, type Text } from "../../base/span.js";
import { formatUuid } from "../documents/values/uuid.js";
import { missingField, readJsonFields, type WireFields, type WireMembers } from "./wire-fields.js";

export const SCHEMA_SETTING = "replication.schema_file (--schema)";
const FIELDS = ["ts", "doc_type", "ctx_id", "doc_id", "op", "value"];

export function schemaMismatch(detail: string): BadInput {
  return new BadInput(
    "schema_mismatch",
    `the message doesn't fit the Version 2 schema: ${detail}; check ${SCHEMA_SETTING} or the topic's schema`,
  );
}

export function parseOperationSchema(text: string): WriterSchema {
  const schema = parseWriterSchema(text);
  const missing = FIELDS.filter((name) => !schema.fields.has(name));
  if (missing.length > 0) throw new BadInput("bad_avro", `the schema has no field ${missing.join(", ")}`);
  return schema;
}

/** Reads a message that must be exactly one datum. */
export function readDatum<T>(bytes: Buffer, read: (reader: ByteReader) => T): T {
  const reader = new ByteReader(bytes);
  let datum: T;
  try {
    datum = read(reader);
  } catch (error) {
    throw error instanceof BadInput ? schemaMismatch(error.message) : error;
  }
  if (reader.remaining > 0) throw schemaMismatch(`${reader.remaining} bytes are left over`);
  return datum;
}

function toJson(datum: Datum): string {
  if (typeof datum === "bigint") return String(datum);
  if (typeof datum !== "object" || datum === null) return JSON.stringify(datum);
  if (Buffer.isBuffer(datum)) return JSON.stringify(datum.toString("latin1"));
  if (Array.isArray(datum)) return `[${datum.map(toJson).join(",")}]`;
  const members = Object.entries(datum).map(([name, item]) => `${JSON.stringify(name)}:${toJson(item)}`);
  return `{${members.join(",")}}`;
}

function textOf(datum: Datum | Span | undefined): Text | undefined {
  if (datum === null || datum === undefined) return undefined;
  if (typeof datum === "string" || datum instanceof Span) return datum;
  return Buffer.isBuffer(datum) ? datum.toString() : toJson(datum);
}

function required(datum: InPlaceRecord, name: string): Text {
  const text = textOf(datum[name]);
  if (text === undefined) throw schemaMismatch(missingField(name).message);
  return text;
}

const UPDATE = Span.of("UPDATE");

/** Spares most messages the making of a string. */
function opOf(text: Text): string {
  return text instanceof Span && text.size === UPDATE.size && text.startsWith(UPDATE)
    ? "UPDATE"
    : String(text);
}

export function readBinaryFields(bytes: Buffer, schema: WriterSchema): WireFields {
  const datum = readDatum(bytes, schema.readInPlace);
  const context = datum.ctx_id;
  return {
    docType: String(required(datum, "doc_type")),
    docId: required(datum, "doc_id"),
    op: opOf(required(datum, "op")),
    ts: typeof datum.ts === "bigint" ? toNumber(datum.ts) : String(required(datum, "ts")),
    ctxId:
      Buffer.isBuffer(context) && context.length === 16
        ? formatUuid(context.toString("hex"))
        : (textOf(context) ?? ""),
    value: textOf(datum.value),
    binarySchema: schema,
  };
}

/** Reads Avro's JSON encoding, in which a union's value is wrapped in an object named for its branch. */
export function readJsonEncodedFields(members: WireMembers, schema: WriterSchema): WireFields {
  let valueIsBytes = false;
  const unwrapped = Object.entries(members).map(([name, node]) => {
    const type = schema.fields.get(name);
    if (!node || !type) return [name, node];
    let branch = type;
    if (type.typeName.startsWith("union")) {
      const [only, ...others] = node.entries(2);
      const named = branchesOf(type).find((candidate) => candidate.branchName === only?.[0]);
      if (only && named && others.length === 0) [node, branch] = [only[1], named];
    }
    if (name === "value") valueIsBytes = branch.typeName === "bytes";
    return [name, node];
  });
  const fields = readJsonFields(Object.fromEntries(unwrapped) as WireMembers);
  // That encoding spells bytes as one code point each.
  const spelled = valueIsBytes && fields.value instanceof JsonNode ? fields.value.scalar() : undefined;
  const value = spelled === undefined ? fields.value : Buffer.from(spelled, "latin1").toString();
  return { ...fields, ctxId: fields.ctxId ?? "", value };
}
