// Since format 2, memory's rows are numbered by batch, activities and events are kept by day, and `links` stands for
// `ancestry` and `marks`. These are made from the warehouse alone, since the log's files may have expired.

import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { dropTable, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Selection } from "../../model/documents/registry.js";
import { LINKS } from "../families/links.js";
import { updateLinks } from "../families/update-links.js";
import { tableCheckpoint } from "../memory/checkpoints.js";
import { rebuildIndex } from "../memory/key-index.js";
import { asMemoryRows } from "../memory/statements.js";
import { isKeptByDay, memoryTable } from "../memory/tables.js";
import type { Run } from "../run/run.js";
import { type Bytes, exists, internal, type MigrationStep } from "./migration.js";

const oldMemory = ({ table }: DocumentType): TableRef => internal(`memory_${table}`);
const MARKS = internal("marks");

function copyMemory(run: Run, type: DocumentType): MigrationStep {
  const { dialect } = run;
  return {
    name: `memory of ${type.table}`,
    async apply() {
      if (!(await exists(run, oldMemory(type)))) return;
      const rows = asMemoryRows(dialect, type, sqlTemplate(dialect)`SELECT * FROM ${oldMemory(type)}`, 0);
      await run.execute(
        { step: `migrate_memory_${type.table}`, sql: dialect.replaceTable(memoryTable(type), rows) },
        type.table,
      );
    },
  };
}

/** State that an unfinished merge had left marked is recomputed whole. The rest is taken as it is. */
function setWatermarks(run: Run): MigrationStep {
  return {
    name: "links",
    async apply() {
      await updateLinks(run, undefined, async () => 0);
      const sql = sqlTemplate(run.dialect)`SELECT DISTINCT "scope" FROM ${MARKS}`;
      const marked = (await exists(run, MARKS))
        ? (await queryRows(run.warehouse, { step: "read_marks", sql })).flat()
        : [];
      const settled = run.runtime.selection.selected
        .map(({ table }) => table)
        .filter((table) => !marked.includes(table) && !marked.includes("links"));
      await run.save(...[LINKS.name, ...settled].map((table) => tableCheckpoint(table).update({ batch: 0 })));
    },
  };
}

export function stepsFromFormat1(run: Run): MigrationStep[] {
  const { logged } = run.runtime.selection;
  const byDay = logged.filter(isKeptByDay);
  const obsolete = [...byDay.map(oldMemory), MARKS, internal("ancestry")];
  return [
    ...logged.map((type) => copyMemory(run, type)),
    ...(byDay.length > 0
      ? [{ name: "index", apply: () => run.execute(rebuildIndex(run.dialect, byDay)) }]
      : []),
    setWatermarks(run),
    {
      name: "old tables",
      async apply() {
        for (const table of obsolete) await run.execute(dropTable(run.dialect, table));
      },
    },
  ];
}

// The index reads the ids, days and hashes of the new memory.
const INDEX_SHARE = 0.2;

export async function bytesFromFormat1(bytes: Bytes, { logged }: Selection): Promise<number> {
  let total = 0;
  for (const type of logged)
    total += (await bytes(oldMemory(type))) * (isKeptByDay(type) ? 1 + INDEX_SHARE : 1);
  return total;
}
