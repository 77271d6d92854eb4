import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { Lease, LeaseHeld } from "../../../shared/lake/lease.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, DAY, readEvents, readIds, WEB, write } from "../../support/calls.js";
import { foldersLeftByKills } from "../../support/kills.js";
import { asMessage, iso, NOW } from "../../support/messages.js";
import {
  collect,
  query,
  type TestRuntime,
  testRuntime,
  withOneConnection,
  withOverrides,
} from "../../support/workspace.js";

const typed = (id: string, type: string) => collected(call(id, { type }));
const runtimeWith = (rules: object[] = [{}], dir?: string) =>
  testRuntime({ replication: { documents: [] }, events: { sources: [WEB], rules } }, dir);

function watching(runtime: TestRuntime, see: (statement: { step: string; sql: string }) => unknown) {
  return withOverrides(runtime, (real) => ({
    async execute(statement) {
      await see(statement);
      return real.execute(statement);
    },
  }));
}

test("with no events the warehouse isn't opened, and with none new nothing is run", async () => {
  const runtime = await runtimeWith();
  const closed = { ...runtime, openWarehouse: () => Promise.reject(new Error("opened")) };
  expect(await loadEvents(closed)).toMatchObject({ complete: true, tables: [] });
  await write(runtime, [typed("1", "track")]);
  await loadEvents(runtime);
  const steps: string[] = [];
  await loadEvents(watching(runtime, ({ step }) => steps.push(step)));
  expect(steps).toEqual([]);
});

test("a new table has a description, and so has each of its columns", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [typed("1", "track")]);
  await loadEvents(runtime);
  const counts = `SELECT count(*) AS parts, count(comment) AS described
    FROM (FROM duckdb_tables() UNION ALL BY NAME FROM duckdb_columns()) WHERE table_name = 'tracks'`;
  expect(await query(runtime, counts)).toEqual([{ parts: "21", described: "21" }]);
});

test("one event from last year adds two days to the scan, not the year", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [collected(call("new")), collected(call("old", { timestamp: iso(NOW - 365 * DAY) }))]);
  const inserts: string[] = [];
  await loadEvents(watching(runtime, ({ step, sql }) => step === "insert_events" && inserts.push(sql)));
  const scan = /"tracks" AS e\s+WHERE (.*?)\n\) AS t/s.exec(inserts.join())?.[1];
  expect(scan?.split(/\s+OR /)).toEqual([
    `"timestamp" BETWEEN TIMESTAMP '2025-06-30 12:00:00.000' AND TIMESTAMP '2025-07-02 12:00:00.000'`,
    `"timestamp" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-02 12:00:00.000'`,
  ]);
});

test("a backfill over scattered days is whole, and stays single when sent again", async () => {
  const runtime = await runtimeWith();
  const days = Array.from({ length: 210 }, (_, n) =>
    collected(call(`${n}`, { timestamp: iso(NOW - 5 * n * DAY) })),
  );
  for (const rows_changed of [210, 0]) {
    await write(runtime, days);
    const { tables } = await loadEvents(runtime);
    expect(tables).toContainEqual(
      expect.objectContaining({ table: "signalsmith_events.tracks", rows_changed }),
    );
  }
});

test("a load that dies after any statement is finished by the next", async () => {
  const rules = [{ max_tables: 2 }];
  const first = await runtimeWith(rules);
  await write(first, [typed("1", "track"), typed("1", "track"), typed("2", "page"), typed("3", "extra")]);
  const folders = await foldersLeftByKills(first, loadEvents);
  expect(folders.length).toBeGreaterThan(8);
  for (const dir of folders) {
    const runtime = await withOneConnection(await runtimeWith(rules, dir));
    expect(await loadEvents(runtime)).toMatchObject({ complete: true });
    expect(await readIds(runtime)).toEqual({ tracks: ["1"], pages: ["2"] });
    expect(await collect(listDeadLetters(runtime.lake))).not.toEqual([]);
    const internal = await (await runtime.openWarehouse()).listTables("internal");
    expect(internal.filter((name) => name.includes("work_"))).toEqual([]);
  }
});

