// A dbt sources file for what the configuration makes.

import { append } from "../../base/lists.js";
import type { WarehouseSettings } from "../../connectors/warehouse/registry.js";
import { EVENT_COLUMN_DESCRIPTIONS, EVENT_DESCRIPTION } from "../../model/calls/descriptions.js";
import { STANDARD_STEMS } from "../../model/calls/names.js";
import { rulesOf, tableNameFor } from "../../model/calls/rules.js";
import type { Runtime } from "../../runtime/runtime.js";
import { historyTypes } from "../history/tables.js";
import { typedViews } from "../typed/declarations.js";
import { FRESHNESS_VIEW, type Published, publishedTables } from "./catalog.js";

interface DbtTable {
  readonly name: string;
  readonly description: string;
  readonly config?: object;
  readonly columns?: readonly { name: string; description: string; data_tests?: string[] }[];
}

export interface DbtSources {
  readonly version: 2;
  readonly sources: readonly { name: string; database?: string; schema: string; tables: DbtTable[] }[];
}

const SOURCE = "martsync";
// One daily merge may be late, and two may not.
const FRESHNESS = { warn_after: { count: 26, period: "hour" }, error_after: { count: 50, period: "hour" } };

function placeOf(settings: WarehouseSettings): { database?: string; schema: string } {
  switch (settings.type) {
    case "duckdb":
      return { schema: "main" };
    case "bigquery":
      return { database: settings.project_id, schema: settings.dataset };
    case "snowflake":
      return { database: settings.database, schema: settings.schema };
    case "databricks":
      return { database: settings.catalog, schema: settings.schema };
  }
}

/** By the last merge and not by `ts`, or a table with no news would look stale. */
function freshnessOf({ stateOf }: Published): object {
  if (!stateOf) return {};
  const view = `{{ source('${SOURCE}', '${FRESHNESS_VIEW.name}') }}`;
  return {
    loaded_at_query: `SELECT merged_at FROM ${view} WHERE table_name = '${stateOf.table}'`,
    freshness: FRESHNESS,
  };
}

function dbtTable(table: Published): DbtTable {
  const { name, description, columns, key, select, stateOf } = table;
  // A test of a live view or a summary would pay for working it out.
  const required = select && !stateOf ? [] : key.filter(({ nullable }) => !nullable).map((part) => part.name);
  const data_tests = key.length === 1 ? ["not_null", "unique"] : ["not_null"];
  const meta = { primary_key: key.map((part) => part.name) };
  return {
    name,
    description,
    ...(key.length > 0 ? { config: { meta, ...freshnessOf(table) } } : {}),
    columns: Object.entries(columns).map(([name, description]) => ({
      name,
      description,
      ...(required.includes(name) ? { data_tests } : {}),
    })),
  };
}

/** By schema. A table for a custom type of call can't be known before the call comes. */
function eventTables({ config }: Runtime): Map<string, DbtTable[]> {
  const rules = rulesOf(config.events);
  const bySchema = new Map<string, Set<string>>();
  for (const rule of rules) {
    const names = STANDARD_STEMS.map((stem) => tableNameFor(rules, rule, stem));
    bySchema.set(rule.schema, new Set([...(bySchema.get(rule.schema) ?? []), ...names]));
  }
  const description = `${EVENT_DESCRIPTION} The table is made when its first call arrives.`;
  const columns = Object.entries(EVENT_COLUMN_DESCRIPTIONS).map(([name, description]) => ({
    name,
    description,
  }));
  return new Map(
    [...bySchema].map(([schema, names]) => [
      schema,
      [...names].map((name) => ({ name, description, columns })),
    ]),
  );
}

export function dbtSources(runtime: Runtime): DbtSources {
  const place = placeOf(runtime.config.warehouse);
  const published = publishedTables(runtime, historyTypes(runtime));
  const tables = published.map(dbtTable);
  const bySchema = eventTables(runtime);
  for (const view of typedViews(runtime)) {
    const [{ area, source }, table] = [view, dbtTable({ ...view, key: [] })];
    if (typeof area === "object") append(bySchema, area.schema, table);
    else if (published.some(({ name }) => name === source.name)) tables.push(table);
  }
  const events = [...bySchema].map(([schema, tables]) => ({
    name: schema,
    ...place,
    schema,
    tables,
  }));
  return { version: 2, sources: [{ name: SOURCE, ...place, tables }, ...events] };
}
