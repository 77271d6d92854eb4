import { expect, test } from "vitest";
import {
  PLACEHOLDER_NAMES,
  snowflakeDialect,
} from "../../../../shared/connectors/warehouse/snowflake/dialect.js";
import {
  copyInto,
  createLogTable,
  stageOf,
} from "../../../../shared/connectors/warehouse/snowflake/log-statements.js";
import { snowflakeSettings } from "../../../../shared/connectors/warehouse/snowflake/settings.js";
import { Layout } from "../../../../shared/lake/layout.js";
import { DOCUMENT_TYPES } from "../../../../shared/model/documents/registry.js";
import { eventTable } from "../../../../shared/tables/events/tables.js";
import { isKeptByDay, memoryTable } from "../../../../shared/tables/memory/tables.js";
import { createTable } from "../../../../shared/tables/run/tables.js";
import { baseTables } from "../../../../shared/tables/state/tables.js";
import { VENDOR_TABLES } from "../../../support/avsc.js";
import { exampleFile } from "../../../support/example-file.js";
import { NOW } from "../../../support/messages.js";

const layout = new Layout("replication=7");
const stageOn = (scheme: "gs" | "s3") =>
  stageOf({ address: { scheme, bucket: "lake" }, layout }, "MY_INTEGRATION");
const dialect = snowflakeDialect(PLACEHOLDER_NAMES);

const columnsIn = (ddl: string) =>
  [...ddl.matchAll(/^ {2}"(\w+)" (\w+)/gm)].map(([, name, type]) => `${name} ${type}`);
const vendorColumns = (table: string) =>
  VENDOR_TABLES[table].columns.map(
    ({ name, snowflake }) => `${name.toUpperCase()} ${snowflake.replace(/^TIMESTAMP$/, "TIMESTAMP_NTZ")}`,
  );

test.each(DOCUMENT_TYPES.filter(({ table }) => table in VENDOR_TABLES))(
  "$table has the vendor's columns and clustering",
  (type) => {
    const state = createTable(dialect, baseTables(dialect, type)[0]).sql;
    expect(columnsIn(state)).toEqual([...vendorColumns(type.table), "PARTITION_DATE DATE"]);
    // Activities and events are kept by day first.
    const keys = [
      isKeptByDay(type) && "PARTITION_DATE",
      VENDOR_TABLES[type.table].cluster_by?.toUpperCase(),
    ].filter(Boolean);
    expect(/CLUSTER BY \((.+)\)$/.exec(state)?.[1].match(/\w+/g) ?? []).toEqual(keys);
    expect(columnsIn(createLogTable(dialect, type))).toEqual([
      ...vendorColumns(`${type.table}_log`),
      ...["PARTITION_DATE DATE", "YEAR NUMBER", "MONTH NUMBER", "DAY NUMBER", "HOUR NUMBER"],
    ]);
  },
);

test("an event table is clustered on its time column, and memory on nothing", () => {
  expect(dialect.createTable(eventTable("events", "2fa_checks", "received_at"))).toMatch(
    /^CREATE TABLE IF NOT EXISTS "MY_DATABASE"."EVENTS"."2FA_CHECKS" .*"CONTEXT" VARIANT.*CLUSTER BY \("RECEIVED_AT"\)$/s,
  );
  expect(dialect.createTable(memoryTable(DOCUMENT_TYPES[2]))).not.toContain("CLUSTER");
});

test("each place has a stage of its own, with Snowflake's scheme and a final slash", () => {
  const [gcs, s3] = [stageOn("gs"), stageOn("s3")];
  expect([gcs.url, s3.url]).toEqual(["gcs://lake/replication=7/", "s3://lake/replication=7/"]);
  expect(gcs.name).not.toBe(s3.name);
});

test.each(DOCUMENT_TYPES)(
  "COPY into $table's log calls only functions that COPY takes, and states each time's scale",
  (type) => {
    const copy = copyInto(dialect, stageOn("gs"), type, [exampleFile(layout, type, NOW)], false);
    expect(new Set(copy.match(/\w+(?=\()/g))).toEqual(
      new Set(["TO_TIMESTAMP_NTZ", "TO_DATE", "CONCAT", "SPLIT_PART"]),
    );
    const scaled = [...copy.matchAll(/TO_TIMESTAMP_NTZ\(\$1:"(\w+)"::NUMBER, 6\)/g)].map(([, name]) => name);
    expect(scaled).toEqual(type.fields.filter((field) => field.type === "timestamp").map(({ name }) => name));
  },
);

test("literals and names hold any text on one line", () => {
  expect(dialect.string("it's \\ a\nline\0")).toBe(String.raw`'it\'s \\ a\nline\u0000'`);
  expect(dialect.identifier('a"b')).toBe('"A""B"');
  expect(() => dialect.identifier("a\nb")).toThrow("control character");
});

test.each(["https://myorg-main.snowflakecomputing.com", "myorg-main.snowflakecomputing.com"])(
  "%s is not an account",
  (account) => {
    expect(snowflakeSettings.shape.account.safeParse(account).error?.message).toContain("not a URL");
  },
);
