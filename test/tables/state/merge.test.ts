import { describe, expect, test } from "vitest";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { A, B, HOUR, id, link, NOW, remove, T, update } from "../../support/messages.js";
import {
  ingest,
  objectNames,
  query,
  type TestRuntime,
  testRuntime,
  withOverrides,
} from "../../support/workspace.js";

const SEGMENTS = { replication: { documents: ["UserSegment"] } };
const segments = async (runtime: TestRuntime) =>
  (await query(runtime, "SELECT segment_id FROM user_segment ORDER BY 1")).map((row) =>
    Number(row.segment_id),
  );
const segmentFiles = (runtime: TestRuntime) =>
  objectNames(runtime, runtime.lake.layout.logPrefix(userSegment));

function recording(runtime: TestRuntime) {
  const steps: string[] = [];
  const recorded = withOverrides(runtime, (real) => ({
    execute: (statement) => {
      steps.push(statement.step);
      return real.execute(statement);
    },
    logs: {
      ...real.logs,
      load: (type, files, options) => {
        steps.push(...files.map(() => "load"));
        return real.logs.load(type, files, options);
      },
    },
  }));
  return { steps, recorded };
}

describe("incremental", () => {
  test("a file dropped into last year's hour folder gets in", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(runtime, [update("UserSegment", `${A}:1`)]);
    await merge(runtime);
    const name = runtime.lake.layout.logName(userSegment, NOW - 366 * 24 * HOUR, "0", 0);
    await runtime.lake.storage.create(name, await segmentFile([segmentRecord({ segment_id: 2n })]));
    await merge(runtime);
    expect(await segments(runtime)).toEqual([1, 2]);
  });

  test("only new files are read, and only changed rows are written", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(runtime, [update("UserSegment", `${A}:1`), update("UserSegment", `${A}:2`)]);
    await merge(runtime);
    await ingest(runtime, [update("UserSegment", `${A}:2`), update("UserSegment", `${A}:3`)]);
    const { tables } = await merge(runtime);
    expect(tables).toContainEqual({ table: "user_segment", files_read: 1, rows_changed: 1, bytes_billed: 0 });
    const { steps, recorded } = recording(runtime);
    await merge(recorded);
    expect(steps).toEqual([]);
  });

  test("rows leave and come back as the clock crosses their expiry, with no file read", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(runtime, [update("UserSegment", `${A}:1`, T, { $expiration_ts: NOW + 1 })]);
    await merge(runtime);
    const { steps, recorded } = recording(runtime);
    for (const [now, expected] of [
      [NOW + 1, []],
      [NOW, [1]],
      [NOW + 2, []],
    ] as const) {
      runtime.time.now = now;
      await merge(recorded);
      expect(await segments(runtime)).toEqual(expected);
    }
    expect(steps).not.toContain("load");
    await merge(await testRuntime({ ...SEGMENTS, merge: { keep_expired: true } }, runtime.dir));
    expect(await segments(runtime)).toEqual([1]);
  });

  test("a chain of 300 merges ends at one survivor", async () => {
    const runtime = await testRuntime({ replication: { documents: ["UserSegment", "UserPointParent"] } });
    const chain = Array.from({ length: 300 }, (_, n) => link(id(n + 1), id(n)));
    await ingest(runtime, [...chain, update("UserSegment", `${id(300)}:1`)]);
    await merge(runtime);
    expect(
      await query(
        runtime,
        "SELECT parent_user_point_id AS id, count(*) AS n FROM user_point_parent GROUP BY 1",
      ),
    ).toEqual([{ id: id(0), n: "300" }]);
    expect(await query(runtime, "SELECT user_point_id FROM user_segment")).toEqual([
      { user_point_id: id(0) },
    ]);
  });
});

