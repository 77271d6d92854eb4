import { expect, test, vi } from "vitest";
import { createRefresh } from "../../functions/refresh.js";
import { activate } from "../../shared/admin/lifecycle/activate.js";
import { readStatus } from "../../shared/admin/status/status.js";
import { countDifferences, verify } from "../../shared/admin/verify/verify.js";
import { requireSameSelection } from "../../shared/runtime/selection.js";
import { loadLogs } from "../../shared/tables/log/load-logs.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { A, B, remove, T, update } from "../support/messages.js";
import { collect, ingest, query, tempDir, testRuntime } from "../support/workspace.js";

function selecting(documents: string[] | undefined, dir: string) {
  return testRuntime({ replication: { documents } }, dir);
}

test("a dropped type is refused by whatever writes or merges, and nothing is touched", async () => {
  const dir = tempDir();
  await ingest(await selecting(["UserSegment", "UserEmail"], dir), [update("UserSegment", `${A}:1`)]);
  const changed = await selecting(["UserSegment", "UserProfile"], dir);
  const everything = () => collect(changed.lake.storage.list(""));
  const before = await everything();
  const opened = vi.spyOn(changed, "openWarehouse");
  const reason = /drops UserEmail.*back to \[UserSegment, UserEmail\]/;
  await expect(ingest(changed, [update("UserPoint", A)])).rejects.toThrow(reason);
  for (const work of [merge, loadLogs, createRefresh]) await expect(work(changed)).rejects.toThrow(reason);
  expect(opened).not.toHaveBeenCalled();
  expect(await everything()).toEqual(before);
  for (const report of [await activate(changed), await readStatus(changed)]) {
    expect(report.problems).toMatchObject([{ part: "selection", cause: expect.stringMatching(reason) }]);
  }
});

test("an added type starts from what the log has, leaves the other tables alone, and stays", async () => {
  const dir = tempDir();
  const before = await selecting(["UserEmail"], dir);
  const points = [update("UserPoint", A), update("UserPoint", B), remove("UserPoint", B, T + 1)];
  await ingest(before, [...points, update("UserEmail", `${A}:hash`), update("UserSegment", `${A}:1`)]);
  await merge(before);

  const after = await selecting(["UserEmail", "UserPoint", "UserSegment"], dir);
  expect(await readStatus(after)).toMatchObject({ problems: [] });
  await ingest(after, [update("UserSegment", `${A}:2`), update("UserSegment", `${B}:3`)]);
  const { tables, failures } = await merge(after);
  expect(failures).toEqual([]);
  expect(tables.find(({ table }) => table === "user_email")).toMatchObject({
    files_read: 0,
    rows_changed: 0,
  });
  expect(await query(after, "SELECT user_point_id FROM user_point")).toEqual([{ user_point_id: A }]);
  expect(await query(after, "SELECT segment_id FROM user_segment")).toEqual([{ segment_id: "2" }]);
  expect(await query(after, "SELECT segment_id, end_reason FROM user_segment_history ORDER BY 1")).toEqual([
    { segment_id: "2", end_reason: null },
    { segment_id: "3", end_reason: "user_point_deleted" },
  ]);
  expect(countDifferences(await verify(after))).toBe(0);
  expect(after.logs.filter(({ event }) => event === "types_added")).toMatchObject([
    { documents: ["UserPoint", "UserSegment"], message: expect.stringContaining("initial synchronisation") },
  ]);
  await expect(merge(await selecting(["UserEmail"], dir))).rejects.toThrow("drops UserPoint, UserSegment");
});

test("a forgotten configuration doesn't widen a narrowed replication", async () => {
  const dir = tempDir();
  await requireSameSelection(await selecting(["UserSegment"], dir));
  const forgotten = await selecting(undefined, dir);
  const reason = /has only \[UserSegment\].*--config/;
  await expect(ingest(forgotten, [update("UserProfile", `${A}:1`)])).rejects.toThrow(reason);
  await expect(merge(forgotten)).rejects.toThrow(reason);
  expect(await merge(await selecting(["UserSegment"], dir))).toMatchObject({ complete: true });
});

test("order and spelling are no change, and a process reads the record once", async () => {
  const dir = tempDir();
  await requireSameSelection(await selecting(["UserSegment", "UserEmail"], dir));
  const same = await selecting(["user_email", "USER_SEGMENT"], dir);
  const read = vi.spyOn(same.lake.storage, "read");
  for (const _ of [1, 2]) await requireSameSelection(same);
  expect(read).toHaveBeenCalledOnce();
});

test("of two that start together with different types, one is refused", async () => {
  const dir = tempDir();
  const both = [await selecting(["UserEmail"], dir), await selecting(["UserSegment"], dir)];
  const results = await Promise.allSettled(both.map(requireSameSelection));
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});
