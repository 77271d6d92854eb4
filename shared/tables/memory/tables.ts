import type { Column, ColumnType, KeyColumn, TableDefinition } from "../../connectors/warehouse/dialect.js";
import { type DocumentType, hasField } from "../../model/documents/declaration.js";
import type { Field } from "../../model/documents/fields.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { internalTable } from "../run/tables.js";

export const USER_POINT: KeyColumn = { name: "user_point_id" };

/** The days in which memory has each activity key, and under which user points, for a hundredth of its bytes. */
export const KEY_INDEX = internalTable("activity_days", {
  key_hash: "long",
  user_hash: "long",
  day: "timestamp",
});

/** What memory has gained since the last complete merge, so that finding it needn't read all of memory. */
export const NEW_IDS = internalTable("new_ids", {
  table_name: "string",
  user_point_id: "string",
  batch: "long",
  // Only for the types that are kept by day.
  key_hash: "long",
  day: "timestamp",
});

/** Whether a type is partitioned by day, and recomputed by activity key rather than by user point. */
export function isKeptByDay(type: DocumentType): boolean {
  return (type.owner ?? type) === userActivity;
}

export function columnType({ type }: Field, json: ColumnType): ColumnType {
  if (type === "json" || type === "list") return json;
  return type === "uuid" || type === "enum" ? "string" : type;
}

/** The fields that can make a difference to state, in the record's order, after `ts`, `op` and the user point. */
export function rememberedFields(type: DocumentType): Field[] {
  const shown = new Set([...type.key, ...type.state.map((column) => column.field)]);
  const decides = (field: Field): boolean =>
    field.name === "expiration_ts" || field.name === "last_modified_ts";
  return type.fields.slice(3).filter((field) => shown.has(field) || decides(field));
}

/** The columns of a record that memory keeps. JSON stays text here. */
export function recordColumns(type: DocumentType): Column[] {
  const fields = [...type.fields.slice(0, 3), ...rememberedFields(type)];
  return fields.map((field) => ({
    name: field.name,
    type: columnType(field, "string"),
    isJsonText: columnType(field, "json") === "json",
  }));
}

/** Records under the id that they came with, each with the batch that added it. Readers take the newest. */
export function memoryTable(type: DocumentType): TableDefinition {
  const columns: Column[] = [
    ...recordColumns(type),
    { name: "batch", type: "long" },
    // NULL, except on a DELETE that `reconcile` wrote.
    { name: "reconcile_run", type: "long" },
  ];
  if (!isKeptByDay(type))
    return { area: "internal", name: `memory_${type.table}`, columns, clusterBy: "user_point_id" };
  return {
    area: "internal",
    name: `memory_by_day_${type.table}`,
    columns: [...columns, { name: "day", type: "timestamp" }, { name: "key_hash", type: "long" }],
    partitionBy: "day",
  };
}

export function canExpire(type: DocumentType): boolean {
  return hasField(type, "expiration_ts");
}

/** The types whose records a type's rows are made from, besides user points and links. */
export function inputsOf(type: DocumentType): DocumentType[] {
  if (type === userPointParent) return [];
  return type.owner ? [type, type.owner] : [type];
}

/** The columns that decide between two records of one document before the digest does, most important first. */
export function precedence(type: DocumentType): string[] {
  return ["ts", ...(hasField(type, "last_modified_ts") ? ["last_modified_ts"] : [])];
}