test("a table that fails neither holds up nor doubles another, in this slice or the next", async () => {
  const runtime = await testRuntime({ events: { sources: [WEB] }, merge: { slice_bytes: 1 } });
  await write(runtime, [typed("1", "page"), typed("2", "track")]);
  await write(runtime, [typed("3", "page"), typed("4", "track")]);
  const broken = watching(runtime, ({ sql }) => {
    if (sql.startsWith('INSERT INTO "signalsmith_events"."pages"')) throw new Error("no permission");
  });
  const report = await loadEvents(broken);
  expect(report.complete).toBe(false);
  expect(report.failures).toContainEqual({
    table: "signalsmith_events.pages",
    error: "no permission",
    lasting: false,
  });
  expect(await readIds(runtime)).toEqual({ pages: [], tracks: ["2", "4"] });
  await loadEvents(runtime);
  expect(await readIds(runtime)).toEqual({ pages: ["1", "3"], tracks: ["2", "4"] });
});

test("what the cap turns away replays into the row that it would have been", async () => {
  const content = call("2", {
    type: "purchase",
    anonymousId: "a",
    timestamp: "soon",
    sentAt: iso(NOW - 1),
    // Just under the limit, which the rebuilt call is over.
    properties: { text: "x".repeat(32_510), n: 1.5 },
    context: { consent: { ads: false, us_privacy: "1YNN" } },
  });
  const messages = [typed("1", "track"), collected(content, { serverIp: "203.0.113.7" })];
  const uncapped = await runtimeWith();
  expect(await write(uncapped, messages)).toMatchObject({ written: 2 });
  await loadEvents(uncapped);

  const capped = await runtimeWith([{ max_tables: 1 }]);
  await write(capped, messages);
  expect(await loadEvents(capped)).toMatchObject({ complete: true, events_turned_away: 1 });
  await loadEvents(capped, { full: true });
  const letters = await collect(listDeadLetters(capped.lake));
  expect(letters).toMatchObject([
    { code: "too_many_tables", reason: expect.stringContaining("max_tables of 1") },
  ]);
  const replayed = asMessage(Buffer.from(letters[0].data, "base64"), letters[0].attributes);
  expect(replayed.data.length).toBeGreaterThan(32_768);

  const raised = await runtimeWith([{ max_tables: 2 }], capped.dir);
  raised.time.now += 30 * DAY;
  await write(raised, [replayed]);
  await loadEvents(raised);
  expect(await readEvents(raised)).toEqual(await readEvents(uncapped));
});

test("a dropped table frees its place, and --full fills tables from the bucket", async () => {
  const runtime = await runtimeWith([{ max_tables: 1 }]);
  await write(runtime, [typed("1", "junk")]);
  await loadEvents(runtime);
  await query(runtime, "DROP TABLE signalsmith_events.junks");
  await write(runtime, [typed("2", "track")]);
  await loadEvents(runtime);
  expect(await readIds(runtime)).toEqual({ tracks: ["2"] });
  const wider = await runtimeWith([{ max_tables: 1 }, { table: "everything" }], runtime.dir);
  await loadEvents(wider, { full: true });
  expect(await readIds(wider)).toEqual({ everything: ["1", "2"], tracks: ["2"] });
});

test("a table of the user's own is left alone, and a forgotten event table is taken up again", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [typed("1", "track")]);
  await loadEvents(runtime);
  await query(runtime, "DELETE FROM martsync_internal.event_tables");
  await query(runtime, "CREATE TABLE signalsmith_events.orders AS SELECT 7 AS id");
  await write(runtime, [typed("2", "order"), typed("3", "track")]);
  expect(await loadEvents(runtime)).toMatchObject({ complete: true, events_turned_away: 1 });
  expect(await query(runtime, "SELECT * FROM signalsmith_events.orders")).toEqual([{ id: 7 }]);
  expect(await readIds(runtime)).toEqual({ tracks: ["1", "3"] });
  expect(await collect(listDeadLetters(runtime.lake))).toMatchObject([{ code: "table_taken" }]);
});

test("a merge in the middle of a load leaves its work alone", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [typed("1", "track")]);
  const interrupted = withOverrides(runtime, (real) => ({
    async execute(statement) {
      const sameFile = { ...runtime, openWarehouse: async () => ({ ...real, close: async () => {} }) };
      if (statement.step === "insert_events") expect(await merge(sameFile)).toMatchObject({ complete: true });
      return real.execute(statement);
    },
  }));
  expect(await loadEvents(interrupted)).toMatchObject({ complete: true });
  expect(await readIds(runtime)).toEqual({ tracks: ["1"] });
});

