import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startConsole } from "../../console/server/listen.js";
import { open } from "../../shared/api.js";
import { A, HOUR, iso, NOW, update } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";
import { feed, LOCAL, localConsole, SEGMENTS_ONLY, writeConfig } from "./client.js";

const CLOUD = { name: "shop", project: "acme-data", region: "europe-west1" };
const SNOWFLAKE = {
  account: "acme-eu",
  user: "MARTSYNC",
  warehouse: "SMALL",
  database: "DATA",
  storage_integration: "LAKE",
  private_key_secret: "snowflake-key",
};

test("an empty folder has one replication, and every list of it is empty", async () => {
  const { get } = await localConsole();
  expect(await get("/api/replications")).toMatchObject([
    { id: "local", name: "local", type: "duckdb", status: "ACTIVE", problems: [], last_merge: null },
  ]);
  for (const list of ["jobs", "changes", "dead-letters"])
    expect(await get(`${LOCAL}/${list}`)).toEqual({ items: [], more: false });
  for (const list of ["merges", "calls"]) expect(await get(`${LOCAL}/${list}`)).toEqual([]);
  expect(await get(`${LOCAL}/segments`)).toMatchObject({ counted_at: null, segments: [] });
});

test("a new local replication is PAUSED, keeps its types, and is there after a restart", async () => {
  const first = await localConsole();
  const name = "Café <b>2</b> ../..";
  const made = await first.post("/api/replications", { name, documents: ["UserEmail"] });
  expect(made).toMatchObject({ id: "cafe-b-2-b", name, status: "PAUSED", documents: ["UserEmail"] });
  await first.stop();

  const { get, post } = await localConsole(SEGMENTS_ONLY, first.dir);
  const path = `/api/replications/${made.id}`;
  expect(await get(path)).toMatchObject({ name, status: "PAUSED", documents: ["UserEmail"] });
  expect(await post(`${path}/activate`)).toMatchObject({ status: "ACTIVE" });
  expect((await (await open({ config: made.config_file })).status()).status).toBe("ACTIVE");
  expect(await post(`${path}/pause`)).toMatchObject({ status: "PAUSED" });

  const by = userInfo().username;
  expect(await get(`${path}/changes?limit=2`)).toMatchObject({
    items: [
      { action: "Paused the replication", by },
      { action: "Activated the replication", by },
    ],
    more: true,
  });
  expect(await get(`${path}/changes?limit=2&offset=2`)).toMatchObject({
    items: [{ action: "Created the replication", by }],
    more: false,
  });
});

test("of replications made at once, each name gets one, whatever id it comes to", async () => {
  const { ask, get } = await localConsole();
  const names = ["東京", "大阪", "twice", "Twice"];
  const answers = await Promise.all(names.map((name) => ask("POST", "/api/replications", { name })));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 201, 201, 400]);
  const ids = (await get("/api/replications")).map(({ id }) => id);
  expect(ids.sort()).toEqual(["local", "replication", "replication-2", "twice"]);
});

test("a refused form names its fields", async () => {
  const { ask } = await localConsole();
  const s3 = { type: "s3", bucket: "lake", access_key_id_secret: "id", secret_access_key_secret: "key" };
  const pasted = { ...SNOWFLAKE, private_key_secret: "-----BEGIN PRIVATE KEY-----" };
  const cases = [
    ["replications", { name: " " }, ["name"]],
    ["replications", { name: "LOCAL" }, ["name"]],
    ["replications", { name: "a", documents: [] }, ["documents"]],
    ["replications", { name: "a", documents: ["Nope"] }, ["documents"]],
    ["replications", { nme: "a" }, ["name", "nme"]],
    ["terraform-roots", { ...CLOUD, name: "My Shop", project: "A" }, ["name", "project"]],
    ["terraform-roots", { ...CLOUD, storage: s3 }, ["storage.type"]],
    ["terraform-roots", { ...CLOUD, storage: s3, snowflake: SNOWFLAKE }, ["storage.region"]],
    ["terraform-roots", { ...CLOUD, snowflake: pasted }, ["snowflake.private_key_secret"]],
    ["synchronizations", { replications: ["gone"], destination: { type: "file" } }, ["replications"]],
    [
      "synchronizations",
      { replications: ["local"], destination: { type: "topic", topic: "t" } },
      ["destination.topic"],
    ],
  ] as const;
  for (const [path, form, fields] of cases) {
    const { status, body, text } = await ask("POST", `/api/${path}`, form);
    expect([status, Object.keys(body.fields ?? {}).sort()], text).toEqual([400, fields]);
    expect(text).not.toContain("BEGIN");
  }
  expect(await ask("POST", "/api/replications", '{"name": ')).toMatchObject({
    status: 400,
    text: expect.stringContaining("must be JSON"),
  });
  expect((await ask("POST", "/api/replications", { name: "a".repeat(300_000) })).status).toBe(413);
  expect((await ask("GET", `${LOCAL}/jobs?limit=101`)).body.fields).toHaveProperty("limit");
  expect((await ask("GET", "/api/replications/gone")).status).toBe(404);
  expect((await ask("GET", `${LOCAL}/jobs/..%2F..%2Fselection`)).status).toBe(404);
});

