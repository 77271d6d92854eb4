import { describe, expect, test } from "vitest";
import {
  databricksDialect,
  PLACEHOLDER_NAMES,
} from "../../../shared/connectors/warehouse/databricks/dialect.js";
import { viewsSettings } from "../../../shared/runtime/config/views.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { typedViews } from "../../../shared/tables/typed/declarations.js";
import { selectTyped } from "../../../shared/tables/typed/select.js";
import { A, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime } from "../../support/workspace.js";
import { checkValues, checkViews, merged, VALUE_SETTINGS, VIEW_SETTINGS } from "../../tables/typed/checks.js";
import { comparable, documentOf, VALUE_COLUMNS, VALUES } from "../../tables/typed/values.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { tool } from "../tools.js";
import { pythonService } from "../translation/python.js";
import { CLOUD_DIALECTS, translatedRuntime } from "../translation/runtime.js";

describe.each([
  ["bigquery", bigqueryRuntime],
  ["snowflake", (settings) => translatedRuntime("snowflake", settings)],
  ["databricks", (settings) => translatedRuntime("databricks", settings)],
])("%s", (_, open) => {
  test("awkward values", async () => checkValues(await open(VALUE_SETTINGS)));

  test("views are made, changed and dropped", async () => checkViews(await open(VIEW_SETTINGS)));
});

test.each(CLOUD_DIALECTS)(
  "on %s, analysts get all but the log, new views too, until they are removed",
  async (dialect) => {
    const runtime = await translatedRuntime(dialect, {
      ...VALUE_SETTINGS,
      merge: { history: ["UserProfile"] },
    });
    const { config, access } = runtime;
    const readable = () =>
      [...access.grants]
        .filter(([, readers]) => /analyst/i.test(`${readers}`))
        .map(([name]) => name)
        .sort();
    config.warehouse = { ...config.warehouse, analysts: ["analyst"] };
    await ingest(runtime, [update("UserProfile", `${A}:1`, T)]);
    await merged(runtime);
    // As a grant on all the schema's tables leaves it.
    access.grants.set(
      "user_profile_log",
      ["analyst", "engineer"].map((name) => (dialect === "snowflake" ? name.toUpperCase() : name)),
    );
    const other = { from: "user_profile", columns: { a: { path: "a", type: "json" } } };
    config.views = viewsSettings.parse({ typed: other, other });
    await query(
      runtime,
      `DROP TABLE ${(await runtime.openWarehouse()).dialect.table({ area: "public", name: "user_profile_history" })}`,
    );
    await merged(runtime);
    const all = await (await runtime.openWarehouse()).listTables("public");
    expect(all).toEqual(
      expect.arrayContaining(["user_profile_log", "user_profile_history", "other", "typed"]),
    );
    expect(readable()).toEqual(all.filter((name) => !name.endsWith("_log")).sort());
    expect(`${access.grants.get("user_profile_log")}`).toMatch(/^engineer$/i);

    runtime.server.ran.length = 0;
    await merged(runtime);
    expect(runtime.server.ran.filter((sql) => /^GRANT|VIEW/.test(sql))).toEqual([]);
    config.warehouse = { ...config.warehouse, analysts: [] };
    await merged(runtime);
    expect(readable()).toEqual([]);

    // The stand-in for Databricks gives this group the whole schema.
    config.warehouse = { ...config.warehouse, analysts: ["everyone"] };
    await merge(runtime);
    const warnings = runtime.logs.filter(({ event }) => event === "analyst_grant_failed");
    expect(warnings).toHaveLength(dialect === "databricks" ? 1 : 0);
  },
);

const spark = pythonService("test/integration/databricks/spark.py", {
  SPARK_LOCAL_IP: "127.0.0.1",
  SPARK_LOCAL_HOSTNAME: "localhost",
  PYSPARK_PYTHON: tool("python"),
});

test("Spark itself reads the awkward values, as the items of an array", async () => {
  const dialect = databricksDialect(PLACEHOLDER_NAMES);
  const columns = { ...VALUE_COLUMNS, place: { path: "place", type: "integer" } };
  const [view] = typedViews(
    await testRuntime({ ...VALUE_SETTINGS, views: { v: { from: "user_profile", each: "items", columns } } }),
  );
  const items = VALUES.map(([json], place) => documentOf(json).replace("{", `{"place":${place},`));
  const rows = [`{"items":[${items}]}`, '{"items":{"place":0}}', '{"items":"[1]"}'].map(
    (data) => `SELECT ${dialect.parseJson(dialect.string(data))} AS data`,
  );
  const select = selectTyped(dialect, { ...view, kept: ["data"] }).replace(
    dialect.table(view.source),
    () => `(${rows.join(" UNION ALL ")})`,
  );
  const found = await spark({
    action: "run",
    sql: `SELECT string, string(integer), format_number(decimal, '0.#########'), float, boolean, unix_micros(timestamp), to_json(json) FROM (${select}) ORDER BY place`,
  });
  expect(found).toHaveLength(VALUES.length);
  const isoOf = (micros: number) =>
    new Date(Math.floor(micros / 1000)).toISOString().replace("Z", `${micros % 1000 || ""}Z`);
  const [got, expected] = comparable(
    found.map(([string, integer, decimal, float, boolean, micros, json]) => ({
      ...{ string, integer, decimal, float, boolean },
      timestamp: micros === null ? null : isoOf(micros),
      json: JSON.parse(json),
    })),
  );
  expect(got).toEqual(expected);
});
