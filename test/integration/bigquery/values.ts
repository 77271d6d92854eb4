// ZetaSQL's types and values, as SQL and as BigQuery's API gives them.
import type { Row, SchemaField } from "../../../shared/connectors/warehouse/bigquery/api.js";
import type { Proto, Relation } from "./zetasql.js";

const SQL_NAMES = { DOUBLE: "FLOAT64" };
const API_NAMES = { INT64: "INTEGER", DOUBLE: "FLOAT", BOOL: "BOOLEAN", STRUCT: "RECORD" };

const kindOf = (type: Proto): string => type.typeKind.replace("TYPE_", "");

export const isNull = (value: Proto) => Object.keys(value).length === 0;

/** For the types that martsync's tables have. */
export const sqlType = (type: Proto): string => SQL_NAMES[kindOf(type)] ?? kindOf(type);

function apiField(name: string, type: Proto): SchemaField {
  if (type.arrayType) return { ...apiField(name, type.arrayType.elementType), mode: "REPEATED" };
  const fields = type.structType?.field.map(({ fieldName, fieldType }) => apiField(fieldName, fieldType));
  return { name, type: API_NAMES[kindOf(type)] ?? kindOf(type), mode: "NULLABLE", fields };
}

/** Billionths, in little-endian two's complement. */
function numericText(bytes: Buffer) {
  const scaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`));
  return String(scaled).replace(/\d+/, (digits) => digits.padStart(10, "0").replace(/\d{9}$/, ".$&"));
}

function apiValue(value: Proto): unknown {
  if (isNull(value)) return null;
  if (value.arrayValue) return (value.arrayValue.element ?? []).map((element) => ({ v: apiValue(element) }));
  if (value.structValue) return apiRow(value.structValue.field);
  if (value.bytesValue) return value.bytesValue.toString("base64");
  if (value.numericValue) return numericText(value.numericValue);
  if ("dateValue" in value) return new Date(value.dateValue * 86_400_000).toISOString().slice(0, 10);
  if (!value.timestampValue) return String(Object.values(value)[0]);
  const { seconds = 0, nanos = 0 } = value.timestampValue;
  return String(BigInt(seconds) * 1_000_000n + BigInt(Math.floor(nanos / 1000)));
}

function apiRow(cells: Proto[]): Row {
  return { f: cells.map((cell) => ({ v: apiValue(cell) })) };
}

export function apiResult({ columns, rows }: Relation) {
  return {
    fields: columns.map(({ name, type }, i) => apiField(name || `f${i}_`, type)),
    rows: rows.map(apiRow),
  };
}