describe("rebuilding", () => {
  test("--full keeps the deletes of files that have expired, and --from-scratch refuses", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(runtime, [remove("UserSegment", `${A}:1`, T + 1), update("UserSegment", `${A}:2`)]);
    const [expired] = await segmentFiles(runtime);
    await merge(runtime);
    await runtime.lake.storage.delete(expired);
    await ingest(runtime, [update("UserSegment", `${A}:1`)]);
    await merge(runtime, { full: true });
    expect(await segments(runtime)).toEqual([2]);
    await expect(merge(runtime, { fromScratch: true })).rejects.toThrow(`${expired} was merged but is gone`);
    expect(await segments(runtime)).toEqual([2]);
  });

  test("--full mends rows that were changed, removed, added or doubled by hand", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(
      runtime,
      [1, 2, 3].map((n) => update("UserSegment", `${A}:${n}`)),
    );
    await merge(runtime);
    const before = await query(runtime, "FROM user_segment ORDER BY ALL");
    await query(
      runtime,
      `UPDATE user_segment SET ts = NULL WHERE segment_id = 1; DELETE FROM user_segment WHERE segment_id = 2;
       INSERT INTO user_segment FROM user_segment WHERE segment_id = 3;
       INSERT INTO user_segment VALUES ('${B}', 4, now()), (NULL, 5, now()), ('${B}', NULL, now())`,
    );
    await merge(runtime, { full: true });
    expect(await query(runtime, "FROM user_segment ORDER BY ALL")).toEqual(before);
    expect(await query(runtime, "SELECT count(*) AS n FROM user_segment_log")).toEqual([{ n: "3" }]);
  });

  test("--from-scratch forgets what the bucket doesn't hold", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(runtime, [update("UserSegment", `${A}:1`)]);
    await merge(runtime);
    await query(runtime, "UPDATE martsync_internal.memory_user_segment SET segment_id = 9");
    await merge(runtime, { fromScratch: true });
    expect(await segments(runtime)).toEqual([1]);
  });

  test("a dead run's work tables are dropped", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await merge(runtime);
    await query(runtime, "CREATE TABLE martsync_internal.work_dead_batch AS SELECT 1");
    await merge(runtime);
    expect(await query(runtime, "FROM information_schema.tables WHERE table_name LIKE 'work%'")).toEqual([]);
  });

  test("a dropped state table fills again", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await ingest(runtime, [update("UserSegment", `${A}:1`)]);
    await merge(runtime);
    await query(runtime, "DROP TABLE user_segment");
    await merge(runtime);
    expect(await segments(runtime)).toEqual([1]);
  });

  test("a changed prefix table respells the technical ids", async () => {
    const replication = { documents: ["UserDeviceTechnicalId", "UserSegment"] };
    const runtime = await testRuntime({ replication });
    await ingest(runtime, [
      update("UserDeviceTechnicalId", `${A}:udp:1:tv:4:x`),
      update("UserSegment", `${A}:1`),
    ]);
    await merge(runtime);
    // Only a recomputation, which no other table should pay for, would put this row back.
    await query(runtime, "DELETE FROM user_segment");
    const meaning = { registry_type: "TV_ADVERTISING_ID", has_registry_id: true };
    const technical_id_prefixes = { ctv: meaning, tv: meaning };
    await merge(await testRuntime({ replication: { ...replication, technical_id_prefixes } }, runtime.dir));
    expect(
      await query(runtime, "SELECT user_device_technical_id AS id FROM user_device_technical_id"),
    ).toEqual([{ id: "ctv:4:x" }]);
    expect(await segments(runtime)).toEqual([]);
  });

  test("a newer internal format is refused before anything is changed", async () => {
    const runtime = await testRuntime(SEGMENTS);
    await merge(runtime);
    await query(runtime, "UPDATE martsync_internal.meta SET value = '99' WHERE name = 'format_version'");
    await ingest(runtime, [update("UserSegment", `${A}:1`)]);
    const { steps, recorded } = recording(runtime);
    await expect(merge(recorded)).rejects.toThrow(/format 99.*upgrade/);
    expect(steps).toEqual([]);
  });
});
