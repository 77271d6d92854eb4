import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { Busy, NotFound, open } from "../../../shared/api.js";
import { call, MOBILE, WEB } from "../../support/calls.js";
import { martsync } from "../../support/command.js";
import { NOW } from "../../support/messages.js";
import { tempDir } from "../../support/workspace.js";

const openWith = (events: object, dir = tempDir()) => open({ dir, config: { events }, now: NOW });
const storedIn = (dir: string) =>
  JSON.parse(readFileSync(join(dir, "bucket/replication=local/control/streams.json"), "utf8"));

test("the default rule can be changed and removed, and is stored only then", async () => {
  const dir = tempDir();
  const mart = await openWith({}, dir);
  await mart.rules.add({ id: "pages", table: "views", only: { types: ["page"] } });
  expect(JSON.stringify(storedIn(dir))).not.toContain("config-0");
  const [{ revision, ...untouched }] = await mart.rules.list();
  expect(untouched).toMatchObject({ id: "config-0", defined_in: "default", schema: "signalsmith_events" });

  const changed = await mart.rules.change("config-0", { require_consent: ["ads"] }, { ifRevision: revision });
  expect(changed).toMatchObject({ id: "config-0", defined_in: "bucket", require_consent: ["ads"] });
  await expect(mart.rules.remove("config-0", { ifRevision: revision })).rejects.toThrow(Busy);
  const batch = [call("1", { context: { consent: { ads: true } } }), call("2")];
  const { event_tables } = await mart.run({
    name: "calls",
    stream: Readable.from([JSON.stringify({ batch })]),
  });
  expect(event_tables).toMatchObject([{ table: "signalsmith_events.tracks", rows: 1 }]);

  await mart.rules.remove("config-0");
  expect((await mart.rules.list()).map(({ id }) => id)).toEqual(["pages"]);
  await expect(mart.rules.change("config-0", { max_tables: 5 })).rejects.toThrow(NotFound);
  expect(await mart.rules.add({ id: "all" })).toMatchObject({ schema: "signalsmith_events" });
});

test("a rules key in the configuration sets the default rule and its change aside", async () => {
  const dir = tempDir();
  await (await openWith({}, dir)).rules.change("config-0", { table: "changed" });
  expect(await (await openWith({ rules: [] }, dir)).rules.list()).toEqual([]);
  const { rules } = await openWith({ rules: [{ table: "mine" }] }, dir);
  expect(await rules.list()).toMatchObject([{ id: "config-0", table: "mine", defined_in: "configuration" }]);
  await expect(rules.remove("config-0")).rejects.toThrow("comes from the configuration");
});

const BIG = { path: "properties.total", op: "gt", value: 100 };
const OTHERS = {
  all: {},
  mobile: { source: "mobile" },
  consenting: { require_consent: ["ads", "mail"] },
  big_orders: { only: { types: ["Track"], where: [BIG] } },
  no_views: { except: { types: ["page", "screen"] } },
};

test.each([
  [{}, []],
  [{ retention_days: 5 }, []],
  [{ require_consent: ["ads"] }, ["all", "mobile", "big_orders", "no_views"]],
  [{ require_consent: ["ads"], source: "web" }, ["all", "big_orders", "no_views"]],
  [{ only: { types: ["track", "page"] } }, ["all", "mobile", "consenting", "no_views"]],
  [{ only: { where: [BIG] } }, ["all", "mobile", "consenting", "no_views"]],
  [{ except: { types: ["page"] } }, ["all", "mobile", "consenting"]],
])("what %j leaves out is still stored by %j", async (settings, ids) => {
  const others = Object.entries(OTHERS).map(([id, rule]) => ({ ...rule, id, table: id }));
  const { rules } = await openWith({ sources: [WEB, MOBILE], rules: others });
  const rule = { ...settings, table: "new" };
  expect((await rules.preview(rule)).left_out_stored_by).toEqual(ids);
  expect((await rules.add(rule)).left_out_stored_by).toEqual(ids);
});

test("the commands name the default rule, and the merge that applies a change to the past", async () => {
  const dir = tempDir();
  const run = (...args: string[]) => martsync(["rules", ...args, "--require-consent", "ads", "--dir", dir]);
  for (const command of ["preview", "add"])
    expect((await run(command, "--table", "ads")).stderr).toContain("still stored by the rule config-0");
  const { stderr } = await run("change", "config-0");
  expect(stderr).toMatch(/remove the rows .* merge --only events --full/);
  expect(stderr).not.toContain("still stored");
});
