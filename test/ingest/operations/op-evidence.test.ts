import { expect, test, vi } from "vitest";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { DrainWriter } from "../../../shared/ingest/drain/drain-writer.js";
import { ForwardBatch, prepareForwarding } from "../../../shared/ingest/forward/forward-batch.js";
import { ingestStream } from "../../../shared/ingest/ingest-stream.js";
import { parseOperationSchema } from "../../../shared/model/messages/version-2.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { asVersion2, V2_SCHEMA } from "../../support/avsc.js";
import { A, asMessage, B, remove, T, update } from "../../support/messages.js";
import { ingest, objectNames, query, testRuntime } from "../../support/workspace.js";

const withOps = (symbols: string[]) => ({
  ...V2_SCHEMA,
  fields: V2_SCHEMA.fields.map((field) =>
    field.name === "op" ? { name: "op", type: { type: "enum", name: "Op", symbols } } : field,
  ),
});
const [USUAL, OTHER] = [withOps(["UPDATE", "DELETE"]), withOps(["DELETE", "UPDATE"])];
const OPERATIONS = [
  remove("UserProfile", `${B}:1`),
  update("UserProfile", `${A}:1`, T, { name: "x" }),
  { ...remove("UserProfile", `${B}:2`), value: { name: "y" } },
];
const [DELETE, UPDATE, DELETE_WITH_VALUE] = OPERATIONS.map((message) => asVersion2(message, USUAL));
/** As a platform writes them whose symbols really are in the other order. */
const [OTHER_DELETE, OTHER_UPDATE] = OPERATIONS.map((message) => asVersion2(message, OTHER));
const reading = (schema: object, dir?: string) =>
  testRuntime({ replication: { documents: ["UserProfile"], schema } }, dir);

test("reversed op symbols store nothing, whatever comes first, and the right ones then store all", async () => {
  const wrong = await reading(OTHER);
  await expect(ingest(wrong, [DELETE])).rejects.toThrow("no UPDATE with a value has yet shown");
  await expect(ingest(wrong, [DELETE, UPDATE])).rejects.toThrow("op enum must be reversed");
  expect(await objectNames(wrong, `${wrong.lake.layout.root}type=`)).toEqual([]);

  const right = await reading(USUAL, wrong.dir);
  await ingest(right, [DELETE_WITH_VALUE, DELETE, UPDATE]);
  await merge(right);
  expect(await query(right, "SELECT user_point_id FROM user_profile")).toEqual([{ user_point_id: A }]);
});

test("the vendor's order and a topic's schema need no proof, and are stopped by a contradiction", async () => {
  const usual = await reading(USUAL);
  expect(await ingest(usual, [DELETE])).toMatchObject({ written: 1 });
  await expect(ingest(usual, [OTHER_UPDATE])).rejects.toThrow("op enum must be reversed");

  const schema = parseOperationSchema(JSON.stringify(OTHER));
  const fromTopic = async (data: Buffer) =>
    ingestStream(await createIntake(usual), [[{ ...asMessage(data), schema }]]);
  expect(await fromTopic(OTHER_DELETE)).toMatchObject({ written: 1 });
  await expect(fromTopic(UPDATE)).rejects.toThrow("op enum must be reversed");
});

test("the proof outlasts its process, and holds for that order alone", async () => {
  const runtime = await reading(OTHER);
  await ingest(runtime, [OTHER_UPDATE]);
  expect(await ingest(runtime, [OTHER_DELETE])).toMatchObject({ written: 1 });
  await expect(ingest(await reading(USUAL, runtime.dir), [OTHER_UPDATE])).rejects.toThrow("not stored");
});

test("a drain hands back what it can't vouch for, and reads on to the proof", async () => {
  const runtime = await reading(OTHER);
  const [acknowledge, handBack, onBroken] = [vi.fn(async () => {}), vi.fn(async () => {}), vi.fn()];
  const writer = new DrainWriter({
    intake: await createIntake(runtime),
    prepare: (message) => message,
    limits: runtime.config.drain,
    acknowledger: { acknowledge, handBack },
    onBroken,
  });
  for (const [ackId, data] of Object.entries({
    early: OTHER_DELETE,
    proof: OTHER_UPDATE,
    again: OTHER_DELETE,
  })) {
    await writer.take([{ ackId, message: asMessage(data) }]);
    await writer.finish();
  }
  expect([handBack, acknowledge, onBroken].map(({ mock }) => mock.calls.flat(2))).toEqual([
    ["early"],
    ["proof", "again"],
    [],
  ]);
});

test("reversed op symbols send nothing to a hub", async () => {
  const send = vi.fn();
  const batch = new ForwardBatch(await prepareForwarding(await reading(OTHER)), { send });
  batch.add(asMessage(UPDATE));
  await expect(batch.commit()).rejects.toThrow("op enum must be reversed");
  expect(send).not.toHaveBeenCalled();
});
