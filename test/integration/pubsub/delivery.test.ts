import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { readLogFile } from "../../../shared/lake/log-reader.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { V2_SCHEMA } from "../../support/avsc.js";
import { queryJson } from "../../support/command.js";
import { type GcsServer, startGcsServer } from "../../support/gcs-server.js";
import { eventually, freePort, post, startFunction } from "../../support/processes.js";
import { collect, objectNames, type TestRuntime, tempDir, testRuntime } from "../../support/workspace.js";
import { type Emulator, startEmulator } from "./emulator.js";
import { startRelay } from "./relay.js";
import { faultOf, publish, range, tick, version1, version2 } from "./traffic.js";

let emulator: Emulator;
beforeAll(async () => {
  emulator = await startEmulator();
});
afterAll(() => emulator.stop());

/** Each failed batch waits out a deadline before it comes again, so this takes many rounds. */
const inTheEnd = (check: () => Promise<void>) => vi.waitFor(check, { timeout: 400_000, interval: 1000 });

async function deployment(pubsub: object, more = {}) {
  const [gcs, dir] = [await startGcsServer({ pageSize: 5 }), tempDir()];
  const config = {
    storage: gcs.settings,
    warehouse: { type: "duckdb", path: `${dir}/warehouse.duckdb` },
    pubsub: { ...emulator.connection, ...pubsub },
    ingest: { max_messages: 10, max_wait_seconds: 0.05 },
    drain: { idle_seconds: 1, ack_deadline_seconds: 10, max_messages: 100 },
    ...more,
  };
  return { gcs, dir, config, runtime: await testRuntime(config, dir) };
}

async function loggedIds(runtime: TestRuntime) {
  const ids = new Set<number>();
  for (const name of await objectNames(runtime, runtime.lake.layout.logPrefix(userSegment))) {
    const blocks = await collect(readLogFile(runtime.lake.storage, userSegment, name));
    for (const record of blocks.flat()) ids.add(Number(record.segment_id));
  }
  return [...ids].sort((a, b) => a - b);
}

async function stateIds({ dir, config }: { dir: string; config: object }) {
  expect((await post((await startFunction("merge", config)).url)).status).toBe(200);
  const rows = await queryJson(dir, "SELECT segment_id FROM user_segment ORDER BY segment_id");
  return rows.map(({ segment_id }) => Number(segment_id));
}

const entriesOf = ({ output }: { output: { stdout: string } }, event: string) =>
  output.stdout
    .split("\n")
    .slice(0, -1)
    .filter((line) => line.includes(`"event":"${event}"`))
    .map((line) => JSON.parse(line));

const FAULTY_UPLOADS = 16;

/** Uploads fail as `faultOf` says. At the fourth, the function is killed and the upload is lost. */
function sabotage(gcs: GcsServer, kill: () => void) {
  const met = new Set<string>();
  let uploads = 0;
  gcs.fault = ({ kind }) => {
    if (kind !== "upload") return undefined;
    if (++uploads === 4) {
      kill();
      return { answer: "hang" };
    }
    // Once the kinds of fault have been met the bucket recovers, or the rounds could go on for minutes.
    const fault = uploads > FAULTY_UPLOADS && met.size >= 4 ? undefined : faultOf(uploads);
    if (fault) met.add(JSON.stringify(fault));
    return fault;
  };
  return met;
}

/** Version 1 on a plain topic, and Version 2 on one whose schema only Pub/Sub knows. */
async function bothVersions(name: string, subscription: object) {
  const schema = await emulator.pubsub.createSchema(name, "AVRO", JSON.stringify(V2_SCHEMA));
  const schemaSettings = { schema: await schema.getName(), encoding: "BINARY" };
  const plain = await emulator.createQueue({ subscription });
  const typed = await emulator.createQueue({ subscription, topic: { schemaSettings } });
  return {
    pubsub: { ...typed, events_topic: plain.topic, events_subscription: plain.subscription },
    async send(count: number) {
      await publish(emulator, plain.topic, [...range(0, count / 2).map(version1), Buffer.from("{broken")]);
      await publish(
        emulator,
        typed.topic,
        range(count / 2, count).map((n) => version2(n)),
      );
    },
  };
}

async function letterTexts(runtime: TestRuntime) {
  const letters = await collect(listDeadLetters(runtime.lake));
  return [...new Set(letters.map(({ data }) => Buffer.from(data, "base64").toString()))];
}

