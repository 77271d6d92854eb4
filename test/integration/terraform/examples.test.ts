import { expect, it, onTestFinished } from "vitest";
import { configuredSchema } from "../../../shared/ingest/create-intake.js";
import { parseConfig } from "../../../shared/runtime/config/load.js";
import { EXAMPLES } from "./examples.js";
import { copyTerraform } from "./terraform.js";

function warehouseOf({ bigquery, snowflake, databricks }) {
  const { private_key_secret: _, client_secret_secret: __, ...other } = snowflake ?? databricks ?? {};
  if (snowflake ?? databricks) return { type: snowflake ? "snowflake" : "databricks", ...other };
  const dataset = bigquery?.dataset ?? "martsync";
  const place = { project_id: "acme-data", location: "EU", dataset, internal_dataset: `${dataset}_internal` };
  return { type: "bigquery", ...place, ...bigquery };
}

function eventsOf({ hash_secret, rules, ...events } = {}) {
  return {
    ...events,
    hash_secret_env: hash_secret && "MARTSYNC_HASH_SECRET",
    rules: rules?.map((rule) => ({ ...rule, only: rule.only && JSON.parse(rule.only) })),
  };
}

/** What a function does with the configuration that these variables give. */
async function start(variables) {
  const { replication, events, settings, views } = variables;
  const storage = { type: "gcs", bucket: "lake" };
  const config = parseConfig({
    name: "example",
    directory: ".",
    settings: {
      storage,
      views,
      warehouse: warehouseOf(variables),
      replication,
      events: eventsOf(events),
      ...settings,
    },
  });
  await configuredSchema(config.replication);
}

it("has Terraform accept each good example and refuse each bad one", async () => {
  const terraform = await copyTerraform();
  onTestFinished(terraform.remove);
  const { status, diagnostics } = await terraform.testExamples();
  expect(status, diagnostics.slice(-2).join("\n")).toBe(0);
  expect(new Set(diagnostics.map((line) => line.split(":")[0]))).toEqual(new Set(Object.keys(EXAMPLES.bad)));
});

it.each(Object.entries(EXAMPLES.good))("has the functions accept %s", async (_, variables) => {
  await expect(start(variables)).resolves.toBeUndefined();
});

it.each(Object.entries(EXAMPLES.bad))("has the functions refuse %s", async (_, variables) => {
  await expect(start(variables)).rejects.toThrow(/is not valid|replication\.schema/);
});
