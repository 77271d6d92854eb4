// The function as it is deployed: the framework's own command, with a folder in place of the topic.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { restoreStreams } from "../../shared/admin/streams/restore.js";
import { addSource, revokeKey } from "../../shared/admin/streams/sources.js";
import { listDeadLetters } from "../../shared/lake/dead-letters.js";
import { loadEvents } from "../../shared/tables/events/load.js";
import { MOBILE, readEvents, readIds, WEB } from "../support/calls.js";
import { eventually, startFunction } from "../support/processes.js";
import { collect, testRuntime } from "../support/workspace.js";

const MB = 1024 * 1024;
const SHOP = "https://shop.example.com";
const sources = [
  { ...WEB, allowed_origins: ["https://*.example.com"], allowed_types: ["track", "page"] },
  { ...MOBILE, allowed_origins: ["https://app.test"] },
  { id: "slow", name: "Slow", write_keys: ["slow-key"], allowed_origins: [], max_events_per_second: 0.001 },
];

const call = (messageId: string, more = {}) => ({ type: "track", messageId, userId: "secret-user", ...more });

async function start(events: object = {}) {
  const runtime = await testRuntime({ events: { sources, ...events }, ingest: { max_wait_seconds: 0.01 } });
  const running = await startFunction("collect", runtime.config);
  const send = (
    route: string,
    body: object | string,
    headers: Record<string, string> = { "x-write-key": "mobile-key" },
  ) =>
    fetch(`${running.url}/v1/${route}`, {
      method: "POST",
      headers,
      body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
  const status = async (...args: Parameters<typeof send>) => (await send(...args)).status;
  return { ...running, runtime, send, status };
}

test("every route, place for the key, content type and compression", async () => {
  const { runtime, status } = await start();
  const types = ["track", "identify", "page", "screen", "group", "alias"];
  const key = { "x-write-key": "mobile-key" };
  // As a form, this has too many parameters and too deep a nesting.
  const hard = { properties: { text: "a=b&".repeat(1500), [`k${"[x]".repeat(1500)}`]: "=" } };
  const text = (id: string) => JSON.stringify(call(id, hard));
  const form = { ...key, "content-type": "application/x-www-form-urlencoded" };
  const statuses = await Promise.all([
    ...types.flatMap((type) => [type, type[0]].map((route) => status(route, call(route, { type: "other" })))),
    status("events", call("events", { type: "purchase" })),
    ...["batch", "b"].map((route) => status(route, { batch: [call(route)] })),
    status("batch", { batch: [] }),
    status("import/", { batch: [call("import")] }),
    status("../beacon/v1/batch/?writeKey=mobile-key", `{"batch":[,${text("beacon")}\0]}`, {}),
    status("../api/v1/events", call("bearer"), { authorization: "Bearer mobile-key" }),
    status("track", call("gateway"), { ...key, authorization: "Bearer of-a-gateway" }),
    status("track", call("basic"), { authorization: `Basic ${btoa("mobile-key:")}` }),
    status("track?writeKey=mobile-key", call("query"), {}),
    status("track", call("body", { writeKey: "mobile-key" }), {}),
    status("track", Buffer.from(`\ufeff${text("untyped")}`)),
    status("track", text("charset"), { ...key, "content-type": "application/json; charset=latin9" }),
    status("track", gzipSync(text("gzip")), { ...form, "content-encoding": "gzip" }),
    status("track", deflateSync(text("deflate")), { ...form, "content-encoding": "deflate" }),
    status("track", brotliCompressSync(text("br")), { ...form, "content-encoding": "br" }),
  ]);
  expect(new Set(statuses)).toEqual(new Set([200]));
  await loadEvents(runtime);
  expect(await readIds(runtime)).toEqual({
    tracks:
      "b basic batch beacon bearer body br charset deflate gateway gzip import query t track untyped".split(
        " ",
      ),
    identifies: ["i", "identify"],
    pages: ["p", "page"],
    screens: ["s", "screen"],
    groups: ["g", "group"],
    alias: ["a", "alias"],
    purchases: ["events"],
  });
  const tracks = (await readEvents(runtime))["signalsmith_events.tracks"];
  expect(tracks.find(({ id }) => id === "gzip")).toMatchObject(hard);
});

test("what is refused is told why, is not stored, and is not logged", async () => {
  const { runtime, status, send, url, output } = await start();
  const web = { "x-write-key": "web-key" };
  const zipped = {
    "x-write-key": "mobile-key",
    "content-type": "application/json",
    "content-encoding": "gzip",
  };
  const many = (count: number) => Array.from({ length: count }, (_, n) => call(`${n}`));
  // Gzip members may follow each other. This inflates to 2 GB.
  const bomb = Buffer.concat(Array(128).fill(gzipSync(Buffer.alloc(16 * MB, " "), { level: 9 })));
  const smallBomb = bomb.subarray(0, (bomb.length / 128) * 48);
  const cases: [number, Promise<number>][] = [
    [401, status("track", call("1"), {})],
    [401, status("track", call("1"), { "x-write-key": "dev" })],
    [403, status("identify", call("1"), web)],
    [403, status("batch", { batch: [call("1", { type: "identify" })] }, web)],
    [400, status("track", '{"userId": "secret-user"', { ...web, "content-type": "application/json" })],
    [400, status("track", "")],
    [400, status("track", [call("1")])],
    [400, status("events", { userId: "secret-user" })],
    [400, status("events", { batch: [call("1")] })],
    [400, status("batch", call("1"))],
    [400, status("track", gzipSync(JSON.stringify(call("1"))).subarray(0, 30), zipped)],
    [404, status("nothing", call("1"))],
    [405, fetch(`${url}/v1/track`).then(({ status }) => status)],
    [413, status("track", call("1", { name: "x".repeat(33_000) }))],
    [413, status("batch", { batch: many(2501) })],
    [413, status("batch", { batch: many(2000), context: { text: "x".repeat(30_000) } })],
    [413, status("batch", '{"batch":[]}'.padEnd(MB + 1))],
    [413, status("batch", gzipSync('{"batch":[]}'.padEnd(MB + 1)), zipped)],
    [200, status("batch", gzipSync('{"batch":[]}'.padEnd(MB)), zipped)],
    [413, status("batch", smallBomb, zipped)],
    // The framework would answer 413 itself, once it had inflated 1 GB.
    [404, status("../elsewhere", bomb, zipped)],
  ];
  expect(await Promise.all(cases.map(([, answer]) => answer))).toEqual(cases.map(([expected]) => expected));
  expect(await (await send("track", { event: "x" })).json()).toEqual({
    success: false,
    error: "a call needs a userId or an anonymousId",
    code: "bad_id",
    message: "a call needs a userId or an anonymousId",
  });
  expect(await collect(runtime.lake.storage.list(`${runtime.lake.layout.root}type=`))).toEqual([]);
  expect(await collect(listDeadLetters(runtime.lake))).toEqual([]);
  await eventually(() =>
    expect(output.stdout).toContain('"event":"call_refused","status":400,"code":"bad_id"'),
  );
  expect(output.stdout + output.stderr).not.toMatch(/secret-user|mobile-key/);

  const slow = { "x-write-key": "slow-key" };
  expect(await status("track", call("1"), slow)).toBe(200);
  const limited = await send("track", call("2"), slow);
  expect([limited.status, Number(limited.headers.get("retry-after")) > 0]).toEqual([429, true]);
});

test("a batch's bad calls are dead letters and the rest are kept", async () => {
  const { runtime, status } = await start();
  const deep = call("deep", { properties: JSON.parse(`${"[".repeat(450)}"]"${"]".repeat(450)}`) });
  const bad = [
    { type: "track" },
    null,
    call("big", { name: "x".repeat(33_000) }),
    call("x", { type: "alias" }),
    deep,
  ];
  const good = Array.from({ length: 2495 }, (_, n) => call(`${n}`));
  expect(await status("batch", { batch: [...bad, ...good] }, { "x-write-key": "web-key" })).toBe(200);
  const letters = await collect(listDeadLetters(runtime.lake));
  expect(letters.map(({ code }) => code)).toEqual([
    "bad_id",
    "bad_field",
    "too_large",
    "type_not_allowed",
    "bad_json",
  ]);
  expect(letters.map(({ data }) => JSON.parse(atob(data)).batch[0])).toEqual(bad);
  await loadEvents(runtime);
  expect((await readIds(runtime)).tracks).toHaveLength(2495);
});

test("CORS follows the key's source", async () => {
  const { url, send } = await start();
  const allowed = (answer: Response) => [answer.status, answer.headers.get("access-control-allow-origin")];
  const preflight = (origin: string) =>
    fetch(`${url}/v1/t`, {
      method: "OPTIONS",
      headers: { origin, "access-control-request-headers": "authorization" },
    });
  const from = async (origin: string, key: string) =>
    allowed(await send("t", call("1"), { origin, "x-write-key": key }));
  expect(allowed(await preflight(SHOP))).toEqual([204, SHOP]);
  expect((await preflight(SHOP)).headers.get("access-control-allow-headers")).toBe("authorization");
  for (const origin of [
    "https://notexample.com",
    "https://a.example.com.test",
    "http://a.example.com",
    "null",
  ]) {
    expect(allowed(await preflight(origin))).toEqual([403, null]);
  }
  expect(await from(SHOP, "web-key")).toEqual([200, SHOP]);
  expect(await from(SHOP, "mobile-key")).toEqual([403, null]);
  expect(await from(SHOP, "wrong")).toEqual([401, SHOP]);

  const settings = await fetch(`${url}/v1/projects/web-key/settings`, {
    headers: { "x-forwarded-proto": "https" },
  });
  expect((await settings.json()).integrations).toEqual({
    "Segment.io": { apiKey: "web-key", apiHost: `${new URL(url).host}/v1`, protocol: "https" },
  });
  expect((await fetch(`${url}/v1/projects/wrong/settings`)).status).toBe(401);
  const { source } = await (await fetch(`${url}/sourceConfig/?writeKey=web-key`)).json();
  expect(source).toMatchObject({ id: "web", enabled: true, destinations: [] });
  expect((await fetch(`${url}/sourceConfig?writeKey=wrong`)).status).toBe(401);
});

test.each([
  [0, "203.0.113.7"],
  [1, "2001:db8::1"],
])("with %i proxy hops the address is %s, whatever the caller claims", async (proxy_hops, server_ip) => {
  const { runtime, status } = await start({ proxy_hops });
  const headers = { "x-write-key": "mobile-key", "x-forwarded-for": "192.0.2.1, 2001:db8::1,203.0.113.7" };
  await status("track", call("1", { context: { ip: "192.0.2.2" } }), headers);
  await loadEvents(runtime);
  expect(await readEvents(runtime)).toMatchObject({ "signalsmith_events.tracks": [{ server_ip }] });
});

test("503 when the events can't be stored", async () => {
  const { runtime, status } = await start();
  await status("batch", { batch: [null] });
  // A file where the log's folder belongs.
  writeFileSync(join(runtime.dir, "bucket/replication=local/type=TrackingEventRecord"), "");
  expect(await status("track", call("1"))).toBe(503);
});

test("it doesn't start without a source", async () => {
  const { exited } = await startFunction("collect", (await testRuntime()).config);
  expect(await exited).toMatchObject({ status: 1, stderr: expect.stringContaining("events.sources") });
});

test("sources and keys change while it runs, and it never goes back to what it can't confirm", async () => {
  const { runtime, status } = await start();
  const as = (key: string, id = "1") => status("track", call(id), { "x-write-key": key });
  const { write_key } = await addSource(runtime, {
    id: "tv",
    redact: { drop: ["traits.email"], ip: "drop" },
  });
  await revokeKey(runtime, "mobile", "mobile-key");
  await eventually(async () => expect(await as("mobile-key")).toBe(401));
  const traits = JSON.stringify({ traits: { email: "private" } }).slice(1, -1);
  const batch = `{"batch":[{"type":"track","userId":"u","messageId":"tv",${traits}},{"type":"page",${traits}},{${traits},}]}`;
  expect(await status("batch", batch, { "x-write-key": write_key })).toBe(200);
  const letters = await collect(listDeadLetters(runtime.lake));
  expect(letters.map(({ code, data }) => [code, atob(data)])).toEqual([
    ["bad_id", '{"batch":[{"type":"page","traits":{}}]}'],
    ["bad_json", ""],
  ]);
  expect(JSON.stringify(letters)).not.toContain("127.0.0.1");
  await loadEvents(runtime);
  const tracks = (await readEvents(runtime))["signalsmith_events.tracks"];
  expect(tracks.find(({ id }) => id === "tv")).toMatchObject({
    write_key_id: "tv",
    traits: {},
    server_ip: null,
  });

  const control = join(runtime.dir, "bucket/replication=local/control");
  writeFileSync(join(control, "streams.json"), "{");
  const late = await startFunction("collect", runtime.config);
  const answer = await fetch(`${late.url}/v1/track?writeKey=mobile-key`, { method: "POST", body: "{}" });
  expect([answer.status, (await answer.json()).code]).toEqual([503, "unavailable"]);
  await eventually(async () => expect([await as(write_key), await as("mobile-key")]).toEqual([503, 503]));
  await restoreStreams(runtime);
  await eventually(async () => expect([await as(write_key), await as("mobile-key")]).toEqual([200, 401]));
});
