import { expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, HOUR, id, NOW, remove, update } from "../../support/messages.js";
import { ingest, query, testRuntime } from "../../support/workspace.js";

const DAY = 24 * HOUR;

async function retaining(days: number, dir?: string) {
  const runtime = await testRuntime(
    {
      replication: { documents: ["UserSegment", "UserActivity", "UserEvent"] },
      merge: { retention_days: { UserSegment: days, UserActivity: days } },
    },
    dir,
  );
  return { ...runtime, wallClock: () => NOW };
}

const documents = (n: number, ts: number) => [
  update("UserSegment", `${A}:${n}`, ts),
  update("UserActivity", `${A}:${id(n)}`, ts, { $events: [{}] }),
];
const counts = async (runtime, tables = ["user_segment", "user_activity", "user_event"]) =>
  Object.values(
    (await query(runtime, `SELECT ${tables.map((table) => `(SELECT count(*) FROM ${table})`)}`))[0],
  ).map(Number);
const MEMORY = ["memory_user_segment", "memory_by_day_user_activity", "memory_by_day_user_event"].map(
  (name) => `martsync_internal.${name}`,
);

test("a row goes once it is past its retention, and only a longer retention with --full brings it back", async () => {
  const runtime = await retaining(10);
  await ingest(runtime, [
    ...documents(1, NOW - 10 * DAY - 1),
    ...documents(2, NOW - 10 * DAY),
    remove("UserSegment", `${A}:9`, NOW - 99 * DAY),
  ]);
  for (const options of [{}, { full: true }, { fromScratch: true }]) {
    await merge(runtime, options);
    expect(await counts(runtime)).toEqual([1, 1, 1]);
  }
  expect(await counts(runtime, MEMORY)).toEqual([2, 1, 1]);
  expect(countDifferences(await verify(runtime))).toBe(0);
  const longer = await retaining(30, runtime.dir);
  await merge(longer, { full: true });
  expect(await counts(longer)).toEqual([2, 2, 2]);
});

test("rows leave as the clock moves, and a mistyped clock destroys nothing", async () => {
  const runtime = await retaining(10);
  await ingest(runtime, documents(1, NOW - DAY));
  for (const [now, rows] of [
    [NOW, 1],
    [NOW + 900 * DAY, 0],
    [NOW, 1],
  ]) {
    runtime.time.now = now;
    await merge(runtime);
    expect(await counts(runtime)).toEqual([rows, rows, rows]);
  }
});

test.each([
  ["UserPoint", "user points can't"],
  ["UserPointParent", "links can't"],
  ["UserEvent", "follow UserActivity's"],
  ["Nothing", "must be a document type"],
])("a retention for %s is refused", async (type, message) => {
  await expect(testRuntime({ merge: { retention_days: { [type]: 1 } } })).rejects.toThrow(message);
});
