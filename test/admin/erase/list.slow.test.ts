import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allowAgain } from "../../../shared/admin/erase/allow-again.js";
import { erase } from "../../../shared/admin/erase/erase.js";
import { importList, restoreList } from "../../../shared/admin/erase/import-list.js";
import { readStatus } from "../../../shared/admin/status/status.js";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { Batch } from "../../../shared/ingest/intake.js";
import { digestOf } from "../../../shared/lake/erasure/person-id.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, asMessage, B, C, NOW, T, update } from "../../support/messages.js";
import { ingest, objectNames, query, tempDir, testRuntime } from "../../support/workspace.js";
import { ERASE_SETTINGS, expectNoTrace, STAYS, TRAFFIC, userPoint } from "./checks.js";
import { playReturn, withTimeAsReal } from "./list-checks.js";

const warehouseAt = (path: string) => ({ ...ERASE_SETTINGS, warehouse: { type: "duckdb", path } });

/** The list is at version 2. Each call of `anew` is another process. */
async function erasedTwice() {
  const runtime = await testRuntime(ERASE_SETTINGS);
  const control = join(runtime.dir, "bucket", runtime.lake.layout.control(""));
  const path = join(control, "erased.json");
  await ingest(runtime, TRAFFIC);
  await erase(runtime, [userPoint(A)]);
  const older = readFileSync(path, "utf8");
  cpSync(join(runtime.dir, "warehouse.duckdb"), join(runtime.dir, "behind.duckdb"));
  await erase(runtime, [userPoint(C)]);
  const anew = (settings: object = ERASE_SETTINGS) => testRuntime(settings, runtime.dir);
  return { runtime, control, path, older, whole: readFileSync(path, "utf8"), anew };
}

test("a list that is gone, cut short or put back stops all writing and merging until it is restored", async () => {
  const { runtime, control, path, older, whole, anew } = await erasedTwice();
  const damages = [
    () => rmSync(path),
    () => writeFileSync(path, whole.slice(0, -20)),
    () => writeFileSync(path, ""),
    () => writeFileSync(path, '{"format":1,"version":2}'),
    () => writeFileSync(path, older),
    () => rmSync(control, { recursive: true }),
  ];
  for (const damage of damages) {
    damage();
    const files = await objectNames(runtime, `${runtime.lake.layout.root}type=`);
    for (const process of [await anew(), runtime]) {
      await expect(ingest(process, TRAFFIC)).rejects.toThrow("erase --restore-list");
      await expect(merge(process)).rejects.toThrow("erase --restore-list");
    }
    expect(await objectNames(runtime, `${runtime.lake.layout.root}type=`)).toEqual(files);
    expect(await readStatus(await anew())).toMatchObject({
      status: "ERROR",
      problems: [{ part: "erasure list", fix: expect.stringContaining("martsync erase --restore-list") }],
    });
    expect((await restoreList(await anew())).list).toEqual({ version: 2, ids: 3 });
    expect(JSON.parse(readFileSync(path, "utf8"))).toEqual(JSON.parse(whole));
  }
  expect(await ingest(await anew(), TRAFFIC)).toMatchObject({ written: 1, filtered: 4 });
});

test("the warehouse notices a lost list when nothing in the bucket does, and then stops the writers", async () => {
  const { runtime, anew } = await erasedTwice();
  rmSync(join(runtime.dir, "bucket"), { recursive: true });
  await ingest(await anew(), TRAFFIC);
  await expect(merge(await anew())).rejects.toThrow("is missing");
  await expect(ingest(await anew(), TRAFFIC)).rejects.toThrow("is missing");
  await restoreList(await anew());
  await expectNoTrace(runtime, [A, B, C]);
});

