import { inChunks } from "../../base/chunks.js";
import { joined } from "../../base/sql.js";
import type { TableRef } from "./dialect.js";
import { sqlTemplate } from "./sql.js";
import { queryRows, type Warehouse } from "./warehouse.js";

const TABLES_PER_QUERY = 100;

/** The rows of tables that exist, under the names that `nameOf` gives them. */
export async function countTables<T extends TableRef>(
  warehouse: Warehouse,
  tables: readonly T[],
  nameOf: (table: T) => string,
): Promise<Map<string, number>> {
  const { dialect } = warehouse;
  const counts = new Map<string, number>();
  for (const some of inChunks(tables, TABLES_PER_QUERY)) {
    const selects = some.map(
      (table) => sqlTemplate(dialect)`
        SELECT ${dialect.string(nameOf(table))} AS "name", COUNT(*) AS "total" FROM ${table}`,
    );
    const rows = await queryRows(warehouse, { step: "count_rows", sql: joined(selects, "\nUNION ALL ") });
    for (const [name, total] of rows) counts.set(String(name), Number(total));
  }
  return counts;
}

/** Counts the rows of those tables of the public area that exist, by name. */
export async function countRows(
  warehouse: Warehouse,
  tables: readonly TableRef[],
): Promise<Map<string, number>> {
  const existing = await warehouse.listTables("public");
  const found = tables.filter(({ name }) => existing.includes(name));
  return countTables(warehouse, found, ({ name }) => name);
}
