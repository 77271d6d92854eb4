import type { WriterSchema } from "../../base/avro/schema.js";
import { BadInput, excerpt } from "../../base/errors.js";
import { MAX_MESSAGE_BYTES } from "../../base/limits.js";
import { Span, type Text } from "../../base/span.js";
import type { Clock } from "../../base/time.js";
import { type Entry, EntryList } from "../../lake/entries.js";
import type { DocumentType, Operation } from "../../model/documents/declaration.js";
import type { Draft, Op } from "../../model/documents/fields.js";
import { findDocumentType, foldName } from "../../model/documents/registry.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { DocId } from "../../model/documents/values/doc-id.js";
import { DocumentValue } from "../../model/documents/values/document-value.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import { operationTimes } from "../../model/documents/values/times.js";
import { asUuid, isLowerCaseUuid } from "../../model/documents/values/uuid.js";
import type { Message } from "../../model/messages/message.js";
import { schemaMismatch } from "../../model/messages/version-2.js";
import type { WireFields } from "../../model/messages/wire-fields.js";
import { readWireFields } from "../../model/messages/wire-format.js";
import { logRecordTypeOf, readLogRecord } from "./log-record-input.js";
import type { OpEvidence } from "./op-evidence.js";

export interface DecoderOptions {
  readonly logged: readonly DocumentType[];
  readonly prefixes: TechnicalIdPrefixes;
  readonly schema: WriterSchema | undefined;
  readonly clock: Clock;
  readonly evidence?: OpEvidence;
}

/** Turns a message into its log records: none when it is filtered. Throws `BadInput` for a dead letter. */
export type Decoder = (message: Message) => readonly Entry[];

function parseOp(text: string): Op {
  if (text === "UPDATE" || text === "DELETE") return text;
  const folded = foldName(text).toUpperCase();
  if (folded === "UPDATE" || folded === "DELETE") return folded;
  throw new BadInput("bad_field", `op must be UPDATE or DELETE, but is ${excerpt(text)}`);
}

function plainlyAgree(ctxId: Text, docId: Text): boolean {
  return ctxId instanceof Span && docId instanceof Span && isLowerCaseUuid(ctxId) && docId.startsWith(ctxId);
}

/** A wrong schema can decode without error, so the fields must agree with each other. */
function crossCheck(fields: WireFields, type: DocumentType | undefined, attribute: string | undefined): void {
  if (attribute !== undefined && attribute !== fields.docType && findDocumentType(attribute) !== type) {
    const detail = `doc_type is ${excerpt(fields.docType)} but its attribute is ${excerpt(attribute)}`;
    throw fields.ctxId === undefined ? new BadInput("bad_field", detail) : schemaMismatch(detail);
  }
  if (fields.ctxId === undefined) return;
  if (plainlyAgree(fields.ctxId, fields.docId)) return;
  const context = asUuid(String(fields.ctxId));
  if (!context) throw schemaMismatch("ctx_id is not a UUID");
  if (type !== userPointParent && String(fields.docId).slice(0, context.length).toLowerCase() !== context) {
    throw schemaMismatch("doc_id doesn't start with ctx_id");
  }
}

export function createDecoder({ logged, prefixes, schema, clock, evidence }: DecoderOptions): Decoder {
  const readTime = operationTimes(clock);
  const derivedTypes = new Map(
    logged.map((type) => [type, logged.filter((other) => other.owner === type && other.fromOwner)]),
  );

  function map(
    type: DocumentType,
    derived: readonly DocumentType[],
    fields: WireFields,
    op: Op,
    value: WireFields["value"],
    size: number,
  ): Entry[] {
    const ts = readTime(fields.ts);
    const id = new DocId(fields.docId);
    const operation: Operation = {
      ts,
      op,
      user_point_id: id.uuid("user_point_id"),
      id,
      value: DocumentValue.read(value, type.valueStyle, ts),
      prefixes,
    };
    const record = type.fromOperation?.(operation) as Draft;
    id.end();
    const list = new EntryList(size, { type, record });
    for (const type of derived) {
      for (const child of type.fromOwner?.(operation, record) ?? []) list.add({ type, record: child });
    }
    return list.entries;
  }

  function decodeOperation(message: Message): readonly Entry[] {
    const fields = readWireFields(message, message.schema ?? schema);
    const type = findDocumentType(fields.docType);
    crossCheck(fields, type, message.attributes.doc_type);
    if (!type?.fromOperation) {
      throw new BadInput(
        "unknown_type",
        `doc_type ${excerpt(fields.docType)} is not one that this version knows`,
      );
    }
    const derived = derivedTypes.get(type);
    if (!derived) return [];
    const op = parseOp(fields.op);
    if (fields.binarySchema)
      evidence?.see(fields.binarySchema, message.schema !== undefined, op, fields.value);
    try {
      return map(type, derived, fields, op, fields.value, message.data.length);
    } catch (error) {
      // A DELETE with a bad value is decoded without it. Dead-lettering it would leave a deleted row in state.
      if (op !== "DELETE" || !(error instanceof BadInput)) throw error;
      return map(type, derived, fields, op, undefined, message.data.length);
    }
  }

  return (message) => {
    if (message.problem) throw message.problem;
    if (message.data.length > MAX_MESSAGE_BYTES) {
      throw new BadInput("too_large", `the message has ${message.data.length} bytes; the limit is 10 MB`);
    }
    const type = message.schema && logRecordTypeOf(message.schema, message.place.file);
    if (!type || !message.schema) return decodeOperation(message);
    if (!derivedTypes.has(type)) return [];
    const record = readLogRecord(message.data, message.schema, type, clock());
    return new EntryList(message.data.length, { type, record }).entries;
  };
}
