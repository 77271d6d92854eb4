import { expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { checkFiles } from "../../../shared/admin/status/files-check.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { CONNECTION, onBigQuery } from "../../connectors/warehouse/bigquery/loopback.js";
import { JobError } from "../../connectors/warehouse/bigquery/server.js";
import { segmentFile, segmentRecord, VENDOR_SCHEMAS, writeContainer } from "../../support/avsc.js";
import { damage, logFiles, writeEach } from "../../support/log-files.js";
import { HOUR, iso, NOW, T } from "../../support/messages.js";
import { query, withOverrides } from "../../support/workspace.js";
import { bigqueryRuntime } from "./runtime.js";

const BUSY = new JobError("invalid", "Another metadata cache refresh job with id a-1 is ongoing for table t");

async function setUp(warehouse = {}) {
  const runtime = await bigqueryRuntime({
    replication: { documents: ["UserSegment"] },
    refresh: { min_interval_seconds: 0 },
    warehouse,
  });
  const { engine, server, lake } = runtime;
  const refresher = new Refresher(runtime);
  /** Stores another writer's file for segment `n`, in the folder of hour `n`. */
  async function store(n: number, content?: Buffer) {
    const bytes = content ?? (await segmentFile([segmentRecord({ segment_id: BigInt(n) })], "snappy"));
    const name = lake.layout.logName(userSegment, NOW + n * HOUR, "0", n);
    return { name, generation: await lake.storage.create(name, bytes), size: bytes.length, createdAt: NOW };
  }
  const run = engine.run.bind(engine);
  return {
    runtime,
    refresher,
    store,
    arrive: async (n: number) => refresher.fileArrived(await store(n)),
    ids: async (table = "user_segment_log") =>
      (await query(runtime, `SELECT segment_id FROM ${table} ORDER BY 1`)).map((row) =>
        Number(row.segment_id),
      ),
    refreshes: () =>
      server.statements
        .filter((sql) => sql.startsWith("CALL"))
        .map((sql) => (sql.includes("[") ? "folders" : "whole")),
    /** The next cache refreshes end in these ways without having any effect. */
    spoil(...outcomes: (Error | object)[]) {
      engine.run = async (sql, dataset) => {
        const outcome = sql.startsWith("CALL") && outcomes.shift();
        if (outcome instanceof Error) throw outcome;
        return outcome || run(sql, dataset);
      };
    },
  };
}

test("the log table comes with the first file, and has the record's columns whatever that file has", async () => {
  const { runtime, refresher, store } = await setUp();
  expect(await merge(runtime)).toMatchObject({ complete: true });
  expect(runtime.engine.tables("mart")).not.toHaveProperty("user_segment_log");
  const schema = VENDOR_SCHEMAS.UserSegmentOperationRecord;
  const fields = [
    { name: "extra", type: "int" },
    ...schema.fields.filter(({ name }) => name !== "expiration_ts"),
  ];
  await refresher.fileArrived(
    await store(0, await writeContainer({ ...schema, fields }, [segmentRecord({ extra: 1 })])),
  );
  const [row] = await query(runtime, "SELECT * FROM user_segment_log");
  expect(Object.keys(row)).toEqual([
    ...schema.fields.map(({ name }) => name),
    "year",
    "month",
    "day",
    "hour",
  ]);
  expect(row).toMatchObject({ ts: iso(T), expiration_ts: null, hour: String(new Date(NOW).getUTCHours()) });
});

test("a new file refreshes its folder, and once an hour the whole cache forgets deleted files", async () => {
  const { runtime, refresher, store, arrive, ids, refreshes } = await setUp();
  const first = await store(1);
  await refresher.fileArrived(first);
  const second = await store(2);
  expect(await ids()).toEqual([1]);
  await refresher.fileArrived(second);
  expect(await ids()).toEqual([1, 2]);
  await runtime.lake.storage.delete(first.name);
  runtime.pacing.elapsed += HOUR;
  await arrive(3);
  expect(await ids()).toEqual([2, 3]);
  expect(refreshes()).toEqual(["whole", "folders", "whole"]);
});

test("a refresh that loses to a concurrent one is run again", async () => {
  const { arrive, ids, spoil } = await setUp();
  await arrive(1);
  spoil(BUSY, BUSY);
  await arrive(2);
  expect(await ids()).toEqual([1, 2]);
});

test("if a folder's refresh is refused, the whole cache is refreshed", async () => {
  const { arrive, ids, spoil, refreshes } = await setUp();
  await arrive(1);
  spoil(new JobError("invalid", "Invalid subdirectory"));
  await arrive(2);
  expect(await ids()).toEqual([1, 2]);
  expect(refreshes()).toEqual(["whole", "folders", "whole"]);
});

test("the merge sees a file that the cache doesn't", async () => {
  const { runtime, store, arrive, ids, spoil } = await setUp();
  await arrive(1);
  await store(2);
  spoil({});
  await merge(runtime);
  expect(await ids()).toEqual([1]);
  expect(await ids("user_segment")).toEqual([1, 2]);
});

test("a broken file that got into the cache leaves it with its quarantine", async () => {
  const { refresher, store, arrive, ids } = await setUp();
  const broken = await store(1, Buffer.from("not Avro"));
  await arrive(2);
  await expect(ids()).rejects.toThrow(broken.name);
  await refresher.fileArrived(broken);
  expect(await ids()).toEqual([2]);
});

test.each([{ connection: undefined }, { metadata_cache: false }])(
  "with %j there is no cache, and a later file costs no job",
  async (warehouse) => {
    const { runtime, arrive, ids, refreshes } = await setUp(warehouse);
    await arrive(1);
    expect(refreshes()).toEqual([]);
    runtime.server.statements.length = 0;
    await arrive(2);
    expect(runtime.server.statements).toEqual([]);
    expect(await ids()).toEqual([1, 2]);
  },
);

test("the tables follow a change of connection or cache", async () => {
  const { runtime, store, arrive } = await setUp({ connection: undefined });
  await arrive(0);
  const changes = [{ connection: CONNECTION }, { connection: CONNECTION, metadata_cache: false }, {}];
  const seen = [];
  for (const [n, settings] of changes.entries()) {
    await new Refresher(onBigQuery(runtime, runtime.server.endpoint, settings)).fileArrived(
      await store(n + 1),
    );
    const { connectionId, metadataCacheMode } =
      runtime.engine.tables("mart").user_segment_log.externalDataConfiguration;
    seen.push([connectionId, metadataCacheMode]);
  }
  expect(seen).toEqual([
    [CONNECTION, "MANUAL"],
    [CONNECTION, undefined],
    [undefined, undefined],
  ]);
});

test("someone else's table of that name is left alone, and once it is dropped the merge makes ours", async () => {
  const { runtime, arrive, ids } = await setUp();
  await query(runtime, "CREATE TABLE user_segment_log AS SELECT 7 AS segment_id");
  await expect(arrive(1)).rejects.toThrow(/user_segment_log exists, but is not an external table over gs:/);
  expect(await ids()).toEqual([7]);
  // The second time there is no new file to prompt it.
  for (const _ of [1, 2]) {
    await query(runtime, "DROP TABLE user_segment_log");
    expect(await merge(runtime)).toMatchObject({ complete: true });
    expect(await ids()).toEqual([1]);
  }
});

test("the merge reads its new files and no others, and goes on when the cache can't be refreshed", async () => {
  const { runtime, ids, spoil } = await setUp();
  await writeEach(runtime, 1);
  await merge(runtime);
  const { name } = await writeEach(runtime, 2);
  // It would break any table over the whole log.
  await runtime.lake.storage.create(
    `${runtime.lake.layout.logPrefix(userSegment)}stray.avro`,
    Buffer.from("x"),
  );
  runtime.engine.filesRead.length = 0;
  spoil(...Array(4).fill(new JobError("quotaExceeded", "Quota exceeded")));
  expect(await merge(runtime)).toMatchObject({ complete: true });
  expect([...new Set(runtime.engine.filesRead)]).toEqual([name]);
  expect(await ids("user_segment")).toEqual([1, 2]);
  expect(runtime.logs).toContainEqual(expect.objectContaining({ event: "log_table_stale" }));
});

test("a day of steady arrivals refreshes a table 510 times at most", async () => {
  const { runtime, store, refreshes } = await setUp();
  const file = runtime.lake.layout.parseLogFile(await store(1));
  const { logs } = await runtime.openWarehouse();
  for (let n = 0; n < 40; n++) await logs.load(userSegment, [file]);
  // Thirty at once, and then 480 a day.
  expect([refreshes().length, runtime.pacing.elapsed]).toEqual([40, (10 * 24 * HOUR) / 480]);
});

test("a damaged file of ours is quarantined, and its type goes on", async () => {
  const { runtime, ids } = await setUp();
  const { name } = await writeEach(runtime, 1, 2);
  damage(runtime, name, () => Buffer.from("not Avro"));
  expect(await merge(runtime)).toMatchObject({ complete: true, quarantined: [{ name }] });
  expect([await ids("user_segment"), await ids()]).toEqual([[1], [1]]);
  expect((await checkFiles(runtime)).warnings).toEqual([expect.stringContaining(name)]);

  const [merged] = await logFiles(runtime);
  damage(runtime, merged.name);
  expect(await verify(runtime)).toMatchObject({ files_gone: [merged.name], files_not_loaded: [merged.name] });
});

test("compaction fails neither the merge nor verify that it overtakes, and leaves the cache right", async () => {
  const { runtime, ids } = await setUp();
  const later = { ...runtime, clock: () => NOW + 2 * HOUR };
  const overtaken = withOverrides(runtime, (real) => ({
    async execute(statement) {
      if (statement.sql.includes("`files_user_segment_")) await compact(later);
      return real.execute(statement);
    },
  }));
  await writeEach(runtime, 1, 2);
  expect(await merge(overtaken)).toMatchObject({ complete: true, quarantined: [] });
  await writeEach(runtime, 3, 4);
  await merge(runtime);
  expect(countDifferences(await verify(overtaken))).toBe(0);
  expect([await ids("user_segment"), await ids(), (await logFiles(runtime)).length]).toEqual([
    [1, 2, 3, 4],
    [1, 2, 3, 4],
    2,
  ]);

  // Killed after its last delete, before the refresh.
  await writeEach(runtime, 5, 6);
  await merge(runtime);
  expect(
    (await compact({ ...later, openWarehouse: () => Promise.reject(new Error("killed")) })).complete,
  ).toBe(false);
  await expect(ids()).rejects.toThrow("Not found");
  await compact(later);
  expect(await ids()).toEqual([1, 2, 3, 4, 5, 6]);
});
