import { expect, test } from "vitest";
import { checkForwarding } from "../../../shared/admin/status/forwarding-check.js";
import type { HubEvent } from "../../../shared/connectors/event-hubs/producer.js";
import { ForwardBatch, prepareForwarding } from "../../../shared/ingest/forward/forward-batch.js";
import { recordRun } from "../../../shared/ingest/forward/last-run.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { Erasures } from "../../../shared/lake/erasure/erasure-list.js";
import { asVersion2, V2_SCHEMA } from "../../support/avsc.js";
import { A, asMessage, B, C, HOUR, link, NOW, remove, T, update } from "../../support/messages.js";
import { collect, testRuntime } from "../../support/workspace.js";

async function forwarder(replication = {}) {
  const runtime = await testRuntime({ replication: { schema: V2_SCHEMA, ...replication } });
  const sent: HubEvent[] = [];
  const hub = {
    async send<Event extends HubEvent>(events: readonly Event[]) {
      sent.push(...events);
      return [] as Event[];
    },
  };
  const forwarding = await prepareForwarding(runtime);
  return {
    runtime,
    hub,
    sent,
    operations: () => sent.map(({ data }) => JSON.parse(data.toString())),
    letters: () => collect(listDeadLetters(runtime.lake)),
    async forward(messages: readonly (object | string)[]) {
      const batch = new ForwardBatch(forwarding, hub);
      for (const message of messages) batch.add(asMessage(message));
      await batch.commit();
      return batch.counts;
    },
  };
}

test("Version 2 becomes the Version 1 of the same operation", async () => {
  const { forward, sent, operations } = await forwarder();
  const same = [update("UserProfile", `${A}:1:x`, T, { name: "Zoë" }), link(B, A), remove("UserPoint", C)];
  const exact = '{\n  "n": 12345678901234567890 }';
  await forward([
    ...same.map((message) => asVersion2(message)),
    asVersion2(update("UserPoint", A, T * 1000, "")),
    asVersion2(update("UserProfile", `${A}:1:x`, T, exact)),
  ]);
  expect(operations().slice(0, 4)).toEqual([...same, update("UserPoint", A)]);
  expect(sent[4]?.data.toString()).toContain(`"value":${exact}}`);
  expect(sent.map(({ partitionKey }) => partitionKey)).toEqual([A, B, C, A, A]);
});

test("a selection keeps user points and their merges, and only no selection keeps an unknown type", async () => {
  const kept = [update("UserSegment", `${A}:1`), remove("UserPoint", A), link(B, A)];
  const others = [update("UserProfile", `${A}:1:x`), update("UserWish", `${A}:1`)];
  const [some, all] = [await forwarder({ documents: ["UserSegment"] }), await forwarder()];
  expect(await some.forward([...kept, ...others])).toMatchObject({ received: 5, written: 3, filtered: 2 });
  expect(some.operations()).toEqual(kept);
  await all.forward(others);
  expect(all.operations()).toEqual(others);
});

test("nothing of someone erased meanwhile is sent or kept, however flawed, and a merge with them is noted", async () => {
  const { runtime, forward, operations, letters } = await forwarder();
  await forward([update("UserPoint", B)]);
  await new Erasures(runtime.lake).add([{ kind: "user_point", id: A }]);
  const counts = await forward([
    asVersion2(update("UserSegment", `${A}:1`)),
    link(C, A),
    update("UserWish", `${A.toUpperCase()}:1`),
    `{"doc_id":"${A}`,
  ]);
  expect(counts).toEqual({ received: 4, written: 0, filtered: 4, dead_letters: 0 });
  expect(operations()).toEqual([update("UserPoint", B)]);
  expect(await letters()).toMatchObject([{ code: "merged_with_erased", data: btoa(C) }]);
});

test("nothing is sent while the erasure list is damaged", async () => {
  const { runtime, forward, sent } = await forwarder();
  await runtime.lake.storage.create(runtime.lake.layout.control("erased.json"), Buffer.from("{"));
  await expect(forward([update("UserPoint", A)])).rejects.toThrow("damaged");
  expect(sent).toEqual([]);
});

test("what can't be converted is a dead letter, but only once the hub has the rest", async () => {
  const { forward, hub, letters } = await forwarder();
  const garbled = asVersion2({ ...update("UserPoint", A), ctx_id: B } as never);
  const messages = [update("UserPoint", A), "{", update("UserPoint", "nobody"), garbled];
  const { send } = hub;
  hub.send = () => Promise.reject(new Error("down"));
  await expect(forward(messages)).rejects.toThrow("down");
  hub.send = send;
  expect(await forward(messages)).toEqual({ received: 4, written: 1, filtered: 0, dead_letters: 3 });
  expect((await letters()).map(({ code }) => code)).toEqual(["bad_json", "bad_id", "schema_mismatch"]);
});

const pubsub = { project_id: "p", topic: "projects/p/topics/t", subscription: "projects/p/subscriptions/s" };

test("the warehouse's subscription can't be forwarded from", async () => {
  const forward = { subscription: pubsub.subscription, event_hub: "hub" };
  await expect(testRuntime({ pubsub, forward })).rejects.toThrow("a subscription of its own");
});

test("status tells of a failure, a long backlog and silence", async () => {
  const forward = { subscription: "projects/p/subscriptions/f", event_hub: "hub" };
  const runtime = await testRuntime({ pubsub, forward });
  const at = (hours: number) => checkForwarding({ ...runtime, wallClock: () => NOW + hours * HOUR });
  const ran = (hours: number, outcome, cause?: string) =>
    recordRun(runtime.lake, NOW + hours * HOUR, { outcome, cause });
  expect(await at(0)).toEqual({ warnings: ["forwarding to hub has not run yet"] });
  await ran(0, "failed", "busy");
  await ran(0.1, "failed", "gone");
  expect((await at(1)).problems?.[0]?.cause).toBe(
    "forwarding to hub has failed since 2026-07-01T12:00:00.000Z: gone",
  );
  await ran(0.2, "unfinished");
  expect(await at(1)).toEqual({});
  await ran(2, "unfinished");
  expect((await at(2)).warnings?.[0]).toContain("a backlog since 2026-07-01T12:12");
  await ran(2.1, "empty");
  expect(await at(3)).toEqual({});
  expect((await at(4)).warnings?.[0]).toContain("no run since 2026-07-01T14:06");
});
