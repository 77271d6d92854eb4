import { expect, test, vi } from "vitest";
import { createRefresh } from "../../functions/refresh.js";
import { activate } from "../../shared/admin/lifecycle/activate.js";
import { readStatus } from "../../shared/admin/status/status.js";
import { requireSameSelection } from "../../shared/runtime/selection.js";
import { loadLogs } from "../../shared/tables/log/load-logs.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { A, update } from "../support/messages.js";
import { collect, ingest, tempDir, testRuntime } from "../support/workspace.js";

function selecting(documents: string[] | undefined, dir: string) {
  return testRuntime({ replication: { documents } }, dir);
}

test("other types are refused by whatever writes or merges, and nothing is touched", async () => {
  const dir = tempDir();
  await ingest(await selecting(["UserSegment", "UserEmail"], dir), [update("UserSegment", `${A}:1`)]);
  const changed = await selecting(["UserSegment", "UserProfile"], dir);
  const everything = () => collect(changed.lake.storage.list(""));
  const before = await everything();
  const opened = vi.spyOn(changed, "openWarehouse");
  const reason = /adds UserProfile and drops UserEmail.*back to \[UserSegment, UserEmail\]/;
  await expect(ingest(changed, [update("UserPoint", A)])).rejects.toThrow(reason);
  for (const work of [merge, loadLogs, createRefresh]) await expect(work(changed)).rejects.toThrow(reason);
  expect(opened).not.toHaveBeenCalled();
  expect(await everything()).toEqual(before);
  for (const report of [await activate(changed), await readStatus(changed)]) {
    expect(report.problems).toMatchObject([{ part: "selection", cause: expect.stringMatching(reason) }]);
  }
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
  const both = [await selecting(undefined, dir), await selecting(["UserSegment"], dir)];
  const results = await Promise.allSettled(both.map(requireSameSelection));
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});
