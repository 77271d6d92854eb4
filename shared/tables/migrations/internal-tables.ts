// Format 3 gives the internal tables other columns. Each step makes a table anew from itself, in one statement.
import type { Sql } from "../../base/sql.js";
import { columnList } from "../../connectors/warehouse/columns.js";
import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import { LINKS } from "../families/links.js";
import { idHashes } from "../history/statements.js";
import { POSSIBLE_HISTORY, versionsTable } from "../history/tables.js";
import { MERGE } from "../memory/checkpoints.js";
import { isKeptByDay, KEY_INDEX, memoryTable, NEW_IDS } from "../memory/tables.js";
import { settledBatch, unsettle } from "../memory/watermarks.js";
import type { Run } from "../run/run.js";
import { hasColumn, type MigrationStep } from "./migration.js";

async function replace(run: Run, table: TableDefinition, select: Sql): Promise<void> {
  await run.execute({ step: `migrate_${table.name}`, sql: run.dialect.replaceTable(table, select) });
}

/** Format 2 left the pairs of a long line of merges to be worked out by each reader. The next merge stores its relays. */
async function addRelays(run: Run): Promise<void> {
  const { dialect } = run;
  const sql = sqlTemplate(dialect);
  if (!(await hasColumn(run, LINKS, "chain_id"))) return;
  const chains = sql`SELECT DISTINCT 1 AS "found" FROM ${LINKS} WHERE "chain_id" IS NOT NULL`;
  if ((await queryRows(run.warehouse, { step: "find_chains", sql: chains })).length > 0)
    await run.save(...unsettle([LINKS.name]));
  const values = LINKS.columns.map(({ name }) =>
    name === "relay" ? sql`FALSE AS "relay"` : dialect.identifier(name),
  );
  await replace(run, LINKS, sql`SELECT ${values} FROM ${LINKS}`);
}

/** New activity keys were known by their batch in the index. Those that a table doesn't reflect yet are listed instead. */
async function listNewKeys(run: Run): Promise<void> {
  const { dialect, checkpoints } = run;
  const sql = sqlTemplate(dialect);
  const { logged, selected } = run.runtime.selection;
  if (await hasColumn(run, NEW_IDS, "key_hash")) return;
  const settled = Math.min(
    ...selected.filter(isKeptByDay).flatMap(({ table }) => settledBatch(checkpoints, table) ?? []),
  );
  const behind = settled < checkpoints.get(MERGE).batch ? logged.filter(isKeptByDay) : [];
  const listed = sql`
    SELECT "table_name", "user_point_id", "batch", CAST(NULL AS BIGINT) AS "key_hash", ${dialect.fromMicros(sql`CAST(NULL AS BIGINT)`)} AS "day"
    FROM ${NEW_IDS}`;
  const keys = behind.map(
    (type) => sql`
      SELECT DISTINCT ${dialect.string(type.table)}, "user_point_id", "batch", "key_hash", "day"
      FROM ${memoryTable(type)} WHERE "batch" > ${settled}`,
  );
  await replace(run, NEW_IDS, unionAll([listed, ...keys]));
}

async function narrowIndex(run: Run): Promise<void> {
  const columns = columnList(run.dialect, undefined, KEY_INDEX.columns);
  if (await hasColumn(run, KEY_INDEX, "batch"))
    await replace(run, KEY_INDEX, sqlTemplate(run.dialect)`SELECT DISTINCT ${columns} FROM ${KEY_INDEX}`);
}

async function hashVersionIds(run: Run): Promise<void> {
  const existing = await run.warehouse.listTables("internal");
  for (const table of POSSIBLE_HISTORY.map(versionsTable)) {
    if (existing.includes(table.name) && !(await hasColumn(run, table, "id_hash_1")))
      await replace(
        run,
        table,
        sqlTemplate(run.dialect)`SELECT v.*, ${idHashes(run.dialect)} FROM ${table} AS v`,
      );
  }
}

export function internalTableSteps(run: Run): MigrationStep[] {
  return [
    { name: "relays", apply: () => addRelays(run) },
    { name: "new keys", apply: () => listNewKeys(run) },
    { name: "index columns", apply: () => narrowIndex(run) },
    { name: "versions", apply: () => hashVersionIds(run) },
  ];
}
