// The command on a deployment: Pub/Sub's emulator, and loopback servers for Scheduler and the bucket.
import { afterAll, beforeAll, expect, test } from "vitest";
import { openService } from "../../../shared/connectors/pubsub/client.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { startScheduler } from "../../connectors/scheduler/server.js";
import { asVersion2, V2_SCHEMA } from "../../support/avsc.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { A, B, HOUR, iso, link, NOW, T, update } from "../../support/messages.js";
import { eventually, freePort, martsyncProcess, startFunction } from "../../support/processes.js";
import { ingest, objectNames, query, testRuntime } from "../../support/workspace.js";
import { canonical, readState } from "../../tables/state/histories.js";
import { type Emulator, startEmulator } from "../pubsub/emulator.js";

let emulator: Emulator;
beforeAll(async () => {
  emulator = await startEmulator();
});
afterAll(() => emulator.stop());

const replication = { documents: ["UserProfile", "UserPointParent"] };
const PROFILE = update("UserProfile", `${A}:-4503599627370497:a`, T, '{"n": 9007199254740993}');

async function deployment(pubsub: object, settings = {}) {
  const runtime = await testRuntime({
    replication,
    storage: (await startGcsServer()).settings,
    pubsub: { ...emulator.connection, ...pubsub },
    ingest: { max_wait_seconds: 0.1 },
    drain: { idle_seconds: 2 },
    ...settings,
  });
  const env = { MARTSYNC_CONFIG: JSON.stringify(runtime.config) };
  async function run(args: string[], input?: string) {
    const result = await martsyncProcess([...args, "--json", "--now", iso(NOW)], { env, input });
    return { exit: result.status, stderr: result.stderr, ...JSON.parse(result.stdout || "{}") };
  }
  return { runtime, run };
}

async function topicWithSchema(id: string, encoding: string) {
  const schemas = await openService(emulator.connection, "SchemaServiceClient");
  const schema = { type: "AVRO" as const, definition: JSON.stringify(V2_SCHEMA) };
  const [{ name }] = await schemas.createSchema({ parent: "projects/test-project", schemaId: id, schema });
  await schemas.close();
  return emulator.createQueue({ topic: { schemaSettings: { schema: name, encoding } } });
}

test("it starts PAUSED, delivers its backlog once activated, and holds messages again when paused", async () => {
  const [port, scheduler] = [await freePort(), await startScheduler()];
  const queue = await emulator.createQueue({
    subscription: { messageRetentionDuration: { seconds: 2 * 86_400 } },
  });
  const events = await emulator.createQueue();
  const push = { endpoint: `http://127.0.0.1:${port}/`, service_account: "push@example.com" };
  const { runtime, run } = await deployment(
    { ...queue, push, events_topic: events.topic, events_subscription: events.subscription },
    { scheduler: scheduler.settings },
  );
  await startFunction("ingest", runtime.config, { port });
  const files = () => objectNames(runtime, "replication=local/type=");

  expect(await run(["publish", "-"], JSON.stringify(PROFILE))).toMatchObject({
    exit: 0,
    sent: 1,
    version: 1,
  });
  expect(await run(["status"])).toMatchObject({ exit: 0, status: "PAUSED" });
  expect(await files()).toEqual([]);
  expect(await run(["activate"])).toMatchObject({
    exit: 0,
    status: "ACTIVE",
    warnings: [expect.stringContaining("no Version 2 schema")],
  });
  await eventually(async () => expect(await files()).toHaveLength(1));

  await emulator.subscriber.modifyPushConfig({ subscription: events.subscription, pushConfig: {} });
  expect(await run(["status"])).toMatchObject({
    exit: 3,
    problems: [{ cause: expect.stringContaining(`stopped: ${events.subscription}`) }],
  });
  expect(await run(["pause"])).toMatchObject({
    exit: 0,
    status: "PAUSED",
    backlog_kept_until: iso(NOW + 48 * HOUR),
  });
  await run(["publish", "-"], JSON.stringify(update("UserPoint", B)));
  const waiting = await emulator.takeAll(queue.subscription);
  expect(waiting.map(({ attributes }) => attributes.doc_type)).toContain("UserPoint");
  expect(await files()).toHaveLength(1);
});

test("activate names a subscription that is missing, and one on another topic", async () => {
  const [queue, other] = [await emulator.createQueue(), await emulator.createQueue()];
  const missing = `${queue.subscription}-missing`;
  const { run } = await deployment({
    ...queue,
    subscription: other.subscription,
    dead_letter_subscription: missing,
  });
  expect(await run(["activate"])).toMatchObject({
    exit: 1,
    checks_passed: false,
    problems: [
      { part: other.subscription, cause: `its topic is ${other.topic}, not ${queue.topic}` },
      { part: missing, fix: expect.stringContaining("terraform apply") },
    ],
  });
});

test("replay takes what Pub/Sub gave up on, and reads it by the topic's schema", async () => {
  const dead = await emulator.createQueue();
  const witness = `${dead.subscription}-witness`;
  await emulator.subscriber.createSubscription({ name: witness, topic: dead.topic });
  const { topic } = await topicWithSchema("replayed", "BINARY");
  const subscription = `${dead.subscription}-source`;
  const deadLetterPolicy = { deadLetterTopic: dead.topic, maxDeliveryAttempts: 5 };
  await emulator.subscriber.createSubscription({ name: subscription, topic, deadLetterPolicy });
  await emulator.pubsub.topic(topic).publishMessage({ data: asVersion2(PROFILE) });
  await emulator.refuseUntilForwarded(subscription, witness);

  const { runtime, run } = await deployment({
    topic,
    subscription,
    dead_letter_subscription: dead.subscription,
  });
  expect(await run(["dead-letters", "replay"])).toMatchObject({ exit: 0, received: 1, written: 1 });
  expect(await objectNames(runtime, runtime.lake.layout.deadLetters)).toEqual([]);
  await merge(runtime);
  expect(await query(runtime, "SELECT data FROM user_profile_log")).toEqual([{ data: PROFILE.value }]);
});

test.each(["BINARY", "JSON"])("a sync to a topic with a %s schema gives the same state", async (encoding) => {
  const queue = await topicWithSchema(`synced-${encoding}`, encoding);
  const { runtime, run } = await deployment(await emulator.createQueue());
  await ingest(runtime, [PROFILE, link(A, B), update("UserProfile", `${B}:1`, T, null)]);
  await merge(runtime);
  const args = ["sync", "--topic", queue.topic];
  expect(await run(args)).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/3 messages in all.*--yes/s),
  });
  expect(await run([...args, "--yes"])).toMatchObject({ exit: 0, sent: 3, version: 2 });

  const copy = await testRuntime({ replication: { ...replication, schema: V2_SCHEMA } });
  const sent = await emulator.takeAll(queue.subscription);
  expect(sent.map(({ attributes }) => attributes.doc_type).sort()).toEqual([
    "UserPointParent",
    "UserProfile",
    "UserProfile",
  ]);
  await ingest(
    copy,
    sent.map(({ data }) => data),
  );
  await merge(copy);
  expect(canonical(await readState(copy))).toEqual(canonical(await readState(runtime)));
});
