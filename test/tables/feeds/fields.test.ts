import { expect, test } from "vitest";
import { upstreamWarnings } from "../../../shared/admin/status/feeds-check.js";
import { readStatus } from "../../../shared/admin/status/status.js";
import { listFields } from "../../../shared/tables/feeds/field-list.js";
import { watchFields } from "../../../shared/tables/feeds/watch.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, DAY, write } from "../../support/calls.js";
import { update } from "../../support/messages.js";
import { ingest, type TestRuntime, testRuntime } from "../../support/workspace.js";

const PROFILES = { replication: { documents: ["UserProfile"] } };
const person = (index: number) => `00000000-0000-4000-8000-${String(index).padStart(12, "0")}`;
const many = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const drift = (runtime: TestRuntime) => upstreamWarnings(runtime, true);
const paths = async (runtime: TestRuntime, table?: string) =>
  (await listFields(runtime, table)).fields.map(({ path }) => path);

/** One day's profiles. The clock then moves on a day. */
async function day(
  runtime: TestRuntime,
  value: (index: number) => object,
  { count = 250, sample = true } = {},
) {
  await ingest(
    runtime,
    many(count, (index) => update("UserProfile", `${person(index)}:1`, runtime.time.now, value(index))),
  );
  if (sample) await watchFields(runtime, {});
  runtime.time.now += DAY;
}

const usual = (index: number) => ({
  loyalty: { tier: "gold", points: index },
  ...(index % 5 ? {} : { rare: 1 }),
});
const changed = (index: number) => ({ loyalty: { level: "gold", points: `${index}` } });
const BOTH = [
  "the field loyalty.points of user_profile has changed type since 2026-07-04, from number to string",
  "the field loyalty.tier of user_profile has been missing since 2026-07-04; new since then: loyalty.level",
];

test("a renamed field and a number that becomes text are named for a week", async () => {
  const runtime = await testRuntime(PROFILES);
  for (const _ of [1, 2, 3]) await day(runtime, usual);
  expect(await drift(runtime)).toEqual([]);
  expect((await listFields(runtime)).fields.at(-1)).toEqual({
    table: "user_profile",
    event: null,
    path: "rare",
    types: { number: 150 },
    share: 0.2,
    first_seen: "2026-07-01",
    last_seen: "2026-07-03",
  });
  for (let days = 1; days <= 9; days++) {
    await day(runtime, changed);
    expect(await drift(runtime)).toEqual(days < 7 ? BOTH : []);
  }
});

test("one merge of several days finds the same, and the next samples nothing again", async () => {
  const runtime = await testRuntime(PROFILES);
  for (const value of [usual, usual, usual, changed])
    await day(runtime, value, { count: 400, sample: false });
  await mergeEverything(runtime);
  expect(await readStatus(runtime)).toMatchObject({ status: "ACTIVE", warnings: BOTH });
  await watchFields(runtime, {});
  expect((await listFields(runtime)).fields[0]).toMatchObject({ path: "loyalty", types: { object: 1200 } });
});

test("a slow feed drifts once 200 records lack the path, and no longer when it is back", async () => {
  const runtime = await testRuntime(PROFILES);
  for (const _ of [1, 2, 3]) await day(runtime, () => ({ tier: "gold" }), { count: 80 });
  for (const _ of [1, 2]) await day(runtime, () => ({ tier: null }), { count: 80 });
  expect(await drift(runtime)).toEqual([]);
  await day(runtime, () => ({}), { count: 80 });
  expect(await drift(runtime)).toEqual(["the field tier of user_profile has been missing since 2026-07-04"]);
  await day(runtime, () => ({ tier: "gold" }), { count: 5 });
  expect(await drift(runtime)).toEqual([]);
});

test("a path with mixed types drifts only when the rarer one takes over", async () => {
  const runtime = await testRuntime(PROFILES);
  for (const _ of [1, 2, 3, 4]) await day(runtime, (index) => ({ zip: index % 50 ? index : "n/a" }));
  expect(await drift(runtime)).toEqual([]);
  await day(runtime, () => ({ zip: "1" }));
  expect(await drift(runtime)).toEqual([expect.stringContaining("since 2026-07-05, from number to string")]);
});

test("the catalogue has no value, and no key or event name that is someone's data", async () => {
  const runtime = await testRuntime(PROFILES);
  const nameOf = (index: number) =>
    `secret${[...index.toString(26)].map((digit) => String.fromCharCode(103 + (parseInt(digit, 26) % 20))).join("")}`;
  await day(runtime, (index) => ({
    email: "secret@example.com",
    family: { size: 1, ...(index < 9 && { "Ann secret": true }) },
    contacts: { "secret@example.com": { opted_in: true } },
    orders: { [`secret_${10_000 + (index % 2)}`]: 1 },
    friends: { [nameOf(index % 15)]: 1 },
    notes: { kind: "a", [nameOf(index * 20 + 7) + (index % 7)]: 1 },
  }));
  await write(
    runtime,
    many(5, (index) =>
      collected(
        call(`${index}`, {
          userId: `u${index}`,
          event: "Mailed secret@example.com",
          properties: { items: [{ sku: "secret" }] },
        }),
      ),
    ),
  );
  await write(runtime, [collected(call("own", { userId: "u1", event: "Wrote to Ann secret" }))]);
  await watchFields(runtime, {});
  const stored = await runtime.lake.storage.read(runtime.lake.layout.control("fields.json"));
  expect(String(stored.bytes)).not.toMatch(/secret|00000000-/);
  expect((await paths(runtime, "UserProfile")).join(" ")).toBe(
    "contacts contacts.* contacts.*.opted_in email family family.* family.size friends friends.* notes notes.* notes.kind orders orders.*",
  );
  expect((await listFields(runtime, "tracks")).fields).toContainEqual(
    expect.objectContaining({
      table: "signalsmith_events.tracks",
      event: "*",
      path: "properties.items[].sku",
    }),
  );
  await expect(paths(runtime, "trucks")).rejects.toThrow("has signalsmith_events.tracks, user_profile");
});

test("calls that are pooled under one event name don't drift", async () => {
  const runtime = await testRuntime(PROFILES);
  for (const [number, key] of ["a", "a", "a", "b"].entries()) {
    const fields = (index: number) => ({
      userId: `u${index}`,
      event: `Order ${1000 + index}`,
      properties: { [key]: 1 },
    });
    await write(
      runtime,
      many(250, (index) => collected(call(`${number}-${index}`, fields(index)))),
    );
    await watchFields(runtime, {});
    runtime.time.now += DAY;
  }
  expect(await paths(runtime, "tracks")).toEqual(expect.arrayContaining(["properties.a", "properties.b"]));
  expect(await drift(runtime)).toEqual([]);
});

test("a failure is a warning, and never a failed merge", async () => {
  const runtime = await testRuntime(PROFILES);
  await day(runtime, usual, { count: 5, sample: false });
  for (const name of ["fields.json", "arrivals.json"])
    await runtime.lake.storage.create(runtime.lake.layout.control(name), Buffer.from("{"));
  expect(await mergeEverything(runtime)).toMatchObject({ complete: true, failures: [] });
  expect(runtime.logs.filter(({ event }) => event === "watch_failed")).toHaveLength(2);
  expect(await readStatus(runtime)).toMatchObject({
    status: "ACTIVE",
    warnings: [expect.stringContaining("arrivals.json"), expect.stringContaining("fields.json")],
  });
});
