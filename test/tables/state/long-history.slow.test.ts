import { expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, id, link, remove, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime } from "../../support/workspace.js";
import { longHistory, playHistory } from "./histories.js";

const SEEDS = Array.from({ length: Number(process.env.MARTSYNC_SEEDS ?? 2) }, (_, index) => index + 1);
const SETTINGS = {
  replication: { documents: ["UserSegment", "UserActivity", "UserEvent", "UserPointParent"] },
};
const count = async (runtime, table: string) =>
  Number((await query(runtime, `SELECT count(*) AS n FROM ${table}`))[0].n);

test.each(SEEDS)(
  "state equals the model as rows change days, and long families form and split, in history %i",
  async (seed) => {
    const runtime = await testRuntime(SETTINGS);
    await playHistory(runtime, longHistory(seed));
    expect(countDifferences(await verify(runtime))).toBe(0);
    expect(await count(runtime, "martsync_internal.links WHERE relay")).toBeGreaterThan(0);
    expect(await count(runtime, "martsync_internal.links WHERE reread_batch IS NOT NULL")).toBeGreaterThan(0);
  },
);

test("a chain of n merges takes under n log n rows, and an unrelated link leaves those rows alone", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(
    runtime,
    Array.from({ length: 1000 }, (_, n) => link(id(n + 1), id(n))),
  );
  await merge(runtime);
  expect(await count(runtime, "martsync_internal.links")).toBeLessThan(1000 * Math.log2(1000));
  await ingest(runtime, [link(id(5000), id(5001))]);
  await merge(runtime);
  expect(await count(runtime, "martsync_internal.links WHERE batch > 1")).toBe(1);
});

test("memory is folded once a large share is superseded, and keeps what decides", async () => {
  const runtime = await testRuntime(SETTINGS);
  const segments = (ts: number) =>
    Array.from({ length: 1000 }, (_, n) => update("UserSegment", `${A}:${n}`, ts));
  const sizes = [];
  for (const messages of [segments(T), [remove("UserSegment", `${A}:0`, T + 9)], segments(T + 1)]) {
    await ingest(runtime, messages);
    await merge(runtime);
    sizes.push(await count(runtime, "martsync_internal.memory_user_segment"));
  }
  expect(sizes).toEqual([1000, 1001, 1001]);
  await merge(runtime, { full: true });
  expect(await count(runtime, "martsync_internal.memory_user_segment")).toBe(1001);
  expect(await count(runtime, "user_segment")).toBe(999);
});
