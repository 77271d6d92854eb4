import { expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { erase } from "../../../shared/admin/erase/erase.js";
import { listReconcileRuns, reconcile, undoReconcile } from "../../../shared/admin/reconcile/reconcile.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { duckdbDialect } from "../../../shared/connectors/warehouse/duckdb/dialect.js";
import { hourOfRun, markUndone, removeRunFiles } from "../../../shared/lake/reconcile-runs.js";
import { LakeWriter, PendingFiles } from "../../../shared/lake/writer.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { foldMemory } from "../../../shared/tables/memory/statements.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { beforeWrites, segmentIds, writeEach } from "../../support/log-files.js";
import { A, B, C, HOUR, link, remove, T } from "../../support/messages.js";
import { ingest, query } from "../../support/workspace.js";
import { expectNoTrace, userPoint } from "../erase/checks.js";
import { dyingAfter } from "../erase/kill-checks.js";
import { deletesInShort, segment, synchronise, writtenDeletes } from "./checks.js";
import { inMemory, withOwnWarehouse } from "./in-memory.js";

// Set it to 1 to kill after every change.
const STRIDE = Number(process.env.RECONCILE_KILL_STRIDE ?? 13);

/** Segment 2 is stale, under A and under B, which is merged into it. */
async function withStaleSegment() {
  const runtime = await inMemory(["UserSegment"]);
  const past = [link(B, A, T + 10), segment(B, 1), segment(B, 2), segment(A, 2, T + 1)];
  return { runtime, options: { since: await synchronise(runtime, past, [segment(A, 1)]), force: true } };
}

test("compaction hides no arrival, and leaves a run's files apart", async () => {
  const { runtime, options } = await withStaleSegment();
  await writeEach(runtime, 3, 4);
  runtime.time.now -= 2 * HOUR;
  await writeEach(runtime, 5, 6);
  runtime.time.now += 5 * HOUR;
  const joined = async () =>
    (await compact(runtime)).tables.reduce((sum, line) => sum + line.files_joined, 0);
  expect(await joined()).toBe(6);
  await reconcile(runtime, options);
  expect(await segmentIds(runtime)).toEqual([1, 3, 4]);

  // A large run has several files.
  const second = new PendingFiles();
  second.add(await writtenDeletes(runtime));
  await new LakeWriter(runtime.lake, () => hourOfRun(1)).commit(second);
  expect(await joined()).toBe(0);
  await undoReconcile(runtime, 1);
  expect(await segmentIds(runtime)).toEqual([1, 2, 3, 4, 5, 6]);
});

test("a second warehouse follows a run and its undo, though memory is folded and the files have expired", async () => {
  const { runtime, options } = await withStaleSegment();
  const second = await withOwnWarehouse(runtime);
  await reconcile(runtime, options);
  await merge(second);
  expect(await segmentIds(second)).toEqual([1]);

  // The run's DELETE under A is newer, and must not have taken the place of the platform's under B.
  await ingest(runtime, [remove("UserSegment", `${B}:2`), remove("UserSegment", `${A}:2`, T)]);
  await merge(second);
  await query(second, foldMemory(duckdbDialect, userSegment).sql);
  await removeRunFiles(runtime.lake, 1);
  await undoReconcile(runtime, 1);
  await merge(second);
  for (const each of [runtime, second]) {
    expect(await segmentIds(each)).toEqual([1, 2]);
    expect(await query(each, "FROM user_segment_log WHERE op = 'DELETE'")).toHaveLength(2);
    expect(await query(each, "FROM martsync_internal.memory_user_segment WHERE op = 'DELETE'")).toHaveLength(
      2,
    );
    const report = await verify(each);
    expect([countDifferences(report), report.files_gone]).toEqual([0, []]);
  }
  expect(await merge(second, { fromScratch: true })).toMatchObject({ complete: true });
  expect(await reconcile(second, options)).toMatchObject({ run: 2 });
  expect(await undoReconcile(second, 1)).toEqual({ run: 1, already_undone: true });
  expect(await segmentIds(second)).toEqual([1]);
  await expect(undoReconcile(runtime, 3)).rejects.toThrow("the runs are 1, 2");
});

test("a run that is undone while it writes leaves nothing", async () => {
  const { runtime, options } = await withStaleSegment();
  const raced = beforeWrites(runtime, (action, name) =>
    action === "create" && name.includes("year=1900") ? markUndone(runtime.lake, 1, 0) : undefined,
  );
  await reconcile(raced, options);
  expect([await segmentIds(runtime), await deletesInShort(runtime)]).toEqual([[1, 2], []]);
});

test("an erasure cleans a run's files, and its undo brings back only the others", async () => {
  const { runtime, options } = await withStaleSegment();
  runtime.time.now -= HOUR;
  await ingest(runtime, [segment(C, 7)]);
  runtime.time.now += HOUR;
  await reconcile(runtime, options);
  await erase(runtime, [userPoint(B)]);
  expect(await deletesInShort(runtime)).toEqual([`user_segment ${C} 0`]);
  await undoReconcile(runtime, 1);
  expect(await segmentIds(runtime)).toEqual([7]);
  await expectNoTrace(runtime, [A, B]);
});

test("killed at any step, a run can be repeated or undone, and an undo is finished by a merge", async () => {
  const { runtime, options } = await withStaleSegment();
  const dies = (work: Promise<unknown>) =>
    work.then(
      () => false,
      (error) => {
        expect(error.message).toContain("killed");
        return true;
      },
    );
  const standing = async () => (await listReconcileRuns(runtime)).filter(({ undone }) => !undone);
  let kills = 0;
  for (let changes = 1, died = true; died; changes += STRIDE) {
    const where = `after ${changes} changes`;
    died = await dies(reconcile(dyingAfter(runtime, changes), options));
    if (kills % 2 === 0) {
      await reconcile(runtime, options);
      expect(await segmentIds(runtime), where).toEqual([1]);
    }
    for (const { run } of await standing())
      if (await dies(undoReconcile(dyingAfter(runtime, changes >> 1), run))) kills++;
    for (const { run } of await standing()) await undoReconcile(runtime, run);
    await merge(runtime);
    expect([await segmentIds(runtime), await deletesInShort(runtime)], where).toEqual([[1, 2], []]);
    expect(await query(runtime, "FROM user_segment_log WHERE op = 'DELETE'"), where).toEqual([]);
    if (died) kills++;
  }
  expect(kills).toBeGreaterThan(2);
});
