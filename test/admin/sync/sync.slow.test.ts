import { describe, expect, test } from "vitest";
import { Random } from "../../../cli/sample/random.js";
import { pause } from "../../../shared/admin/lifecycle/pause.js";
import { createEncoder } from "../../../shared/admin/publish/encoder.js";
import { sync } from "../../../shared/admin/sync/sync.js";
import { parseWriterSchema } from "../../../shared/base/avro/schema.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { V2_SCHEMA } from "../../support/avsc.js";
import {
  A,
  asMessage,
  B,
  C,
  decoder,
  HOUR,
  id,
  link,
  NOW,
  remove,
  T,
  update,
} from "../../support/messages.js";
import { ingest, query, type TestRuntime, testRuntime, withOverrides } from "../../support/workspace.js";
import { canonical, crowdedMessages, readState, writeEntries } from "../../tables/state/histories.js";
import { synced } from "./synced.js";

const SEGMENTS = { replication: { documents: ["UserSegment"] } };

async function replication(settings: object, messages: readonly (object | string)[]) {
  const runtime = await testRuntime(settings);
  expect(await ingest(runtime, messages)).toMatchObject({ dead_letters: 0 });
  await merge(runtime);
  return runtime;
}

function crowd(seed: number, worlds: number) {
  const random = new Random(seed);
  return Array.from({ length: worlds }, (_, world) => crowdedMessages(random, world * 10, 70)).flat();
}

async function expectSameState(source: TestRuntime, copy: TestRuntime, now = NOW) {
  for (const runtime of [source, copy].filter(({ time }) => time.now !== now)) {
    runtime.time.now = now;
    await merge(runtime);
  }
  const state = await readState(source);
  expect(canonical(await readState(copy))).toEqual(canonical(state));
  return state;
}

describe("a sync into an empty deployment gives the same state", () => {
  test("for a crowded history, now and as the clock moves on", async () => {
    const source = await replication({}, crowd(1, 50));
    const { messages, report } = await synced(source);
    expect(report).toMatchObject({ sent: report.messages, inexact: 0, skipped: 0, events_left_out: 0 });
    const copy = await replication({}, messages);
    const before = await expectSameState(source, copy);
    expect(Object.values(before).every((rows) => rows.length > 0)).toBe(true);
    const after = await expectSameState(source, copy, NOW + 2 * HOUR);
    expect(after.user_segment.length).toBeLessThan(before.user_segment.length);

    // Into itself, it changes nothing: no deleted row comes back.
    await ingest(source, messages);
    expect((await merge(source)).tables.filter((line) => line.rows_changed > 0)).toEqual([]);
  });

  test("as Version 2, with expired rows kept and owners that are logged but not selected", async () => {
    const settings = {
      replication: { documents: ["UserEvent", "UserDeviceTechnicalId", "UserSegment"], schema: V2_SCHEMA },
      merge: { keep_expired: true },
    };
    const source = await replication(settings, crowd(2, 30));
    const schema = parseWriterSchema(JSON.stringify(V2_SCHEMA));
    const { messages, report } = await synced(source, {
      encode: createEncoder({ schema, encoding: "BINARY" }),
    });
    expect(Object.keys(report.by_type)).toEqual([
      "UserPointParent",
      "UserSegment",
      "UserDeviceTechnicalId",
      "UserActivity",
    ]);
    await expectSameState(source, await replication(settings, messages));
  });

  test("to the letter of data, the microsecond and the last digit of an id", async () => {
    const technical_id_prefixes = { ctv: { registry_type: "TV_ADVERTISING_ID", has_registry_id: false } };
    const documents = ["UserProfile", "UserComputedField", "UserDeviceTechnicalId"];
    const settings = { replication: { documents, technical_id_prefixes } };
    const deep = `${"[".repeat(400)}${"]".repeat(400)}`;
    const values = ['"a string"', '"{\\"n\\":1}"', "1.10", '{"n":\n 9007199254740993}', deep, ""];
    const source = await replication(settings, [
      ...values.map((value, n) => update("UserComputedField", `${A}:${n}`, T, value)),
      update("UserProfile", `${A}:-9223372036854775808:a:b`, T * 1000 + 1, '{"é": 1e2}'),
      update("UserDeviceTechnicalId", `${A}:udp:-1:tv:4:x:y`, T, {
        $last_seen_ts: "1969-01-01T00:00:00.000001Z",
      }),
      update("UserDeviceTechnicalId", `${A}:udp:-1:ctv:z`),
    ]);
    const { messages, report } = await synced(source);
    expect(report).toMatchObject({ sent: 9, inexact: 0 });
    expect(messages.join("")).not.toContain("\n");
    const copy = await replication(settings, messages);
    await expectSameState(source, copy);
    const texts = "SELECT data FROM user_computed_field_log ORDER BY plugin_instance_id";
    expect((await query(copy, texts)).map(({ data }) => data)).toEqual(values.map((value) => value || null));
  });

  test("when a delete hides a link in the middle of a chain", async () => {
    const settings = { replication: { documents: ["UserPointParent"] } };
    const source = await replication(settings, [
      link(B, C, T),
      remove("UserPoint", C, T + HOUR),
      link(A, B, T + 2 * HOUR),
      link(id(4), A, T + 3 * HOUR),
    ]);
    const { messages } = await synced(source);
    await expectSameState(source, await replication(settings, messages));
  });
});

