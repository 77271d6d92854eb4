import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { Busy, NotFound, open } from "../../shared/api.js";
import { createEventDecoder } from "../../shared/ingest/events/decoder.js";
import { eventsSettings } from "../../shared/model/calls/settings.js";
import { hasLiveChanges } from "../../shared/runtime/live-streams.js";
import { call, collected, WEB } from "../support/calls.js";
import { martsync } from "../support/command.js";
import { startGcsServer } from "../support/gcs-server.js";
import { NOW } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";

const openWith = (events: object, dir = tempDir()) => open({ dir, config: { events }, now: NOW });

test("people who edit at once lose nothing, and keys are stored as hashes", async () => {
  const dir = tempDir();
  const marts = await Promise.all([0, 1, 2, 3, 4, 5].map(() => openWith({}, dir)));
  const added = await Promise.all(marts.map((mart, n) => mart.sources.add({ id: `s${n}` })));
  const [, , rotated] = await Promise.all([
    marts[0].sources.change("s0", { name: "Renamed", redact: { ip: "drop" } }),
    marts[1].sources.change("s0", { redact: { drop: ["traits.a"] }, allowed_types: ["track"] }),
    marts[2].sources.rotate("s0", { revokeOld: true }),
  ]);
  const all = await marts[0].sources.list();
  expect(all).toHaveLength(6);
  expect(all.find(({ id }) => id === "s0")).toMatchObject({
    name: "Renamed",
    table_prefix: "s0",
    allowed_types: ["track"],
    redact: { ip: "drop", drop: ["traits.a"] },
    keys: [{ revoked_at: expect.any(String) }, { revoked_at: null }],
  });
  const stored = readFileSync(join(dir, "bucket/replication=local/control/streams.json"), "utf8");
  for (const { write_key } of [...added, rotated])
    expect(stored + JSON.stringify(all)).not.toContain(write_key);
  await expect(marts[0].sources.change("s0", { name: "Late" }, { ifRevision: 1 })).rejects.toThrow(Busy);
});

test("what can't hold is refused, and the configuration wins", async () => {
  const dir = tempDir();
  const { sources, rules } = await openWith({ sources: [WEB] }, dir);
  await sources.add({ id: "tv" });
  await rules.add({ id: "tv", source: "tv" });
  await rules.add({ id: "web", source: "web" });
  await expect(sources.change("web", { name: "x" })).rejects.toThrow("comes from the configuration");
  await expect(sources.remove("tv")).rejects.toThrow("remove them first: tv");
  await expect(sources.revoke("tv", "web-key")).rejects.toThrow(NotFound);
  await expect(sources.change("tv", { table_prefix: "web_app" })).rejects.toThrow("both write to");
  await expect(sources.change("tv", { redact: { hash: ["traits.a"] } })).rejects.toThrow("hash_secret_env");
  await expect(rules.add({ require_consent: ["ads"] })).rejects.toThrow("clashes with the rule config-0");
  await expect(rules.preview({ id: "mistyped" })).rejects.toThrow(NotFound);
  await expect(rules.add({ schema: "main" })).rejects.toThrow("schema of their own");
  await expect(rules.change("tv", { only: {} })).rejects.toThrow("only: give types");

  const later = await openWith({}, dir);
  expect((await later.rules.list()).map(({ id }) => id)).toEqual(["config-0", "tv"]);
  expect((await later.status()).warnings).toContainEqual(
    expect.stringContaining("the stored rule web is ignored"),
  );
  expect(await later.rules.remove("web")).toEqual({ removed: "web" });
});

