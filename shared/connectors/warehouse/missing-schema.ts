import { fragment, type Sql } from "../../base/sql.js";
import type { BigQuerySettings } from "./bigquery/settings.js";
import type { WarehouseSettings } from "./registry.js";
import { quoted, storedName } from "./snowflake/names.js";
import { queryRows, type Warehouse } from "./warehouse.js";

async function hasDataset(settings: BigQuerySettings, dataset: string): Promise<boolean> {
  const { Api } = await import("./bigquery/api.js");
  const { RequestFailed } = await import("./bigquery/failures.js");
  const { REAL_TIME } = await import("./bigquery/pacing.js");
  try {
    await new Api(settings, REAL_TIME).tableNames(dataset);
    return true;
  } catch (error) {
    if (error instanceof RequestFailed && error.status === 404) return false;
    throw error;
  }
}

async function hasSchema(warehouse: Warehouse, catalog: Sql, name: string): Promise<boolean> {
  const sql = fragment`SELECT schema_name FROM ${catalog}.information_schema.schemata WHERE schema_name = ${warehouse.dialect.string(name)}`;
  return (await queryRows(warehouse, { step: "find_schema", sql })).length > 0;
}

/** What is wrong and how to mend it, if the warehouse lacks this schema. DuckDB makes its own. */
export async function whySchemaIsMissing(
  settings: WarehouseSettings,
  schema: string,
  withWarehouse: (work: (warehouse: Warehouse) => Promise<boolean>) => Promise<boolean>,
): Promise<string | undefined> {
  const fix = (name: string): string =>
    `the schema ${name} doesn't exist, or martsync may not use it; run "CREATE SCHEMA ${name}", and grant martsync on it what it has on its own schema`;
  switch (settings.type) {
    case "duckdb":
      return undefined;
    case "bigquery": {
      if (await hasDataset(settings, schema)) return undefined;
      const { location, project_id } = settings;
      return `the dataset ${schema} doesn't exist; add it to Terraform's events.schemas and apply, or run "bq mk --location=${location} ${project_id}:${schema}" and give the merge function's account roles/bigquery.dataEditor on it`;
    }
    case "snowflake": {
      const database = quoted(storedName(settings.database));
      const found = await withWarehouse((open) => hasSchema(open, database, storedName(schema)));
      return found ? undefined : fix(`${settings.database}.${schema}`);
    }
    case "databricks": {
      const found = await withWarehouse((open) =>
        hasSchema(open, open.dialect.identifier(settings.catalog), schema.toLowerCase()),
      );
      return found ? undefined : fix(`${settings.catalog}.${schema}`);
    }
  }
}
