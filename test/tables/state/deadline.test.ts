import { expect, test } from "vitest";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, HOUR, iso, NOW, remove, T, update } from "../../support/messages.js";
import { ingest, query, type TestRuntime, testRuntime } from "../../support/workspace.js";

const TWO_TYPES = { replication: { documents: ["UserSegment", "UserEmail"] } };
const segments = async (runtime: TestRuntime) =>
  (await query(runtime, "SELECT segment_id FROM user_segment ORDER BY 1")).map((row) =>
    Number(row.segment_id),
  );
const traffic = (n: number) => [update("UserSegment", `${A}:${n}`), update("UserEmail", `${A}:${n}`)];
/** It has time for one slice, or one state table. */
const briefMerge = (runtime: TestRuntime) => merge(runtime, { deadline: 0 });

test("a merge past its deadline keeps each slice, and shows nothing until all are in", async () => {
  const runtime = await testRuntime({
    replication: { documents: ["UserSegment"] },
    merge: { slice_bytes: 1 },
  });
  for (const message of [
    update("UserSegment", `${A}:1`),
    update("UserSegment", `${A}:2`),
    remove("UserSegment", `${A}:1`),
  ]) {
    await ingest(runtime, [message]);
    runtime.time.now += HOUR;
  }
  const seen = [];
  for (let run = 0; run < 4; run++) {
    const { complete } = await merge(runtime, { deadline: 0 });
    seen.push([complete, await segments(runtime)]);
  }
  expect(seen).toEqual([
    [false, []],
    [false, []],
    [false, []],
    [true, [2]],
  ]);
});

test("merges that each run out of time reach state, though files and expiries keep coming", async () => {
  const runtime = await testRuntime(TWO_TYPES);
  await ingest(runtime, [update("UserSegment", `${A}:9`, T, { $expiration_ts: NOW + 2 })]);
  await merge(runtime);
  const reports = [];
  for (const n of [1, 2, 3, 4]) {
    await ingest(runtime, traffic(n));
    reports.push(await briefMerge(runtime));
    runtime.time.now++;
  }
  expect(reports.map(({ complete }) => complete)).toEqual([false, false, false, true]);
  expect(reports[3].resumed_from).toBe(iso(NOW));
  expect(await segments(runtime)).toEqual([1, 9]);
  expect((await briefMerge(runtime)).resumed_from).toBeUndefined();
});

test("a merge without a deadline reads what an unfinished one has passed", async () => {
  const runtime = await testRuntime(TWO_TYPES);
  await ingest(runtime, traffic(1));
  await briefMerge(runtime);
  await ingest(runtime, [remove("UserSegment", `${A}:1`), ...traffic(2)]);
  expect((await merge(runtime)).complete).toBe(true);
  expect(await segments(runtime)).toEqual([2]);
});

test("finishing yesterday's work doesn't pass for today's merge", async () => {
  const runtime = await testRuntime(TWO_TYPES);
  await ingest(runtime, traffic(1));
  await briefMerge(runtime);
  runtime.time.now += 24 * HOUR;
  await ingest(runtime, traffic(2));
  const seen = [];
  for (const _ of ["yesterday's", "today's"])
    seen.push([(await merge(runtime, { deadline: Infinity })).complete, await segments(runtime)]);
  expect(seen).toEqual([
    [false, [1]],
    [true, [1, 2]],
  ]);
});
