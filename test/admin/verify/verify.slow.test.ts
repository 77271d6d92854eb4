import { expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { martsync } from "../../support/command.js";
import { A, B, HOUR, remove, T, update } from "../../support/messages.js";
import { ingest, objectNames, query, testRuntime, withOverrides } from "../../support/workspace.js";
import { playHistory, randomHistory } from "../../tables/state/histories.js";
import { HAND_CHANGE_SETTINGS, playHandChanges } from "./checks.js";

const SEGMENTS = { replication: { documents: ["UserSegment"] } };

test("it agrees with the model on a crowded history, at the last merge's clock", async () => {
  const runtime = await testRuntime();
  const [, { state }] = await playHistory(runtime, randomHistory(11, { steps: 2, worlds: 60 }));
  runtime.time.now += 100 * HOUR;
  const report = await verify(runtime);
  expect(Object.fromEntries(report.tables.map(({ table, same }) => [table, same]))).toEqual(
    Object.fromEntries(Object.entries(state).map(([table, rows]) => [table, rows.length])),
  );
  expect([countDifferences(report), report.files_not_loaded, report.merge_unfinished]).toEqual([
    0,
    [],
    false,
  ]);
});

test("it finds each kind of change by hand, and a full merge mends them", async () => {
  await playHandChanges(await testRuntime(HAND_CHANGE_SETTINGS));
});

test("it doesn't take the merge's memory at its word", async () => {
  const runtime = await testRuntime(SEGMENTS);
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  await query(
    runtime,
    "UPDATE martsync_internal.memory_user_segment SET segment_id = 9; UPDATE user_segment SET segment_id = 9",
  );
  expect((await verify(runtime)).tables).toMatchObject([{ missing: 1, extra: 1 }]);
});

test("files that are waiting, or gone, are reported and make no differences", async () => {
  const runtime = await testRuntime(SEGMENTS);
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  const gone = await objectNames(runtime, `${runtime.lake.layout.root}type=`);
  await runtime.lake.storage.delete(gone[0]);
  await ingest(runtime, [remove("UserSegment", `${A}:1`, T + 1)]);
  const waiting = await objectNames(runtime, `${runtime.lake.layout.root}type=`);
  expect(await verify(runtime)).toMatchObject({
    files_gone: gone,
    files_not_loaded: waiting,
    tables: [{ same: 1, extra: 0 }],
  });
});

test("a warehouse that reads whole folders leaves out the people in a partly merged one", async () => {
  const runtime = await testRuntime(SEGMENTS);
  await ingest(runtime, [update("UserSegment", `${B}:1`)]);
  runtime.time.now += HOUR;
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  await ingest(runtime, [remove("UserSegment", `${A}:1`, T + 1)]);
  const report = await verify(
    withOverrides(runtime, ({ logs }) => ({ logs: { ...logs, readsByFile: false } })),
  );
  expect(report).toMatchObject({ user_points_not_compared: 1, tables: [{ same: 1, extra: 0, missing: 0 }] });
});

test("the command exits with 3 until state is mended", async () => {
  const runtime = await testRuntime();
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  await query(runtime, "UPDATE user_segment SET ts = now()");
  const run = (...args: string[]) => martsync([...args, "--dir", runtime.dir]);
  expect(await run("verify")).toMatchObject({
    status: 3,
    stdout: expect.stringContaining(`differing in user_segment: user_point_id=${A} segment_id=1`),
  });
  await run("merge", "--full");
  const mended = await run("verify", "--json");
  expect([mended.status, JSON.parse(mended.stdout).differences]).toEqual([0, 0]);
});
