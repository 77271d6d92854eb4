import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateKeyPair, UnsecuredJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { loopbackAccess, proxyAccess } from "../../console/server/access.js";
import { listen } from "../../console/server/listen.js";
import { Replications } from "../../console/server/replications.js";
import { refusal } from "../connectors/warehouse/remote/loopback.js";
import { update } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";
import { bearer, connect, feed, LOCAL, localConsole, SEGMENTS_ONLY, send, writeConfig } from "./client.js";
import { startProxy } from "./proxy.js";

const PAGE = "<!doctype html><title>console</title>";

/** As deployed, it has no folder of its own. */
async function serve(access) {
  const dir = tempDir();
  const pages = join(dir, "pages");
  mkdirSync(join(pages, "assets"), { recursive: true });
  writeFileSync(join(pages, "index.html"), PAGE);
  writeFileSync(join(pages, "assets/main-1.js"), "1");
  const config = writeConfig(dir, {
    ...SEGMENTS_ONLY,
    storage: { type: "folder", path: "bucket" },
    warehouse: { type: "duckdb", path: "warehouse.duckdb" },
  });
  const replications = await Replications.open({ configs: [config] });
  const server = await listen({ replications, access, pages, collectUrl: "" }, 0, "127.0.0.1");
  onTestFinished(() => server.stop());
  return { url: server.url, mart: replications.all[0].mart };
}

test("locally, everything but /healthz and the static files needs the token", async () => {
  const { url, mart } = await serve(loopbackAccess("s3cret"));
  const { operations } = await connect(url, bearer("s3cret"));
  const guarded = [...operations.map(({ name }) => name), "GET /api/openapi.json", "GET /api/gone", "POST /"];
  for (const headers of [{}, bearer("s3cre"), { authorization: "s3cret" }, { cookie: "token=s3cret" }]) {
    for (const name of guarded) {
      const [method, path] = name.replace(/{\w+}/g, "local").split(" ");
      expect((await send(url, method, path, undefined, headers)).status, name).toBe(401);
    }
  }
  expect((await mart.status()).status).toBe("ACTIVE");
  for (const path of ["/", "/healthz", "/assets/main-1.js"])
    expect((await send(url, "GET", path)).status).toBe(200);
});

test("each start has a new token, unless MARTSYNC_CONSOLE_TOKEN sets it", async () => {
  expect((await localConsole()).headers).not.toEqual((await localConsole()).headers);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("MARTSYNC_CONSOLE_TOKEN", "a+b&c");
  const { headers, link } = await localConsole();
  expect([headers, new URL(link).searchParams.get("token")]).toEqual([bearer("a+b&c"), "a+b&c"]);
  vi.stubEnv("MARTSYNC_CONSOLE_TOKEN", "two words");
  await expect(localConsole()).rejects.toThrow("MARTSYNC_CONSOLE_TOKEN must be");
});

