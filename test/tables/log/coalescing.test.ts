import { expect, test } from "vitest";
import { partitionId, randomWriterId } from "../../../shared/lake/log/file-names.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { onBigQuery } from "../../connectors/warehouse/bigquery/loopback.js";
import { JobError, startServer } from "../../connectors/warehouse/bigquery/server.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { NOW } from "../../support/messages.js";
import { testRuntime } from "../../support/workspace.js";

const OURS = partitionId(randomWriterId(), 0);

/** A refresher in front of a loopback BigQuery, on a clock that only `advance` moves. */
async function setUp() {
  const faults: Error[] = [];
  const server = await startServer({
    tables: () => ({}),
    run(sql) {
      if (faults.length > 0 && sql.includes("user_segment")) throw faults.shift();
      return {};
    },
  });
  const runtime = onBigQuery(await testRuntime(), server.endpoint, { connection: "p.eu.c" });
  const { pacing } = runtime;
  const loaded: { at: number; names: string[] }[] = [];
  const openWarehouse = async () => {
    const real = await runtime.openWarehouse();
    const load: typeof real.logs.load = (type, files, options) => {
      loaded.push({ at: pacing.now(), names: files.map(({ name }) => name) });
      return real.logs.load(type, files, options);
    };
    return { ...real, logs: { ...real.logs, load } };
  };
  const refresher = new Refresher({ ...runtime, openWarehouse, wallClock: pacing.now });
  const object = (offset: number) => ({
    name: runtime.lake.layout.logName(userSegment, NOW, OURS, offset),
    generation: "1",
    size: 1,
    createdAt: NOW,
  });
  const advance = (seconds = 60) => pacing.sleep(seconds * 1000);
  return { runtime, server, refresher, object, advance, loaded, faults };
}

test("a thousand events in a minute are answered at once, and go with the first after it", async () => {
  const { server, refresher, object, advance, loaded } = await setUp();
  for (let n = 0; n < 1000; n++) await refresher.fileArrived(object(n));
  await advance();
  await refresher.fileArrived(object(1000));
  expect(loaded.map(({ at, names }) => [at, names.length])).toEqual([
    [0, 1],
    [60_000, 1000],
  ]);
  expect(server.statements.filter((sql) => sql.startsWith("CALL"))).toHaveLength(2);
  expect(server.requests.length).toBeLessThan(20);
});

test("once BigQuery's allowance is used up, refreshes are three minutes apart, and none waits", async () => {
  const { runtime, refresher, object, advance, loaded } = await setUp();
  for (let minute = 0; minute < 60; minute++) {
    await refresher.fileArrived(object(minute));
    expect(runtime.pacing.now()).toBe(minute * 60_000);
    await advance();
  }
  expect(loaded.slice(-2).map(({ at, names }) => [at / 60_000, names.length])).toEqual([
    [54, 3],
    [57, 3],
  ]);
});

test("an event that is delivered again causes no further refresh, but an overwritten file does", async () => {
  const { refresher, object, advance, loaded } = await setUp();
  await Promise.all([0, 0, 0].map((n) => refresher.fileArrived(object(n))));
  await advance();
  await refresher.fileArrived(object(0));
  expect(loaded).toHaveLength(1);
  await refresher.fileArrived({ ...object(0), generation: "2" });
  expect(loaded).toHaveLength(2);
});

test("after a failure the event counts again, but no sooner than the interval", async () => {
  const { runtime, refresher, object, advance, loaded, faults } = await setUp();
  faults.push(new JobError("accessDenied", "Access Denied"));
  await expect(refresher.fileArrived(object(0))).rejects.toThrow("Access Denied");
  expect(runtime.logs).toMatchObject([{ severity: "ERROR", event: "refresh_failed", table: "user_segment" }]);
  await refresher.fileArrived(object(0));
  await advance();
  await refresher.fileArrived(object(1));
  expect(loaded.map(({ at, names }) => [at, names.length])).toEqual([
    [0, 1],
    [60_000, 2],
  ]);
});

test("other writers' files are read four at a time, and once each", async () => {
  const runtime = await testRuntime({ refresh: { min_interval_seconds: 0 } });
  const { storage, layout } = runtime.lake;
  const bytes = await segmentFile([segmentRecord()]);
  const objects = [];
  for (let n = 0; n < 30; n++) {
    const name = layout.logName(userSegment, NOW, "0", n);
    objects.push({ name, generation: await storage.create(name, bytes), size: bytes.length, createdAt: NOW });
  }
  const reads = { open: 0, most: 0, total: 0 };
  const real = storage.stream.bind(storage);
  storage.stream = async function* (name) {
    reads.total++;
    reads.most = Math.max(reads.most, ++reads.open);
    try {
      yield* real(name);
    } finally {
      reads.open--;
    }
  };
  const server = await startServer({ tables: () => ({}), run: () => ({}) });
  const refresher = new Refresher(onBigQuery(runtime, server.endpoint));
  await Promise.all([...objects, ...objects].map((object) => refresher.fileArrived(object)));
  expect(reads).toMatchObject({ open: 0, total: 30 });
  expect(reads.most).toBeLessThanOrEqual(4);
});
