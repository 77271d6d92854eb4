// Format 2 numbers memory's rows by batch, keeps activities and events by day, and has `links` for
// `ancestry` and `marks`. It is made from the warehouse alone, since the log's files may have expired.

import { messageOf } from "../../base/errors.js";
import { LastingError } from "../../base/lasting.js";
import { fragment } from "../../base/sql.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { dropTable, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { LINKS } from "../families/links.js";
import { updateLinks } from "../families/update-links.js";
import { MERGE, tableCheckpoint } from "../memory/checkpoints.js";
import { rebuildIndex } from "../memory/key-index.js";
import { asMemoryRows } from "../memory/statements.js";
import { isKeptByDay, memoryTable } from "../memory/tables.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { insertRows } from "../state/statements.js";
import { stateTable } from "../state/tables.js";
import type { Migration, MigrationStep } from "./migration.js";

const internal = (name: string): TableRef => ({ area: "internal", name });
const oldMemory = ({ table }: DocumentType): TableRef => internal(`memory_${table}`);
const MARKS = internal("marks");

async function exists(run: Run, { area, name }: TableRef): Promise<boolean> {
  return (await run.warehouse.listTables(area)).includes(name);
}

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
      await run.save(
        MERGE.update({ links_changed: 0 }),
        ...[LINKS.name, ...settled].map((table) => tableCheckpoint(table).update({ batch: 0 })),
      );
    },
  };
}

/** BigQuery can't partition a table in place, so a filled copy takes its name. */
function replaceByCopy(run: Run, type: DocumentType): MigrationStep[] {
  const { dialect, warehouse, runtime } = run;
  const table = stateTable(type);
  const copy = { ...table, name: `${table.name}_martsync_format_2` };
  const fill = async (): Promise<void> => {
    if (!(await exists(run, table))) return;
    await run.execute(dropTable(dialect, copy));
    await run.execute(createTable(dialect, copy));
    await run.execute(
      { step: `migrate_${table.name}`, sql: insertRows(dialect, type, copy, table) },
      table.name,
    );
    await warehouse.tables?.copyGrants(table, copy).catch((error: unknown) => {
      runtime.logger.warn(
        { event: "grants_not_copied", table: table.name },
        `${table.name} loses the grants that were made on the table itself: ${messageOf(error)}`,
      );
    });
  };
  const rename = async (): Promise<void> => {
    if (!(await exists(run, copy))) return;
    await run.execute(dropTable(dialect, table));
    const sql = fragment`ALTER TABLE ${dialect.table(copy)} RENAME TO ${dialect.identifier(table.name)}`;
    await run.execute({ step: `rename_${table.name}`, sql });
  };
  return [
    { name: `copy of ${table.name}`, apply: fill },
    { name: `name of ${table.name}`, apply: rename },
  ];
}

function cluster(run: Run, type: DocumentType): MigrationStep[] {
  const table = stateTable(type);
  const sql = run.dialect.clusterTable?.(table);
  if (sql === undefined) return [];
  const apply = async (): Promise<void> => {
    if (await exists(run, table)) await run.execute({ step: `cluster_${table.name}`, sql });
  };
  return [{ name: `clustering of ${table.name}`, apply }];
}

function steps(run: Run): MigrationStep[] {
  const { logged, selected } = run.runtime.selection;
  const byDay = logged.filter(isKeptByDay);
  const obsolete = [...byDay.map(oldMemory), MARKS, internal("ancestry")];
  return [
    ...logged.map((type) => copyMemory(run, type)),
    ...(byDay.length > 0
      ? [{ name: "index", apply: () => run.execute(rebuildIndex(run.dialect, byDay)) }]
      : []),
    setWatermarks(run),
    ...selected
      .filter(isKeptByDay)
      .flatMap((type) => (run.dialect.partitionTime ? replaceByCopy : cluster)(run, type)),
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

export const toFormat2: Migration = {
  steps,

  async bytes({ tables }, { logged, selected }) {
    if (!tables) return undefined;
    let total = 0;
    for (const type of logged)
      total += (await tables.bytes(oldMemory(type))) * (isKeptByDay(type) ? 1 + INDEX_SHARE : 1);
    for (const type of selected.filter(isKeptByDay)) total += await tables.bytes(stateTable(type));
    return Math.round(total);
  },

  async check({ warehouse, runtime }) {
    for (const type of runtime.selection.selected.filter(isKeptByDay)) {
      const restrictions = (await warehouse.tables?.restrictions(stateTable(type))) ?? [];
      if (restrictions.length === 0) continue;
      throw new LastingError(
        `format 2 replaces ${type.table} with a copy, which would show its readers everything, since it would lack ${restrictions.join(" and ")}. Take the readers' access away, remove those, merge, and put both back`,
      );
    }
  },
};