test("a stored rule makes the tables of its preview, and each call's fate is told", async () => {
  const mart = await openWith({ sources: [WEB], rules: [] });
  const { write_key: writeKey } = await mart.sources.add({
    id: "tv",
    allowed_types: ["track", "page", "zap"],
  });
  const rule = { id: "ads", source: "tv", require_consent: ["ads"], except: { types: ["page"] } };
  expect(await mart.rules.preview(rule)).toMatchObject({
    tables: [{ table: "signalsmith_events.tv_tracks" }, { table: "signalsmith_events.tv_zaps" }],
    other_types: false,
  });
  await mart.rules.add(rule);
  const calls = [call("1", { writeKey, context: { consent: { ads: true } } }), call("2", { writeKey })];
  await mart.run({
    name: "calls",
    stream: Readable.from(calls.map((content) => `${JSON.stringify(content)}\n`)),
  });
  expect(await mart.rules.recentCalls()).toMatchObject([
    { id: "2", taken_by: [], left_out_by: [{ rule: "ads", reason: "require_consent" }] },
    { id: "1", taken_by: [{ rule: "ads", table: "signalsmith_events.tv_tracks" }], left_out_by: [] },
  ]);
  expect(await mart.rules.list()).toMatchObject([{ last_load: { taken: 1, require_consent: 1 } }]);
  await mart.rules.change("ads", { require_consent: null });
  const { tables } = await mart.merge({ only: "events", full: true });
  expect(tables).toContainEqual(
    expect.objectContaining({ table: "signalsmith_events.tv_tracks", rows_changed: 1 }),
  );
});

test("a call that no rule takes waits in the log for one that does", async () => {
  const mart = await openWith({ sources: [WEB], rules: [] });
  const stream = Readable.from([JSON.stringify(call("1"))]);
  expect(await mart.run({ name: "calls", stream })).toMatchObject({
    written: 1,
    complete: true,
    event_tables: [],
  });
  await mart.rules.add({});
  const { tables } = await mart.merge({ full: true });
  expect(tables).toContainEqual(
    expect.objectContaining({ table: "signalsmith_events.tracks", rows_changed: 1 }),
  );
});

test("a writer that is behind collect drops nothing", () => {
  const decode = createEventDecoder(
    eventsSettings.parse({ sources: [{ ...WEB, allowed_types: ["page"] }], rules: [] }),
  );
  expect(decode(collected(call("1"), { streamsVersion: 5 }))).toHaveLength(1);
  expect(() => decode(collected(call("1"), { streamsVersion: 5, forbidden: true }))).toThrow("allowed_types");
});

test("an older deployment's collect is not sent to a bucket that it may not read", () => {
  const deployed = { storage: { type: "gcs" }, pubsub: { events_topic: "events" } };
  expect([{}, { live_changes: true }].map((events) => hasLiveChanges({ ...deployed, events }))).toEqual([
    false,
    true,
  ]);
});

test("the commands turn flags into settings", async () => {
  const dir = tempDir();
  const run = async (...args: string[]) =>
    JSON.parse((await martsync([...args, "--json", "--dir", dir])).stdout);
  expect(await run("sources", "add", "tv", "--drop", "traits.a,traits.b", "--ip", "drop")).toMatchObject({
    write_key: expect.stringMatching(/^\w{40}$/),
    redact: { drop: ["traits.a", "traits.b"], ip: "drop" },
  });
  const only = { types: ["page"] };
  expect(await run("rules", "add", "r", "--dataset", "ads", "--only", "{types: [page]}")).toMatchObject({
    schema: "ads",
    only,
  });
  expect(await run("rules", "change", "r", "--unset", "only")).not.toHaveProperty("only");
});

test("run takes a stored source by name, and says what each rule left out", async () => {
  const dir = tempDir();
  const mart = await openWith({}, dir);
  for (const id of ["tv", "web"]) await mart.sources.add({ id });
  await mart.rules.add({ id: "ads", source: "tv", require_consent: ["ads"] });
  const calls = [call("1", { context: { consent: { ads: true } } }), call("2"), call("3")];
  const file = join(dir, "calls.json");
  writeFileSync(file, JSON.stringify({ batch: calls }));
  const { stdout } = await martsync(["run", file, "--source", "tv", "--dir", dir]);
  expect(stdout).toContain("Rule ads took 1, require_consent left out 2.");
});

test("sql shows the loads of stored rules, and needs no bucket for a configuration from before them", async () => {
  const mart = await openWith({});
  await mart.sources.add({ id: "tv" });
  await mart.rules.add({ source: "tv", only: { events: ["Zapped"] } });
  const loads = (await mart.sql()).filter(({ sql }) => /^INSERT INTO \S*tv_tracks/.test(sql));
  expect(loads).toMatchObject([{ sql: expect.stringContaining("Zapped") }]);

  const gcs = await startGcsServer();
  gcs.fault = () => ({ answer: 403 });
  const offline = await open({ dir: tempDir(), config: { storage: gcs.settings } });
  expect(await offline.sql({ dialect: "bigquery" })).not.toEqual([]);
});
