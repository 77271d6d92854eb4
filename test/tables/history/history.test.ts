import { describe, expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { reconcile, undoReconcile } from "../../../shared/admin/reconcile/reconcile.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { expectNoTrace, userPoint } from "../../admin/erase/checks.js";
import { segment, synchronise } from "../../admin/reconcile/checks.js";
import { logFiles, SEGMENTS_ONLY } from "../../support/log-files.js";
import { A, B, HOUR, link, NOW, remove, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOneConnection, withOverrides } from "../../support/workspace.js";

const DAY = 24 * HOUR;
const open = async (settings = {}) => withOneConnection(await testRuntime({ ...SEGMENTS_ONLY, ...settings }));
const withSettings = (runtime, settings) => ({
  ...runtime,
  config: { ...runtime.config, merge: { ...runtime.config.merge, ...settings } },
});
const leave = (person, n, ts) => remove("UserSegment", `${person}:${n}`, ts);

/** Each as its segment, its times after `origin`, and why it ended. */
async function periods(runtime, origin = T, unit = 1) {
  const rows = await query(runtime, "FROM user_segment_history ORDER BY segment_id, valid_from");
  const time = (value) => value && (Date.parse(value) - origin) / unit;
  return rows.map((row) => [
    Number(row.segment_id),
    time(row.valid_from),
    time(row.valid_to),
    row.end_reason,
  ]);
}

test("a late record and a late link rewrite the past", async () => {
  const runtime = await open();
  await ingest(runtime, [
    segment(A, 1, T + 10),
    segment(A, 1, T + 30),
    segment(B, 1, T + 5),
    leave(B, 1, T + 10),
  ]);
  await merge(runtime);
  await ingest(runtime, [leave(A, 1, T + 20), link(B, A, T + 50)]);
  await merge(runtime);
  expect(await periods(runtime)).toEqual([
    [1, 5, 20, "deleted"],
    [1, 30, null, null],
  ]);
});

test("a profile whose JSON keys come in another order, at any depth, starts no period", async () => {
  const runtime = await open({
    replication: { documents: ["UserProfile"] },
    merge: { history: ["UserProfile"] },
  });
  const versions = [
    { a: 1, b: [{ c: 1, d: 2 }, 3] },
    { b: [{ d: 2, c: 1 }, 3], a: 1 },
    { a: 1, b: [3, { c: 1, d: 2 }] },
  ];
  await ingest(
    runtime,
    versions.map((value, n) => update("UserProfile", `${A}:1`, T + n, value)),
  );
  await merge(runtime);
  expect(
    await query(runtime, `SELECT epoch_ms(valid_from) - ${T} AS t FROM user_profile_history ORDER BY 1`),
  ).toEqual([{ t: "0" }, { t: "2" }]);
});

test("an expiry counts once the clock has passed it, even that of a version which memory has dropped", async () => {
  const runtime = await open();
  await ingest(runtime, [
    update("UserSegment", `${A}:1`, NOW, { $expiration_ts: NOW + HOUR }),
    segment(A, 1, NOW + 2 * HOUR),
  ]);
  await merge(runtime);
  expect(await periods(runtime, NOW, HOUR)).toEqual([[1, 0, null, null]]);
  runtime.time.now += 3 * HOUR;
  await merge(runtime);
  expect(await periods(runtime, NOW, HOUR)).toEqual([
    [1, 0, 1, "expired"],
    [1, 2, null, null],
  ]);
});

test("it is filled from the log when it is turned on, catches up after a pause, and outlives the files", async () => {
  const runtime = await open();
  const without = withSettings(runtime, { history: [] });
  await ingest(runtime, [segment(A, 1, T), leave(A, 1, T + 1), segment(A, 1, T + 2)]);
  await merge(without);
  await expect(periods(runtime)).rejects.toThrow("does not exist");
  await merge(runtime);
  await ingest(runtime, [leave(A, 1, T + 3), segment(A, 1, T + 4), leave(A, 1, T + 5)]);
  await merge(without);
  expect(await periods(runtime)).toHaveLength(2);
  for (const { name } of await logFiles(runtime)) await runtime.lake.storage.delete(name);
  const expected = [0, 2, 4].map((from) => [1, from, from + 1, "deleted"]);
  await merge(runtime);
  expect(await periods(runtime)).toEqual(expected);
  await query(runtime, "DROP TABLE user_segment_history; DELETE FROM martsync_internal.records_user_segment");
  await merge(runtime);
  expect(await periods(runtime)).toEqual(expected);
  await merge(runtime, { fromScratch: true, acceptMissingFiles: true });
  expect(await periods(runtime)).toEqual([]);
});

test("a failure in history fails the run and spares state, and the next merge makes it good", async () => {
  const runtime = await open();
  await ingest(runtime, [segment(A, 1)]);
  await merge(runtime);
  await ingest(runtime, [leave(A, 1, T + 1)]);
  const failing = withOverrides(runtime, (real) => ({
    execute: (statement) =>
      statement.step.startsWith("history_merge")
        ? Promise.reject(new Error("quota"))
        : real.execute(statement),
  }));
  expect((await merge(failing)).failures).toEqual([
    { table: "user_segment_history", error: "quota", lasting: false },
  ]);
  expect(await query(runtime, "FROM user_segment")).toEqual([]);
  expect(await verify(runtime)).toMatchObject({ merge_unfinished: true });
  await merge(runtime);
  expect(await periods(runtime)).toEqual([[1, 0, 1, "deleted"]]);
});

test("verify finds rows that were changed by hand, and --full mends them", async () => {
  const runtime = await open();
  await ingest(
    runtime,
    [1, 2, 3, 4].flatMap((n) => [segment(A, n), leave(A, n, T + 1)]),
  );
  await merge(runtime);
  await query(
    runtime,
    `DELETE FROM user_segment_history WHERE segment_id = 1;
     UPDATE user_segment_history SET end_reason = 'expired' WHERE segment_id = 2;
     INSERT INTO user_segment_history FROM user_segment_history WHERE segment_id = 3;
     INSERT INTO user_segment_history SELECT * REPLACE (9 AS segment_id) FROM user_segment_history WHERE segment_id = 4`,
  );
  const report = await verify(runtime);
  expect(report.history).toMatchObject([{ same: 1, missing: 1, differing: 1, duplicate: 1, extra: 1 }]);
  expect(countDifferences(report)).toBe(4);
  await merge(runtime, { full: true });
  expect(await periods(runtime)).toEqual([1, 2, 3, 4].map((n) => [n, 0, 1, "deleted"]));
  expect(await query(runtime, "FROM martsync_internal.versions_user_segment")).toHaveLength(8);
});

test("erase clears it, also when it is no longer kept up", async () => {
  const runtime = await open();
  await ingest(runtime, [segment(A, 1), leave(A, 1, T + 1), segment(B, 2)]);
  await merge(runtime);
  await erase(withSettings(runtime, { history: [] }), [userPoint(A)]);
  await expectNoTrace(runtime, [A]);
  expect(await periods(runtime)).toEqual([[2, 0, null, null]]);
});

test("it follows a reconcile run, and its undoing", async () => {
  const runtime = await open();
  const since = await synchronise(
    runtime,
    [segment(A, 1), segment(A, 2), segment(A, 2, T + 5)],
    [segment(A, 1)],
  );
  await reconcile(runtime, { since, force: true });
  expect(await periods(runtime)).toContainEqual([2, 0, 5, "deleted"]);
  await undoReconcile(runtime, 1);
  expect(await periods(runtime)).toEqual([1, 2].map((n) => [n, 0, null, null]));
});

test("retention ends rows, drops those that ended as long ago, and keeps the start of a long one", async () => {
  const runtime = {
    ...(await open({ merge: { retention_days: { UserSegment: 10 } } })),
    wallClock: () => NOW + 99 * DAY,
  };
  const at = (days) => NOW + days * DAY;
  await ingest(runtime, [
    ...[-40, -32, -24, -16, -8].map((days) => segment(A, 1, at(days))),
    segment(A, 2, at(-15)),
    segment(A, 3, at(-25)),
  ]);
  await merge(runtime);
  expect(await periods(runtime, NOW, DAY)).toEqual([
    [1, -40, null, null],
    [2, -15, -5, "expired"],
  ]);
  runtime.time.now = at(6);
  // The setting has stood for a week by now.
  await merge({ ...runtime, wallClock: () => NOW + 106 * DAY });
  expect(await periods(runtime, NOW, DAY)).toEqual([[1, -40, 2, "expired"]]);
  expect(
    await query(runtime, "SELECT DISTINCT segment_id FROM martsync_internal.versions_user_segment"),
  ).toEqual([{ segment_id: "1" }]);
  expect((await verify(runtime)).history).toMatchObject([{ same: 1, examples: [] }]);
});

describe("merge.history refuses", () => {
  test.each([
    ["UserActivity", "can't have a history"],
    ["Segments", "must be a document type"],
    ["UserProfile", "not among replication.documents"],
  ])("%s", async (name, message) => {
    await expect(testRuntime({ ...SEGMENTS_ONLY, merge: { history: [name] } })).rejects.toThrow(message);
  });
});
