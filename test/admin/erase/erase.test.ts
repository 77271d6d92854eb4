import { randomBytes } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { Batch } from "../../../shared/ingest/intake.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { asVersion2, readContainer, segmentFile, segmentRecord } from "../../support/avsc.js";
import { martsync } from "../../support/command.js";
import { A, asMessage, B, C, HOUR, id, link, NOW, pushBody, T, update } from "../../support/messages.js";
import {
  collect,
  ingest,
  objectNames,
  query,
  type TestRuntime,
  testRuntime,
  withOneConnection,
} from "../../support/workspace.js";
import {
  bucketText,
  ERASE_SETTINGS,
  expectNoTrace,
  expectOnlyTheOther,
  FAMILY,
  playErasure,
  STAYS,
  TRAFFIC,
  userPoint,
} from "./checks.js";

async function merged(settings = {}) {
  const runtime = await testRuntime({ ...ERASE_SETTINGS, ...settings });
  await ingest(runtime, [...TRAFFIC, link(C, B)]);
  await merge(runtime);
  return runtime;
}

function drop(runtime: TestRuntime, bytes: Buffer, offset = 0) {
  return runtime.lake.storage.create(runtime.lake.layout.logName(userSegment, NOW, "0", offset), bytes);
}

const bothPeople = (changes = {}) => [
  segmentRecord(changes),
  segmentRecord({ user_point_id: STAYS, segment_id: 3n, ...changes }),
];

test("a person and all merged with them go, and stay gone", async () => {
  await playErasure(await testRuntime(ERASE_SETTINGS));
});

test("the database file itself no longer holds their data, and no one else's rows expire", async () => {
  const runtime = await testRuntime({ replication: { documents: ["UserProfile"] } });
  await ingest(runtime, [
    update("UserProfile", `${A}:1`, T, { name: "Qzxjvw" }),
    update("UserProfile", `${B}:1`, T, { $expiration_ts: NOW + 1 }),
  ]);
  await merge(runtime);
  const fileHolds = () => readFileSync(join(runtime.dir, "warehouse.duckdb")).includes("Qzxjvw");
  expect(fileHolds()).toBe(true);
  runtime.time.now += HOUR;
  await erase(runtime, [userPoint(A)]);
  expect(fileHolds()).toBe(false);
  expect(await query(runtime, "SELECT user_point_id FROM user_profile")).toEqual([{ user_point_id: B }]);
});

test("other writers' files are cleaned, whether they came before or after", async () => {
  const runtime = await merged();
  await drop(runtime, await segmentFile(bothPeople(), "snappy"));
  await erase(runtime, [userPoint(A)]);
  await drop(runtime, await segmentFile(bothPeople()), 1);
  await merge(runtime);
  await expectOnlyTheOther(runtime, 3);
  await merge(runtime, { fromScratch: true });
  await expectOnlyTheOther(runtime, 3);
});

test("messages held since before the erasure are written without the person", async () => {
  const runtime = await merged();
  const batch = new Batch(await createIntake(runtime));
  for (const message of [...TRAFFIC, `broken ${A}`]) batch.add(asMessage(message));
  await erase(runtime, [userPoint(A)]);
  await batch.commit();
  await expectNoTrace(runtime, FAMILY);
  await merge(runtime);
  await expectOnlyTheOther(runtime, 2);
});

test("a file of ours that lands late, made before the erasure, is cleaned by the merge", async () => {
  const [runtime, elsewhere] = [await merged(), await testRuntime(ERASE_SETTINGS)];
  await ingest(elsewhere, TRAFFIC);
  await erase(runtime, [userPoint(A)]);
  cpSync(join(elsewhere.dir, "bucket"), join(runtime.dir, "bucket"), { recursive: true });
  await merge(runtime);
  await expectOnlyTheOther(runtime, 2);
});

test("their dead letters go in any encoding, and other people's stay", async () => {
  const runtime = await merged();
  const theirs = [
    update("UserUnknown", `${B.toUpperCase()}:1`),
    asVersion2(update("UserSegment", `${C}:1`)),
    JSON.stringify(pushBody(update("UserSegment", `${A}:1`))).slice(0, -1),
  ];
  const others = [update("UserUnknown", `${STAYS}:1`), "junk"];
  await ingest(runtime, [...theirs, ...others]);
  expect((await erase(runtime, [userPoint(A)])).bucket.dead_letters).toBe(3);
  expect(await ingest(runtime, theirs)).toMatchObject({ filtered: 3, dead_letters: 0 });
  expect(await collect(listDeadLetters(runtime.lake))).toHaveLength(2);
});

