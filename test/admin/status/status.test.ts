import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { countArrivals } from "../../../shared/admin/status/arrivals.js";
import { fileLimitWarnings, overdueWarnings, readStatus } from "../../../shared/admin/status/status.js";
import { hourFolder, Layout } from "../../../shared/lake/layout.js";
import type { Storage } from "../../../shared/lake/storage/storage.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { withLeasedWarehouse } from "../../../shared/tables/run/leased-warehouse.js";
import { openFixture } from "../../formats/fixtures.js";
import { A, B, HOUR, iso, link, NOW, T, update } from "../../support/messages.js";
import { martsyncProcess } from "../../support/processes.js";
import { ingest, testRuntime } from "../../support/workspace.js";

const SEGMENTS = { replication: { documents: ["UserSegment"] } };

test("it counts files by the hour, rows, waiting files and dead letters", async () => {
  const runtime = await testRuntime(SEGMENTS);
  for (const [n, hoursAgo] of [24, 23, 2, 2].entries()) {
    runtime.time.now = NOW - hoursAgo * HOUR;
    await ingest(runtime, [update("UserSegment", `${A}:${n % 3}`), "{broken"]);
  }
  runtime.time.now = NOW;
  await merge(runtime);
  await runtime.lake.storage.create(`${runtime.lake.layout.quarantine}a.avro`, Buffer.alloc(1));
  const status = await readStatus(runtime);
  expect(status).toMatchObject({
    status: "ACTIVE",
    warnings: [],
    last_merge: iso(NOW),
    dead_letters: { count: 4, more: false, by_code: { bad_json: 4 } },
    quarantined_files: 1,
  });
  expect(status.tables).toMatchObject([
    { table: "user_point", files: 0, last_arrival: null, state_rows: null },
    { table: "user_point_parent" },
    {
      table: "user_segment",
      files: 4,
      last_arrival: iso(NOW - 2 * HOUR),
      files_by_hour: [1, ...Array(20).fill(0), 2, 0, 0],
      state_rows: 3,
    },
  ]);
  expect(status.waiting).toEqual({ files: 0, oldest: null });

  runtime.time.now = NOW - 2 * HOUR;
  await ingest(runtime, [update("UserSegment", `${A}:7`), update("UserPoint", A)]);
  runtime.time.now = NOW + 22 * HOUR;
  const waiting = { files: 2, oldest: iso(NOW - 2 * HOUR) };
  expect(await readStatus(runtime)).toMatchObject({ waiting, warnings: [] });
  runtime.time.now += HOUR;
  expect((await readStatus(runtime)).warnings).toEqual([expect.stringMatching(/overdue.* 25 hours/)]);
});

test("a scheduled merge is overdue after a day, unless its job's last attempt merged", () => {
  const job = { state: "ENABLED", nextAt: null, failure: undefined };
  const [none, mergedAt] = [{ files: 0, oldest: null }, iso(NOW - 72 * HOUR)];
  const after = (hoursAgo: number) =>
    overdueWarnings(none, mergedAt, { ...job, lastAttemptAt: iso(NOW - hoursAgo * HOUR) }, NOW);
  expect([after(1), after(73)]).toEqual([[expect.stringContaining("72 hours ago")], []]);
});

test("a feed that has turned into dead letters gets a warning, from a few of its files", async () => {
  const runtime = await testRuntime(SEGMENTS);
  const segments = Array.from({ length: 50 }, (_, n) => update("UserSegment", `${A}:${n}`));
  runtime.time.now = NOW - 5 * HOUR;
  for (let file = 0; file < 20; file++) await ingest(runtime, [...segments, "{broken"]);
  runtime.time.now = NOW;
  const stream = vi.spyOn(runtime.lake.storage, "stream");
  expect((await readStatus(runtime)).warnings).toEqual([]);
  expect(stream.mock.calls.filter(([name]) => name.endsWith(".avro")).length).toBeLessThan(10);
  await ingest(runtime, [...segments.slice(0, 10), ...Array(30).fill("{broken")]);
  expect(await readStatus(runtime)).toMatchObject({
    status: "ACTIVE",
    warnings: [expect.stringMatching(/75% .* last 2 hours are dead letters/)],
  });
});

