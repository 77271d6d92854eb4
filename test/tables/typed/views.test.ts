import { expect, test } from "vitest";
import { readGroups } from "../../../shared/tables/feeds/field-list.js";
import { suggestViews } from "../../../shared/tables/typed/suggest.js";
import { dbtSources } from "../../../shared/tables/views/dbt-sources.js";
import { call, collected, write } from "../../support/calls.js";
import { A, B, C, iso, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOneConnection } from "../../support/workspace.js";
import { checkValues, checkViews, merged, VALUE_SETTINGS, VIEW_SETTINGS } from "./checks.js";

const open = async (settings: object) => withOneConnection(await testRuntime(settings));
const TIER = { tier: { path: "tier", type: "string" } };
const TRACKS = "signalsmith_events.tracks";

test("awkward values", async () => checkValues(await open(VALUE_SETTINGS)));

test("views are made, changed and dropped", async () => checkViews(await open(VIEW_SETTINGS)));

test.each<[object, string, string?]>([
  [{ from: "user_profile_log" }, "v.from"],
  [{ from: "martsync_internal.meta" }, "v.from"],
  [{ from: "main.user_profile_log" }, "v.from"],
  [{ from: "user_segment" }, "v.from"],
  [{ events: ["a"] }, "v.events"],
  [{ from: TRACKS }, "v.columns.tier.path"],
  [{ from: TRACKS, each: "products" }, "v.each"],
  [{ where: 1 }, "v.where"],
  [{ columns: {} }, "v.columns"],
  [{ columns: { a: { path: "a", type: "int" } } }, "v.columns.a.type"],
  [{ columns: { a: { path: "a[0]", type: "json" } } }, "v.columns.a.path"],
  [{ columns: { a: { path: 'a"b', type: "json" } } }, "v.columns.a.path"],
  [{ columns: { a: { path: 5, type: "json" } } }, "v.columns.a.path"],
  [{ columns: { 'a"; --': TIER.tier } }, 'v.columns.a"; --'],
  [{ columns: { ts: TIER.tier } }, "v.columns.ts"],
  [{ columns: { ...TIER, Tier: TIER.tier } }, "v.columns.Tier"],
  ...["user_segment", "user_event_item", "martsync_names", "a_log", "A"].map(
    (name): [object, string, string] => [{}, name, name],
  ),
  [{ from: TRACKS, each: "properties.a" }, "pages", "pages"],
])("%j is refused, naming %s", async (fault, key, name = "v") => {
  const views = { [name]: { from: "user_profile", columns: TIER, ...fault } };
  await expect(testRuntime({ views })).rejects.toThrow(`views.${key}: `);
});

test("a table of the user's is neither replaced nor dropped", async () => {
  const runtime = await open({ ...VALUE_SETTINGS, views: { mine: { from: "user_profile", columns: TIER } } });
  await query(runtime, "CREATE VIEW mine AS SELECT 1 AS n");
  await merged(runtime);
  runtime.config.views = {};
  await merged(runtime);
  expect(await query(runtime, "FROM mine")).toEqual([{ n: 1 }]);
  expect(runtime.logs.filter(({ event }) => event === "name_taken")).toMatchObject([{ table: "mine" }]);
});

test("a filter on time reaches the source's scan, and dbt lists each view's columns", async () => {
  const runtime = await open(VIEW_SETTINGS);
  const times = [T - 1000, T + 1000];
  await ingest(
    runtime,
    times.map((ts, index) => update("UserActivity", `${A}:${[A, B][index]}`, ts, { $events: [{}] })),
  );
  await write(
    runtime,
    times.map((ts) => collected(call(`${ts}`, { event: "Order's done", timestamp: iso(ts) }))),
  );
  await merged(runtime);
  const scans = (node) => (node.name.includes("SCAN") ? [node.extra_info] : node.children.flatMap(scans));
  for (const [view, column] of [
    ["user_event_item", "ts"],
    ["signalsmith_events.order_lines", "timestamp"],
  ]) {
    const [{ explain_value }] = await query(
      runtime,
      `EXPLAIN (FORMAT json) FROM ${view} WHERE ${column} > '${iso(T).slice(0, 19)}'`,
    );
    expect(JSON.stringify(scans(JSON.parse(explain_value)[0]).map(({ Filters }) => Filters))).toMatch(
      new RegExp(`${column}\\W*>`),
    );
  }
  const listed = dbtSources(runtime).sources.flatMap(({ schema, tables }) =>
    tables.map((table) => ({ schema, ...table })),
  );
  for (const view of [
    ...Object.keys(VIEW_SETTINGS.views),
    "user_activity_detail",
    "user_event_item",
    "martsync_names",
  ]) {
    const { schema, columns } = listed.find(({ name }) => name === view);
    const described = await query(runtime, `DESCRIBE ${schema}.${view}`);
    expect(columns.map(({ name }) => name)).toEqual(described.map(({ column_name }) => column_name));
  }
});

test("suggested views work, and lose no sampled value", async () => {
  const runtime = await open(VALUE_SETTINGS);
  const profile = {
    firstName: "a",
    "first name": "b",
    ts: 1,
    lat: 48.123456789012,
    seen: iso(T),
    tags: ["a"],
    loyalty: { points: 3 },
  };
  const properties = { total: 5, name: "x", products: [{ name: "p", price: 0.5 }] };
  await ingest(
    runtime,
    [A, B, C].map((id) => update("UserProfile", `${id}:1`, T, profile)),
  );
  await write(
    runtime,
    [A, B, C].map((userId) => collected(call(userId, { userId, event: "Order Completed", properties }))),
  );
  await merged(runtime);
  const views = suggestViews(await readGroups(runtime));
  expect(Object.keys(views)).toEqual([
    "order_completed_typed",
    "order_completed_products_typed",
    "user_profile_typed",
  ]);
  runtime.config.views = (await testRuntime({ views })).config.views;
  await merged(runtime);
  expect((await query(runtime, "FROM user_profile_typed"))[0]).toMatchObject({
    first_name: "b",
    data_first_name: "a",
    data_ts: "1",
    lat: profile.lat,
    seen: iso(T),
    tags: ["a"],
    loyalty_points: "3",
  });
  expect((await query(runtime, "FROM signalsmith_events.order_completed_products_typed"))[0]).toMatchObject({
    item_name: "p",
    price: "0.500000000",
  });
  expect(views.order_completed_typed.columns.total).toEqual({ path: "properties.total", type: "decimal" });
});
