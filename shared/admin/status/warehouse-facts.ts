import { DatabaseBusy } from "../../connectors/warehouse/duckdb/failures.js";
import { countRows } from "../../connectors/warehouse/row-counts.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { readMergeRuns } from "../../lake/merge-runs.js";
import { glance } from "../../runtime/glance.js";
import type { Runtime } from "../../runtime/runtime.js";
import { countEventRows } from "../../tables/events/row-counts.js";
import { MERGE } from "../../tables/memory/checkpoints.js";
import { mergeIsUnfinished } from "../../tables/memory/watermarks.js";
import { migrationNotice } from "../../tables/migrations/migrate.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { selectFingerprints } from "../../tables/run/progress-statements.js";
import { graceWarnings } from "../../tables/run/retention-grace.js";
import { stateTable } from "../../tables/state/tables.js";
import { readTableClocks } from "../../tables/views/table-clocks.js";
import { lostWarehouse, withFileFix } from "../lifecycle/warehouse-problems.js";
import type { MergedFolders } from "./arrivals.js";

// Long enough for a query or another status to finish.
const WAIT_SECONDS = 1.5;

export interface WarehouseFacts {
  /** By state table. */
  readonly rows: ReadonlyMap<string, number>;
  /** By `schema.table`. */
  readonly eventRows?: ReadonlyMap<string, number>;
  /** By record name. */
  readonly merged: ReadonlyMap<string, MergedFolders>;
  readonly mergedAt: string | null;
  /** By state table: the last merge that brought it up to date. */
  readonly tableClocks?: ReadonlyMap<string, string>;
  /** A merge is running, or stopped short. */
  readonly unfinished: boolean;
  /** Set while the warehouse is in an older format. */
  readonly migration?: string;
  /** Of each retention that can still be corrected. */
  readonly graces?: readonly string[];
  /** Who has the DuckDB file, if that is why nothing is known. */
  readonly heldBy?: string;
}

export const NO_FACTS: WarehouseFacts = {
  rows: new Map(),
  merged: new Map(),
  mergedAt: null,
  unfinished: false,
};

/** Throws a `FixableError` if the warehouse has lost the merges that the bucket records. */
export async function readWarehouseFacts(
  runtime: Runtime,
  waitSeconds = WAIT_SECONDS,
): Promise<WarehouseFacts> {
  // Read first, so that a merge that ends in between can't look like a loss. The bucket has checks of its own.
  const runs = await readMergeRuns(runtime.lake).catch(() => []);
  const facts = await askWarehouse(runtime, waitSeconds).catch(withFileFix(runtime));
  const recorded = runs.findLast(({ outcome }) => outcome === "complete");
  if (recorded && !facts.mergedAt && !facts.unfinished && !facts.heldBy)
    throw lostWarehouse(runtime, recorded.started_at);
  return facts;
}

async function askWarehouse(runtime: Runtime, waitSeconds: number): Promise<WarehouseFacts> {
  try {
    return await glance(runtime, (warehouse) => queryFacts(runtime, warehouse), {
      ifNone: NO_FACTS,
      waitSeconds,
    });
  } catch (error) {
    if (!(error instanceof DatabaseBusy)) throw error;
    return { ...NO_FACTS, heldBy: error.holder };
  }
}

async function queryFacts(runtime: Runtime, warehouse: Warehouse): Promise<WarehouseFacts> {
  const { dialect } = warehouse;
  const checkpoints = await readCheckpoints(warehouse);
  const rows = await countRows(warehouse, runtime.selection.selected.map(stateTable));
  if (checkpoints.rows.length === 0) return { ...NO_FACTS, rows };
  const merged = new Map<string, Map<string, number>>();
  for (const [name, folder, files] of await queryRows(warehouse, selectFingerprints(dialect))) {
    const folders = merged.get(String(name)) ?? new Map<string, number>();
    merged.set(String(name), folders.set(String(folder), Number(files)));
  }
  const unfinished = mergeIsUnfinished(checkpoints, runtime.selection);
  return {
    rows,
    eventRows: new Map(await countEventRows(warehouse)),
    merged,
    mergedAt: checkpoints.get(MERGE).finished_at ?? null,
    tableClocks: readTableClocks(checkpoints, runtime.selection.selected),
    unfinished,
    graces: graceWarnings(checkpoints, runtime.wallClock()),
    migration: await migrationNotice(runtime, warehouse, checkpoints),
  };
}
