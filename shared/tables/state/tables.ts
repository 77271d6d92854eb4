import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { columnType, isKeptByDay } from "../memory/tables.js";

export function stateTable(type: DocumentType): TableDefinition {
  const columns = type.state.map(({ name, field }) => ({ name, type: columnType(field, "json") }));
  const table: TableDefinition = { area: "public", name: type.table, columns, clusterBy: type.clusterBy };
  return isKeptByDay(type) ? { ...table, partitionBy: "ts", partitionedByWriter: true } : table;
}

/** The state columns that identify a row. */
export function stateKey(type: DocumentType): { name: string; nullable: boolean }[] {
  return type.state
    .filter(({ name, field, compute }) => name === "user_point_id" || (!compute && type.key.includes(field)))
    .map(({ name, field }) => ({ name, nullable: field.nullable }));
}