test("quarantined files keep other people's records, and one that can't be searched is named", async () => {
  const runtime = await merged();
  await drop(runtime, await segmentFile(bothPeople({ creation_ts: 2n ** 62n })), 1);
  await drop(runtime, (await segmentFile(bothPeople())).subarray(0, -17), 2);
  await drop(runtime, Buffer.from(`${A},1\n${STAYS},2\n`), 3);
  await drop(runtime, Buffer.from([0x50, 0x4b, 0, 0]), 4);
  const { bucket } = await erase(runtime, [userPoint(A)]);
  expect(bucket).toMatchObject({ quarantined_records: 3, unreadable: [expect.stringContaining("offset_4")] });
  await expectNoTrace(runtime, FAMILY);
  const [kept] = await objectNames(runtime, runtime.lake.layout.quarantine);
  expect(
    (await readContainer((await runtime.lake.storage.read(kept))?.bytes as Buffer)).records,
  ).toMatchObject([{ user_point_id: STAYS }]);
  expect(await bucketText(runtime)).toContain(`${STAYS},2`);
});

test("a second warehouse on the bucket drops them at its next merge", async () => {
  const second = { ...ERASE_SETTINGS, warehouse: { type: "duckdb", path: "second.duckdb" } };
  const runtime = await testRuntime(ERASE_SETTINGS);
  await ingest(runtime, TRAFFIC);
  const other = await testRuntime(second, runtime.dir);
  await merge(other);
  await ingest(runtime, [link(C, B)]);
  await erase(runtime, [userPoint(C)]);
  await merge(other);
  await expectOnlyTheOther(other, 1);
});

test("the command asks first, checks every id, and prints what it removed", async () => {
  const runtime = await testRuntime();
  await ingest(runtime, TRAFFIC);
  const ids = join(runtime.dir, "ids.txt");
  const run = (...args: string[]) => martsync(["erase", "--dir", runtime.dir, "--file", ids, ...args]);
  writeFileSync(ids, `${B}\r\ncustomer-7\r\n`);
  expect(await run("--yes")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("ids.txt:2: a user point must be a UUID"),
  });
  writeFileSync(ids, `\ufeff# requests\r\n${B}\r\nuser-point: ${C}\r\nuser-id:customer-7\r\n`);
  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
  expect(await bucketText(runtime)).toContain(B);
  expect(await run("--yes")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Erased 3 user points, 1 user id.*user_segment +3/s),
  });
  await expectNoTrace(runtime, [...FAMILY, "customer-7"]);
});

test("activities go that were merged under an id which has since been merged away", async () => {
  const runtime = await testRuntime({
    replication: { documents: ["UserActivity"] },
  });
  const stays = id(5);
  await ingest(
    runtime,
    [A, C].map((person, n) => update("UserActivity", `${person}:${id(90 + n)}`, T)),
  );
  await merge(runtime);
  await ingest(runtime, [link(A, B), link(C, stays)]);
  await merge(runtime);
  const owners = () => query(runtime, "SELECT user_point_id AS id FROM user_activity ORDER BY 1");
  expect(await owners()).toEqual([B, stays].sort().map((id) => ({ id })));
  await erase(runtime, [userPoint(B)]);
  expect(await owners()).toEqual([{ id: stays }]);
});

test("of a large file, only the blocks that hold the person are written anew", async () => {
  const runtime = await withOneConnection(await testRuntime({ replication: { documents: ["UserProfile"] } }));
  const people = Array.from({ length: 400 }, (_, n) => id(n + 1));
  const pad = () => randomBytes(2000).toString("hex");
  await ingest(
    runtime,
    people.map((person) => update("UserProfile", `${person}:1`, T, { pad: pad() })),
  );
  const { storage, layout } = runtime.lake;
  const stored = async () =>
    (await storage.read((await objectNames(runtime, `${layout.root}type=`))[0])).bytes;
  const before = await stored();
  expect((await erase(runtime, [userPoint(id(200))])).bucket).toMatchObject({ log_files: 1, log_records: 1 });
  const after = await stored();
  expect((await readContainer(after)).records.map(({ user_point_id }) => user_point_id)).toEqual(
    people.toSpliced(199, 1),
  );
  // Had the records moved up, the last block would differ.
  expect(after.includes(before.subarray(-10_000, -16))).toBe(true);
});
