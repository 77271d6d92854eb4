import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkFiles } from "../../../shared/admin/status/files-check.js";
import { verify } from "../../../shared/admin/verify/verify.js";
import { syncMarkerOf } from "../../../shared/base/avro/container-reader.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { countMissingFiles } from "../../../shared/tables/run/missing-files.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import {
  damage,
  logFiles,
  SEGMENTS_ONLY,
  segmentIds,
  twoBlocksOfSegments,
  withoutLastBlock,
  writeEach,
} from "../../support/log-files.js";
import { A, micros, NOW, remove, T } from "../../support/messages.js";
import { ingest, query, testRuntime } from "../../support/workspace.js";

const cut = (bytes: Buffer) => bytes.subarray(0, -20);
const cutAfterHeader = (bytes: Buffer) => bytes.subarray(0, bytes.indexOf(syncMarkerOf(bytes)) + 16);
// The same size, and still readable.
const retyped = (bytes: Buffer) => Buffer.from(bytes.toString("latin1").replace('"ts"', '"tS"'), "latin1");

test.each([
  { records: "sizes and checksums", changes: [cut, cutAfterHeader, retyped] },
  { records: "names alone", changes: [cut, cutAfterHeader] },
])(
  "with $records on record, a damaged DELETE stops a rebuild and fails verify",
  async ({ records, changes }) => {
    const runtime = await testRuntime(SEGMENTS_ONLY);
    const { name } = await writeEach(runtime, 1, 2, remove("UserSegment", `${A}:1`, T + 1));
    await merge(runtime);
    if (records === "names alone")
      await query(
        runtime,
        `UPDATE martsync_internal.merged_files SET files = regexp_replace(files, 'avro/[^"]*', 'avro', 'g')`,
      );
    for (const change of changes) {
      const restore = damage(runtime, name, change);
      await expect(merge(runtime, { fromScratch: true })).rejects.toThrow(
        `${name} was merged but has been changed`,
      );
      if (change === cut)
        expect(await verify(runtime)).toMatchObject({
          files_damaged: [name],
          files_gone: [name],
          files_not_loaded: [name],
        });
      restore();
    }
    expect(await segmentIds(runtime)).toEqual([2]);
    expect(await merge(runtime, { fromScratch: true })).toMatchObject({ complete: true, quarantined: [] });
    expect(await segmentIds(runtime)).toEqual([2]);
  },
);

test("another writer's file may be copied, but not given other records", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  const name = runtime.lake.layout.logName(userSegment, NOW, "0", 0);
  const fileOf = (op: string) => segmentFile([segmentRecord({ op, ts: micros(T) })], "null");
  await runtime.lake.storage.create(name, await fileOf("DELETE"));
  await merge(runtime);
  utimesSync(join(runtime.dir, "bucket", name), 1, 1);
  expect(await countMissingFiles(runtime)).toBe(0);
  const other = await fileOf("UPDATE");
  expect(other.length).toBe((await logFiles(runtime))[0].size);
  damage(runtime, name, () => other);
  expect(await countMissingFiles(runtime)).toBe(1);
});

test("status misses a quarantined file of ours until a sound copy is back", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  await runtime.lake.storage.create(
    runtime.lake.layout.logName(userSegment, NOW, "0", 0),
    Buffer.from("theirs"),
  );
  const { name } = await writeEach(runtime, 1, 2);
  const restore = damage(runtime, name);
  expect((await merge(runtime)).quarantined).toHaveLength(2);
  expect(await checkFiles(runtime)).toEqual({ warnings: [expect.stringContaining(`${name}. Put`)] });
  restore();
  expect(await checkFiles(runtime)).toEqual({});
  await merge(runtime);
  expect(await segmentIds(runtime)).toEqual([1, 2]);
});

test("a file of ours that is cut exactly between two blocks is quarantined, and merges once it is whole again", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  await ingest(runtime, twoBlocksOfSegments());
  const [{ name }] = await logFiles(runtime);
  const restore = damage(runtime, name, withoutLastBlock);
  expect((await merge(runtime)).quarantined).toMatchObject([
    { name, reason: "the file is cut short before block 2" },
  ]);
  expect(await segmentIds(runtime)).toEqual([]);
  restore();
  await merge(runtime);
  expect(await segmentIds(runtime)).toEqual([1, 2]);
});