test("by push, both versions reach state though uploads fail and ingest is killed mid-batch", async () => {
  const port = await freePort();
  const pushConfig = { pushEndpoint: `http://127.0.0.1:${port}/` };
  const queues = await bothVersions("pushed", { pushConfig, ackDeadlineSeconds: 10 });
  const deployed = await deployment(queues.pubsub);
  const first = await startFunction("ingest", deployed.config, { port });
  const met = sabotage(deployed.gcs, () => first.child.kill("SIGKILL"));
  await queues.send(200);
  await first.exited;
  await startFunction("ingest", deployed.config, { port });

  await inTheEnd(async () => {
    expect(await loggedIds(deployed.runtime)).toHaveLength(200);
    expect(await letterTexts(deployed.runtime)).toEqual(["{broken"]);
  });
  expect(met.size).toBeGreaterThanOrEqual(4);
  deployed.gcs.fault = () => undefined;
  expect(await stateIds(deployed)).toEqual(range(0, 200));
});

test("by pull, both versions reach state though uploads fail and drain is killed mid-batch", async () => {
  const queues = await bothVersions("pulled", { ackDeadlineSeconds: 10 });
  const endpoint = await startRelay(emulator.connection.endpoint);
  const deployed = await deployment({ ...queues.pubsub, endpoint });
  await queues.send(2000);
  const first = await startFunction("drain", deployed.config);
  const met = sabotage(deployed.gcs, () => first.child.kill("SIGKILL"));
  while (!first.child.killed)
    await tick(first.url).catch((error) => expect(first.child.killed, error).toBe(true));

  const sideBySide = await Promise.all([1, 2].map(() => startFunction("drain", deployed.config)));
  await inTheEnd(async () => {
    await Promise.all(sideBySide.map(({ url }) => tick(url)));
    expect(await loggedIds(deployed.runtime)).toHaveLength(2000);
    expect(await letterTexts(deployed.runtime)).toEqual(["{broken"]);
  });
  expect(met.size).toBeGreaterThanOrEqual(4);
  deployed.gcs.fault = () => undefined;
  expect(await stateIds(deployed)).toEqual(range(0, 2000));
});

test("SIGTERM ends a drain in good order", async () => {
  const queue = await emulator.createQueue();
  const limits = { idle_seconds: 400, max_messages: 100 };
  const { config, runtime } = await deployment(queue, { drain: limits });
  await publish(emulator, queue.topic, range(0, 150).map(version1));
  const drain = await startFunction("drain", config);
  const ticked = tick(drain.url);
  await eventually(() => expect(entriesOf(drain, "batch_committed")).toHaveLength(1));
  drain.child.kill("SIGTERM");
  expect([(await ticked).status, (await drain.exited).status]).toEqual([204, 0]);
  const [{ outcome, received }] = entriesOf(drain, "drain_finished");
  expect(outcome).toBe("unfinished");
  expect(await loggedIds(runtime)).toHaveLength(received);
});

test("under push, drain keeps what Pub/Sub gave up on, as it was published, and pulls nothing else", async () => {
  const dead = await emulator.createQueue();
  const deadLetterPolicy = { deadLetterTopic: dead.topic, maxDeliveryAttempts: 5 };
  const queue = await emulator.createQueue({ subscription: { deadLetterPolicy } });
  const witness = `${dead.subscription}-witness`;
  await emulator.subscriber.createSubscription({ name: witness, topic: dead.topic });
  const { subscription } = queue;
  await publish(emulator, queue.topic, [version2(1)], { doc_type: "UserSegment" });
  await emulator.refuseUntilForwarded(subscription, witness);
  await publish(emulator, queue.topic, [version1(2)]);

  const push = { endpoint: "http://127.0.0.1/", service_account: "push" };
  const { gcs, config, runtime } = await deployment({
    ...queue,
    push,
    dead_letter_subscription: dead.subscription,
  });
  const drain = await startFunction("drain", config);
  gcs.fault = () => ({ answer: 403 });
  await eventually(async () => expect((await tick(drain.url)).status).toBe(500));
  gcs.fault = () => undefined;
  await eventually(async () => {
    await tick(drain.url);
    expect(await letterTexts(runtime)).toHaveLength(1);
  });
  const [letter] = await collect(listDeadLetters(runtime.lake));
  expect(letter).toMatchObject({ code: "undelivered", data: version2(1).toString("base64") });
  expect(letter.attributes).toEqual({ doc_type: "UserSegment" });
  expect(await emulator.takeAll(subscription)).toMatchObject([{ data: version1(2) }]);
});
