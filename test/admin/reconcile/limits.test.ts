// In each test B is merged into A.
import { expect, test } from "vitest";
import { compact } from "../../../shared/admin/compact/compact.js";
import { listReconcileRuns, reconcile } from "../../../shared/admin/reconcile/reconcile.js";
import { userProfile } from "../../../shared/model/documents/types/user-profile.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { call, collected, WEB, write } from "../../support/calls.js";
import { logFiles, segmentIds } from "../../support/log-files.js";
import { A, B, C, HOUR, id, link, remove, T, update } from "../../support/messages.js";
import { ingest, objectNames, query, withOverrides } from "../../support/workspace.js";
import { deletesInShort, segment, synchronise } from "./checks.js";
import { inMemory } from "./in-memory.js";

const MERGED = link(B, A, T + 10);
const leftAlone = ({ tables }) => Object.fromEntries(tables.map((line) => [line.table, line.left_alone]));

test("an UPDATE under any id confirms a row, whatever its ts, from the start of the hour", async () => {
  const runtime = await inMemory(["UserSegment"]);
  const past = [MERGED, segment(A, 1), segment(B, 2), segment(B, 3), segment(A, 3, T + 5), segment(A, 4)];
  const sent = [segment(B, 1, T - 99), segment(A, 2), remove("UserSegment", `${A}:4`, T - 1)];
  const since = await synchronise(runtime, past, sent);
  runtime.time.now += HOUR;
  await reconcile(runtime, { since: since + HOUR - 1, force: true });
  expect(await deletesInShort(runtime)).toEqual([
    `user_segment ${A} 0`,
    `user_segment ${A} 5`,
    `user_segment ${B} 0`,
  ]);
  expect(await segmentIds(runtime)).toEqual([1, 2]);

  await ingest(runtime, [segment(B, 3, T + 1), segment(A, 4)]);
  await merge(runtime);
  expect(await segmentIds(runtime), "a newer UPDATE wins, and the same one doesn't").toEqual([1, 2, 3]);
});

test("a user point or an owner stays if anything of it has arrived, and a link always does", async () => {
  const runtime = await inMemory([
    "UserPoint",
    "UserPointParent",
    "UserDevicePoint",
    "UserDeviceTechnicalId",
  ]);
  const [D, E] = [id(4), id(5)];
  const past = [
    ...[A, B, C, D].map((person) => update("UserPoint", person)),
    ...[MERGED, link(E, D, T + 2 * HOUR), update("UserPoint", E, T + 7)],
    ...[1, 2].map((n) => update("UserDevicePoint", `${A}:udp:${n}`)),
    ...[1, 2].map((n) => update("UserDeviceTechnicalId", `${A}:udp:${n}:mum:${n}`)),
  ];
  const since = await synchronise(runtime, past, [
    update("UserPoint", C),
    update("UserDevicePoint", `${C}:udp:3`),
    update("UserDeviceTechnicalId", `${B}:udp:1:mum:1`),
  ]);
  const { tables } = await reconcile(runtime, {
    since,
    force: true,
    documents: ["UserPoint", "user_device_point"],
  });
  expect(tables).toMatchObject([
    { table: "user_point", stale: 1, deletes: 2 },
    { table: "user_device_point", stale: 1 },
    { table: "user_device_technical_id", left_alone: "not_asked", stale: 0, with_owner: 1 },
  ]);
  expect(await deletesInShort(runtime)).toEqual([
    `user_device_point ${A} 0`,
    `user_point ${D} 0`,
    `user_point ${E} 7`,
  ]);
  expect(await query(runtime, "SELECT id FROM user_device_technical_id")).toEqual([{ id: "1" }]);
  expect(await query(runtime, "FROM user_point")).toHaveLength(2);
  expect(await query(runtime, "FROM user_point_parent")).toHaveLength(2);
  await expect(reconcile(runtime, { since, documents: ["UserPointParent"] })).rejects.toThrow(
    "links are permanent",
  );
});

test("a type is left alone if no UPDATE of it arrived, or while one may have been rejected", async () => {
  const runtime = await inMemory(["UserPoint", "UserSegment", "UserProfile", "UserAccount", "UserEvent"], {
    events: { sources: [WEB] },
  });
  const documents = (person: string) => [
    update("UserPoint", person),
    segment(person, 1),
    update("UserProfile", `${person}:1`),
    update("UserActivity", `${person}:${id(9)}`, T, { $events: [{}] }),
  ];
  const past = [MERGED, ...documents(B), update("UserAccount", `${B}:1:x`), "an old broken line"];
  const since = await synchronise(runtime, past, [...documents(C), remove("UserAccount", `${C}:1:x`)]);
  await write(runtime, [{ ...collected(call("1")), data: Buffer.from("a broken call") }]);
  expect(await objectNames(runtime, runtime.lake.layout.deadLetters)).toHaveLength(2);
  const reasons = async () => leftAlone(await reconcile(runtime, { since, dryRun: true }));
  expect(await reasons()).toEqual({ user_account: "nothing_arrived" });

  await runtime.lake.storage.create(
    runtime.lake.layout.logName(userProfile, since, "0", 0),
    Buffer.from("broken"),
  );
  await ingest(runtime, [update("UserActivity", `${A}:no key`)]);
  const report = await reconcile(runtime, { since, force: true });
  expect(leftAlone(report)).toEqual({
    user_point: "dead_letters",
    user_profile: "quarantined_files",
    user_account: "nothing_arrived",
    user_event: "dead_letters",
  });
  expect(await deletesInShort(runtime)).toEqual([`user_segment ${B} 0`]);

  await ingest(runtime, ["a line of no type"]);
  expect(new Set(Object.values(await reasons()))).toEqual(new Set(["dead_letters"]));
});

