import { fragment, type Sql } from "../../base/sql.js";
import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { LINKS } from "../families/links.js";
import { POSSIBLE_HISTORY, versionsTable } from "../history/tables.js";
import { MERGE } from "../memory/checkpoints.js";
import { rebuildIndex } from "../memory/key-index.js";
import { isKeptByDay, memoryTable, NEW_IDS } from "../memory/tables.js";
import { settledBatch } from "../memory/watermarks.js";
import type { Checkpoints } from "../run/checkpoints.js";
import { isErased, isNotErased } from "../run/erased-rows.js";
import { logTargets, type PurgeTarget, purgeTables, type RemovedRows } from "../run/erasures.js";
import type { Run } from "../run/run.js";
import { storedTables } from "../state/tables.js";
import { ownedTables } from "../views/changes.js";
import { rebuildStage } from "./rebuild.js";

/** A base's rows count as those of the view that users know. */
function labelOf({ area, name, isState }: TableDefinition): string {
  if (isState) return name.replace(/^base_|_outlying$/g, "");
  return area === "internal" ? "internal tables" : name;
}

function target(table: TableDefinition): PurgeTarget {
  return {
    label: labelOf(table),
    table,
    columns: table.columns,
  };
}

function oldestWatermark({ checkpoints, runtime }: Run): number {
  const batches = runtime.selection.selected.map((type) => settledBatch(checkpoints, type.table) ?? -1);
  return Math.min(Number.MAX_SAFE_INTEGER, ...batches);
}

/**
 * A warehouse that is behind on links may have an erased person in one family with someone who stays, now or
 * until lately. Their rows are then under the other's id, and only memory, which is about to go, says which they are.
 */
async function recomputeIfFamiliesPart(run: Run): Promise<void> {
  const { dialect } = run;
  const stays = (name: string): Sql => fragment`(${isNotErased(dialect, [{ name }])})`;
  const sql = sqlTemplate(dialect)`
    SELECT COUNT(*) AS "total" FROM ${LINKS}
    WHERE (${isErased(dialect, LINKS.columns)})
      AND (${stays("user_point_id")} OR ${stays("ancestor_id")} OR "reread_batch" > ${oldestWatermark(run)})`;
  const [found] = await queryRows(run.warehouse, { step: "find_parted_families", sql });
  if (Number(found?.[0]) > 0 && !rebuildStage(run)) await run.save(MERGE.update({ rebuild: "recompute" }));
}

export function replicationTargets(warehouse: Warehouse, checkpoints: Checkpoints): PurgeTarget[] {
  // Memory goes before state, which could otherwise be filled again from it.
  const tables = [
    ...DOCUMENT_TYPES.map(memoryTable),
    ...POSSIBLE_HISTORY.map(versionsTable),
    ...DOCUMENT_TYPES.flatMap((type) => storedTables(warehouse.dialect, type)),
    ...ownedTables(checkpoints),
    NEW_IDS,
    LINKS,
  ];
  return [...tables.map(target), ...logTargets({ warehouse }, DOCUMENT_TYPES)];
}

export async function purgeReplication(run: Run): Promise<RemovedRows> {
  await recomputeIfFamiliesPart(run);
  const removed = await purgeTables(run, replicationTargets(run.warehouse, run.checkpoints));
  // The index has only hashes, but would still say on which days they were active.
  const byDay = run.runtime.selection.logged.filter(isKeptByDay);
  if (byDay.length > 0) await run.execute(rebuildIndex(run.dialect, byDay));
  return removed;
}
