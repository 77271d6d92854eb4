// A column's type as ZetaSQL gives it, as DuckDB stores it, and as BigQuery counts its bytes.
import { duckdbDialect } from "../../shared/connectors/warehouse/duckdb/dialect.js";
import type { Field } from "../../shared/model/documents/fields.js";

export interface SqlType {
  readonly typeKind: string;
  readonly arrayType?: { readonly elementType: SqlType };
  readonly structType?: { readonly field: readonly { fieldName: string; fieldType: SqlType }[] };
}

export interface Column {
  readonly name: string;
  readonly type: SqlType;
}

export const quote = duckdbDialect.identifier;

type Scalar = readonly [stored: string, bytes: number | ((value: string) => string)];

const SCALARS: Record<string, Scalar> = {
  TYPE_INT64: ["BIGINT", 8],
  TYPE_DOUBLE: ["DOUBLE", 8],
  TYPE_TIMESTAMP: ["TIMESTAMP", 8],
  TYPE_DATE: ["DATE", 8],
  TYPE_BOOL: ["BOOLEAN", 1],
  TYPE_STRING: ["VARCHAR", (value) => `2 + strlen(${value})`],
  TYPE_BYTES: ["BLOB", (value) => `2 + octet_length(${value})`],
  TYPE_JSON: ["JSON", (value) => `strlen(${value})`],
};

function scalar({ typeKind }: SqlType): Scalar {
  const known = SCALARS[typeKind];
  if (!known) throw new Error(`the meter doesn't know the size of ${typeKind}`);
  return known;
}

export function storedType(type: SqlType): string {
  if (type.arrayType) return `${storedType(type.arrayType.elementType)}[]`;
  const fields = type.structType?.field.map(
    (item) => `${quote(item.fieldName)} ${storedType(item.fieldType)}`,
  );
  return fields ? `STRUCT(${fields.join(", ")})` : scalar(type)[0];
}

/** DuckDB's SQL for a value's logical bytes. NULL has none. */
export function logicalBytes(value: string, type: SqlType): string {
  if (type.arrayType) {
    const each = logicalBytes("item", type.arrayType.elementType);
    return `coalesce(list_sum(list_transform(${value}, lambda item: ${each})), 0)`;
  }
  if (type.structType) {
    const { field } = type.structType;
    return field.map((item) => logicalBytes(`${value}.${quote(item.fieldName)}`, item.fieldType)).join(" + ");
  }
  const [, bytes] = scalar(type);
  return typeof bytes === "number" ? `if(${value} IS NULL, 0, ${bytes})` : `coalesce(${bytes(value)}, 0)`;
}

const AVRO_KINDS: Record<string, string> = { long: "INT64", timestamp: "TIMESTAMP", boolean: "BOOL" };

/** As an external table shows a field of an Avro file. */
export function logColumn({ name, type, items }: Field): Column {
  if (!items) return { name, type: { typeKind: `TYPE_${AVRO_KINDS[type] ?? "STRING"}` } };
  const field = items.map((item) => ({ fieldName: item.name, fieldType: logColumn(item).type }));
  const elementType = { typeKind: "TYPE_STRUCT", structType: { field } };
  return { name, type: { typeKind: "TYPE_ARRAY", arrayType: { elementType } } };
}
