import { expect, test } from "vitest";
import { avroSchemaOf } from "../../../shared/model/documents/avro-schema.js";
import { DOCUMENT_TYPES } from "../../../shared/model/documents/registry.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { VENDOR_SCHEMAS, VENDOR_TABLES } from "../../support/avsc.js";
import { query, testRuntime } from "../../support/workspace.js";

test.each(Object.keys(VENDOR_SCHEMAS))("%s is the vendor's schema", (name) => {
  const [type] = DOCUMENT_TYPES.filter(({ recordName }) => recordName === name);
  expect(JSON.parse(avroSchemaOf(type))).toEqual(VENDOR_SCHEMAS[name]);
  expect(type.clusterBy ?? null).toBe(VENDOR_TABLES[type.table].cluster_by);
});

test("log and state tables have the vendor's columns and no others", async () => {
  const runtime = await testRuntime();
  await merge(runtime);
  const asBigQuery = {
    VARCHAR: "STRING",
    BIGINT: "INT64",
    BOOLEAN: "BOOL",
    TIMESTAMP: "TIMESTAMP",
    JSON: "JSON",
  };
  const found = await query(
    runtime,
    "FROM information_schema.columns WHERE table_schema = 'main' ORDER BY ordinal_position",
  );
  for (const table of Object.keys(VENDOR_TABLES)) {
    const columns = found
      .filter((column) => column.table_name === table)
      .map(({ column_name, data_type }) => [
        column_name,
        /^STRUCT.*\[\]$/.test(data_type) ? "RECORD REPEATED" : asBigQuery[data_type],
      ]);
    expect(columns, table).toEqual(
      VENDOR_TABLES[table].columns.map(({ name, bigquery }) => [name, bigquery]),
    );
  }
});
