// Filters and retention, for any warehouse to play.
import { expect } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { erase } from "../../../shared/admin/erase/erase.js";
import { recentCalls } from "../../../shared/admin/streams/recent-calls.js";
import { trackingEvent } from "../../../shared/model/calls/record.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { readStreams } from "../../../shared/runtime/live-streams.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { exported } from "../../admin/person/checks.js";
import { call, collected, DAY, MOBILE, readEvents, readIds, WEB, write } from "../../support/calls.js";
import { iso, NOW } from "../../support/messages.js";
import type { TestRuntime } from "../../support/workspace.js";

const ODD_TEXT = "é'\"\\ </a> $x; --\n😀";
const ODD_KEY = "it's a-$é/[0]";

export const CALLS = [
  call("a", {
    event: "Paid",
    properties: { n: 100, on: true, deep: { [ODD_KEY]: ODD_TEXT } },
    context: { consent: { ads: true, "a.b": true } },
  }),
  call("b", {
    event: "Paid",
    userId: 7,
    properties: { n: 1.5e-7, on: "true", deep: [1] },
    traits: { consent: { ads: true } },
  }),
  call("c", {
    event: ODD_TEXT,
    properties: { n: "100", on: null },
    context: { consent: { ads: false } },
    traits: { consent: { ads: true } },
  }),
  call("d", { type: "App.Install" }),
];

const where = (path: string, op: string, value?: unknown) => ({ where: [{ path, op, value }] });

/** A rule's filters, and the ids that it takes. */
export const CASES: [object, string][] = [
  [{ only: where("properties.n", "eq", 100) }, "a"],
  [{ only: where("properties.n", "ne", "100") }, "abd"],
  [{ only: where("properties.n", "in", [1.5e-7, "100"]) }, "bc"],
  [{ only: where("properties.n", "gt", 99.5) }, "a"],
  [{ except: where("properties.n", "lt", 1) }, "acd"],
  [{ only: where("properties.on", "eq", true) }, "a"],
  [{ only: where("properties.on", "exists") }, "ab"],
  [{ only: where("properties.deep.length", "exists", false) }, "abcd"],
  [{ only: where(`properties.deep.${ODD_KEY}`, "eq", ODD_TEXT) }, "a"],
  [{ only: { types: ["app.install", "track"] }, except: { events: ["Paid", ODD_TEXT] } }, "d"],
  [{ except: { events: ["Paid"], ...where("userId", "eq", 7) } }, "acd"],
  [{ require_consent: ["ads"] }, "ab"],
  [{ require_consent: ["ads", "a.b"] }, "a"],
];

export const FILTER_SETTINGS = {
  events: {
    sources: [WEB],
    rules: [
      ...CASES.map(([filters], index) => ({ id: `r${index}`, table: `t${index}`, ...filters })),
      {
        id: "typed",
        only: { types: ["track"] },
        except: where("properties.on", "eq", true),
        require_consent: ["ads"],
      },
    ],
  },
};

export async function checkFilters(runtime: TestRuntime) {
  await write(
    runtime,
    CALLS.map((content) => collected(content)),
  );
  const report = await loadEvents(runtime);
  expect(report.failures).toEqual([]);
  const expected = {
    ...Object.fromEntries(CASES.map(([, ids], index) => [`t${index}`, [...ids]])),
    tracks: ["b"],
  };
  expect(await readIds(runtime)).toEqual(expected);
  expect(report.event_rules.at(-1)).toEqual({
    rule: "typed",
    taken: 1,
    only: 1,
    except: 1,
    require_consent: 1,
    retention_days: 0,
  });

  // What is said of a single call agrees with the SQL.
  const routed = (await recentCalls(runtime, await readStreams(runtime), {})).sort((a, b) =>
    a.id.localeCompare(b.id),
  );
  const idsIn = (name: string) =>
    routed
      .filter(({ taken_by }) => taken_by.some(({ table }) => table.endsWith(`.${name}`)))
      .map(({ id }) => id);
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, idsIn(name)]))).toEqual(expected);
}

const retaining = (days: number) => ({
  sources: [WEB, MOBILE],
  rules: [
    { retention_days: days },
    { source: "web", table: "both", partition_column: "sent_at", retention_days: days },
    { source: "mobile", table: "both", partition_column: "sent_at" },
  ],
});

export const RETENTION_SETTINGS = { events: retaining(10) };

