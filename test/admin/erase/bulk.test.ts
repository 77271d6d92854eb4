import { expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { continueErasures, erase } from "../../../shared/admin/erase/erase.js";
import { Erasures } from "../../../shared/lake/erasure/erasure-list.js";
import { erasureIsUnfinished, listParts } from "../../../shared/lake/erasure/plans.js";
import { listReceipts } from "../../../shared/lake/erasure/requests.js";
import { listLeases } from "../../../shared/lake/lease.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { beforeWrites, logFiles, SEGMENTS_ONLY, writeEach } from "../../support/log-files.js";
import { A, B, HOUR, NOW, update } from "../../support/messages.js";
import { query, testRuntime, withOneConnection, withOverrides } from "../../support/workspace.js";
import { inMemory } from "../reconcile/in-memory.js";
import { counting, playBulk, writeFiles } from "./bulk-checks.js";
import { expectNoTrace, userPoint } from "./checks.js";

const segmentsOnly = () => inMemory(["UserSegment"]);
const instance = (runtime) => ({ ...runtime, erasures: new Erasures(runtime.lake) });

/** It dies at the first write that matches. */
function killedAt(runtime, action: string, name: RegExp) {
  const dying = beforeWrites(
    runtime,
    (...write) => write[0] === action && name.test(write[1]) && Promise.reject(new Error("killed")),
  );
  return expect(erase(dying, [userPoint(A)])).rejects.toThrow("killed");
}

test("of 80 merged files in one hour, an export opens none, and an erasure those that hold the person", async () => {
  expect(await playBulk(await withOneConnection(await testRuntime(SEGMENTS_ONLY)), 80)).toEqual({
    exporting: 1,
    erasing: 3,
    records: 3,
  });
});

test("a merged file whose rows the log table has lost is searched directly", async () => {
  const runtime = await segmentsOnly();
  await writeFiles(runtime, 4, 2, [1]);
  await mergeEverything(runtime);
  await query(runtime, "DELETE FROM martsync_internal.records_user_segment WHERE segment_id = 1");
  expect((await erase(runtime, [userPoint(A)])).bucket.log_records).toBe(1);
  await expectNoTrace(runtime, [A]);
});

test("the folders outlast the rows that showed them, and a compaction of their files", async () => {
  const runtime = await segmentsOnly();
  await writeFiles(runtime, 6, 2, [1, 4]);
  await mergeEverything(runtime);
  await killedAt(runtime, "create", /erase-parts/);
  await mergeEverything(runtime);
  expect(await query(runtime, `FROM user_segment_log WHERE user_point_id = '${A}'`)).toEqual([]);
  const { opened, runtime: watched } = counting(instance(runtime));
  expect(await continueErasures(watched, {})).toMatchObject({ complete: true });
  expect(opened.size).toBe(4);
  await expectNoTrace(runtime, [A]);

  await writeEach(runtime, update("UserSegment", `${B}:9`));
  await mergeEverything(runtime);
  const dying = beforeWrites(
    runtime,
    (_, name) => name.endsWith(".avro") && Promise.reject(new Error("killed")),
  );
  await expect(erase(dying, [userPoint(B)])).rejects.toThrow("killed");
  await compact({ ...runtime, clock: () => NOW + 5 * HOUR });
  await continueErasures(instance(runtime), {});
  await expectNoTrace(runtime, [B]);
});

test("the schedule does the parts on several instances, without a lease, and the last one writes the receipt", async () => {
  const runtime = await segmentsOnly();
  await writeFiles(runtime, 410, 1, [...Array(410).keys()]);
  await mergeEverything(runtime);
  await killedAt(runtime, "create", /\.avro$/);
  expect(await listParts(runtime.lake)).toHaveLength(3);
  const withoutWarehouse = () => ({
    ...instance(runtime),
    openWarehouse: () => Promise.reject(new Error("not needed")),
  });

  expect(await continueErasures(withoutWarehouse(), { deadline: 0 })).toMatchObject({ complete: false });
  expect([(await listParts(runtime.lake)).length, await listReceipts(runtime.lake)]).toEqual([2, []]);
  expect(await listLeases(runtime.lake, Date.now())).toEqual([]);
  await Promise.all([0, 1, 2].map(() => continueErasures(withoutWarehouse(), {})));
  await expectNoTrace(runtime, [A]);
  expect([await listReceipts(runtime.lake), await erasureIsUnfinished(runtime.lake)]).toMatchObject([
    [{ people: { user_point: 1 } }],
    false,
  ]);
});

test("resuming with nothing open reads no file, and allFiles finds one that was put back", async () => {
  const base = await segmentsOnly();
  await writeFiles(base, 2, 2, [0]);
  const saved = await Promise.all(
    (await logFiles(base)).map(async ({ name }) => [name, (await base.lake.storage.read(name)).bytes]),
  );
  await erase(base, [userPoint(A)]);
  for (const { name } of await logFiles(base)) await base.lake.storage.delete(name);
  for (const [name, bytes] of saved) await base.lake.storage.create(name, bytes);
  const { opened, runtime } = counting(base);
  await erase(runtime, []);
  expect(opened.size).toBe(0);
  expect((await erase(runtime, [], { allFiles: true })).bucket.log_records).toBe(1);
  await expectNoTrace(base, [A]);
});

test("an erasure that the last release left half-way reads every file", async () => {
  const runtime = await segmentsOnly();
  await writeFiles(runtime, 2, 2, [0]);
  await mergeEverything(runtime);
  await runtime.erasures.add([userPoint(A)]);
  const { storage, layout } = runtime.lake;
  await storage.create(layout.control("erase-unfinished.json"), Buffer.from('{"version":0,"after":""}'));
  await erase(runtime, []);
  await expectNoTrace(runtime, [A]);
  expect(await erasureIsUnfinished(runtime.lake)).toBe(false);
});

test("the schedule gives a request that keeps failing three tries, and then one a day", async () => {
  const runtime = await segmentsOnly();
  await writeFiles(runtime, 1, 1, [0]);
  await killedAt(runtime, "create", /erase-plans/);
  let surveys = 0;
  const failing = withOverrides(runtime, ({ logs }) => ({
    logs: { ...logs, survey: () => Promise.reject(new Error(`survey ${++surveys} failed`)) },
  }));
  for (const error of ["survey 1", "survey 2", "survey 3", "failed 3 times"])
    await expect(continueErasures(failing, { deadline: Infinity })).rejects.toThrow(error);
  const tomorrow = { ...runtime, wallClock: () => Date.now() + 24 * HOUR };
  expect(await continueErasures(tomorrow, { deadline: Infinity })).toMatchObject({ complete: true });
  await expectNoTrace(runtime, [A]);
});