test("more than a tenth of a type needs force, and nothing is written without consent", async () => {
  const runtime = await inMemory(["UserSegment"]);
  const all = Array.from({ length: 10 }, (_, n) => segment(B, n));
  const since = await synchronise(runtime, [MERGED, segment(A, 9), ...all], all.slice(0, 8));
  await expect(reconcile(runtime, { since })).rejects.toThrow("2 of 10 rows of user_segment would go");
  await ingest(runtime, [segment(A, 8)]);
  const approve = () => Promise.reject(new Error("no"));
  await expect(reconcile(runtime, { since, approve })).rejects.toThrow(/^no$/);
  expect([await listReconcileRuns(runtime), await deletesInShort(runtime)]).toEqual([[], []]);
  expect(await query(runtime, "FROM duckdb_tables() WHERE table_name LIKE 'work%'")).toEqual([]);
  expect(await reconcile(runtime, { since })).toMatchObject({ run: 1, tables: [{ stale: 1, deletes: 2 }] });
});

test("a --since that is 90 seconds late, and so in the next hour, is refused with the time to give", async () => {
  const runtime = await inMemory(["UserSegment"]);
  const all = Array.from({ length: 40 }, (_, n) => segment(B, n));
  await ingest(runtime, [MERGED, ...all]);
  const began = runtime.time.now + 3 * HOUR - 60_000;
  runtime.time.now = began;
  await ingest(runtime, [segment(A, 1), segment(B, 2)]);
  runtime.time.now += 120_000;
  await ingest(runtime, all.slice(3));
  await expect(reconcile(runtime, { since: began + 90_000 })).rejects.toThrow(
    "2 stale rows of user_segment arrived in the hour before it; give --since 2026-07-01T14:00:00.000Z",
  );
  expect(await deletesInShort(runtime)).toEqual([]);
  expect(await reconcile(runtime, { since: began })).toMatchObject({ run: 1, tables: [{ stale: 1 }] });
});

test("more DELETEs than one result may hold are all written", async () => {
  const runtime = await inMemory(["UserSegment"]);
  const all = Array.from({ length: 5200 }, (_, n) => segment(id(n), 1));
  const since = await synchronise(runtime, all, all.slice(0, 1));
  const reads: string[] = [];
  const watched = withOverrides(runtime, (real) => ({
    query(statement) {
      reads.push(statement.step);
      return real.query(statement);
    },
  }));
  await reconcile(watched, { since, force: true });
  expect(reads.filter((step) => step === "reconcile_deletes_user_segment")).toHaveLength(2);
  expect(await deletesInShort(runtime)).toHaveLength(5199);
});

test("it refuses, even by force, if log files from that time on are gone or may have expired", async () => {
  const runtime = await inMemory(["UserSegment"], { compact: { log_expiry_days: 7 } });
  const since = await synchronise(runtime, [MERGED, segment(B, 1), segment(B, 2)], [segment(A, 1)]);
  const [older, newer] = await logFiles(runtime);
  await ingest(runtime, [segment(A, 2)]);
  await merge(runtime);
  await runtime.lake.storage.delete(older.name);
  expect(await reconcile(runtime, { since })).toMatchObject({ tables: [{ rows: 2, stale: 0 }] });
  await runtime.lake.storage.delete(newer.name);
  await expect(reconcile(runtime, { since, force: true })).rejects.toThrow(
    `${newer.name} was merged but is gone`,
  );
  await expect(reconcile(runtime, { since: since - 7 * 24 * HOUR, force: true })).rejects.toThrow(
    "the 7 days",
  );
});

test("it refuses if the log has expired since then, though the setting is gone", async () => {
  const runtime = await inMemory(["UserSegment"]);
  const since = await synchronise(runtime, [segment(A, 1), segment(A, 2)], [segment(A, 1)]);
  await merge(runtime);
  runtime.time.now += 8 * 24 * HOUR;
  const config = { ...runtime.config, compact: { log_expiry_days: 7 } };
  await compact({ ...runtime, config, wallClock: runtime.clock });
  await expect(reconcile(runtime, { since, force: true })).rejects.toThrow(/the log before .* has expired/);
});
