import { expect, test } from "vitest";
import { recordDevUrl } from "../../shared/admin/console-records/dev-url.js";
import { testRuntime } from "../support/workspace.js";
import { feed, LOCAL, localConsole } from "./client.js";

const RULES = `${LOCAL}/rules`;

test("calls show in the status before a merge, and after it where they really are", async () => {
  const { get, ask, post, mart } = await localConsole();
  await feed(mart, [{ type: "purchase", userId: "u1", messageId: "m1" }]);
  expect(await get(LOCAL)).toMatchObject({ last_arrival: expect.any(String), waiting: { files: 1 } });
  expect(await get(`${LOCAL}/calls`)).toMatchObject([{ stored_in: [] }]);
  await mart.merge();
  const table = "signalsmith_events.purchases";
  expect(await get(LOCAL)).toMatchObject({ waiting: { files: 0 }, event_tables: [{ table, rows: 1 }] });

  const rule = { id: "mine", table: "Purchases", require_consent: ["ads"], retention_days: 1 };
  await expect(mart.rules.add(rule)).rejects.toThrow("holds the calls of one type");
  expect((await ask("POST", RULES, rule)).body.fields).toHaveProperty("table");
  await post(RULES, { ...rule, table: "bought" });
  await expect(mart.rules.change("mine", { table: "purchases" })).rejects.toThrow(
    "holds the calls of one type",
  );

  await mart.rules.change("config-0", { schema: "elsewhere" });
  expect(await get(`${LOCAL}/calls`)).toMatchObject([
    { stored_in: [table], taken_by: [{ table: "elsewhere.purchases" }] },
  ]);
});

test("a rule or source that was removed and made again can't be saved over or removed from an old form", async () => {
  const { post, ask, delete: remove } = await localConsole();
  const entries = [
    ["rules", { table: "mine" }],
    ["sources", { name: "Mine" }],
  ] as const;
  for (const [kind, settings] of entries) {
    const { revision } = await post(`${LOCAL}/${kind}`, { id: "mine", ...settings });
    await remove(`${LOCAL}/${kind}/mine`);
    await post(`${LOCAL}/${kind}`, { id: "mine", ...settings });
    expect((await ask("PUT", `${LOCAL}/${kind}/mine`, { ...settings, revision })).status).toBe(409);
    expect((await ask("DELETE", `${LOCAL}/${kind}/mine?revision=${revision}`)).status).toBe(409);
  }
});

test("editing a source keeps its keys, its prefix and the settings that the form lacks", async () => {
  const { put, mart } = await localConsole();
  const made = await mart.sources.add({
    id: "web",
    name: "Web",
    allowed_types: ["page"],
    max_events_per_second: 5,
  });
  await put(`${LOCAL}/sources/web`, { name: "Shop", revision: made.revision });
  const [source] = await mart.sources.list();
  expect(source).toMatchObject({
    name: "Shop",
    table_prefix: "web",
    keys: made.keys,
    max_events_per_second: 5,
  });
  expect(source.allowed_types).toBeUndefined();
});

test("faults are plain sentences, and a preview names the rules that store what one leaves out", async () => {
  const { ask, post, mart } = await localConsole();
  for (const retention_days of [0, 1.5, -1, 40_000]) {
    const { fields } = (await ask("POST", RULES, { table: "t", retention_days })).body;
    expect(fields).toEqual({ retention_days: "must be a whole number of days, from 1 to 36,500" });
  }
  await expect(mart.rules.add({ table: "t", max_tables: 0 })).rejects.toThrow(
    "max_tables: must be more than 0",
  );
  const { body } = await ask("POST", `${LOCAL}/sources`, { id: "a", name: "n".repeat(201) });
  expect(body.fields).toEqual({ name: "must have at most 200 characters" });
  const preview = await post(`${LOCAL}/rule-previews`, { table: "t", require_consent: ["ads"] });
  expect(preview.left_out_stored_by).toEqual(["config-0"]);
});

test("snippets get the port that dev listens on", async () => {
  const { get, dir } = await localConsole();
  const forget = await recordDevUrl(await testRuntime({}, dir), "http://127.0.0.1:9123");
  expect(await get(`${LOCAL}/collect`)).toEqual({ url: "http://127.0.0.1:9123", listening: true });
  await forget();
  expect(await get(`${LOCAL}/collect`)).toEqual({ url: "http://localhost:8080", listening: false });
});
