// The function as deployed: Pub/Sub's emulator, and loopback servers for the hub, the bucket and Scheduler.
import { afterAll, beforeAll, expect, test } from "vitest";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { Erasures } from "../../../shared/lake/erasure/erasure-list.js";
import { examine } from "../../admin/doctor/outcomes.js";
import { asVersion2, V2_SCHEMA } from "../../support/avsc.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { A, asMessage, B, id, T, update } from "../../support/messages.js";
import { eventually, martsyncProcess, post, startFunction } from "../../support/processes.js";
import { collect, testRuntime } from "../../support/workspace.js";
import { type Emulator, startEmulator } from "../pubsub/emulator.js";
import { type Fate, HUB, type Hub, startHub } from "./hub-server.js";

let emulator: Emulator;
beforeAll(async () => {
  emulator = await startEmulator();
});
afterAll(() => emulator.stop());

async function deployment(hub: Hub) {
  const queue = await emulator.createQueue();
  const subscription = `${queue.subscription}-forward`;
  await emulator.subscriber.createSubscription({ name: subscription, topic: queue.topic });
  const runtime = await testRuntime({
    replication: { documents: ["UserSegment", "UserProfile"], schema: V2_SCHEMA },
    storage: (await startGcsServer()).settings,
    pubsub: { ...emulator.connection, ...queue },
    forward: { subscription, event_hub: HUB },
    drain: { idle_seconds: 0.5, max_messages: 100, ack_deadline_seconds: 60 },
  });
  const { url, output } = await startFunction("forward", runtime.config, { env: hub.env });
  const env = { MARTSYNC_CONFIG: JSON.stringify(runtime.config) };
  return {
    runtime,
    output,
    waiting: () => emulator.takeAll(subscription),
    forWarehouse: () => emulator.takeAll(queue.subscription),
    tick: async () => (await post(url)).status,
    diagnosis: async () => (await examine(runtime)).by.forwarding.status,
    problems: async () => JSON.parse((await martsyncProcess(["status", "--json"], { env })).stdout).problems,
    publish(messages: readonly object[]) {
      const topic = emulator.pubsub.topic(queue.topic);
      return Promise.all(messages.map((each) => topic.publishMessage({ data: asMessage(each).data })));
    },
  };
}

test("every selected operation of nobody erased reaches a hub that throttles and drops connections", async () => {
  const hub = await startHub({ maxBytes: 4096 });
  const fates: Record<number, Fate> = { 3: "busy", 4: "busy", 120: "stored-then-dropped", 200: "detached" };
  hub.fate = (n) => fates[n] ?? "stored";
  const { runtime, publish, tick, waiting, forWarehouse } = await deployment(hub);
  await new Erasures(runtime.lake).add([{ kind: "user_point", id: B }]);
  const wanted = Array.from({ length: 250 }, (_, n) => update("UserSegment", `${id(1000 + n)}:1`));
  const others = [
    update("UserSegment", `${B}:1`),
    update("UserEmail", `${A}:hash`),
    update("UserProfile", `${A}:1:x`, T, { a: "x".repeat(5000) }),
  ];
  await publish([...others, ...wanted.map((each, n) => (n % 2 ? asVersion2(each) : each))]);

  const letters = () => collect(listDeadLetters(runtime.lake));
  const texts = (list: readonly object[]) => new Set(list.map((each) => JSON.stringify(each)));
  await eventually(async () => {
    expect(await tick()).toBe(200);
    expect(texts(hub.operations())).toEqual(texts(wanted));
    expect(await letters()).toMatchObject([
      { code: "too_large", reason: expect.stringMatching(/^not forw/) },
    ]);
  });
  expect(hub.events.filter(({ text, partitionKey }) => !text.includes(`"${partitionKey}:1"`))).toEqual([]);
  expect(await waiting()).toEqual([]);
  expect(await forWarehouse()).toHaveLength(253);
});

test("what the hub doesn't take is not acknowledged, and status and doctor say so until it is mended", async () => {
  const hub = await startHub();
  const { publish, tick, problems, diagnosis, waiting, output } = await deployment(hub);
  const operation = update("UserSegment", `${A}:1`);
  await publish([operation]);
  expect(await diagnosis()).toBe("skipped");
  hub.authorised = false;
  expect([await tick(), await diagnosis()]).toEqual([500, "failed"]);
  expect(await problems()).toMatchObject([
    { part: "forwarding", cause: expect.stringContaining("Send claim") },
  ]);

  // This time the message has been pulled.
  hub.authorised = true;
  hub.fate = () => "forbidden";
  await eventually(async () => expect(await tick()).toBe(500));
  expect([hub.batches, hub.events]).toEqual([1, []]);

  hub.fate = () => "stored";
  await eventually(async () => {
    await tick();
    expect(hub.operations()).toEqual([operation]);
  });
  expect([await problems(), await diagnosis(), await waiting()]).toEqual([[], "passed", []]);
  expect(output.stdout).toContain('"event":"forward_failed"');
});
