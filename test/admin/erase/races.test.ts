// Writers that hold no lease can finish, after an erasure, what they began before it.
import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { Erasures } from "../../../shared/lake/erasure/erasure-list.js";
import type { Storage } from "../../../shared/lake/storage/storage.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { screenFiles } from "../../../shared/tables/run/screen-files.js";
import { segmentFile, segmentRecord } from "../../support/avsc.js";
import { A, B, NOW, remove, T, update } from "../../support/messages.js";
import {
  collect,
  ingest,
  objectNames,
  query,
  type TestRuntime,
  testRuntime,
} from "../../support/workspace.js";
import { ERASE_SETTINGS, expectNoTrace, STAYS, userPoint } from "./checks.js";

const SETTINGS = { ...ERASE_SETTINGS, refresh: { min_interval_seconds: 0 } };
const fileOf = (...people: string[]) =>
  segmentFile(people.map((user_point_id) => segmentRecord({ user_point_id })));

/** Another process, whose upload of a file that matches is held up until `meanwhile` is over. */
function slowToWrite(runtime: TestRuntime, names: RegExp, meanwhile: () => Promise<unknown>) {
  const real = runtime.lake.storage;
  const storage: Storage = Object.create(real);
  storage.create = async (name, bytes) => {
    if (names.test(name)) await meanwhile();
    return real.create(name, bytes);
  };
  const lake = { ...runtime.lake, storage };
  return { ...runtime, lake, erasures: new Erasures(lake) };
}

async function drop({ lake }: TestRuntime, bytes: Buffer) {
  const name = lake.layout.logName(userSegment, NOW, "0", 0);
  return { name, generation: await lake.storage.create(name, bytes), size: bytes.length, createdAt: NOW };
}

test("a dead letter that lands after the erasure goes at the next merge", async () => {
  const runtime = await testRuntime(SETTINGS);
  const late = slowToWrite(runtime, /letters_/, () => erase(runtime, [userPoint(A)]));
  await ingest(late, [update("UserHat", A), update("UserHat", STAYS)]);
  await merge(runtime);
  await expectNoTrace(runtime, [A]);
  expect(await collect(listDeadLetters(runtime.lake))).toHaveLength(1);
});

test("a file that is quarantined after the erasure is cleaned too", async () => {
  const runtime = await testRuntime(SETTINGS);
  await erase(runtime, [userPoint(A)]);
  await drop(runtime, Buffer.concat([await fileOf(A, STAYS), Buffer.from("damage")]));
  const { quarantined } = await merge(runtime);
  const kept = await runtime.lake.storage.read(quarantined[0].moved_to);
  expect(kept.bytes.includes("damage")).toBe(false);
  await expectNoTrace(runtime, [A]);
});

test("a refresh that remembers the list from before the erasure doesn't load a late file as it is", async () => {
  const runtime = await testRuntime(SETTINGS);
  const behind = { ...runtime, erasures: new Erasures(runtime.lake) };
  await behind.erasures.refresh();
  const late = slowToWrite(runtime, /\.avro$/, () => erase(runtime, [userPoint(A)]));
  await ingest(late, [update("UserSegment", `${A}:1`), update("UserSegment", `${STAYS}:1`)]);
  const [object] = await collect(runtime.lake.storage.list(runtime.lake.layout.logPrefix(userSegment)));
  // The event is delivered twice. The second instance cleans the file, so the merge sees nothing wrong.
  for (const instance of [behind, runtime]) await new Refresher(instance).fileArrived(object);
  await merge(runtime);
  expect(await query(runtime, "SELECT user_point_id FROM user_segment_log")).toEqual([
    { user_point_id: STAYS },
  ]);
});

test("a copy that was cleaned for one erasure and lands after the next goes at the next merge", async () => {
  const runtime = await testRuntime(SETTINGS);
  await erase(runtime, [userPoint(A)]);
  const object = await drop(runtime, await fileOf(A, B, STAYS));
  const late = slowToWrite(runtime, /001_offset_\d+\.avro$/, () => erase(runtime, [userPoint(B)]));
  // Its own look at the list finds the second erasure, so it has to die before that.
  const dying = new Refresher({ ...late, openWarehouse: () => Promise.reject(new Error("killed")) });
  await expect(dying.fileArrived(object)).rejects.toThrow("killed");
  await merge(runtime);
  await expectNoTrace(runtime, [A, B]);
  expect(await objectNames(runtime, runtime.lake.layout.logPrefix(userSegment))).toHaveLength(1);
});

test("a merge from scratch misses no DELETE in a file that is cleaned just after it was listed", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(runtime, [update("UserSegment", `${STAYS}:1`, T)]);
  const before = await objectNames(runtime);
  await ingest(runtime, [remove("UserSegment", `${STAYS}:1`, T + 1), update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  // An erasure that died before it had cleaned anything.
  await runtime.erasures.add([userPoint(A)]);
  const real = runtime.lake.storage;
  const files = await collect(real.list(runtime.lake.layout.logPrefix(userSegment)));
  const file = files.find(({ name }) => !before.includes(name));
  const storage: Storage = Object.create(real);
  storage.stream = async function* (name) {
    if (name === file.name) await screenFiles(runtime, userSegment, [runtime.lake.layout.parseLogFile(file)]);
    yield* real.stream(name);
  };
  await merge({ ...runtime, lake: { ...runtime.lake, storage } }, { fromScratch: true });
  expect(await query(runtime, "SELECT * FROM user_segment")).toEqual([]);
});
