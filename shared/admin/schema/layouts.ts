// The ways in which the six fields of an operation can lie in an Avro datum, which carries no names or types.
import { ByteReader } from "../../base/avro/byte-reader.js";
import { BadInput } from "../../base/errors.js";
import { parseIsoTime } from "../../base/time.js";
import { findDocumentType, foldName } from "../../model/documents/registry.js";
import { asUuid, formatUuid, UUID_LENGTH } from "../../model/documents/values/uuid.js";

/** What each field may be. Bytes lie like a string, so only a UUID's 16 are told apart. */
const KINDS = {
  ts: ["long", "string"],
  doc_type: ["enum", "string"],
  ctx_id: ["string", "fixed", "bytes"],
  doc_id: ["string"],
  op: ["enum", "string"],
  value: ["string"],
} as const;

export type FieldName = keyof typeof KINDS;
export const FIELD_NAMES = Object.keys(KINDS) as FieldName[];

export interface FieldLayout {
  readonly name: FieldName;
  readonly kind: (typeof KINDS)[FieldName][number];
  /** Where null stands in its union. Absent for a field that is no union. */
  readonly nullAt?: 0 | 1;
}

export type Layout = readonly FieldLayout[];

/** A message's fields. An enum's is its index, and a null value is empty. */
export interface Reading {
  readonly ts: string;
  readonly doc_type: string | number;
  readonly ctx_id: string;
  readonly doc_id: string;
  readonly op: string | number;
  readonly value: string;
}

const MAX_ENUM_INDEX = 255;
const UUID_BYTES = 16;

/** Whether a text can be this field's. It is what tells two strings apart. */
const FITS: Record<FieldName, (text: string) => boolean> = {
  ts: (text) => /^-?\d+$/.test(text) || parseIsoTime(text) !== undefined,
  doc_type: (text) => findDocumentType(text) !== undefined || /^[A-Za-z]\w*$/.test(text),
  ctx_id: (text) => asUuid(text) !== undefined,
  doc_id: (text) => asUuid(text.slice(0, UUID_LENGTH)) !== undefined,
  op: (text) => ["update", "delete"].includes(foldName(text)),
  value: () => true,
};

function readText(reader: ByteReader, kind: FieldLayout["kind"]): string {
  if (kind === "long") return String(reader.long());
  if (kind === "string") return reader.string();
  const bytes = kind === "fixed" ? reader.bytes(UUID_BYTES) : reader.bytes();
  return bytes.length === UUID_BYTES ? formatUuid(bytes.toString("hex")) : "";
}

/** Nothing if the next bytes can't be this field. */
function readField(reader: ByteReader, { name, kind, nullAt }: FieldLayout): string | number | undefined {
  try {
    if (nullAt !== undefined) {
      const branch = reader.int();
      if (branch === nullAt) return name === "value" ? "" : undefined;
      if (branch !== 1 - nullAt) return undefined;
    }
    if (kind === "enum") {
      const index = reader.int();
      return index >= 0 && index <= MAX_ENUM_INDEX ? index : undefined;
    }
    const text = readText(reader, kind);
    return FITS[name](text) ? text : undefined;
  } catch (error) {
    if (error instanceof BadInput) return undefined;
    throw error;
  }
}

/** Nothing unless the layout explains every byte. */
export function readWith(layout: Layout, bytes: Buffer): Reading | undefined {
  const reader = new ByteReader(bytes);
  const reading: Partial<Record<FieldName, string | number>> = {};
  for (const field of layout) {
    reading[field.name] = readField(reader, field);
    if (reading[field.name] === undefined) return undefined;
  }
  return reader.remaining === 0 ? (reading as Reading) : undefined;
}

/** Every layout that explains every byte of this message. */
export function layoutsOf(bytes: Buffer): Layout[] {
  const reader = new ByteReader(bytes);
  function* extend(before: Layout, position: number): Generator<Layout> {
    if (before.length === FIELD_NAMES.length && position === bytes.length) yield before;
    for (const name of FIELD_NAMES.filter((name) => !before.some((field) => field.name === name)))
      for (const kind of KINDS[name])
        for (const nullAt of [undefined, 0, 1] as const) {
          const field = { name, kind, nullAt };
          reader.position = position;
          if (readField(reader, field) !== undefined) yield* extend([...before, field], reader.position);
        }
  }
  return [...extend([], 0)];
}

export function describeLayout(layout: Layout): string {
  const describe = ({ name, kind, nullAt }: FieldLayout): string =>
    `${name} (${nullAt === undefined ? kind : nullAt === 0 ? `null or ${kind}` : `${kind} or null`})`;
  return layout.map(describe).join(", ");
}