export async function checkRetention(runtime: TestRuntime) {
  const aged = (id: string, days: number, source = WEB) =>
    collected(call(id, { timestamp: iso(NOW - days * DAY), sentAt: iso(NOW - days * DAY) }), {}, source);
  const load = async (now: number, full = false, wall = now) => {
    runtime.time.now = now;
    expect((await loadEvents({ ...runtime, wallClock: () => wall }, { full })).failures).toEqual([]);
    return readIds(runtime);
  };
  await write(runtime, [aged("edge", 10), aged("old", 11), aged("m", 9, MOBILE), collected(call("new"))]);
  const first = { tracks: ["edge", "m", "new"], both: ["edge", "m", "new"] };
  expect(await load(NOW)).toEqual(first);
  // A clock that is set ahead of the real time destroys nothing.
  expect(await load(NOW + 900 * DAY, true, NOW)).toEqual(first);
  const later = { tracks: ["new"], both: ["m", "new"] };
  expect(await load(NOW + 2 * DAY)).toEqual(later);
  expect(await load(NOW, true)).toEqual(later);
  expect(await load(NOW + 11 * DAY)).toEqual({ tracks: [], both: ["m"] });
  runtime.config.events = eventsSettings.parse(retaining(21));
  expect(await load(NOW + 11 * DAY)).toEqual(first);
}

export const GRACE_SETTINGS = {
  events: retaining(365),
  replication: { documents: [] },
  compact: { log_expiry_days: 7 },
};

/** 36 is typed for 365, and the log expires before that is corrected. */
export async function checkGrace(runtime: TestRuntime) {
  const aged = (id: string, days: number, userId = "u1") =>
    collected(
      call(id, {
        userId,
        timestamp: iso(NOW - days * DAY),
        sentAt: iso(NOW - days * DAY),
        properties: { id },
      }),
    );
  const on = (day: number, days: number) => {
    runtime.time.now = NOW + day * DAY;
    runtime.config.events = eventsSettings.parse(retaining(days));
    return { ...runtime, wallClock: () => NOW + day * DAY };
  };
  const load = async (day: number, days: number) => {
    expect((await mergeEverything(on(day, days))).failures).toEqual([]);
    return (await readIds(runtime)).tracks;
  };
  await write(runtime, [aged("loaded", 100), aged("leaver", 100, "u2"), aged("recent", 1)]);
  await load(0, 365);
  const before = (await readEvents(runtime))["signalsmith_events.tracks"].find(({ id }) => id === "loaded");
  await write(runtime, [aged("late", 50), aged("leaver's late", 50, "u2")]);
  expect(await load(8, 36)).toEqual(["recent"]);
  expect((await compact(on(8, 36))).expiry).toMatchObject({ held_back: null, hours_late: 0 });
  const { json } = await exported(on(8, 36), { userId: ["u2"] });
  expect(json).toMatch(/"event_rows_in_grace":\[\s+\{"id":"leaver".*leaver's late/s);
  await erase(on(9, 36), [{ kind: "user", id: "u2" }]);

  expect(await load(14, 365)).toEqual(["late", "loaded", "recent"]);
  expect((await readEvents(runtime))["signalsmith_events.tracks"]).toContainEqual(before);
  expect(await load(15, 36)).toEqual(["recent"]);
  await load(22, 36);
  expect(await withWarehouse(runtime, (warehouse) => warehouse.listTables("internal"))).not.toContain(
    "event_rows_in_grace",
  );
  expect(await load(23, 365)).toEqual(["recent"]);
}

const narrowing = (filters: object, source?: string) => ({
  sources: [WEB, MOBILE],
  rules: [
    filters,
    { table: "shared", source: "web", partition_column: "sent_at", ...filters },
    { table: "shared", source: "mobile", partition_column: "sent_at" },
    { table: "one", source, partition_column: "received_at" },
    ...(source ? [] : [{ table: "left_alone" }]),
  ],
});

export const NARROWING_SETTINGS = { events: narrowing({}) };

export async function checkNarrowing(runtime: TestRuntime) {
  const granting = { context: { consent: { ads: true } } };
  await write(runtime, [collected(call("expired"))]);
  await loadEvents(runtime);
  const { storage, layout } = runtime.lake;
  for await (const { name } of storage.list(layout.logPrefix(trackingEvent))) await storage.delete(name);
  runtime.time.now += DAY;
  await write(runtime, [
    collected(call("yes", granting)),
    collected(call("no", { timestamp: iso(NOW - 400 * DAY) })),
    collected(call("page", { type: "page" })),
    // The same id as a refused call's, but of another source.
    collected(call("no", granting), {}, MOBILE),
  ]);
  await loadEvents(runtime);
  const before = await readIds(runtime);

  runtime.config.events = eventsSettings.parse(narrowing({ require_consent: ["ads"] }, "mobile"));
  await loadEvents(runtime);
  expect(await readIds(runtime)).toEqual(before);
  const { failures, tables } = await loadEvents(runtime, { full: true });
  expect(failures).toEqual([]);
  const kept = ["expired", "no", "yes"];
  expect(await readIds(runtime)).toEqual({
    ...before,
    tracks: kept,
    pages: [],
    shared: kept,
    one: ["expired", "no"],
  });
  expect(tables).toContainEqual(
    expect.objectContaining({ table: "signalsmith_events.tracks", rows_changed: 1 }),
  );

  runtime.config.events = eventsSettings.parse(narrowing({}));
  await loadEvents(runtime, { full: true });
  expect(await readIds(runtime)).toEqual(before);
}
