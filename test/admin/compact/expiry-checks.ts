import { expect } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { DAY } from "../../support/calls.js";
import { logFiles, segmentIds, writeEach } from "../../support/log-files.js";
import { A, HOUR, NOW, remove, T } from "../../support/messages.js";

export const EXPIRING = { replication: { documents: ["UserSegment"] }, compact: { log_expiry_days: 7 } };

/** When the hour that begins this many hours after NOW is due. */
export const dueAt = (hours: number) => NOW + (hours + 1) * HOUR + 7 * DAY;
export const at = (runtime, now: number) => ({ ...runtime, clock: () => now });

/** Hour 0 has segments 1 to 3, compacted or another writer's. Hour 1 deletes 1, and hour 2 has 4. */
export async function writeThreeHours(runtime) {
  await writeEach(runtime, 1, 2);
  const theirs = runtime.lake.layout.logName(userSegment, NOW, "0", 0);
  await runtime.lake.storage.create(theirs, await segmentFile([segmentRecord({ segment_id: 3n })]));
  await compact(at(runtime, NOW + 2 * HOUR));
  await writeEach(at(runtime, NOW + HOUR), remove("UserSegment", `${A}:1`, T + 1));
  await writeEach(at(runtime, NOW + 2 * HOUR), 4);
}

export async function hoursLeft(runtime) {
  return (await logFiles(runtime)).map(({ folder }) => Number(folder.slice(-2)) - 12);
}

/** For any warehouse. */
export async function playExpiry(runtime) {
  await writeThreeHours(runtime);
  await mergeEverything(runtime);
  const report = await compact(at(runtime, dueAt(1)));
  expect(report).toMatchObject({
    complete: true,
    expiry: { expired_before: new Date(NOW + 2 * HOUR).toISOString(), held_back: null, hours_late: 0 },
  });
  expect(report.tables.find(({ table }) => table === "user_segment").files_expired).toBe(3);
  expect([await hoursLeft(runtime), await segmentIds(runtime, "user_segment_log")]).toEqual([[2], [4]]);
  expect(await mergeEverything(runtime, { full: true })).toMatchObject({ complete: true });
  expect(await segmentIds(runtime)).toEqual([2, 3, 4]);
}
