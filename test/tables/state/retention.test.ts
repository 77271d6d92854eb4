import { expect, test } from "vitest";
import { readStatus } from "../../../shared/admin/status/status.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { expireLog } from "../../admin/person/checks.js";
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

const aWeekOn = (runtime) => ({ ...runtime, wallClock: () => NOW + 7 * DAY });

test("a row goes once it is past its retention, its payload a week later, and a longer one reads the log again", async () => {
  const runtime = await retaining(10);
  await ingest(runtime, [
    ...documents(1, NOW - 10 * DAY - 1),
    ...documents(2, NOW - 10 * DAY),
    remove("UserSegment", `${A}:9`, NOW - 99 * DAY),
  ]);
  await merge(runtime);
  await merge({ ...runtime, wallClock: () => NOW + 7 * DAY - 1 });
  expect([await counts(runtime), await counts(runtime, MEMORY)]).toEqual([
    [1, 1, 1],
    [3, 2, 2],
  ]);
  expect((await readStatus(runtime)).warnings).toContainEqual(
    expect.stringMatching(/UserSegment is now 10 days.*2026-07-08T12/),
  );
  for (const options of [{}, { full: true }, { fromScratch: true }]) {
    await merge(aWeekOn(runtime), options);
    expect(await counts(runtime)).toEqual([1, 1, 1]);
  }
  expect(await counts(runtime, MEMORY)).toEqual([2, 1, 1]);
  expect(countDifferences(await verify(runtime))).toBe(0);
  expect((await readStatus(runtime)).warnings.join()).not.toContain("retention");
  const longer = aWeekOn(await retaining(30, runtime.dir));
  await merge(longer);
  expect(await counts(longer)).toEqual([2, 2, 2]);
  expect(countDifferences(await verify(longer))).toBe(0);
});

test("a mistyped retention that is corrected within a week loses no row and no history, though the log is gone", async () => {
  const runtime = await retaining(365);
  await ingest(runtime, [
    ...documents(1, NOW - 400 * DAY),
    ...documents(2, NOW - 300 * DAY),
    remove("UserSegment", `${A}:2`, NOW - 200 * DAY),
    ...documents(2, NOW - 100 * DAY),
  ]);
  await merge({ ...runtime, wallClock: () => NOW - 7 * DAY });
  await merge(runtime);
  const history = () => query(runtime, "FROM user_segment_history ORDER BY ALL");
  const before = await history();
  expect(before).toHaveLength(3);
  await expireLog(runtime);

  await merge(await retaining(36, runtime.dir));
  expect([await counts(runtime), await history()]).toEqual([[0, 0, 0], []]);
  await merge({ ...(await retaining(36, runtime.dir)), wallClock: () => NOW + 6 * DAY });
  await merge({ ...runtime, wallClock: () => NOW + 6 * DAY });
  expect([await counts(runtime), await history()]).toEqual([[1, 1, 1], before]);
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
