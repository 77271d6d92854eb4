import { existsSync } from "node:fs";
import type { Warehouse } from "../connectors/warehouse/warehouse.js";
import { type Runtime, withWarehouse } from "./runtime.js";

/**
 * Reads from the warehouse without making a DuckDB file, as opening one would: then the answer is `ifNone`.
 * With `waitSeconds`, a file that stays in use for longer throws `DatabaseBusy`.
 */
export async function glance<T>(
  runtime: Runtime,
  read: (warehouse: Warehouse) => Promise<T>,
  { ifNone, waitSeconds }: { readonly ifNone: T; readonly waitSeconds?: number },
): Promise<T> {
  const settings = runtime.config.warehouse;
  if (settings.type !== "duckdb") return withWarehouse(runtime, read);
  if (!existsSync(settings.path)) return ifNone;
  const { openDuckDb } = await import("../connectors/warehouse/duckdb/driver.js");
  return withWarehouse({ ...runtime, openWarehouse: () => openDuckDb(settings, runtime, waitSeconds) }, read);
}
