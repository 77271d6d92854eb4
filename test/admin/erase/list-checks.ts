import { expect } from "vitest";
import { allowAgain } from "../../../shared/admin/erase/allow-again.js";
import { countErasure } from "../../../shared/admin/erase/dry-run.js";
import { erase } from "../../../shared/admin/erase/erase.js";
import { restoreList } from "../../../shared/admin/erase/import-list.js";
import { PersonRecords } from "../../../shared/admin/person/person-records.js";
import { resolvePlan } from "../../../shared/admin/person/plan.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { listName } from "../../../shared/lake/erasure/stored-list.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { A, HOUR, NOW, T, update } from "../../support/messages.js";
import { ingest, type TestRuntime } from "../../support/workspace.js";
import { readState } from "../../tables/state/histories.js";
import { STAYS, userPoint } from "./checks.js";

/** The real time is the test's, and `--now` says something earlier, which must make no difference. */
export function withTimeAsReal(runtime: TestRuntime): TestRuntime {
  return { ...runtime, wallClock: runtime.clock, clock: () => T - HOUR };
}

/** Any warehouse can play this: someone is counted, erased and allowed again, and the list is lost and restored. */
export async function playReturn(runtime: TestRuntime) {
  const { storage, layout } = runtime.lake;
  const segments = async () =>
    (await readState(runtime)).user_segment.map((row) => Number(row.segment_id)).sort();
  const old = update("UserSegment", `${A}:1`, T);
  await ingest(runtime, [old, update("UserSegment", `${STAYS}:2`, T)]);
  await merge(runtime);
  const counted = await withWarehouse(runtime, async (warehouse) => {
    const personRecords = await PersonRecords.open(runtime, warehouse);
    return countErasure(
      personRecords,
      await resolvePlan(personRecords, [{ ids: [userPoint(A)], identifiers: [] }]),
    );
  });
  expect(counted.tables.user_segment).toBe(1);
  expect((await erase(runtime, [userPoint(A)])).tables).toEqual(counted.tables);
  await allowAgain(withTimeAsReal(runtime), [userPoint(A)]);

  const { bytes } = await storage.read(listName(runtime.lake));
  await storage.delete(listName(runtime.lake));
  await expect(merge(runtime)).rejects.toThrow("is missing");
  await restoreList(runtime);
  expect(JSON.parse(String((await storage.read(listName(runtime.lake))).bytes))).toEqual(
    JSON.parse(String(bytes)),
  );

  runtime.time.now += HOUR;
  const sent = [old, update("UserSegment", `${A}:3`, NOW), update("UserSegment", `${A}:4`, NOW + 1)];
  expect(await ingest(runtime, sent)).toMatchObject({ filtered: 2, written: 1 });
  const theirs = [NOW, NOW + 1].map((ts, n) =>
    segmentRecord({ segment_id: BigInt(5 + n), ts: BigInt(ts) * 1000n }),
  );
  await storage.create(layout.logName(userSegment, NOW, "0", 0), await segmentFile(theirs));
  await merge(runtime);
  expect(await segments()).toEqual([2, 4, 6]);
  expect(countDifferences(await verify(runtime))).toBe(0);

  // Another's erasure purges by the whole list.
  await erase(runtime, [userPoint(STAYS)]);
  expect(await segments()).toEqual([4, 6]);
  await erase(runtime, [userPoint(A)]);
  expect([await segments(), (await ingest(runtime, sent)).filtered]).toEqual([[], 3]);
}
