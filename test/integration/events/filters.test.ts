import { describe, expect, test } from "vitest";
import { addRule } from "../../../shared/admin/streams/rules.js";
import {
  databricksDialect,
  PLACEHOLDER_NAMES,
} from "../../../shared/connectors/warehouse/databricks/dialect.js";
import { constantRows } from "../../../shared/connectors/warehouse/sql.js";
import { createEventDecoder } from "../../../shared/ingest/events/decoder.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { failedFilterSql } from "../../../shared/tables/events/filter-sql.js";
import { collected } from "../../support/calls.js";
import { query } from "../../support/workspace.js";
import {
  CALLS,
  CASES,
  checkFilters,
  checkGrace,
  checkNarrowing,
  checkRetention,
  FILTER_SETTINGS,
  GRACE_SETTINGS,
  NARROWING_SETTINGS,
  RETENTION_SETTINGS,
} from "../../tables/events/filter-scenarios.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { tool } from "../tools.js";
import { pythonService } from "../translation/python.js";
import { translatedRuntime } from "../translation/runtime.js";

const spark = pythonService("test/integration/databricks/spark.py", {
  SPARK_LOCAL_IP: "127.0.0.1",
  SPARK_LOCAL_HOSTNAME: "localhost",
  PYSPARK_PYTHON: tool("python"),
});

async function openBigQuery(settings) {
  const runtime = await bigqueryRuntime(settings);
  const tables = runtime.engine.tables.bind(runtime.engine);
  runtime.engine.tables = (dataset) => (dataset === "nowhere" ? undefined : tables(dataset));
  return runtime;
}

/** sqlglot leaves try_variant_get as it is, so DuckDB is given one. Spark runs the real one below. */
async function openDatabricks(settings) {
  const runtime = await translatedRuntime("databricks", settings);
  const path = `replace(replace(p, '["', '."'), '"]', '"')`;
  await query(runtime, `CREATE FUNCTION try_variant_get(v, p, t) AS v[${path}]`);
  return runtime;
}

test("Spark takes the same calls", async () => {
  const dialect = databricksDialect(PLACEHOLDER_NAMES);
  const settings = eventsSettings.parse(FILTER_SETTINGS.events);
  const names = ["id", "type", "event", "user_id", "properties", "consent_categories"];
  const rows = CALLS.map((content) => {
    const [{ record }] = createEventDecoder(settings)(collected(content));
    return names.map((name) => (record[name] === null ? "NULL" : dialect.string(record[name])));
  });
  const tests = CASES.map(
    (_, index) => `${failedFilterSql(dialect, settings.rules[index], undefined)} IS NULL`,
  );
  const sql = `SELECT id, ${tests.join(", ")} FROM (${constantRows(dialect, names, rows)}) AS b ORDER BY id`;
  const found = await spark({ action: "run", sql });
  const taken = CASES.map((_, index) => found.flatMap((row) => (row[index + 1] ? row[0] : [])).join(""));
  expect(taken).toEqual(CASES.map(([, ids]) => ids));
});

describe.each([
  ["bigquery", openBigQuery, "bq mk"],
  ["snowflake", (settings) => translatedRuntime("snowflake", settings), "CREATE SCHEMA"],
  ["databricks", openDatabricks, "CREATE SCHEMA"],
])("%s", (_, open, fix) => {
  test("filters", async () => checkFilters(await open(FILTER_SETTINGS)));

  test("narrowing", async () => checkNarrowing(await open(NARROWING_SETTINGS)));

  test("retention", async () => checkRetention(await open(RETENTION_SETTINGS)));

  test("a mistyped retention", async () => checkGrace(await open(GRACE_SETTINGS)));

  test("a rule for a schema that doesn't exist is refused with the fix", async () => {
    const runtime = await open({});
    await expect(addRule(runtime, { schema: "nowhere" })).rejects.toThrow(fix);
    expect(await addRule(runtime, { table: "everything" })).toMatchObject({ schema: "signalsmith_events" });
  });
});