test.each([
  ["UPDATE", "DELETE", []],
  ["DELETE", "UPDATE", [expect.stringContaining("reversed")]],
])("values on %ss and none on %ss", async (withValue, without, warnings) => {
  const runtime = await testRuntime();
  const documents = (n: number) => [
    { ...update("UserSegment", `${A}:${n}`, T, { $creation_ts: 5 }), op: withValue },
    { ...update("UserProfile", `${A}:${n}`, T, { name: "x" }), op: withValue },
    { ...update("UserProfile", `${B}:${n}`), op: without },
  ];
  await ingest(runtime, [1, 2, 3, 4, 5].flatMap(documents));
  expect((await readStatus(runtime)).warnings).toEqual(warnings);
});

test("while a merge holds DuckDB, it says who since when, and what the bucket shows", async () => {
  const runtime = { ...(await testRuntime()), wallClock: () => NOW };
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  const [here, elsewhere] = await withLeasedWarehouse(runtime, "merge", () =>
    Promise.all([readStatus(runtime), martsyncProcess(["status", "--dir", runtime.dir])]),
  );
  const pid = `PID ${process.pid}`;
  expect(here).toMatchObject({
    status: "ACTIVE",
    waiting: null,
    warehouse_held_by: expect.stringContaining(pid),
    leases: [{ name: "merge-duckdb-warehouse", holder: expect.stringContaining(pid), since: iso(NOW) }],
  });
  expect(here.tables[2]).toMatchObject({ files: 1, state_rows: null });
  expect(elsewhere).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(`held by .*${pid}[^]*Last merge: +unknown`),
  });
  expect(await readStatus(runtime)).toMatchObject({ warehouse_held_by: null, leases: [] });
});

test("a broken part is an ERROR with its cause, and the rest is still shown", async () => {
  const runtime = await testRuntime(SEGMENTS);
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  writeFileSync(join(runtime.dir, "warehouse.duckdb"), "not a database");
  const status = await readStatus(runtime);
  expect(status).toMatchObject({
    status: "ERROR",
    problems: [{ part: "warehouse", cause: expect.stringContaining("DuckDB") }],
  });
  expect(status.tables[2]).toMatchObject({ files: 1, state_rows: null });

  const noBucket = await testRuntime({ storage: { type: "folder", path: "warehouse.duckdb" } }, runtime.dir);
  expect((await readStatus(noBucket)).problems.map(({ part }) => part).sort()).toEqual([
    "bucket",
    "warehouse",
  ]);
});

test("a large log is not listed whole, and its expired folders don't count", async () => {
  const layout = new Layout("r");
  const hours = (from: number, to: number) =>
    Array.from({ length: from - to }, (_, n) => NOW - (from - n) * HOUR);
  let listed = 0;
  const storage = {
    async *list(prefix: string) {
      for (const hour of hours(2000, -1)) {
        for (let n = 0; n < 100 && layout.logName(userSegment, hour, "1", n).startsWith(prefix); n++) {
          listed++;
          yield {
            name: layout.logName(userSegment, hour, "1", n),
            size: 1,
            generation: "1",
            createdAt: hour + n,
          };
        }
      }
    },
  } as Storage;
  const merged = new Map(hours(3000, 70).map((hour) => [hourFolder(hour), 100]));
  const { arrivals, waiting } = await countArrivals({ storage, layout }, userSegment, merged, NOW);
  expect(waiting).toEqual({ files: 7100, oldest: iso(NOW - 70 * HOUR) });
  expect(arrivals).toEqual({
    files: 200_100,
    files_estimated: true,
    last_arrival: iso(NOW + 99),
    files_by_hour: Array(24).fill(100),
  });
  expect(listed).toBeLessThan(15_000);
});

test("a log near BigQuery's file limit gets a warning", () => {
  const tables = [
    { table: "user_segment", files: 7_999_999 },
    { table: "user_event", files: 8_500_000 },
  ];
  expect(fileLimitWarnings(tables)).toEqual([expect.stringContaining("user_event_log is at 85%")]);
});

test("a late file waits though its hour was compacted", async () => {
  const runtime = await testRuntime({
    replication: { documents: ["UserActivity"] },
  });
  for (const key of [A, B]) await ingest(runtime, [update("UserActivity", `${A}:${key}`)]);
  await merge(runtime);
  await ingest(runtime, [link(A, B)]);
  await merge(runtime);
  await compact({ ...runtime, clock: () => NOW + 3 * HOUR });
  await ingest(runtime, [update("UserActivity", `${B}:${B}`)]);
  expect(await readStatus(runtime)).toMatchObject({
    waiting: { files: 1 },
  });
});

test("a warehouse in an older format is told what the next merge will do", async () => {
  const { runtime } = await openFixture(1);
  expect((await readStatus(runtime)).warnings).toContainEqual(
    expect.stringContaining("migrates this warehouse to format 3"),
  );
});
