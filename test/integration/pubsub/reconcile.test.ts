import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { reconcile } from "../../../shared/admin/reconcile/reconcile.js";
import { segment, synchronise } from "../../admin/reconcile/checks.js";
import { inMemory } from "../../admin/reconcile/in-memory.js";
import { A, B, HOUR, link } from "../../support/messages.js";
import { freePort } from "../../support/processes.js";
import { type Emulator, startEmulator } from "./emulator.js";
import { publish, range, version1 } from "./traffic.js";

let emulator: Emulator;
beforeAll(async () => {
  emulator = await startEmulator();
});
afterAll(() => emulator.stop());

test("it refuses while a message waits, and leaves that message in the subscription", async () => {
  const queue = await emulator.createQueue();
  const runtime = await inMemory(["UserSegment"], { pubsub: { ...emulator.connection, ...queue } });
  const all = range(0, 10).map((n) => segment(B, n));
  const since = await synchronise(runtime, [link(B, A), ...all], all.slice(1));
  await publish(emulator, queue.topic, [version1(0)]);
  await expect(reconcile(runtime, { since })).rejects.toThrow(
    `${queue.subscription} still has messages waiting`,
  );
  expect(await emulator.takeAll(queue.subscription)).toHaveLength(1);
  expect(await reconcile(runtime, { since })).toMatchObject({ run: 1, backlog: "none", objections: [] });
});

/** A replication whose subscription pushes or is pulled, and a Cloud Monitoring that says `metric`: an age in seconds, a status, or nothing. */
async function monitored(delivery: "push" | "pull", rows: number) {
  const endpoint = `http://127.0.0.1:${await freePort()}/`;
  const push = delivery === "push" ? { endpoint, service_account: "push@example.com" } : undefined;
  const queue = await emulator.createQueue({
    subscription: push && { pushConfig: { pushEndpoint: endpoint } },
  });
  const metric: { age?: number; status: number } = { age: 0, status: 200 };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const asked =
      pathname === `/monitoring/v3/projects/${queue.subscription.split("/")[1]}/timeSeries` &&
      searchParams.has("interval.endTime") &&
      searchParams.get("filter") ===
        `metric.type = "pubsub.googleapis.com/subscription/oldest_unacked_message_age" AND resource.labels.subscription_id = "${queue.subscription.split("/")[3]}"`;
    const points = [metric.age, 9999].map((age) => ({ value: { int64Value: String(age) } }));
    response.writeHead(metric.status, { "content-type": "application/json" });
    response.end(JSON.stringify(asked && metric.age !== undefined ? { timeSeries: [{ points }] } : {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const monitoring_endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const pubsub = { ...emulator.connection, ...queue, push, monitoring_endpoint };
  const runtime = await inMemory(["UserSegment"], { pubsub });
  const all = range(0, rows).map((n) => segment(B, n));
  return { runtime, queue, metric, since: await synchronise(runtime, all, all.slice(1)) };
}

test("under push it refuses unless Cloud Monitoring shows that no message has waited unusually long", async () => {
  const { runtime, metric, since } = await monitored("push", 10);
  for (const [age, status, objection] of [
    [600, 200, "still has messages waiting"],
    [undefined, 200, "can't be seen"],
    [0, 403, "can't be seen"],
    [0, 400, "could not read the backlog"],
  ]) {
    Object.assign(metric, { age, status });
    await expect(reconcile(runtime, { since })).rejects.toThrow(objection);
  }
  Object.assign(metric, { age: 30, status: 200 });
  expect(await reconcile(runtime, { since })).toMatchObject({ run: 1, backlog: "none", objections: [] });
});

test("under pull, live traffic that waits for the next drain needs no --force", async () => {
  const { runtime, queue, metric, since } = await monitored("pull", 10);
  await publish(emulator, queue.topic, [version1(0)]);
  for (const age of [3600, undefined]) {
    metric.age = age;
    await expect(reconcile(runtime, { since })).rejects.toThrow("still has messages waiting");
  }
  metric.age = 600;
  expect(await reconcile(runtime, { since })).toMatchObject({ run: 1, backlog: "none", objections: [] });
});

test("it refuses while rows are still being sent for the first time, though push keeps up with them", async () => {
  const { runtime, since } = await monitored("push", 200);
  const after = (millis: number) => reconcile({ ...runtime, wallClock: () => since + millis }, { since });
  await expect(after(HOUR + 10 * 60_000)).rejects.toThrow("may not have ended: 199 rows of user_segment");
  expect(await after(HOUR + 20 * 60_000)).toMatchObject({ run: 1, objections: [] });
});
