import { join } from "node:path";
import { expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { reconcile } from "../../../shared/admin/reconcile/reconcile.js";
import { checkExpiry } from "../../../shared/admin/status/expiry-check.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { Lease } from "../../../shared/lake/lease.js";
import { trackingEvent } from "../../../shared/model/calls/record.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, DAY, readIds, WEB, write } from "../../support/calls.js";
import { beforeWrites, logFiles, segmentIds, writeEach } from "../../support/log-files.js";
import { A, HOUR, NOW } from "../../support/messages.js";
import { objectNames, query, testRuntime, withOverrides } from "../../support/workspace.js";
import { segment, synchronise } from "../reconcile/checks.js";
import { inMemory, withOwnWarehouse } from "../reconcile/in-memory.js";
import { at, dueAt, EXPIRING, hoursLeft, playExpiry, writeThreeHours } from "./expiry-checks.js";

const expiring = (more = {}) => inMemory(["UserSegment"], { compact: EXPIRING.compact, ...more });

async function merged(more = {}) {
  const runtime = await expiring(more);
  await writeThreeHours(runtime);
  await mergeEverything(runtime);
  return runtime;
}

test("merged hours go whole, from the bucket and from the log table, and state stays", async () => {
  const runtime = await testRuntime(EXPIRING);
  await playExpiry(runtime);
  expect((await objectNames(runtime)).filter((name) => /hour=1[23]/.test(name))).toEqual([]);
  await expect(mergeEverything(runtime, { fromScratch: true })).rejects.toThrow("--accept-missing-files");
});

test("verify holds state against memory and what is left of the log, and still notices a change", async () => {
  const runtime = await merged();
  await compact(at(runtime, dueAt(0)));
  const report = await verify(runtime);
  expect([countDifferences(report), report.files_gone]).toEqual([0, []]);
  await query(runtime, "DELETE FROM user_segment WHERE segment_id = 2");
  expect(countDifferences(await verify(runtime))).toBe(1);
});

test("an hour is due by both clocks, and no fewer than seven days can be set", async () => {
  const runtime = await merged();
  await compact(at(runtime, dueAt(0) - 1));
  await compact({ ...at(runtime, dueAt(0)), wallClock: () => dueAt(0) - 1 });
  expect(await hoursLeft(runtime)).toEqual([0, 0, 1, 2]);
  await expect(testRuntime({ compact: { log_expiry_days: 6 } })).rejects.toThrow("log_expiry_days");
});

test("an unmerged file stays however old it is, with its hour and all later ones, and that becomes an error", async () => {
  const runtime = await merged();
  await writeEach(at(runtime, NOW + HOUR), 5);
  const [tolerated, late] = [at(runtime, dueAt(1) + 2 * DAY), at(runtime, dueAt(1) + 2 * DAY + 1)];
  expect((await compact(late)).expiry).toMatchObject({
    held_back: expect.stringMatching(/hour=13.*not merged/),
    hours_late: 48,
  });
  expect(await hoursLeft(runtime)).toEqual([1, 1, 2]);
  expect(runtime.logs).toContainEqual(expect.objectContaining({ severity: "ERROR", outcome: "late" }));
  expect([await checkExpiry(tolerated), await checkExpiry(late)]).toMatchObject([
    {},
    {
      problems: [
        { part: "log expiry", fix: expect.stringMatching(/"martsync merge" and then "martsync compact"/) },
      ],
    },
  ]);
  expect((await checkExpiry(tolerated)).problems).toBeUndefined();

  await mergeEverything(runtime);
  await compact(late);
  expect([await hoursLeft(runtime), await segmentIds(runtime), await checkExpiry(late)]).toEqual([
    [],
    [2, 3, 4, 5],
    {},
  ]);
});

test("a file that comes into an hour while it expires stays until it is merged", async () => {
  const runtime = await merged();
  let came = false;
  const racing = beforeWrites(at(runtime, dueAt(0)), async (_, name) => {
    if (came || !name.endsWith("expiry.json")) return;
    came = true;
    await writeEach(runtime, 5);
  });
  await compact(racing);
  expect(await hoursLeft(runtime)).toEqual([0, 1, 2]);
  await mergeEverything(runtime);
  await compact(at(runtime, dueAt(0)));
  expect([await hoursLeft(runtime), await segmentIds(runtime)]).toEqual([
    [1, 2],
    [2, 3, 4, 5],
  ]);
  expect(await segmentIds(runtime, "user_segment_log")).toEqual([1, 4]);
});

test("files of a type that nobody wants go with their hour", async () => {
  const runtime = await merged();
  const name = runtime.lake.layout.logName({ recordName: "HatRecord" }, NOW, "0", 0);
  await runtime.lake.storage.create(name, Buffer.from("theirs"));
  await compact(at(runtime, dueAt(0)));
  expect(await objectNames(runtime)).not.toContain(name);
});

test("another warehouse goes on if it had all that expired, and otherwise only when told to", async () => {
  const first = await expiring();
  await writeThreeHours(first);
  const [current, behind, fresh] = await Promise.all(
    [0, 1, 2].map((n) => withOwnWarehouse(first, join(first.dir, `${n}.duckdb`))),
  );
  await mergeEverything(behind);
  await writeEach(first, 5);
  for (const runtime of [first, current]) await mergeEverything(runtime);
  await compact(at(first, dueAt(1)));

  expect(await mergeEverything(current)).toMatchObject({ complete: true });
  expect(await segmentIds(current, "user_segment_log")).toEqual([4]);
  for (const [runtime, left] of [
    [behind, [2, 3, 4]],
    [fresh, [4]],
  ]) {
    await expect(mergeEverything(runtime)).rejects.toThrow(
      /expired up to 2026-07-01T14.*--accept-missing-files/,
    );
    await mergeEverything(runtime, { acceptMissingFiles: true });
    expect(await mergeEverything(runtime)).toMatchObject({ complete: true });
    expect([await segmentIds(runtime), await segmentIds(runtime, "user_segment_log")]).toEqual([left, [4]]);
  }
});

test("a warehouse under which files expire as it reads makes no state of the rest", async () => {
  const first = await merged();
  const second = await withOwnWarehouse(first);
  const racing = withOverrides(second, ({ logs }) => ({
    logs: {
      ...logs,
      async load(type, files, options) {
        // Its lease has run out, as far as the other can tell.
        if (type === userSegment)
          await compact({ ...at(first, dueAt(1)), wallClock: () => Date.now() + DAY });
        return logs.load(type, files, options);
      },
    },
  }));
  await expect(mergeEverything(racing)).rejects.toThrow("--accept-missing-files");
  expect(await segmentIds(second)).toEqual([]);
});

test("nothing expires while a rebuild is unfinished, or another warehouse is at work", async () => {
  const runtime = await merged({ merge: { slice_bytes: 1 } });
  const { storage, layout } = runtime.lake;
  const name = layout.control("merge-other.lease");
  const lease = await Lease.acquire({ storage, name, clock: Date.now, takeOver: false });
  expect((await compact(at(runtime, dueAt(2)))).expiry.held_back).toContain("is running");
  await lease.release();
  expect(await mergeEverything(runtime, { fromScratch: true, deadline: 0 })).toMatchObject({
    complete: false,
  });
  expect((await compact(at(runtime, dueAt(2)))).expiry.held_back).toContain("rebuild");
  expect(await hoursLeft(runtime)).toEqual([0, 0, 1, 2]);
});

test("tracking calls wait for every event table, and then leave their log table too", async () => {
  const runtime = await expiring({ events: { sources: [WEB] } });
  for (const type of ["page", "track"]) await write(runtime, [collected(call(type, { type }))]);
  const refusing = withOverrides(runtime, (real) => ({
    execute: (statement) =>
      statement.step === "insert_events" && statement.sql.includes('"pages"')
        ? Promise.reject(new Error("refused"))
        : real.execute(statement),
  }));
  await mergeEverything(refusing);
  await compact(at(runtime, dueAt(0)));
  expect(await logFiles(runtime, trackingEvent)).toHaveLength(2);
  await mergeEverything(runtime);
  await compact(at(runtime, dueAt(0)));
  expect([await logFiles(runtime, trackingEvent), await query(runtime, "FROM tracking_event_log")]).toEqual([
    [],
    [],
  ]);
  expect(await readIds(runtime)).toEqual({ pages: ["page"], tracks: ["track"] });
  const late = await mergeEverything(await withOwnWarehouse(runtime));
  expect(late.failures).toMatchObject([
    { error: expect.stringContaining("--accept-missing-files"), lasting: true },
  ]);
});

test("a reconcile run's records expire with the hour in which it ran", async () => {
  const runtime = await expiring();
  const since = await synchronise(runtime, [segment(A, 1), segment(A, 2)], [segment(A, 1)]);
  runtime.time.now += DAY;
  await reconcile(runtime, { since, force: true });
  const due = Math.floor(runtime.time.now / HOUR) * HOUR + HOUR + 7 * DAY;
  await compact(at(runtime, due - 1));
  expect(await query(runtime, "SELECT op FROM user_segment_log")).toEqual([{ op: "DELETE" }]);
  expect(await logFiles(runtime)).toHaveLength(1);
  await compact(at(runtime, due));
  expect([
    await logFiles(runtime),
    await segmentIds(runtime, "user_segment_log"),
    await segmentIds(runtime),
  ]).toEqual([[], [], [1]]);
});

test("any merge finishes a step that was killed half-way, so that no UPDATE outlives its DELETE", async () => {
  const runtime = await merged();
  const dying = beforeWrites(
    at(runtime, dueAt(1)),
    (action, name) => action === "delete" && name.includes("data_9") && Promise.reject(new Error("killed")),
  );
  expect(await compact(dying)).toMatchObject({ complete: false, failures: [{ table: "expiry" }] });
  expect(await hoursLeft(runtime)).toEqual([0, 1, 2]);
  const other = await withOwnWarehouse(runtime);
  await mergeEverything(other, { acceptMissingFiles: true });
  await mergeEverything(runtime);
  expect([
    await hoursLeft(runtime),
    await segmentIds(other),
    await segmentIds(runtime, "user_segment_log"),
  ]).toEqual([[2], [4], [4]]);
});
