import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { createConsoleArchive } from "../../../scripts/bundle/archive.js";
import { warehouseAt } from "../../connectors/warehouse/bigquery/loopback.js";
import { startServer } from "../../connectors/warehouse/bigquery/server.js";
import { bearer, connect, LOCAL, SEGMENTS_ONLY, send, writeConfig } from "../../console/client.js";
import { startProxy } from "../../console/proxy.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { A, pushBody, update } from "../../support/messages.js";
import {
  CLI,
  eventually,
  freePort,
  martsyncProcess,
  post,
  startDev,
  startNode,
} from "../../support/processes.js";
import { tempDir } from "../../support/workspace.js";
import { HUB, startHub } from "../event-hubs/hub-server.js";

async function start(args: readonly string[], env = {}) {
  const running = startNode([...args, "--port", "0"], env);
  await eventually(() => expect(running.output.stdout, running.output.stderr).toContain("?token="));
  const link = new URL(/Open (\S+)/.exec(running.output.stdout)[1]);
  return { ...running, ...(await connect(link.origin, bearer(link.searchParams.get("token")))) };
}

test("console and dev work side by side on one folder", async () => {
  const dir = tempDir();
  const config = ["--config", writeConfig(dir, SEGMENTS_ONLY)];
  const hub = await startHub();
  const [dev, api] = await Promise.all([
    startDev(dir, config),
    start([CLI, "console", "--dir", dir, ...config], hub.env),
  ]);
  const { write_key: writeKey } = await api.post(`${LOCAL}/sources`, { id: "web", name: "Web" });
  await eventually(async () =>
    expect((await post(`${dev.url}/v1/page`, { writeKey, userId: "u" })).status).toBe(200),
  );
  expect(await api.get(`${LOCAL}/calls`)).toMatchObject([{ source: "web", user_id: "u" }]);

  expect((await post(`${dev.url}/ingest`, pushBody(update("UserSegment", `${A}:1`)))).status).toBe(204);
  const [job, merged] = await Promise.all([
    api.run(`${LOCAL}/merge`),
    post(`${dev.url}/merge`),
    api.get(LOCAL),
  ]);
  expect([job.state, merged.status]).toEqual(["succeeded", 200]);
  expect(await api.get(`${LOCAL}/merges`)).toHaveLength(2);

  const destination = { type: "event_hub", event_hub: HUB };
  const [sync] = await api.post("/api/synchronizations", { replications: ["local"], destination });
  expect(await api.ended(sync)).toMatchObject({ state: "succeeded", result: { sent: 1 } });
  expect(hub.events).toHaveLength(1);

  const busy = await martsyncProcess(["console", "--dir", dir, "--port", new URL(api.url).port]);
  expect(busy).toMatchObject({ status: 1, stderr: expect.stringContaining("is in use") });
  api.child.kill("SIGINT");
  expect((await api.exited).status).toBe(0);
});

test("the demo opens on merges, dead letters and calls, and leaves nothing behind", async () => {
  const { get, child, exited } = await start(["dist/scripts/demo.js", "--days", "2"]);
  const { status, dead_letters, bucket } = await get(LOCAL);
  expect([status, dead_letters.count]).toEqual(["ACTIVE", 6]);
  expect(await get(`${LOCAL}/merges`)).toHaveLength(2);
  expect(await get(`${LOCAL}/calls`)).toHaveLength(50);
  child.kill("SIGINT");
  expect((await exited).status).toBe(0);
  expect(existsSync(bucket)).toBe(false);
});

test("the archive, started as Cloud Run starts it, serves pages and jobs behind the proxy", async () => {
  const folder = tempDir();
  for (const [name, content] of Object.entries(
    unzipSync((await createConsoleArchive(process.cwd())).bytes),
  )) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const framework = "node_modules/@google-cloud/functions-framework/build/src/main.js";
  const [gcs, proxy, port] = await Promise.all([startGcsServer(), startProxy(), freePort()]);
  const bigquery = await startServer({ run: () => ({ fields: [], rows: [] }), tables: () => ({}) });
  const config = { ...SEGMENTS_ONLY, storage: gcs.settings, warehouse: warehouseAt(bigquery.endpoint) };
  const { child, exited } = startNode([resolve(framework)], {
    FUNCTION_TARGET: "console",
    FUNCTION_SOURCE: folder,
    PORT: String(port),
    MARTSYNC_CONFIG: JSON.stringify(config),
    MARTSYNC_CONSOLE: JSON.stringify({ ...proxy.settings, host: "127.0.0.1" }),
  });
  const url = `http://127.0.0.1:${port}`;
  await eventually(async () => expect((await send(url, "GET", "/healthz")).status).toBe(200));
  expect((await send(url, "POST", "/api/replications", '{"person-4711')).status).toBe(401);

  const headers = await proxy.headerFor("operator@example.com");
  const script = /\/assets\/[\w-]+\.js/.exec((await send(url, "GET", "/", undefined, headers)).text)[0];
  expect((await send(url, "GET", script, undefined, headers)).status).toBe(200);
  const { get, run, post } = await connect(url, headers);
  expect(await get("/api/replications")).toMatchObject([{ type: "bigquery", problems: [] }]);
  const job = await run(`${LOCAL}/dead-letters/replay`, {});
  expect(job).toMatchObject({ state: "findings", outcome: "nothing_done" });
  expect([...gcs.objects.keys()].join()).toContain(job.id);
  const root = await post("/api/terraform-roots", { name: "shop", project: "acme-data", region: "us-east1" });
  expect(root.files[0].content).toContain('"./node_modules/martsync/terraform"');

  child.kill("SIGTERM");
  const { status, stdout, stderr } = await exited;
  expect([status, stdout + stderr]).toEqual([0, expect.not.stringContaining("person-4711")]);
});