test("a copy serves only if it is as new as the bucket shows, unless the user accepts an older one", async () => {
  const { path, older, whole, anew } = await erasedTwice();
  rmSync(path);
  const behind = await anew(warehouseAt("behind.duckdb"));
  await expect(restoreList(behind)).rejects.toThrow(/has version 1.*had reached 2/);
  await expect(importList(behind, "old.json", older)).rejects.toThrow(/old.json has version 1/);
  await expect(importList(behind, "cut.json", whole.slice(0, -9))).rejects.toThrow(
    "not a whole erasure list",
  );
  expect(existsSync(path)).toBe(false);
  expect((await restoreList(behind, { acceptOlder: true })).list).toEqual({ version: 3, ids: 2 });
  // The warehouse that knows more refuses that list, and completes it.
  await expect(merge(await anew())).rejects.toThrow("lacks ids");
  expect((await restoreList(await anew())).list).toEqual({ version: 4, ids: 3 });
});

test("a warehouse that has only the digests, as format 1 kept them, still notices and can restore", async () => {
  const runtime = await testRuntime(ERASE_SETTINGS);
  await merge(runtime);
  await query(
    runtime,
    `CREATE TABLE martsync_internal.erased AS SELECT '${digestOf(userPoint(C))}' AS digest`,
  );
  await query(runtime, "INSERT INTO martsync_internal.meta VALUES ('erasures_listed', 'x')");
  await expect(merge(runtime)).rejects.toThrow("is missing");
  await expect(restoreList(runtime)).rejects.toThrow("no whole copy");
  await restoreList(runtime, { acceptOlder: true });
  expect(await ingest(runtime, TRAFFIC)).toMatchObject({ filtered: 1 });
});

test("a new replication starts with the lists of the others in its bucket, and erase names those", async () => {
  const { runtime, path, whole, anew } = await erasedTwice();
  const second = () => anew({ ...warehouseAt("second.duckdb"), replication: { id: 2 } });
  rmSync(path);
  await expect(ingest(await second(), TRAFFIC)).rejects.toThrow("is missing");
  writeFileSync(path, whole);
  expect(await ingest(await second(), TRAFFIC)).toMatchObject({ written: 1, filtered: 4 });
  expect((await erase(runtime, [userPoint(STAYS)])).other_replications).toEqual(["replication=2"]);
});

test("a list that is carried to another bucket erases its people there, and keeps that bucket's own", async () => {
  const { whole } = await erasedTwice();
  const other = await testRuntime(ERASE_SETTINGS, tempDir());
  await ingest(other, TRAFFIC);
  await erase(other, [userPoint(STAYS)]);
  expect(await importList(other, "list.json", whole)).toMatchObject({
    list: { ids: 4 },
    tables: { user_segment: 3 },
  });
  await expectNoTrace(other, [A, B, C]);
  expect(await ingest(other, TRAFFIC)).toMatchObject({ written: 0 });
});

test("someone who is allowed again gets in with what is dated later, until they are erased again", async () => {
  await playReturn(await testRuntime(ERASE_SETTINGS));
});

test("a writer that remembers the list from before they were allowed doesn't drop their messages", async () => {
  const { runtime } = await erasedTwice();
  const intake = await createIntake(runtime);
  await intake.writer.erasures.refresh();
  await allowAgain(withTimeAsReal(runtime), [userPoint(C)]);
  const batch = new Batch(intake);
  for (const ts of [T, NOW + 1])
    for (const type of ["UserSegment", "UserHat"]) batch.add(asMessage(update(type, `${C}:1`, ts)));
  await batch.commit();
  expect(batch.counts).toEqual({ received: 4, written: 1, filtered: 2, dead_letters: 1 });
});

test("a warehouse that missed both the erasure and the allowance drops only the earlier rows", async () => {
  const runtime = await testRuntime(ERASE_SETTINGS);
  const other = await testRuntime(warehouseAt("second.duckdb"), runtime.dir);
  await ingest(runtime, TRAFFIC);
  await merge(other);
  await erase(runtime, [userPoint(A)]);
  await allowAgain(withTimeAsReal(runtime), [userPoint(A), userPoint(B)]);
  await ingest(runtime, [update("UserSegment", `${B}:9`, NOW + 1)]);
  await merge(other);
  expect(await query(other, "SELECT user_point_id FROM user_segment ORDER BY segment_id")).toEqual(
    [C, STAYS, B].map((user_point_id) => ({ user_point_id })),
  );
});
