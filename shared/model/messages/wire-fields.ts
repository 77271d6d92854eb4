import type { WriterSchema } from "../../base/avro/schema.js";
import { BadInput } from "../../base/errors.js";
import { MemberName } from "../../base/json/member-name.js";
import { type JsonNode, Kind } from "../../base/json/node.js";
import type { Text } from "../../base/span.js";
import { DOCUMENT_TYPES } from "../documents/registry.js";

/** An operation's fields as either version carries them, not yet checked. */
export interface WireFields {
  readonly ts: number | string;
  readonly docType: string;
  readonly docId: Text;
  readonly op: string;
  readonly ctxId: Text | undefined;
  readonly value: JsonNode | Text | undefined;
  /** The schema that it was read by, if it was binary. */
  readonly binarySchema?: WriterSchema;
}

export function missingField(name: string): BadInput {
  return new BadInput("bad_field", `the message has no ${name}, or it is not a string or a number`);
}

const NAMES = ["ts", "doc_type", "doc_id", "op", "value", "ctx_id"] as const;
const MEMBER_NAMES = NAMES.map(MemberName.of);
const DOC_TYPES = DOCUMENT_TYPES.map(({ docType }) => MemberName.of(docType));
const OPS = ["UPDATE", "DELETE"].map(MemberName.of);

export type WireMembers = Readonly<Record<(typeof NAMES)[number], JsonNode | undefined>>;

export function wireMembers(message: JsonNode): WireMembers {
  if (message.kind !== Kind.Object) throw new BadInput("bad_json", "a message must be a JSON object");
  const found = message.pick(MEMBER_NAMES);
  return {
    ts: found[0],
    doc_type: found[1],
    doc_id: found[2],
    op: found[3],
    value: found[4],
    ctx_id: found[5],
  };
}

function required<T>(text: T | undefined, name: string): T {
  if (text === undefined) throw missingField(name);
  return text;
}

export function readJsonFields({ ts, doc_type, doc_id, op, value, ctx_id }: WireMembers): WireFields {
  return {
    docType: required(doc_type?.scalarAmong(DOC_TYPES), "doc_type"),
    docId: required(doc_id?.scalarInPlace(), "doc_id"),
    op: required(op?.scalarAmong(OPS), "op"),
    ts: ts?.digits() ?? required(ts?.scalar(), "ts"),
    ctxId: ctx_id?.scalar(),
    value,
  };
}
