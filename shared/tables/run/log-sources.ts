import { logTable, type TableRef } from "../../connectors/warehouse/dialect.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { RecordType } from "../../model/documents/fields.js";

/** Those of these types that lack the table through which a view reads their log. */
export async function typesWithoutSource<Type extends RecordType>(
  warehouse: Pick<Warehouse, "logs" | "listTables">,
  types: readonly Type[],
): Promise<Type[]> {
  const sourceOf = (type: Type): TableRef => warehouse.logs.liveSource?.(type) ?? logTable(type);
  const existing = types[0] ? await warehouse.listTables(sourceOf(types[0]).area) : [];
  return types.filter((type) => !existing.includes(sourceOf(type).name));
}