test("locally, a foreign Host or Origin gets 403 and changes nothing", async () => {
  const { url, mart } = await serve(loopbackAccess("s3cret"));
  const { port } = new URL(url);
  const foreign = [
    { host: `shop.example:${port}` },
    { host: `localhost.shop.example:${port}` },
    { origin: "https://shop.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ];
  for (const headers of foreign) {
    for (const path of ["/", "/healthz", "/assets/main-1.js", "/api/replications"])
      expect((await send(url, "GET", path, undefined, headers)).status).toBe(403);
    expect((await send(url, "POST", `${LOCAL}/pause`, undefined, headers)).status).toBe(403);
  }
  expect((await mart.status()).status).toBe("ACTIVE");

  const linked = { "sec-fetch-site": "cross-site" };
  expect((await send(url, "GET", "/", undefined, linked)).status).toBe(200);
  expect((await send(url, "GET", LOCAL, undefined, linked)).status).toBe(403);
  const own = { ...bearer("s3cret"), host: `localhost:${port}`, origin: `http://localhost:${port}` };
  expect((await send(url, "POST", `${LOCAL}/pause`, undefined, own)).body.status).toBe("PAUSED");
});

test("any page's address gives the pages, and every answer has the strict policy", async () => {
  const { url } = await serve(loopbackAccess("s3cret"));
  const expected = [
    ["/", 200, PAGE],
    ["/replications/local/dead-letters?code=bad_id", 200, PAGE],
    ["/assets/main-1.js", 200, "1"],
    ["/assets/gone.js", 404],
    ["/assets/..%2F..%2Fconfig.json", 404],
    ["/api/gone", 404],
    ["/api/session", 200],
  ] as const;
  for (const [path, status, text = expect.any(String)] of expected) {
    const answer = await send(url, "GET", path, undefined, bearer("s3cret"));
    expect(answer, path).toMatchObject({ status, text, headers: { "x-content-type-options": "nosniff" } });
    expect(answer.headers["cache-control"]).toMatch(text === "1" ? "immutable" : "no-store");
    const policy = answer.headers["content-security-policy"];
    expect(policy).toMatch(/default-src 'none'.*script-src 'self'.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|[:*]/);
  }
});

test("behind the proxy, nothing but /healthz is served without its valid header", async () => {
  const { settings, headerFor } = await startProxy();
  const { url } = await serve(proxyAccess(settings));
  const email = "operator@example.com";
  const invalid = [
    {},
    { "x-goog-authenticated-user-email": `accounts.google.com:${email}` },
    { "x-goog-iap-jwt-assertion": "a.b.c" },
    { "x-goog-iap-jwt-assertion": new UnsecuredJWT({ email, aud: settings.audience }).encode() },
    await headerFor(email, {}, (await generateKeyPair("ES256")).privateKey),
    await headerFor(email, { aud: `${settings.audience}-2` }),
    await headerFor(email, { iss: "https://accounts.google.com" }),
    await headerFor(email, { exp: Math.floor(Date.now() / 1000) - 60 }),
    await headerFor(email, { exp: undefined }),
    await headerFor(undefined),
  ];
  for (const headers of invalid) {
    for (const path of ["/", "/assets/main-1.js", "/api/openapi.json", "/api/replications", "/healthz/"])
      expect((await send(url, "GET", path, undefined, headers)).status, path).toBe(401);
    expect((await send(url, "POST", `${LOCAL}/pause`, undefined, headers)).status).toBe(401);
  }
  expect((await send(url, "GET", "/healthz")).status).toBe(200);

  const own = { ...(await headerFor(email)), host: "console.example", origin: "https://console.example" };
  const { get, post, ask } = await connect(url, own);
  expect(await get("/api/session")).toMatchObject({ user: email, role: "operator", local: false });
  await post(`${LOCAL}/pause`);
  expect((await get(`${LOCAL}/changes`)).items).toMatchObject([{ by: email }]);
  expect((await ask("POST", "/api/replications", { name: "local one" })).status).toBe(409);
  const foreign = { ...own, origin: "https://shop.example" };
  expect((await send(url, "POST", `${LOCAL}/activate`, undefined, foreign)).status).toBe(403);
});

test("while the proxy's keys can't be fetched, nobody gets in", async () => {
  const { settings, headerFor, server } = await startProxy();
  const { url } = await serve(proxyAccess(settings));
  const headers = await headerFor("operator@example.com");
  server.inject(/GET/, refusal(500));
  expect((await send(url, "GET", "/", undefined, headers)).status).toBe(503);
  expect((await send(url, "GET", "/", undefined, headers)).status).toBe(200);
});

test("a viewer can only read, and no answer to one holds a person's id", async () => {
  const { settings, headerFor } = await startProxy();
  const { url, mart } = await serve(proxyAccess(settings));
  const operator = await connect(url, await headerFor("operator@example.com"));
  const viewer = await connect(url, await headerFor("viewer@example.com"));
  const person = "person-4711";
  const { write_key: writeKey } = await operator.post(`${LOCAL}/sources`, { id: "web", name: "Web" });
  const where = [
    { path: "user_id", op: "eq", value: person },
    { path: "user_id", op: "in", value: [person] },
  ];
  await operator.post(`${LOCAL}/rules`, { table: "others", except: { where } });
  await feed(mart, [update("UserSegment", `${person}:1`), { writeKey, type: "page", userId: person }]);
  const job = await operator.run(`${LOCAL}/verify`);
  for (const list of ["dead-letters", "calls", "rules"])
    expect(JSON.stringify(await operator.get(`${LOCAL}/${list}`))).toContain(person);
  const changes = await operator.get(`${LOCAL}/changes`);

  for (const { name, forOperators } of viewer.operations) {
    const [method, path] = name.replace("{id}", "local").replace("{job}", job.id).split(" ");
    const { status } = await viewer.ask(method, path.replace(/{\w+}/g, "web"));
    expect(status, name).toBe(forOperators || method !== "GET" ? 403 : 200);
  }
  expect(viewer.transcript.join()).not.toContain(person);
  expect(viewer.transcript.join()).not.toContain(job.error.slice(0, 20));
  expect(await viewer.get(`${LOCAL}/changes`)).toEqual(changes);
});