test("a second load is refused, which fails a merge only if it was to read everything", async () => {
  const runtime = withOverrides(await runtimeWith(), () => ({ exclusive: false }));
  await write(runtime, [typed("1", "track")]);
  const { storage, layout } = runtime.lake;
  const name = layout.control("events-duckdb-warehouse.lease");
  await Lease.acquire({ storage, name, clock: Date.now, takeOver: false });
  await expect(loadEvents(runtime)).rejects.toThrow(LeaseHeld);
  expect(await mergeEverything(runtime)).toMatchObject({ complete: true });
  expect(await mergeEverything(runtime, { full: true })).toMatchObject({
    complete: false,
    failures: [{ table: "tracking_event" }],
  });
});

const refusingPages = (runtime: TestRuntime, steps: string[] = []) =>
  watching(runtime, ({ step, sql }) => {
    steps.push(step);
    if (sql.startsWith('INSERT INTO "signalsmith_events"."pages"')) throw new Error("no permission");
  });

test("a broken table has no file read again until it is mended, and then only it catches up", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [typed("1", "page"), typed("2", "track")]);
  await loadEvents(refusingPages(runtime));
  const steps: string[] = [];
  expect(await loadEvents(refusingPages(runtime, steps))).toMatchObject({
    complete: false,
    failures: [{ table: "signalsmith_events.pages" }],
  });
  expect(steps).not.toContain("gather_events");

  const inserts: string[] = [];
  await loadEvents(watching(runtime, ({ step, sql }) => step === "insert_events" && inserts.push(sql)));
  expect(inserts).toEqual([expect.stringContaining('"pages"')]);
  expect(await readIds(runtime)).toEqual({ pages: ["1"], tracks: ["2"] });
  const idle: string[] = [];
  await loadEvents(watching(runtime, ({ step }) => idle.push(step)));
  expect(idle).toEqual([]);
});

test("what a broken table lacks goes to the table that its rule is changed to", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [typed("1", "page")]);
  await loadEvents(refusingPages(runtime));
  const changed = await runtimeWith([{ table: "everything" }], runtime.dir);
  expect(await loadEvents(changed)).toMatchObject({ complete: true });
  expect(await readIds(changed)).toMatchObject({ everything: ["1"] });
});

test("a broken table doesn't stop an erasure", async () => {
  const runtime = await runtimeWith();
  const of = (userId: string, type: string) => collected(call(`${type}-${userId}`, { type, userId }));
  await write(runtime, [of("gone", "page"), of("gone", "track"), of("stays", "page")]);
  await erase(refusingPages(runtime), [{ kind: "user", id: "gone" }]);
  await loadEvents(runtime);
  expect(await readIds(runtime)).toEqual({ pages: ["page-stays"], tracks: [] });
});

test("past its deadline a load fills one table, and the next loads fill the rest", async () => {
  const runtime = await runtimeWith();
  await write(runtime, [typed("1", "page"), typed("2", "track"), typed("3", "screen")]);
  const seen = [];
  for (let load = 0; load < 3; load++) {
    const { complete } = await loadEvents(runtime, { deadline: 0 });
    seen.push([complete, Object.values(await readIds(runtime)).flat().length]);
  }
  expect(seen).toEqual([
    [false, 1],
    [false, 2],
    [true, 3],
  ]);
});

test("a backfill of 20 years changes under 4,000 partitions a statement", async () => {
  const runtime = await runtimeWith([{}]);
  const changed: number[] = [];
  const watched = withOverrides(runtime, (real) => ({
    async execute(statement) {
      const result = await real.execute(statement);
      if (statement.step === "insert_events") changed.push(result.rowsChanged);
      return result;
    },
  }));
  const daily = (_: unknown, n: number) =>
    collected(call(`${n}`, { timestamp: iso(NOW - n * DAY) }), { via: "file" });
  await write(runtime, Array.from({ length: 7305 }, daily));
  await loadEvents(watched);
  expect(changed).toEqual([3900, 3405]);
});

test("a call that is replayed for want of a table keeps the refusal that it had", async () => {
  const runtime = await runtimeWith([{ max_tables: 1 }]);
  const refusing = call("2", { type: "extra", traits: { consent: { ads: false } } });
  await write(runtime, [
    typed("1", "track"),
    collected({ context: { consent: { ads: true } }, batch: [refusing] }),
  ]);
  await loadEvents(runtime);
  const [{ data, attributes }] = await collect(listDeadLetters(runtime.lake));
  const [{ record }] = (await createIntake(runtime)).decode(
    asMessage(Buffer.from(data, "base64"), attributes),
  );
  expect(record.consent_categories).toBe('{"ads":false}');
});
