import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { erase } from "../../../shared/admin/erase/erase.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { cleanFile } from "../../../shared/lake/log/clean-file.js";
import { reservationFor } from "../../../shared/lake/log/reservations.js";
import { readLogFile } from "../../../shared/lake/log-reader.js";
import { trackingEvent } from "../../../shared/model/calls/record.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { countMissingFiles } from "../../../shared/tables/run/missing-files.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { call, collected, readIds, WEB, write } from "../../support/calls.js";
import {
  beforeWrites,
  damage,
  logFiles,
  SEGMENTS_ONLY,
  segmentIds,
  writeEach,
} from "../../support/log-files.js";
import { A, B, HOUR, NOW, remove, T, update } from "../../support/messages.js";
import {
  collect,
  objectNames,
  type TestRuntime,
  tempDir,
  testRuntime,
  withOneConnection,
  withOverrides,
} from "../../support/workspace.js";

const LATER = NOW + 2 * HOUR;
const later = (runtime: TestRuntime, now = LATER) => ({ ...runtime, clock: () => now });
const filesRead = async (runtime: TestRuntime) =>
  (await merge(runtime)).tables.find(({ table }) => table === "user_segment").files_read;

async function inBucket(runtime: TestRuntime) {
  const reads = (await logFiles(runtime)).map(({ name }) =>
    collect(readLogFile(runtime.lake.storage, userSegment, name)),
  );
  return (await Promise.all(reads))
    .flat(2)
    .map((record) => Number(record.segment_id))
    .sort();
}

test("it joins our small files of closed hours, up to a size, and leaves the rest", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  const { size } = await writeEach(runtime, 1, 2, 3, 4, 5, 6);
  const theirs = runtime.lake.layout.logName(userSegment, NOW, "0", 0);
  await runtime.lake.storage.create(theirs, await segmentFile([segmentRecord({ segment_id: 7n })]));
  runtime.time.now = LATER;
  await writeEach(runtime, 8, 9);
  const report = await compact(runtime, { maxBytes: 3.5 * size });
  expect(report.complete).toBe(true);
  expect(report.tables).toContainEqual({
    table: "user_segment",
    files_joined: 6,
    files_written: 2,
    files_expired: 0,
  });
  const files = await logFiles(runtime);
  expect(files.map(({ folder }) => folder.slice(-2))).toEqual(["12", "12", "12", "14", "14"]);
  expect([files[0].name, await inBucket(runtime)]).toEqual([theirs, [1, 2, 3, 4, 5, 6, 7, 8, 9]]);
  await compact(runtime);
  expect(await logFiles(runtime)).toEqual(files);
});

test("warehouses that merged none, some or all of the files end alike, and repeat nothing", async () => {
  const all = await testRuntime({ ...SEGMENTS_ONLY, refresh: { min_interval_seconds: 0 } });
  const [some, none] = await Promise.all(
    ["some", "none"].map((name) =>
      testRuntime({ ...SEGMENTS_ONLY, warehouse: { type: "duckdb", path: `${name}.duckdb` } }, all.dir),
    ),
  );
  await writeEach(all, 1, 2);
  await merge(some);
  const last = await writeEach(all, remove("UserSegment", `${A}:1`, T + 1), 3);
  await merge(all);
  await compact(later(all));
  const [joined] = await logFiles(all);
  for (const file of [joined, last]) await new Refresher(all).fileArrived(file);

  const waiting = await verify(some);
  expect([countDifferences(waiting), waiting.files_not_loaded, waiting.files_gone]).toEqual([
    0,
    [joined.name],
    [],
  ]);
  for (const [runtime, read] of [
    [all, 0],
    [some, 1],
    [none, 1],
  ] as const) {
    expect([await filesRead(runtime), await filesRead(runtime)]).toEqual([read, 0]);
    expect(await segmentIds(runtime)).toEqual([2, 3]);
    expect(await segmentIds(runtime, "user_segment_log")).toEqual([1, 1, 2, 3]);
  }
  const report = await verify(all);
  expect([countDifferences(report), report.files_not_loaded, report.files_gone]).toEqual([0, [], []]);
  expect(await merge(all, { fromScratch: true })).toMatchObject({ complete: true });
  expect([await segmentIds(all), await segmentIds(all, "user_segment_log")]).toEqual([
    [2, 3],
    [1, 1, 2, 3],
  ]);
  damage(all, joined.name);
  expect(await countMissingFiles(all)).toBe(4);
});

test("after a kill at any write a merge has each record once, and the next run finishes", async () => {
  const start = await testRuntime(SEGMENTS_ONLY);
  await writeEach(start, 1);
  await merge(start);
  await writeEach(start, 2, 3);
  let writes = 0;
  for (let done = false; !done; writes++) {
    const dir = tempDir();
    cpSync(start.dir, dir, { recursive: true });
    const runtime = later(await withOneConnection(await testRuntime(SEGMENTS_ONLY, dir)));
    let left = writes;
    done = (await compact(beforeWrites(runtime, () => left-- <= 0 && Promise.reject(new Error("killed")))))
      .complete;
    await merge(runtime);
    expect([await segmentIds(runtime), await segmentIds(runtime, "user_segment_log")]).toEqual([
      [1, 2, 3],
      [1, 2, 3],
    ]);
    await compact(runtime);
    expect([
      (await logFiles(runtime)).length,
      await inBucket(runtime),
      await countMissingFiles(runtime),
    ]).toEqual([1, [1, 2, 3], 0]);
  }
  expect(writes).toBe(7);
});