describe("the receiver is as safe as the sender", () => {
  async function expectSameAfter(settings: object, past: object[], later: object[]) {
    const source = await replication(settings, past);
    const copy = await replication(settings, (await synced(source)).messages);
    for (const runtime of [source, copy]) {
      await ingest(runtime, later);
      await merge(runtime);
    }
    return expectSameState(source, copy);
  }

  test.each([
    ["every type", {}],
    ["owners that aren't selected", { replication: { documents: ["UserEvent", "UserDeviceTechnicalId"] } }],
  ])("with %s, nothing comes back when every UPDATE is delivered again", async (_, settings) => {
    const past = crowd(3, 30);
    const updates = past.filter((message) => JSON.stringify(message).includes("UPDATE"));
    expect(updates.length).toBeLessThan(past.length);
    await expectSameAfter(settings, past, updates);
  });

  test("later operations of any age, under any id, do the same to both", async () => {
    const all = crowd(4, 30);
    // A late link can undo a DELETE, and only the sender has the values that would then come back.
    const isLater = (message: object, index: number) =>
      index % 2 === 1 && !JSON.stringify(message).includes("UserPointParent");
    const past = all.filter((message, index) => !isLater(message, index));
    await expectSameAfter({ merge: { keep_expired: true } }, past, all.filter(isLater));
  });

  test("no value of a deleted or expired document is sent", async () => {
    const source = await replication({ replication: { documents: ["UserProfile"] } }, [
      ...[A, B].map((person) => update("UserProfile", `${person}:1`, T, { secret: 1 })),
      update("UserProfile", `${C}:1`, T, { secret: 1, $expiration_ts: T + 1 }),
      update("UserProfile", `${C}:2`, T, { shown: 1 }),
      remove("UserPoint", A, T + 1),
      remove("UserProfile", `${B}:1`, T + 1),
    ]);
    const { messages, report } = await synced(source);
    expect(report).toMatchObject({
      sent: 4,
      by_type: { UserProfile: 1 },
      deletes_by_type: { UserPoint: 1, UserProfile: 2 },
    });
    expect(messages.map((data) => JSON.parse(String(data)).op)).toEqual([
      "DELETE",
      "DELETE",
      "DELETE",
      "UPDATE",
    ]);
    expect(messages.join()).not.toContain("secret");
  });

  test("a key keeps its leading U+FEFF", async () => {
    const account = (name: string) => `${A}:1:\uFEFF${name}`;
    const source = await replication({ replication: { documents: ["UserAccount"] } }, [
      update("UserAccount", account("kept")),
      remove("UserAccount", account("gone")),
    ]);
    const { messages } = await synced(source);
    expect(messages.map((data) => JSON.parse(String(data)).doc_id)).toEqual([
      account("gone"),
      account("kept"),
    ]);
  });
});

