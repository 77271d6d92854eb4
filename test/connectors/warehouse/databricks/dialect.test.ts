import { expect, test } from "vitest";
import {
  databricksDialect,
  PLACEHOLDER_NAMES,
} from "../../../../shared/connectors/warehouse/databricks/dialect.js";
import { createLogTable } from "../../../../shared/connectors/warehouse/databricks/log-statements.js";
import { DOCUMENT_TYPES } from "../../../../shared/model/documents/registry.js";
import { eventTable } from "../../../../shared/tables/events/tables.js";
import { isKeptByDay } from "../../../../shared/tables/memory/tables.js";
import { createTable } from "../../../../shared/tables/run/tables.js";
import { baseTables } from "../../../../shared/tables/state/tables.js";
import { VENDOR_TABLES } from "../../../support/avsc.js";

const dialect = databricksDialect(PLACEHOLDER_NAMES);

const FROM_BIGQUERY = { INT64: "BIGINT", BOOL: "BOOLEAN", JSON: "VARIANT", "RECORD REPEATED": "ARRAY" };
const columnsIn = (ddl: string) =>
  [...ddl.matchAll(/^ {2}`(\w+)` (\w+)/gm)].map(([, name, type]) => `${name} ${type}`);
const vendorColumns = (table: string) =>
  VENDOR_TABLES[table].columns.map(({ name, bigquery }) => `${name} ${FROM_BIGQUERY[bigquery] ?? bigquery}`);

test.each(DOCUMENT_TYPES.filter(({ table }) => table in VENDOR_TABLES))(
  "$table has the vendor's columns and clustering",
  (type) => {
    const state = createTable(dialect, baseTables(dialect, type)[0]).sql;
    expect(columnsIn(state)).toEqual(vendorColumns(type.table));
    // Activities and events are kept by day first.
    const keys = [isKeptByDay(type) && "ts", VENDOR_TABLES[type.table].cluster_by].filter(Boolean);
    expect(/CLUSTER BY \((.+)\)$/.exec(state)?.[1].match(/\w+/g) ?? []).toEqual(keys);
    expect(columnsIn(createLogTable(dialect, type))).toEqual([
      ...vendorColumns(`${type.table}_log`),
      ...["partition_date DATE", "year INT", "month INT", "day INT", "hour INT"],
    ]);
  },
);

test("an event table is Delta, clustered on its time column, with VARIANT", () => {
  expect(dialect.createTable(eventTable("my events", "tracks", "timestamp"))).toMatch(
    /^CREATE TABLE IF NOT EXISTS `my_catalog`.`my events`.`tracks` .*`context` VARIANT.*USING DELTA\nCLUSTER BY \(`timestamp`\)$/s,
  );
});
