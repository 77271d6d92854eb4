import { chmodSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startConsole } from "../../console/server/listen.js";
import { A, update } from "../support/messages.js";
import { tempDir, testRuntime } from "../support/workspace.js";
import { bearer, connect, feed, LOCAL, localConsole, SEGMENTS_ONLY, writeConfig } from "./client.js";

async function mergedConsole() {
  const api = await localConsole();
  await feed(api.mart, [update("UserSegment", `${A}:1`)]);
  await api.mart.merge();
  return { ...api, file: join(api.dir, "warehouse.duckdb") };
}

test("a warehouse file that is lost or spoilt is an ERROR with its own fix, in status and doctor too", async () => {
  const { get, run, mart, file } = await mergedConsole();
  const whole = readFileSync(file);
  const mishaps: [() => void, string, string][] = [
    [() => truncateSync(file, Math.floor(statSync(file).size / 3)), "cut short", "restore"],
    [() => writeFileSync(file, "text ".repeat(5000)), "not a valid", "restore"],
    [() => truncateSync(file), "the bucket records a merge", "martsync merge"],
    [() => rmSync(file), "the bucket records a merge", "martsync merge"],
  ];
  // Root may read anything.
  if (process.getuid() !== 0)
    mishaps.unshift([() => chmodSync(file, 0), "denied", "right to read and write"]);
  for (const [spoil, cause, fix] of mishaps) {
    rmSync(file, { force: true });
    writeFileSync(file, whole);
    spoil();
    const problem = { cause: expect.stringContaining(cause), fix: expect.stringContaining(fix) };
    expect(await get(LOCAL)).toMatchObject({ status: "ERROR", problems: [problem], warehouse_known: false });
    expect(await mart.status()).toMatchObject({ status: "ERROR", problems: [problem] });
    expect((await mart.doctor()).checks.filter(({ status }) => status === "failed")).toMatchObject([problem]);
  }
  expect(await run(`${LOCAL}/merge`)).toMatchObject({ state: "succeeded", outcome: "done", warnings: [] });
  expect(await get(LOCAL)).toMatchObject({ status: "ACTIVE", warehouse_known: true });
});

test("while the warehouse is held from the start, the last merge is unknown", async () => {
  const { get, dir } = await mergedConsole();
  const held = await (await testRuntime({}, dir)).openWarehouse();
  onTestFinished(() => held.close());
  for (const _ of [1, 2])
    expect(await get(LOCAL)).toMatchObject({ status: "ACTIVE", last_merge: null, warehouse_known: false });
});

test("after a first merge that was stopped, segments are not counted yet", async () => {
  const { get, mart } = await localConsole();
  await feed(mart, [update("UserSegment", `${A}:1`)]);
  for (const step of [/./, /user_segment/]) {
    const stopping = new AbortController();
    const onProgress = (progress) => step.test(progress.step) && stopping.abort();
    await expect(mart.merge({ signal: stopping.signal, onProgress })).rejects.toThrow();
    expect(await get(`${LOCAL}/segments`)).toMatchObject({ counted_at: null, segments: [] });
  }
});

test("a job has the library's outcome and warnings, and those that it logged", async () => {
  const { run, mart } = await localConsole();
  await mart.merge();
  await feed(mart, [update("UserSegment", `${A}:1`), update("UserSegment", "no-uuid:1")]);
  const { outcome, warnings } = await mart.verify();
  expect([outcome, warnings]).toEqual(["partly_done", ["1 file can't be compared until the next merge"]]);
  expect(await run(`${LOCAL}/verify`)).toMatchObject({ state: "findings", outcome, warnings });
  expect(await run(`${LOCAL}/dead-letters/replay`, {})).toMatchObject({
    state: "findings",
    outcome: "nothing_done",
    warnings: ["1 dead letter got refused again"],
  });

  const other = await localConsole();
  await feed(other.mart, [update("UserSegment", `${A}:1`)]);
  const warehouse = await (await testRuntime({}, other.dir)).openWarehouse();
  await warehouse.execute({ step: "own", sql: "CREATE TABLE user_segment_daily (mine INT)" });
  await warehouse.close();
  expect((await other.run(`${LOCAL}/merge`)).warnings).toEqual([
    expect.stringContaining("user_segment_daily"),
  ]);
});

test("a made replication follows its folder: deleted, broken and mended", async () => {
  const first = await localConsole();
  const gone = await first.post("/api/replications", { name: "gone" });
  const { config_file } = await first.post("/api/replications", { name: "broken" });
  rmSync(dirname(gone.config_file), { recursive: true });
  expect((await first.ask("POST", "/api/replications/gone/pause")).status).toBe(404);
  expect((await first.get("/api/replications")).map(({ id }) => id)).toEqual(["local", "broken"]);
  expect(await first.post("/api/replications", { name: "gone" })).toMatchObject({
    id: "gone",
    status: "PAUSED",
  });

  const sound = readFileSync(config_file);
  writeFileSync(config_file, '{"replication": ');
  const second = await localConsole(SEGMENTS_ONLY, first.dir);
  for (const { get, ask } of [first, second]) {
    const problems = [{ part: "configuration", fix: `correct ${config_file}` }];
    expect(await get("/api/replications")).toMatchObject([
      { status: "ACTIVE" },
      { name: "broken", status: "ERROR", problems },
      { status: "PAUSED" },
    ]);
    expect((await ask("POST", "/api/replications/broken/merge")).status).toBe(409);
  }
  writeFileSync(config_file, sound);
  expect(await second.get("/api/replications/broken")).toMatchObject({ status: "PAUSED", problems: [] });
});

test("of several given configurations, a broken one is in ERROR", async () => {
  const dir = tempDir();
  const configs = [writeConfig(dir, { nonsense: 1 }, "bad.json"), writeConfig(dir, SEGMENTS_ONLY)];
  await expect(startConsole({ dir, configs: configs.slice(0, 1) }, 0)).rejects.toThrow("nonsense");
  const server = await startConsole({ dir, configs }, 0);
  onTestFinished(() => server.stop());
  const { get } = await connect(server.url, bearer(server.token));
  expect(await get("/api/replications")).toMatchObject([
    { status: "ACTIVE" },
    { id: "bad", status: "ERROR" },
  ]);
});
