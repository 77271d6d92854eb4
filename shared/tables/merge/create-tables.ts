import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { NEW_TABLE, tableCheckpoint } from "../memory/checkpoints.js";
import { isKeptByDay } from "../memory/tables.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { storedTables } from "../state/tables.js";
import type { Publisher } from "../views/publisher.js";

/** Makes the tables and views of state that are missing. Returns the types that have only new, empty tables. */
export async function createStateTables(
  run: Run,
  existing: readonly string[],
  publisher: Publisher,
): Promise<Set<DocumentType>> {
  const { dialect, runtime, warehouse } = run;
  const { selected } = runtime.selection;
  const internal = selected.some(isKeptByDay) ? await warehouse.listTables("internal") : [];
  const missingOf = (type: DocumentType): TableDefinition[] =>
    storedTables(dialect, type).filter(
      ({ area, name }) => !(area === "public" ? existing : internal).includes(name),
    );
  const isNew = (type: DocumentType): boolean =>
    missingOf(type).length === storedTables(dialect, type).length;
  const lacking = selected.filter((type) => missingOf(type).length > 0);
  // First, so that a table which was dropped fills again from memory whenever this run ends.
  await run.save(
    ...lacking.map((type) =>
      tableCheckpoint(type.table).update({ batch: isNew(type) ? NEW_TABLE : undefined }),
    ),
  );
  const due = selected.filter((type) => lacking.includes(type) || !existing.includes(type.table));
  await run.forEachTable(due, (type) =>
    run.attempt(type.table, async () => {
      for (const table of missingOf(type)) await run.execute(createTable(dialect, table), type.table);
      if (isKeptByDay(type)) await publisher.defineState(type);
    }),
  );
  return new Set(lacking.filter(isNew));
}
