import { join } from "node:path";
import { expect, test } from "vitest";
import { queryJson } from "../support/command.js";
import { startGcsServer } from "../support/gcs-server.js";
import { A, pushBody, update } from "../support/messages.js";
import { eventually, post, startFunction } from "../support/processes.js";
import { collect, objectNames, tempDir, testRuntime } from "../support/workspace.js";

const segment = (n: number) => pushBody(update("UserSegment", `${A}:${n}`));
const CLOUD_EVENT = {
  specversion: "1.0",
  id: "1",
  source: "//pubsub.googleapis.com/projects/p/topics/t",
  type: "google.cloud.pubsub.topic.v1.messagePublished",
};
const asHeaders = (event: object) =>
  Object.fromEntries(Object.entries(event).map(([name, value]) => [`ce-${name}`, value]));

function configIn(dir: string, ingest: object = { max_wait_seconds: 0.05 }) {
  return {
    storage: { type: "folder", path: join(dir, "bucket") },
    warehouse: { type: "duckdb", path: join(dir, "warehouse.duckdb") },
    ingest,
  };
}

test("push bodies posted to the running functions end up in the log and in state", async () => {
  const dir = tempDir();
  const [ingest, refresh, merge] = await Promise.all(
    ["ingest", "refresh", "merge"].map((name) => startFunction(name, configIn(dir))),
  );
  const answers = await Promise.all([
    post(ingest.url, segment(1)),
    post(ingest.url, segment(2), asHeaders(CLOUD_EVENT)),
    post(
      ingest.url,
      { ...CLOUD_EVENT, data: segment(3) },
      { "content-type": "application/cloudevents+json" },
    ),
    post(ingest.url, pushBody("not an operation")),
    post(ingest.url, { message: { messageId: "no data" } }),
    post(ingest.url, { hello: 1 }),
    fetch(ingest.url),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([204, 204, 204, 204, 204, 400, 405]);
  // Whatever was acknowledged must already be on disk.
  ingest.child.kill("SIGKILL");

  const finalized = asHeaders({ ...CLOUD_EVENT, type: "google.cloud.storage.object.v1.finalized" });
  const objects = await collect((await testRuntime({}, dir)).lake.storage.list(""));
  const refreshed = await Promise.all(
    objects.slice(0, 2).map((object) => post(refresh.url, object, finalized)),
  );
  expect(refreshed.map(({ status }) => status)).toEqual([204, 204]);

  const merged = await post(merge.url);
  expect([merged.status, (await merged.json()).complete]).toEqual([200, true]);
  expect(
    await queryJson(dir, "SELECT list(segment_id ORDER BY segment_id) AS ids FROM user_segment"),
  ).toEqual([{ ids: ["1", "2", "3"] }]);
});

/** Leaves `ingest` holding one request: of three, two make a batch. On SIGUSR2 it runs `onSignal`. */
async function holdOne(onSignal = "") {
  const dir = tempDir();
  const script = encodeURIComponent(`process.on("SIGUSR2", () => { ${onSignal} })`);
  // Under NODE_ENV=test, Express keeps quiet about bodies that it can't parse.
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${script}`, NODE_ENV: "development" };
  const ingest = await startFunction("ingest", configIn(dir, { max_wait_seconds: 540, max_messages: 2 }), {
    env,
  });
  const answered: number[] = [];
  const posts = [1, 2, 3].map((n) =>
    post(ingest.url, segment(n)).then(({ status }) => answered.push(status)),
  );
  await eventually(() => expect(answered).toHaveLength(2));
  return { ...ingest, dir, answers: () => Promise.all(posts).then(() => answered) };
}

test.each([
  ["SIGTERM", "SIGTERM", 0],
  ["an uncaught exception", "SIGUSR2", 1],
] as const)("after %s, what is held is written and answered", async (_, signal, status) => {
  const ingest = await holdOne("throw new Error()");
  ingest.child.kill(signal);
  expect([await ingest.answers(), (await ingest.exited).status]).toEqual([[204, 204, 204], status]);
  expect(await objectNames(await testRuntime({}, ingest.dir))).toHaveLength(2);
});

test("a stray rejection and a broken body are logged without their content, and end nothing", async () => {
  const ingest = await holdOne("Promise.reject(new Error('bad value: ' + 'private'.toUpperCase()))");
  ingest.child.kill("SIGUSR2");
  await eventually(() => expect(ingest.output.stdout).toContain("a rejection went unhandled"));
  expect((await post(ingest.url, '{"a": PRIVATE}', {})).status).toBe(400);
  await eventually(() => expect(ingest.output.stdout).toContain("SyntaxError"));
  expect((await post(ingest.url, segment(4))).status).toBe(204);
  expect(await ingest.answers()).toEqual([204, 204, 204]);
  expect(ingest.output.stdout + ingest.output.stderr).not.toContain("PRIVATE");
});

test("a function whose log can't be written stores what it holds, and exits", async () => {
  const ingest = await holdOne("Promise.reject(new Error('to be logged'))");
  ingest.child.stdout.destroy();
  ingest.child.kill("SIGUSR2");
  expect(await ingest.answers()).toEqual([204, 204, 204]);
  expect((await ingest.exited).status).toBe(1);
});

test("a request whose sender has gone spoils nothing for its batch", async () => {
  const gcs = await startGcsServer();
  const ingest = await startFunction("ingest", {
    ...configIn(tempDir(), { max_wait_seconds: 540, max_messages: 2 }),
    storage: gcs.settings,
  });
  const leaving = new AbortController();
  gcs.fault = () => void leaving.abort();
  const gone = fetch(ingest.url, {
    method: "POST",
    body: JSON.stringify(segment(1)),
    signal: leaving.signal,
  });
  const outcomes = await Promise.allSettled([gone, post(ingest.url, segment(2))]);
  expect(outcomes).toMatchObject([{ status: "rejected" }, { value: { status: 204 } }]);

  gcs.objects.clear();
  gcs.fault = () => ({ answer: 403 });
  const refused = await Promise.all([3, 4].map((n) => post(ingest.url, segment(n))));
  expect([refused.map(({ status }) => status), gcs.objects.size]).toEqual([[503, 503], 0]);
});

test.each([
  ["an unknown key", { injest: {} }, {}, "injest: no such key"],
  ["a folder on Cloud Run", {}, { K_SERVICE: "ingest" }, "can't be folder on Cloud Run"],
])("%s stops a function at start", async (_, more, env, message) => {
  const { exited } = await startFunction("ingest", { ...configIn(tempDir()), ...more }, { env });
  expect(await exited).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
