import { basename, extname } from "node:path";
import type * as z from "zod";
import type { WarehouseSettings } from "../../connectors/warehouse/registry.js";
import { rulesOf } from "../../model/calls/rules.js";
import type { EventsSettings } from "../../model/calls/settings.js";

function reservedSchemas(warehouse: WarehouseSettings): string[] {
  switch (warehouse.type) {
    case "duckdb": {
      // DuckDB can't tell a schema from a database of the same name.
      const databases = [basename(warehouse.path, extname(warehouse.path)), "system", "temp"];
      return ["main", "martsync_internal", "pg_catalog", ...databases];
    }
    case "bigquery":
      return [warehouse.dataset, warehouse.internal_dataset];
    default:
      return [warehouse.schema, warehouse.internal_schema];
  }
}

/** Callers choose the names of event tables, so those never share a schema with state, log or internal tables. */
export function whyReserved(warehouse: WarehouseSettings, schema: string): string | undefined {
  const reserved = ["information_schema", ...reservedSchemas(warehouse)].map((name) => name.toLowerCase());
  if (!reserved.includes(schema.toLowerCase())) return undefined;
  return `${schema} is taken by the replication or the warehouse itself; give events a schema of their own`;
}

export function checkEventSchemas(
  { events, warehouse }: { events: EventsSettings; warehouse: WarehouseSettings },
  context: z.RefinementCtx,
): void {
  for (const [index, { schema }] of rulesOf(events).entries()) {
    const message = whyReserved(warehouse, schema);
    if (message) context.addIssue({ code: "custom", path: ["events", "rules", index, "schema"], message });
  }
}