test("a cloud replication gives what init would write, and its warehouse in a file beside that", async () => {
  const { post, get, mart } = await localConsole();
  const answers = { ...CLOUD, delivery: "pull", documents: ["UserSegment"] } as const;
  const { files, commands } = await mart.init(answers);
  expect(await post("/api/terraform-roots", answers)).toMatchObject({ files, commands });

  const snowflake = { ...SNOWFLAKE, database: `a"$\{b}` };
  const root = await post("/api/terraform-roots", { ...answers, snowflake });
  expect(root.files.slice(0, -1)).toEqual(files);
  expect(root.files.at(-1).content).toContain(`database            = "a\\"$$\{b}"`);
  expect(await get("/api/replications")).toHaveLength(1);
});

test("an ERROR has its cause and fix, blocks activation, and leaves the other replications listed", async () => {
  const { get, post, ask, dir, mart } = await localConsole();
  await post("/api/replications", { name: "other" });
  await mart.pause();
  writeFileSync(join(dir, "warehouse.duckdb"), "not a database".repeat(2000));
  const problems = [
    {
      part: "warehouse",
      cause: expect.stringContaining("not a valid DuckDB database"),
      fix: expect.stringContaining(`restore ${join(dir, "warehouse.duckdb")} from a backup, or move it away`),
    },
  ];
  expect(await get("/api/replications")).toMatchObject([{ status: "ERROR", problems }, { status: "PAUSED" }]);
  expect(await ask("POST", `${LOCAL}/activate`)).toMatchObject({ status: 409, body: { problems } });
  rmSync(join(dir, "warehouse.duckdb"));
  expect(await get(LOCAL)).toMatchObject({ status: "PAUSED", problems: [] });
  expect((await get(`${LOCAL}/changes`)).items).toEqual([]);
});

test("two configurations of one replication are refused", async () => {
  const dir = tempDir();
  const configs = ["a.json", "b.json"].map((name) => writeConfig(dir, SEGMENTS_ONLY, name));
  await expect(startConsole({ dir, configs }, 0)).rejects.toThrow("have the same log or warehouse");
});

test("a synchronization needs ACTIVE replications, arrives whole, and waits a week for the next", async () => {
  const { post, ask, get, run, ended, mart, dir } = await localConsole(SEGMENTS_ONLY, tempDir(), NOW);
  const copy = await post("/api/replications", { name: "copy", documents: ["UserSegment"] });
  const toCopy = { replications: ["local"], destination: { type: "replication", replication: "copy" } };
  const toFile = { replications: ["local"], destination: { type: "file" } };
  const refusal = async (form: object) => (await ask("POST", "/api/synchronizations", form)).body.error;

  expect(await refusal(toFile)).toContain("no finished merge");
  await feed(mart, [update("UserSegment", `${A}:1`), update("UserSegment", `${A}:2`)]);
  await run(`${LOCAL}/merge`);
  expect(await refusal({ ...toFile, replications: ["local", "copy"] })).toContain("copy is PAUSED");
  expect(await refusal(toCopy)).toContain("activate it first");
  expect((await get(`${LOCAL}/jobs`)).items).toHaveLength(1);

  await post("/api/replications/copy/activate");
  const [started] = await post("/api/synchronizations", toCopy);
  expect(await ended(started)).toMatchObject({ state: "succeeded", result: { sent: 2, to: "copy" } });
  const { tables } = await (await open({ config: copy.config_file, now: NOW })).merge();
  expect(tables).toContainEqual(expect.objectContaining({ table: "user_segment", rows_changed: 2 }));

  const next = iso(NOW + 7 * 24 * HOUR);
  expect((await get(LOCAL)).next_sync).toBe(next);
  expect(await refusal(toFile)).toContain(`may be again from ${next}`);

  const later = await localConsole(SEGMENTS_ONLY, dir, Date.parse(next));
  const { result } = await later.ended((await later.post("/api/synchronizations", toFile))[0]);
  expect(readFileSync(result.to, "utf8").trim().split("\n")).toHaveLength(2);
});
