import { describe, expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import type { LogFile } from "../../../shared/lake/layout.js";
import { cleanedBaseName } from "../../../shared/lake/log/file-names.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { loadFiles } from "../../../shared/tables/run/screen-files.js";
import { lostAnswer, refusal } from "../../connectors/warehouse/remote/loopback.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { twoBlocksOfSegments, withoutLastBlock } from "../../support/log-files.js";
import { A, HOUR, NOW, update } from "../../support/messages.js";
import { collect, ingest, objectNames, query, testRuntime } from "../../support/workspace.js";
import type { CloudDialect } from "./database.js";
import { CLOUD_DIALECTS, translatedRuntime } from "./runtime.js";

const SETTINGS = { replication: { documents: ["UserSegment"] } };
const COPY = /"statement":"COPY/;

async function start(dialect: CloudDialect) {
  const runtime = await translatedRuntime(dialect, SETTINGS);
  const { storage, layout } = runtime.lake;
  const listed = async (prefix: string) =>
    (await collect(storage.list(prefix))).map((object) => layout.parseLogFile(object) as LogFile);
  return {
    ...runtime,
    runtime,
    storage,
    /** One of our own files, with one record. */
    async write(segment: number) {
      const before = await objectNames(runtime);
      await ingest(runtime, [update("UserSegment", `${A}:${segment}`)]);
      return (await listed(layout.logPrefix(userSegment))).filter(({ name }) => !before.includes(name))[0];
    },
    async put(name: string, bytes: Buffer) {
      await storage.delete(name);
      await storage.create(name, bytes);
      return (await listed(name))[0];
    },
    foreignName: (offset: number) => layout.logName(userSegment, NOW, "0", offset),
    load: (...files: LogFile[]) =>
      withWarehouse(runtime, (warehouse) => warehouse.logs.load(userSegment, files)),
    logged: async () =>
      (await query(runtime, "SELECT segment_id FROM user_segment_log ORDER BY 1")).map((row) =>
        Number(row.segment_id),
      ),
    copies: () => runtime.server.ran.filter((sql) => sql.startsWith("COPY")),
  };
}

const fileOf = (segment: bigint) => segmentFile([segmentRecord({ segment_id: segment })]);

describe.each(CLOUD_DIALECTS)("%s", (dialect) => {
  test("no files make an empty table, and rows say which hour folder they came from", async () => {
    const { runtime, load, logged, put, lake } = await start(dialect);
    await load();
    expect(await logged()).toEqual([]);
    const name = `${lake.layout.logPrefix(userSegment)}year=2026/month=7/day=1/hour=5/a b'c.avro`;
    await load(
      await put(name, await segmentFile([segmentRecord({ ts: 1_700_000_000_000_001n, creation_ts: 1n })])),
    );
    const [row] = await query(runtime, "SELECT * FROM user_segment_log");
    expect(row).toMatchObject({
      ts: "2023-11-14T22:13:20.000001Z",
      creation_ts: "1970-01-01T00:00:00.000001Z",
      partition_date: "2026-07-01",
    });
    expect([row.year, row.month, row.day, row.hour].map(Number)).toEqual([2026, 7, 1, 5]);
  });

  test("a file is loaded once, even when COPY has forgotten it", async () => {
    const { runtime, write, load, logged, copies, copyHistory } = await start(dialect);
    const file = await write(1);
    await load(file, file);
    copyHistory.clear();
    await load(file);
    expect(await merge(runtime, { full: true })).toMatchObject({ complete: true });
    expect([await logged(), copies().length]).toEqual([[1], 1]);
  });

  test("two functions that load one file at once load it once", async () => {
    const { write, load, logged, server, copies } = await start(dialect);
    const file = await write(1);
    // The second runs from start to end between the first's look-up and its COPY.
    server.inject(COPY, (serve) => load(file).then(serve));
    await load(file);
    expect([await logged(), copies().length]).toEqual([[1], 2]);
  });

  test("a load that died after its COPY is finished by the next, which repeats no row", async () => {
    const { write, put, foreignName, load, logged, server } = await start(dialect);
    for (const file of [await write(1), await put(foreignName(0), await fileOf(2n))]) {
      server.inject(/"statement":"INSERT.*TRUE\)/, refusal(400));
      await expect(load(file)).rejects.toThrow("HTTP 400");
      await load(file);
      await load(file);
    }
    expect(await logged()).toEqual([1, 2]);
  });

  test("a file that COPY remembers is copied again if its rows are not there", async () => {
    const { runtime, write, put, foreignName, load, logged, server } = await start(dialect);
    // Databricks' skip is taken on trust for a file of ours.
    const file = dialect === "snowflake" ? await write(1) : await put(foreignName(0), await fileOf(1n));
    await load(await write(2));
    server.inject(/"statement":"INSERT.*TRUE\)/, refusal(400));
    await expect(load(file)).rejects.toThrow("HTTP 400");
    await query(runtime, "DELETE FROM user_segment_log WHERE segment_id = 1");
    await load(file);
    expect(await logged()).toEqual([1, 2]);
  });

  test("a joined file is loaded only for members that never were, even if they go just before their COPY", async () => {
    const { runtime, write, load, logged, server, copies } = await start(dialect);
    const later = { ...runtime, clock: () => NOW + 2 * HOUR };
    await load(await write(1), await write(2));
    await compact(later);
    expect(await merge(runtime)).toMatchObject({ complete: true });
    expect([await logged(), copies().length]).toEqual([[1, 2], 1]);

    for (const segment of [3, 4, 5]) await write(segment);
    server.inject(COPY, (serve) => compact(later).then(serve));
    expect(await merge(runtime)).toMatchObject({ complete: true });
    expect(await logged()).toEqual([1, 2, 3, 4, 5]);
    expect(await query(runtime, "SELECT * FROM user_segment")).toHaveLength(5);
  });

  test("a compacted file that was partly loaded adds only the rows that are lacking, repeats included", async () => {
    const { runtime, write, load, logged, server } = await start(dialect);
    await load(await write(1), await write(2));
    // One whose COPY went through, but never got on record.
    server.inject(/"statement":"INSERT.*TRUE\)/, refusal(400));
    await expect(load(await write(3))).rejects.toThrow("HTTP 400");
    for (const segment of [2, 4, 4]) await write(segment);
    await compact({ ...runtime, clock: () => NOW + 2 * HOUR });
    server.inject(/"statement":"INSERT.*loaded_files/i, refusal(400));
    expect(await merge(runtime)).toMatchObject({ complete: false });
    expect(await merge(runtime)).toMatchObject({ complete: true });
    expect(await logged()).toEqual([1, 2, 2, 3, 4, 4]);
    expect(await query(runtime, "SELECT * FROM user_segment")).toHaveLength(4);
  });

  test("a file that is cut between two blocks is never copied", async () => {
    const { runtime, put, logged, storage, lake } = await start(dialect);
    await ingest(runtime, twoBlocksOfSegments());
    const [{ name }] = await collect(storage.list(lake.layout.logPrefix(userSegment)));
    await put(name, withoutLastBlock((await storage.read(name)).bytes));
    expect(await merge(runtime)).toMatchObject({ complete: true, quarantined: [{ name }] });
    expect(await logged()).toEqual([]);
  });

  test("a cleaned copy is loaded only if its original never was, even under the original's name", async () => {
    const { runtime, write, put, load, logged, storage } = await start(dialect);
    const [loaded, waiting, other] = [await write(1), await write(2), await write(3)];
    await load(loaded);
    const copies: LogFile[] = [];
    for (const file of [loaded, waiting]) {
      const { bytes } = (await storage.read(file.name)) as { bytes: Buffer };
      copies.push(await put(file.name.replace(file.baseName, cleanedBaseName(file, 1)), bytes));
      await storage.delete(file.name);
    }
    await withWarehouse(runtime, ({ logs }) =>
      loadFiles(runtime, logs, userSegment, [copies[0], waiting, other]),
    );
    expect(await logged()).toEqual([1, 2, 3]);
    await load(...copies);
    expect(await logged()).toEqual([1, 2, 3]);
  });

  test("another writer's file is loaded again when it is overwritten", async () => {
    const { put, foreignName, load, logged } = await start(dialect);
    for (const segment of [1n, 2n]) await load(await put(foreignName(0), await fileOf(segment)));
    expect(await logged()).toEqual([1, 2]);
  });

  test("only a broken file is rejected, and neither it nor a missing one holds up the rest", async () => {
    const { runtime, write, put, foreignName, logged, storage } = await start(dialect);
    const files = [await write(1), await write(2), await write(3), await write(4)];
    await storage.delete(files[1].name);
    const broken = await put(files[2].name, Buffer.from("not Avro"));
    const misplaced = await put(foreignName(0).replace("month=07", "month=13"), await fileOf(5n));
    const named = [files[0], files[1], broken, files[3], misplaced];
    const { quarantined } = await withWarehouse(runtime, ({ logs }) =>
      loadFiles(runtime, logs, userSegment, named),
    );
    expect(quarantined.map(({ name }) => name).sort()).toEqual([broken.name, misplaced.name].sort());
    expect(await logged()).toEqual([1, 4]);
  });

  test("a sound file that the warehouse can't read fails the merge, and waits for the next", async () => {
    const { runtime, write, server } = await start(dialect);
    const file = await write(1);
    const rowType = ["file", "status", "first_error"].map((name) => ({ name, type: "text" }));
    const body =
      dialect === "snowflake"
        ? {
            resultSetMetaData: { rowType },
            data: [[`gcs://my-bucket/${file.name}`, "LOAD_FAILED", "Access Denied"]],
          }
        : { statement_id: "s", status: { state: "FAILED", error: { message: "Access Denied" } } };
    server.inject(COPY, () => ({ body }));
    expect(await merge(runtime)).toMatchObject({
      failures: [{ table: "user_segment", error: expect.stringMatching(/is sound, but .*Access Denied/) }],
      quarantined: [],
    });
    await merge(runtime);
    expect(await query(runtime, "SELECT segment_id FROM user_segment")).toEqual([{ segment_id: "1" }]);
  });

  test("an emptied log table fills again, so that a merge from scratch loses nothing", async () => {
    const { runtime, write, load, logged } = await start(dialect);
    await write(1);
    await merge(runtime);
    await query(runtime, "DELETE FROM user_segment_log");
    await load(await write(2));
    expect(await merge(runtime, { fromScratch: true })).toMatchObject({ complete: true });
    expect(await logged()).toEqual([1, 2]);
    expect(await query(runtime, "SELECT * FROM user_segment")).toHaveLength(2);
  });

  test("the merge's query reads the files' hours and no others", async () => {
    const { runtime, write, load, time } = await start(dialect);
    const files: LogFile[] = [];
    for (const hours of [0, 1, 24, 25]) {
      time.now = NOW + hours * HOUR;
      files.push(await write(hours));
    }
    await load(...files);
    const sql = (await runtime.openWarehouse()).logs.select(userSegment, [files[0], files[3]]);
    expect((await query(runtime, sql)).map((row) => row.segment_id).sort()).toEqual(["0", "25"]);
  });

  test("no COPY names more than a thousand files", async () => {
    const { write, load, server, copies } = await start(dialect);
    const file = await write(1);
    const files = Array.from({ length: 1001 }, (_, n) => ({
      ...file,
      baseName: `${n}.avro`,
      identity: String(n),
    }));
    const counts: number[] = [];
    server.inject(
      COPY,
      (_, request) => {
        const names = String(request.body).match(/type=[^']+\.avro|year=[^']+\.avro/g) ?? [];
        counts.push(names.length);
        const rowType = ["file", "status"].map((name) => ({ name, type: "text" }));
        const data = names.map((name) => [`gcs://my-bucket/${name}`, "LOADED"]);
        return {
          body: { resultSetMetaData: { rowType }, data, statement_id: "s", status: { state: "SUCCEEDED" } },
        };
      },
      Infinity,
    );
    await load(...files);
    expect([counts, copies()]).toEqual([[1000, 1], []]);
  });

  test("a statement whose end is unknown keeps the lease", async () => {
    const { runtime, write, server } = await start(dialect);
    await write(1);
    server.inject(COPY, lostAnswer, Infinity);
    await expect(merge(runtime)).rejects.toThrow("could not learn how load_user_segment ended");
    await expect(merge(runtime)).rejects.toThrow("another run holds");
  });

  test("it fills from a bucket that another warehouse has merged", async () => {
    const first = await testRuntime(SETTINGS);
    await ingest(first, [update("UserSegment", `${A}:1`)]);
    await merge(first);
    const second = await translatedRuntime(dialect, SETTINGS, first.dir);
    await merge(second);
    expect(await query(second, "SELECT segment_id FROM user_segment")).toEqual([{ segment_id: "1" }]);
  });
});
