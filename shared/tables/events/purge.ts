import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { trackingEvent } from "../../model/calls/record.js";
import { logTargets, type PurgeTarget, purgeTables, type RemovedRows } from "../run/erasures.js";
import type { Run } from "../run/run.js";
import { GRACE_TABLES } from "./grace-tables.js";
import { EVENT_COLUMNS, listEventTables, qualifiedName } from "./tables.js";

export async function eventTargets(warehouse: Warehouse): Promise<PurgeTarget[]> {
  const tables = await listEventTables(warehouse);
  return [
    ...logTargets({ warehouse }, [trackingEvent]),
    ...GRACE_TABLES.map((table) => ({ label: "internal tables", table, columns: table.columns })),
    ...tables.map((table) => ({
      label: qualifiedName(table),
      table,
      columns: EVENT_COLUMNS,
      standsAlone: true,
    })),
  ];
}

export async function purgeEvents(run: Run): Promise<RemovedRows> {
  return purgeTables(run, await eventTargets(run.warehouse));
}
