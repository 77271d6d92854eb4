// The way back from a record to the message that gives it.

import { BadInput } from "../../base/errors.js";
import { JsonNode, Kind } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { formatMicros } from "../../base/time.js";
import { createDecoder } from "../../ingest/operations/decoder.js";
import { recordOf } from "../../lake/entries.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { FieldValue, LogRecord } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import { NO_ATTRIBUTES } from "../../model/messages/message.js";
import { toVersion1 } from "../../model/messages/version-1.js";
import type { WireFields } from "../../model/messages/wire-fields.js";

export interface RecordMessage {
  readonly fields: WireFields;
  /** Whether reading it gives the record again. Another writer's record may hold more than its `data` says. */
  readonly exact: boolean;
}

function property(value: FieldValue, isTime: boolean): FieldValue | number {
  if (typeof value !== "bigint") return value;
  if (!isTime) return String(value);
  return value % 1000n === 0n ? Number(value / 1000n) : formatMicros(value);
}

/** A type that keeps its whole value has `data`. Any other reads each field from the property of its name. */
function valueText(type: DocumentType, record: LogRecord): string | undefined {
  if ("data" in record) return (record.data as string | null) ?? undefined;
  const properties = type.fields
    .slice(3)
    .filter((field) => !type.key.includes(field) && (record[field.name] ?? null) !== null)
    .map(({ name, type }) => [`$${name}`, property(record[name] ?? null, type === "timestamp")]);
  return JSON.stringify(Object.fromEntries(properties));
}

/** The forms to try, best first. As a string, a value is one level less deep and keeps its outer spaces. */
function valueForms(text: string | undefined): WireFields["value"][] {
  if (text === undefined) return [undefined];
  const node = scanWholeJson(Buffer.from(text));
  return node instanceof JsonNode && node.kind !== Kind.String ? [node, text, undefined] : [text, undefined];
}

export function recordMessages(
  prefixes: TechnicalIdPrefixes,
): (type: DocumentType, record: LogRecord) => RecordMessage {
  const logged = DOCUMENT_TYPES.filter((type) => type.fromOperation);
  const decode = createDecoder({ logged, prefixes, schema: undefined, clock: () => Infinity });

  return (type, record) => {
    const own = type.unmap?.(record, prefixes);
    const key = own?.id ?? type.key.map(({ name }) => record[name] ?? "");
    const text = record.op === "DELETE" ? undefined : (own?.value ?? valueText(type, record));
    const ts = record.ts as bigint;
    const head = {
      ts: String(ts % 1000n === 0n ? ts / 1000n : ts),
      docType: type.docType,
      docId: [record.user_point_id, ...key].join(":"),
      op: String(record.op),
      ctxId: undefined,
    };
    for (const value of valueForms(text)) {
      const fields = { ...head, value };
      try {
        const [entry] = decode({ data: toVersion1(fields), attributes: NO_ATTRIBUTES, place: {} });
        const again = entry && recordOf(entry.record);
        return { fields, exact: Object.keys(record).every((name) => again?.[name] === record[name]) };
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
      }
    }
    // It still goes, and the other side keeps it as a dead letter.
    return { fields: { ...head, value: text }, exact: false };
  };
}
