import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { open } from "../../../shared/api.js";
import { readInput } from "../../../shared/ingest/input/read-input.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { DAY, WEB } from "../../support/calls.js";
import { martsync, queryJson } from "../../support/command.js";
import { A, NOW, update } from "../../support/messages.js";
import { collect, tempDir } from "../../support/workspace.js";

const EXAMPLE = ["--config", "examples/events.yaml"];

test("the example runs, and runs again without adding a row", async () => {
  const args = ["run", "examples/events.jsonl", ...EXAMPLE, "--dir", tempDir()];
  const first = await martsync([...args, "--now", "2026-07-01"]);
  expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/web_app_tracks +2 +2\n/) });
  const again = JSON.parse((await martsync([...args, "--now", "2026-08-01", "--json"])).stdout);
  expect(again).toMatchObject({ received: 6, written: 6 });
  expect(again.event_tables).toContainEqual({ table: "audit.all_events", rows: 6, rows_changed: 0 });
});

test("calls mix with replication messages, and --source says whose they are", async () => {
  const dir = tempDir();
  const lines = [
    update("UserSegment", `${A}:1`),
    { type: "page", user_id: "u" },
    { batch: [{ type: "page" }] },
  ];
  const input = lines.map((line) => JSON.stringify(line)).join("\n");
  const args = ["run", "-", ...EXAMPLE, "--dir", dir, "--json", "--source"];
  expect(await martsync([...args, "tv"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("web, mobile"),
  });
  const { status, stdout, stderr } = await martsync([...args, "mobile"], { input });
  expect([status, JSON.parse(stdout)]).toMatchObject([3, { received: 3, written: 2, dead_letters: 1 }]);
  expect(stderr).toContain("stdin:3: a call needs a userId or an anonymousId");
  const sql =
    "SELECT workspace_id, user_id, segment_id FROM signalsmith_events.mobile_app_pages, user_segment";
  expect(await queryJson(dir, sql)).toEqual([{ workspace_id: "acme", user_id: "u", segment_id: "1" }]);
});

const fileOf = (calls: object[], indent?: number) => ({
  name: "calls.json",
  stream: Readable.from([calls.map((content) => JSON.stringify(content, null, indent)).join("\n")]),
});

async function idsOf(calls: object[], redact?: object) {
  const sources = () => eventsSettings.parse({ sources: [{ ...WEB, redact }] }).sources;
  const groups = await collect(
    readInput([Buffer.from(JSON.stringify(calls))], "calls", { clock: Date.now, sources }),
  );
  return groups.flat().map(({ attributes }) => attributes.event_message_id);
}

test("calls without a messageId are stored once, however often their file is ingested", async () => {
  const dir = tempDir();
  const login = { type: "track", userId: "u", event: "Logged In" };
  const old = { ...login, timestamp: "2015-03-04 10:00:00" };
  const calls = [old, old, login, { batch: [old, { ...old, event: "Left" }] }];
  const run = async (now: number, file: object, timeZone?: string) =>
    (await open({ dir, now })).run(file, { timeZone });
  await expect(run(NOW, fileOf(calls), "Paris")).rejects.toThrow("--time-zone must be");
  expect(await run(NOW, fileOf(calls))).toMatchObject({ written: 1, dead_letters: 4 });
  const first = await run(NOW + 3 * DAY, fileOf(calls), "Europe/Paris");
  expect(first.event_tables).toMatchObject([{ rows: 5, rows_changed: 4 }]);
  const again = await run(NOW + 9 * DAY, fileOf(calls.toReversed(), 2), "Europe/Paris");
  expect(again.event_tables).toMatchObject([{ rows: 5, rows_changed: 0 }]);
});

test("such an id tells nothing of what is redacted", async () => {
  const [a, b] = ["1", "2"].map((phone) => ({
    type: "identify",
    userId: "u",
    context: { traits: { phone } },
  }));
  const redact = { drop: ["traits.phone"] };
  expect(await idsOf([a], redact)).toEqual(await idsOf([b], redact));
  expect(await idsOf([a])).not.toEqual(await idsOf([b]));
  expect(new Set(await idsOf([a, b], redact)).size).toBe(2);
});

test("such an id doesn't depend on the order of a call's members", async () => {
  const properties = { a: 1, b: [2, 3] };
  const id = await idsOf([{ type: "track", userId: "u", properties }]);
  expect(await idsOf([{ properties: { b: [2, 3], a: 1 }, userId: "u", type: "track" }])).toEqual(id);
  expect(await idsOf([{ type: "track", userId: "u", properties: { a: 1, b: [3, 2] } }])).not.toEqual(id);
});