test("a merge whose files are joined after it listed them loses none", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  await writeEach(runtime, 1, 2, remove("UserSegment", `${A}:1`, T + 1));
  const racing = withOverrides(runtime, ({ logs }) => ({
    logs: {
      ...logs,
      async load(type, files, options) {
        if (type === userSegment) await Promise.all([compact(later(runtime)), compact(later(runtime))]);
        return logs.load(type, files, options);
      },
    },
  }));
  expect(await merge(racing)).toMatchObject({ complete: true });
  expect([await segmentIds(runtime), await filesRead(runtime), await inBucket(runtime)]).toEqual([
    [2],
    0,
    [1, 1, 2],
  ]);
});

test.each([
  ["create", false],
  ["create", true],
  ["replace", false],
  ["replace", true],
])("a person erased just before the new file's %s is not kept (killed: %s)", async (moment, killed) => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  await writeEach(runtime, 1, update("UserSegment", `${B}:2`), 3);
  let erased = false;
  const racing = beforeWrites(later(runtime), async (action, name) => {
    if (erased && killed) throw new Error("killed");
    if (erased || action !== moment || !name.endsWith(".avro")) return;
    await erase(runtime, [{ kind: "user_point", id: B }]);
    erased = true;
  });
  await compact(racing);
  // Nothing has run since the receipt.
  expect([erased, await inBucket(runtime)]).toEqual([true, [1, 3]]);
  await compact({ ...later(runtime), wallClock: () => Date.now() + 2 * HOUR });
  expect(await objectNames(runtime, runtime.lake.layout.logPrefix(userSegment))).toHaveLength(1);
  expect([await inBucket(runtime), await filesRead(runtime)]).toEqual([[1, 3], 0]);
  expect(await merge(runtime, { fromScratch: true })).toMatchObject({ complete: true });
  expect(await segmentIds(runtime)).toEqual([1, 3]);
});

test("a reservation under the name of a file that was just replaced is not taken for that file", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  await writeEach(runtime, 1, update("UserSegment", `${B}:2`), 3);
  await compact(later(runtime));
  const [joined] = await logFiles(runtime);
  const racing = withOverrides(runtime, ({ logs }) => ({
    logs: {
      ...logs,
      async load(type, files, options) {
        if (files.some(({ name }) => name === joined.name)) {
          await runtime.erasures.add([{ kind: "user_point", id: B }]);
          await cleanFile(runtime, userSegment, joined);
          await runtime.lake.storage.create(joined.name, reservationFor(userSegment));
        }
        return logs.load(type, files, options);
      },
    },
  }));
  await merge(racing);
  expect(await segmentIds(runtime)).toEqual([1, 3]);
});

test("an event table that is behind catches up from the joined file", async () => {
  const runtime = await testRuntime({ replication: { documents: [] }, events: { sources: [WEB] } });
  for (const type of ["page", "track"]) await write(runtime, [collected(call(type, { type }))]);
  const refusing = withOverrides(runtime, (real) => ({
    execute: (statement) =>
      statement.step === "insert_events" && statement.sql.includes('"pages"')
        ? Promise.reject(new Error("refused"))
        : real.execute(statement),
  }));
  expect((await loadEvents(refusing)).complete).toBe(false);
  await compact(later(runtime));
  expect(await logFiles(runtime, trackingEvent)).toHaveLength(1);
  expect((await loadEvents(runtime)).complete).toBe(true);
  expect(await readIds(runtime)).toEqual({ pages: ["page"], tracks: ["track"] });
});

test("joining hides no damage: a broken file is quarantined, and a changed one still counts as missing", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  const [broken, changed] = [await writeEach(runtime, 1, 2), await writeEach(runtime, 3)];
  await merge(runtime);
  const { bytes } = await runtime.lake.storage.read((await writeEach(runtime, 4e12)).name);
  damage(runtime, broken.name);
  const restore = damage(runtime, changed.name, () => bytes);
  expect(await compact(later(runtime))).toMatchObject({
    complete: true,
    quarantined: [{ name: broken.name }],
  });
  expect([await inBucket(runtime), await countMissingFiles(runtime)]).toEqual([[1, 4e12, 4e12], 2]);
  restore();
  await compact(later(runtime));
  expect([await inBucket(runtime), await countMissingFiles(runtime)]).toEqual([[1, 3, 4e12, 4e12], 2]);
});

test("past its deadline it joins one hour, and says that there is more", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  for (const hours of [-1, 0]) await writeEach(later(runtime, NOW + hours * HOUR), 1, 2);
  expect(await compact(later(runtime), { deadline: 0 })).toMatchObject({ complete: false, failures: [] });
  expect(await logFiles(runtime)).toHaveLength(3);
});
