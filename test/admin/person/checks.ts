// What any warehouse can play.
import { hash } from "node:crypto";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { peopleApi } from "../../../shared/api/people.js";
import { personApi } from "../../../shared/api/person.js";
import { Session } from "../../../shared/api/session.js";
import { findDocumentType } from "../../../shared/model/documents/registry.js";
import type { Runtime } from "../../../shared/runtime/runtime.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { call, collected, WEB, write } from "../../support/calls.js";
import { A, B, C, HOUR, id, iso, link, remove, T, update } from "../../support/messages.js";
import { ingest, objectNames } from "../../support/workspace.js";
import { readState } from "../../tables/state/histories.js";
import { expectNoTrace } from "../erase/checks.js";

export function apiOf(runtime: Runtime) {
  const session = new Session(runtime);
  return { ...personApi(session), ...peopleApi(session) };
}

export async function exported(runtime: Runtime, who: object) {
  const stream = new PassThrough();
  const [summary, json] = await Promise.all([apiOf(runtime).exportPerson(stream, who), text(stream)]);
  return { summary, json, document: JSON.parse(json) };
}

export async function expireLog(runtime: Runtime) {
  const { storage, layout } = runtime.lake;
  for (const name of await objectNames(runtime, `${layout.root}type=`)) await storage.delete(name);
}

/** A state row's table, owner, key and time. */
function rowName(table: string, owner: string, values: Record<string, unknown>, ts: string) {
  const key = findDocumentType(table).key.map(({ name }) => (name in values ? values[name] : values.id));
  return JSON.stringify([table, owner, ...key, ts]);
}

/** Holds the records that are said to be state rows against the state tables, and returns all. */
export async function expectFatesToBeState(runtime: Runtime, userPoint: string[]) {
  const { records } = await apiOf(runtime).explainPerson({ userPoint });
  const rows = Object.entries(await readState(runtime)).flatMap(([table, rows]) =>
    rows.map((row) => rowName(table, row.user_point_id as string, row, row.ts as string)),
  );
  const named = (fate: string) =>
    records
      .filter((record) => record.fate === fate)
      .map(({ table, moved, user_point_id, key, ts }) =>
        rowName(table, moved?.survivor ?? user_point_id, key, ts),
      );
  expect(named("state").sort()).toEqual(rows.sort());
  for (const { by, ts, fate, number } of records) {
    if (by === undefined) continue;
    expect([by === number, records[by - 1].op, records[by - 1].ts >= ts]).toEqual([
      false,
      fate === "deleted" ? "DELETE" : "UPDATE",
      true,
    ]);
  }
  return records;
}

export const PERSON_SETTINGS = {
  replication: {
    documents: ["UserSegment", "UserEmail", "UserAccount", "UserDeviceTechnicalId", "UserActivity"],
  },
  events: { sources: [WEB] },
};
export const OTHER = id(4);
export const ANN = "ann.o'neil@example.com";
export const ACCOUNT = "it's \\ 100%";

export const ANN_AND_OTHER = [
  update("UserEmail", `${B}:${hash("sha1", ANN).toUpperCase()}`),
  remove("UserEmail", `${B}:${hash("sha1", ANN).toUpperCase()}`, T + 1),
  update("UserAccount", `${A}:7:${ACCOUNT}`),
  update("UserSegment", `${B}:1`),
  update("UserSegment", `${A}:1`, T + 2),
  update("UserDeviceTechnicalId", `${A}:udp:-5:net:9:tablet`),
  update("UserActivity", `${A}:${id(90)}`, T, { $compartment_id: "8", $user_account_id: "shop-38" }),
  link(B, A, T + HOUR),
  update("UserEmail", `${OTHER}:salted`, T, { $email: " Bob@Example.com" }),
  update("UserAccount", `${OTHER}:8:${ACCOUNT}`),
  update("UserDeviceTechnicalId", `${OTHER}:udp:-6:net:9:tablet`),
];

/** An access request and then an erasure request, by identifiers alone. */
export async function playRequests(runtime: Runtime) {
  const mart = apiOf(runtime);
  await ingest(runtime, ANN_AND_OTHER);
  await write(runtime, [
    collected(call("hers", { userId: "ann" })),
    collected(call("his", { userId: "bob" })),
  ]);
  await merge(runtime);
  await loadEvents(runtime);
  await ingest(runtime, [link(C, B, T + HOUR)]);

  const { leads, user_points, tables } = await mart.person({
    email: [` ${ANN.toUpperCase()}`, "bob@example.com", "eve@example.com"],
    account: [`7:${ACCOUNT}`, "8:shop-38", "7:shop-38"],
    device: ["net:9:tablet", "net:8:tablet", "udp:-6"],
  });
  expect(leads.map(({ survivors }) => survivors)).toEqual([[A], [OTHER], [], [A], [A], [], [], [], [OTHER]]);
  expect(user_points).toEqual([A, B, C, OTHER]);
  expect(tables.user_segment).toMatchObject([{ user_point_id: A, segment_id: "1" }]);

  expect(tables.user_segment_history).toMatchObject([
    { user_point_id: A, valid_from: iso(T), valid_to: null },
  ]);

  const ann = { email: [ANN], userId: ["ann"] };
  const scans = [];
  const { document, json } = await exported(runtime, { ...ann, onScan: (scan) => scans.push(scan) });
  expect(scans).toMatchObject([
    {
      billed: runtime.config.warehouse.type !== "duckdb",
      tables: expect.arrayContaining(["user_email", "memory_user_email", "user_segment_history", "tracks"]),
      log_files: 1,
    },
  ]);
  expect(document).toMatchObject({
    user_points: [A, B, C],
    state: { user_email: [], user_account: [{ user_account_id: ACCOUNT }] },
    history: { user_segment_history: [{ segment_id: "1" }] },
    events: { "signalsmith_events.tracks": [{ id: "hers" }] },
    log: {
      user_email: [{ op: "UPDATE" }, { op: "DELETE" }],
      user_segment: [{ user_point_id: B }, { user_point_id: A }],
      user_activity: [{ data: { $user_account_id: "shop-38" } }],
      user_point_parent: [{}, {}],
      tracking_event: [{ id: "hers" }],
    },
  });
  expect([OTHER, "bob"].filter((word) => json.toLowerCase().includes(word))).toEqual([]);
  await expectFatesToBeState(runtime, [A, OTHER]);

  expect(await mart.erase(ann)).toMatchObject({ ids: { user_point: 3, user: 1 }, not_found: [] });
  expect(await mart.person({ ...ann, userPoint: [A, B, C] })).toMatchObject({
    found: false,
    user_points: [],
  });

  await expectNoTrace(runtime, [A, B, C]);

  await ingest(runtime, [remove("UserPoint", OTHER, T + HOUR)]);
  await merge(runtime);
  expect(await mart.erase({ deletedBefore: T + 2 * HOUR })).toMatchObject({ ids: { user_point: 1 } });
}
