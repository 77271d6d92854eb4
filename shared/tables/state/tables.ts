import type { Dialect, TableDefinition } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { DAILY, type DayRange, OUTLYING } from "../memory/days.js";
import { columnType, isKeptByDay } from "../memory/tables.js";
import { internalTable } from "../run/tables.js";

/** What users query. For a type that is kept by day, it is a view of a base and an overlay. */
export function stateTable(type: DocumentType): TableDefinition {
  const columns = type.state.map(({ name, field }) => ({ name, type: columnType(field, "json") }));
  return { area: "public", name: type.table, columns, clusterBy: type.clusterBy, isState: true };
}

/** A table in which the merge writes a type's rows. */
export interface BaseTable extends TableDefinition {
  /** The times that it holds, if not all. */
  readonly days?: readonly DayRange[];
}

/**
 * A base has each activity or event under the id that was its survivor when its key last changed. Where partitions
 * are limited, the rows outside the ten daily years lie in a second table, which comes first.
 */
export function baseTables({ limitsPartitions }: Dialect, type: DocumentType): BaseTable[] {
  const state = stateTable(type);
  if (!isKeptByDay(type)) return [state];
  const base = { ...state, area: "internal", name: `base_${type.table}`, partitionBy: "ts" } as const;
  if (!limitsPartitions) return [base];
  return [
    { ...base, name: `${base.name}_outlying`, partitionBy: undefined, clusterBy: "ts", days: OUTLYING },
    { ...base, days: DAILY },
  ];
}

/** What has become of the ids in a base. Each type has its own, which changes only after that base has. */
export function overlayTable({ table }: DocumentType): TableDefinition {
  return internalTable(`overlay_${table}`, {
    user_point_id: "string",
    survivor_id: "string",
    family_deleted_ts: "timestamp",
  });
}

/** Every table that a type's state is stored in. */
export function storedTables(dialect: Dialect, type: DocumentType): TableDefinition[] {
  return [...baseTables(dialect, type), ...(isKeptByDay(type) ? [overlayTable(type)] : [])];
}

/** The state columns that identify a row. */
export function stateKey(type: DocumentType): { name: string; nullable: boolean }[] {
  return type.state
    .filter(({ name, field, compute }) => name === "user_point_id" || (!compute && type.key.includes(field)))
    .map(({ name, field }) => ({ name, nullable: field.nullable }));
}
