import type { ColumnType, Dialect, TableDefinition } from "../../connectors/warehouse/dialect.js";
import type { Statement } from "../../connectors/warehouse/sql.js";

export function internalTable(
  name: string,
  columns: Record<string, ColumnType>,
  clusterBy?: string,
): TableDefinition {
  return {
    area: "internal",
    name,
    columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
    clusterBy,
  };
}

export const META = internalTable("meta", { name: "string", value: "string" });

/** Progress. A row lists, as a JSON array, some files of one hour folder. `record_name` is the key of whose progress it is. */
export const MERGED_FILES = internalTable(
  "merged_files",
  { record_name: "string", folder: "string", file_count: "long", checksum: "long", files: "string" },
  "folder",
);

export function createTable(dialect: Dialect, table: TableDefinition): Statement {
  return { step: `create_${table.name}`, sql: dialect.createTable(table) };
}
