// What typed views and names must do on every warehouse.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Spark would fill them in
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { importNames } from "../../../shared/admin/names/import-names.js";
import { sqlTemplate } from "../../../shared/connectors/warehouse/sql.js";
import { viewsSettings } from "../../../shared/runtime/config/views.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, DAY, write } from "../../support/calls.js";
import { A, B, iso, T, update } from "../../support/messages.js";
import { ingest, rowsOf, type TestRuntime } from "../../support/workspace.js";
import { comparable, documentOf, VALUE_COLUMNS, VALUES } from "./values.js";

const SCHEMA = { schema: "signalsmith_events" };
const CUSTOMERS = { from: "user_profile", columns: { tier: { path: ["level", "tier"], type: "string" } } };
const ORDER_LINES = {
  from: "signalsmith_events.tracks",
  events: ["Order's done"],
  each: "properties.products",
  columns: { name: { path: "name", type: "string" }, price: { path: "price", type: "decimal" } },
};

export const VALUE_SETTINGS = {
  replication: { documents: ["UserProfile"] },
  views: { typed: { from: "user_profile", columns: VALUE_COLUMNS } },
};

export const VIEW_SETTINGS = {
  replication: { documents: ["UserProfile", "UserActivity", "UserEvent"] },
  merge: { history: ["UserProfile"] },
  views: {
    customers: CUSTOMERS,
    tiers: { ...CUSTOMERS, from: "user_profile_history" },
    order_lines: ORDER_LINES,
  },
};

/** `columns` is SQL, with names in double quotes. */
export function select(
  runtime: TestRuntime,
  columns: string,
  name: string,
  area: object | string = "public",
) {
  return withWarehouse(runtime, async (warehouse) => {
    const list = sqlTemplate(warehouse.dialect)([columns] as never);
    const rows = await rowsOf(
      warehouse,
      `SELECT ${list} FROM ${warehouse.dialect.table({ area, name })} AS v ORDER BY 1`,
    );
    return rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([key, value]) => [key.toLowerCase(), value])),
    );
  });
}

export async function merged(runtime: TestRuntime) {
  expect(await mergeEverything(runtime)).toMatchObject({ complete: true });
  expect(runtime.logs.filter(({ event }) => String(event).endsWith("_failed"))).toEqual([]);
}

export async function checkValues(runtime: TestRuntime) {
  await ingest(
    runtime,
    VALUES.map(([json], index) => update("UserProfile", `${A}:${index}`, T, documentOf(json))),
  );
  await merged(runtime);
  const columns = Object.keys(VALUE_COLUMNS).map((name) => `v."${name}"`);
  const [found, expected] = comparable(await select(runtime, `"compartment_id", ${columns}`, "typed"));
  expect(found).toEqual(expected);
}

export async function checkViews(runtime: TestRuntime) {
  const items = [{ $id: 7, $price: "19.99", $qty: 2 }, { $id: "b" }];
  const $events = [
    { $ts: T - DAY + 5, $properties: { $currency: "EUR", $items: items } },
    { $ts: T - DAY + 9, $properties: { $items: { $id: "no array" } } },
  ];
  await ingest(runtime, [
    update("UserProfile", `${A}:1`, T, { level: null, tier: "gold" }),
    update("UserProfile", `${B}:1`, T, { level: "silver", tier: "old" }),
    update("UserActivity", `${A}:${B}`, T, { $ts: T - DAY, $origin: { $campaign_name: "Spring" }, $events }),
  ]);
  await merged(runtime);
  const exists = (name: string, area: object | string = "public") =>
    withWarehouse(runtime, async (warehouse) => (await warehouse.listTables(area as never)).includes(name));
  expect(await exists("order_lines", SCHEMA)).toBe(false);
  for (const view of ["customers", "tiers"])
    expect(await select(runtime, '"tier", "user_point_id"', view)).toEqual([
      { tier: "gold", user_point_id: A },
      { tier: "silver", user_point_id: B },
    ]);
  expect(await select(runtime, '"occurred_at", "ts", "campaign_name"', "user_activity_detail")).toEqual([
    { occurred_at: iso(T - DAY), ts: iso(T), campaign_name: "Spring" },
  ]);
  expect(await select(runtime, '"occurred_at"', "user_event_detail")).toEqual(
    $events.map(({ $ts }) => ({ occurred_at: iso($ts) })),
  );
  const ofEvent = { occurred_at: iso(T - DAY + 5), currency: "EUR" };
  expect(
    await select(
      runtime,
      '"item_id", "occurred_at", "currency", "price" * "quantity" AS "sum"',
      "user_event_item",
    ),
  ).toEqual([
    { item_id: "7", ...ofEvent, sum: expect.stringMatching(/^39\.980*$/) },
    { item_id: "b", ...ofEvent, sum: null },
  ]);

  const products = [{ name: "a", price: 0.1 }, { name: "b", price: "0.2" }, "no object"];
  const calls = [
    call("1", { event: "Order's done", properties: { products } }),
    call("2", { event: "Other", properties: { products } }),
    call("3", { event: "Order's done", properties: { products: "none" } }),
    call("4", { type: "order_line" }),
  ];
  await write(
    runtime,
    calls.map((content) => collected(content)),
  );
  expect(await mergeEverything(runtime)).toMatchObject({ complete: true, events_turned_away: 1 });
  expect(
    await select(
      runtime,
      'SUM("price") AS "total", COUNT(*) AS "n", MAX("name") AS "name"',
      "order_lines",
      SCHEMA,
    ),
  ).toEqual([{ total: expect.stringMatching(/^0\.30*$/), n: "3", name: "b" }]);

  const file = join(runtime.dir, "names.csv");
  writeFileSync(file, "id,name\n1,It's \\ ${a} 😀\n2,Two");
  await importNames(runtime.lake, file, "segment");
  const changed = { ...CUSTOMERS, columns: { level: { path: "level", type: "string" } } };
  runtime.config.views = viewsSettings.parse({ customers: changed });
  await merged(runtime);
  expect(await select(runtime, 'COUNT("level") AS "n"', "customers")).toEqual([{ n: "1" }]);
  expect([await exists("tiers"), await exists("order_lines", SCHEMA)]).toEqual([false, false]);
  expect(await select(runtime, '"id", "kind", "name"', "martsync_names")).toEqual([
    { id: "1", kind: "segment", name: "It's \\ ${a} 😀" },
    { id: "2", kind: "segment", name: "Two" },
  ]);
}