describe("a large sync to a topic", () => {
  const COUNT = 12_000;
  const segments = Array.from({ length: COUNT }, (_, n) => update("UserSegment", `${id(n)}:1`));

  /** The topic fails in its third part, having taken some of it. */
  async function interrupted() {
    const runtime = await replication(SEGMENTS, [...segments, remove("UserPoint", id(COUNT))]);
    const taken: string[] = [];
    const sizes: number[] = [];
    async function destination(groups) {
      const before = taken.length;
      for await (const group of groups) {
        taken.push(...group.map(({ data }) => String(data)));
        if (sizes.length === 2) throw new Error("unavailable");
      }
      sizes.push(taken.length - before);
    }
    await expect(synced(runtime, { keptBy: "topic", destination })).rejects.toThrow(
      "run it again to resume: unavailable",
    );
    return { runtime, taken, sent: sizes[0] + sizes[1] };
  }

  test("is read in parts, and resumes at the part that failed, even after another merge", async () => {
    const { runtime, taken, sent } = await interrupted();
    expect(sent).toBeGreaterThan(4000);
    expect(sent).toBeLessThanOrEqual(5001);
    runtime.time.now += HOUR;
    await merge(runtime);
    // A sync to somewhere else is whole, and its week doesn't hold this one up.
    expect((await synced(runtime)).report.sent).toBe(COUNT + 1);

    const { messages, report } = await synced(runtime, { keptBy: "topic" });
    expect(report).toMatchObject({
      sent: COUNT + 1 - sent,
      resumes: { sent },
      merged_at: new Date(NOW).toISOString(),
    });
    expect(new Set([...taken.slice(0, sent), ...messages.map(String)]).size).toBe(COUNT + 1);
    expect((await synced(runtime, { keptBy: "topic", force: true })).report.sent).toBe(COUNT + 1);
  });

  test.each([
    ["if asked to", { restart: true }, 0],
    ["for another topic", { keptBy: "other" }, 0],
    ["after a week", {}, 7 * 24 * HOUR],
  ])("starts again %s", async (_, options, later) => {
    const { runtime } = await interrupted();
    runtime.time.now += later;
    expect((await synced(runtime, { keptBy: "topic", ...options })).report.sent).toBe(COUNT + 1);
  });
});

test("what the platform's own files hold beyond a message is counted", async () => {
  const runtime = await testRuntime({ replication: { documents: ["UserActivity", "UserEvent"] } });
  const [activity, event] = decoder()(asMessage(update("UserActivity", `${A}:${B}`, T, { $events: [{}] })));
  await writeEntries(runtime, [
    { ...activity, record: { ...activity.record, channel_id: "not in data" } },
    { ...event, record: { ...event.record, event_id: id(7) } },
  ]);
  await merge(runtime);
  expect((await synced(runtime)).report).toMatchObject({ sent: 1, inexact: 1, events_left_out: 1 });
});

test("it needs ACTIVE, and a week since the last unless forced", async () => {
  const runtime = await replication(SEGMENTS, [update("UserSegment", `${A}:1`)]);
  await synced(runtime);
  runtime.time.now = NOW + 7 * 24 * HOUR - 1;
  await expect(synced(runtime)).rejects.toThrow("the next may run from 2026-07-08T12:00:00.000Z");
  runtime.time.now++;
  await synced(runtime);
  expect((await synced(runtime, { force: true })).report.sent).toBe(1);
  await pause(runtime);
  await expect(synced(runtime, { force: true })).rejects.toThrow("its status is PAUSED");
});

test("one that is declined or fails leaves no work table, and doesn't use up the week", async () => {
  const runtime = await replication(SEGMENTS, [update("UserSegment", `${A}:1`)]);
  const refuse = () => Promise.reject(new Error("no"));
  await expect(synced(runtime, { approve: refuse })).rejects.toThrow("no");
  await expect(sync(runtime, { encode: createEncoder(), destination: refuse })).rejects.toThrow("no");
  expect(await query(runtime, "FROM information_schema.tables WHERE table_name LIKE 'work%'")).toEqual([]);
  expect((await synced(runtime)).report.sent).toBe(1);
});

test("it refuses what an unfinished merge left", async () => {
  const runtime = await testRuntime(SEGMENTS);
  await expect(synced(runtime)).rejects.toThrow("no merge has finished");
  await merge(runtime);
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  const failing = withOverrides(runtime, (real) => ({
    execute: (statement) =>
      statement.step === "merge_user_segment" ? Promise.reject(new Error("down")) : real.execute(statement),
  }));
  await merge(failing);
  await expect(synced(runtime)).rejects.toThrow("the last merge did not finish");
});
