import { expect, test } from "vitest";
import { hourOfRun } from "../../../shared/lake/reconcile-runs.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, asMessage, B, decoder, HOUR, id, link, remove, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOneConnection } from "../../support/workspace.js";
import { randomHistory, writeEntries } from "../../tables/state/histories.js";
import { modelState } from "../../tables/state/model.js";
import { apiOf, expireLog } from "../person/checks.js";

const DATE = T + 10 * HOUR;
const SEGMENTS = { replication: { documents: ["UserSegment", "UserProfile"] } };
const found = async (runtime, deletedBefore = DATE) =>
  (await apiOf(runtime).erase({ deletedBefore, dryRun: true })).who.people.map(({ survivor }) => survivor);

test("it takes those who were deleted and stayed away, and nobody else", async () => {
  const runtime = await withOneConnection(
    await testRuntime({ ...SEGMENTS, merge: { retention_days: { UserProfile: 1 } } }),
  );
  const gone = (n: number, ts = T + HOUR) => [
    update("UserSegment", `${id(n)}:1`),
    remove("UserPoint", id(n), ts),
  ];
  await ingest(runtime, [
    ...gone(1),
    ...[...gone(2), update("UserSegment", `${id(20)}:1`), link(id(20), id(2))],
    ...[...gone(3), update("UserSegment", `${id(3)}:2`, DATE), remove("UserSegment", `${id(3)}:2`, DATE)],
    // Deleted at the date itself.
    ...gone(4, DATE),
    // Clean-up, into a survivor that has no record of its own.
    ...[remove("UserPoint", id(50), T + 1), link(id(50), id(5))],
    // Came back: with a record that has expired, one that is past retention, and by a merge.
    ...[...gone(6), update("UserSegment", `${id(6)}:2`, DATE, { $expiration_ts: DATE + 1 })],
    ...[...gone(7), update("UserProfile", `${id(7)}:1`, DATE)],
    ...[...gone(8), link(id(80), id(8), DATE)],
    // Deleted, and long after merged into someone who lives.
    ...[...gone(90), link(id(90), id(9), DATE), update("UserSegment", `${id(9)}:1`)],
    update("UserSegment", `${id(10)}:1`),
  ]);
  await writeEntries(
    { ...runtime, clock: () => hourOfRun(1) },
    decoder()(asMessage(remove("UserPoint", id(10)))),
  );
  const expected = [id(1), id(2), id(3)];
  expect(await found(runtime)).toEqual(expected);
  await merge(runtime);
  expect(await found(runtime)).toEqual(expected);
  await expireLog(runtime);
  expect(await found(runtime)).toEqual(expected);
});

test("someone who comes back while the question stands is left alone", async () => {
  const runtime = await withOneConnection(await testRuntime(SEGMENTS));
  await ingest(runtime, [remove("UserPoint", A), remove("UserPoint", B)]);
  const approve = async ({ ids }) => {
    expect(ids).toBe(2);
    await ingest(runtime, [update("UserSegment", `${B}:1`, DATE)]);
  };
  expect(await apiOf(runtime).erase({ deletedBefore: new Date(DATE), approve })).toMatchObject({
    ids: { user_point: 1 },
  });
  expect(await query(runtime, "SELECT user_point_id FROM user_segment")).toEqual([{ user_point_id: B }]);
});

test("on a random history it agrees with the model", async () => {
  const runtime = await withOneConnection(await testRuntime());
  const [{ entries }] = randomHistory(3, { worlds: 300, steps: 1, messages: 8 });
  await writeEntries(runtime, entries);
  const links = modelState(entries, undefined, "user point delete").user_point_parent;
  const notTaken = new Set([
    ...links.map((row) => row.user_point_id),
    ...Object.values(modelState(entries, undefined)).flatMap((rows) =>
      rows.map((row) => row.parent_user_point_id ?? row.user_point_id),
    ),
  ]);
  const deleted = entries
    .filter(({ type, record }) => type.table === "user_point" && record.op === "DELETE")
    .map(({ record }) => record.user_point_id);
  const expected = [...new Set(deleted)].filter((one) => !notTaken.has(one)).sort();
  expect(expected.length).toBeGreaterThan(5);
  expect(await found(runtime)).toEqual(expected);
});
