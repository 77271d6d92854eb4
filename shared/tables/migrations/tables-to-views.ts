// Format 3 makes `user_activity` and `user_event` views. Their rows are copied into a base. They are under their
// survivors already, so the overlay starts empty, and what they don't reflect yet is left to the merge.

import { LastingError } from "../../base/lasting.js";
import { columnList } from "../../connectors/warehouse/columns.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { dropTable, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { inDays } from "../memory/days.js";
import { emptyTable } from "../memory/statements.js";
import { keepGrants, restoreGrants } from "../run/kept-grants.js";
import { PublicNames } from "../run/public-names.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { baseTables, overlayTable, stateTable, storedTables } from "../state/tables.js";
import { Publisher } from "../views/publisher.js";
import { exists, type MigrationStep } from "./migration.js";

/** Format 2's own migration renamed such a copy into place, and may have been stopped with the table gone. */
function copyOfFormat2({ table }: DocumentType): TableRef {
  return { area: "public", name: `${table}_martsync_format_2` };
}

async function sourceOf(run: Run, type: DocumentType): Promise<TableRef | undefined> {
  for (const table of [stateTable(type), copyOfFormat2(type)]) if (await exists(run, table)) return table;
  return undefined;
}

/** Throws if a view would show the table's readers more than the table does. */
export async function refuseIfRestricted(run: Run, type: DocumentType): Promise<void> {
  const source = await sourceOf(run, type);
  const restrictions = (source && (await run.warehouse.tables?.restrictions(source))) ?? [];
  if (restrictions.length === 0) return;
  throw new LastingError(
    `format 3 replaces the table ${type.table} with a view, which would show its readers everything, since the table has ${restrictions.join(" and ")}. ` +
      `Take the readers' access away, remove those, and merge. Then put them on the internal tables ${baseTables(
        run.dialect,
        type,
      )
        .map(({ name }) => name)
        .join(" and ")} or on the view, exempt martsync's own account from them, and give the access back`,
  );
}

async function fillBase(run: Run, type: DocumentType): Promise<void> {
  const { dialect } = run;
  const sql = sqlTemplate(dialect);
  const source = await sourceOf(run, type);
  // The merge makes a table that was dropped anew, from memory.
  if (!source) return;
  for (const table of storedTables(dialect, type)) await run.execute(createTable(dialect, table), type.table);
  for (const base of baseTables(dialect, type)) {
    const rows = sql`
      SELECT ${columnList(dialect, undefined, base.columns)} FROM ${source}
      WHERE ${base.days ? inDays(dialect, sql`"ts"`, base.days) : "TRUE"}`;
    await run.execute(emptyTable(dialect, base), type.table);
    await run.execute({ step: `migrate_${type.table}`, sql: dialect.addRows(base, rows) }, type.table);
  }
}

export function tableToViewSteps(run: Run, type: DocumentType): MigrationStep[] {
  const { dialect, warehouse } = run;
  const table = stateTable(type);
  const steps: Record<string, MigrationStep["apply"]> = {
    "base of": () => fillBase(run, type),
    async "grants of"() {
      // Again, since the copy may have taken hours.
      await refuseIfRestricted(run, type);
      if (await exists(run, table)) await keepGrants(run, table.name);
    },
    async "table of"() {
      await run.execute(dropTable(dialect, copyOfFormat2(type)));
      await run.execute(dropTable(dialect, table));
    },
    async "view of"() {
      if (!(await exists(run, overlayTable(type)))) return;
      await new Publisher(run, new PublicNames(run, await warehouse.listTables("public")), []).defineState(
        type,
      );
      await restoreGrants(run, [table.name]);
    },
  };
  return Object.entries(steps).map(([name, apply]) => ({ name: `${name} ${type.table}`, apply }));
}
