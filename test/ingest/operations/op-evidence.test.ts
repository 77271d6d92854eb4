import { expect, test, vi } from "vitest";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { DrainWriter } from "../../../shared/ingest/drain/drain-writer.js";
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
const [RIGHT, REVERSED] = [withOps(["UPDATE", "DELETE"]), withOps(["DELETE", "UPDATE"])];
const [DELETE, UPDATE, DELETE_WITH_VALUE] = [
  remove("UserProfile", `${B}:1`),
  update("UserProfile", `${A}:1`, T, { name: "x" }),
  { ...remove("UserProfile", `${B}:2`), value: { name: "y" } },
].map((message) => asVersion2(message, RIGHT));
const reading = (schema: object, dir?: string) =>
  testRuntime({ replication: { documents: ["UserProfile"], schema } }, dir);

test("reversed op symbols store nothing, whatever comes first, and the right ones then store all", async () => {
  const wrong = await reading(REVERSED);
  await expect(ingest(wrong, [DELETE])).rejects.toThrow("no UPDATE with a value has yet shown");
  await expect(ingest(wrong, [DELETE, UPDATE])).rejects.toThrow("op enum must be reversed");
  expect(await objectNames(wrong, `${wrong.lake.layout.root}type=`)).toEqual([]);

  const right = await reading(RIGHT, wrong.dir);
  await ingest(right, [DELETE_WITH_VALUE, DELETE, UPDATE]);
  await merge(right);
  expect(await query(right, "SELECT user_point_id FROM user_profile")).toEqual([{ user_point_id: A }]);
});

test("the proof outlasts its process, and holds for that order alone", async () => {
  const right = await reading(RIGHT);
  await ingest(right, [UPDATE]);
  expect(await ingest(right, [DELETE, DELETE_WITH_VALUE])).toMatchObject({ written: 2 });
  await expect(ingest(await reading(REVERSED, right.dir), [DELETE])).rejects.toThrow("not stored");
});

test("a drain hands back what it can't vouch for, and reads on to the proof", async () => {
  const runtime = await reading(RIGHT);
  const [acknowledge, handBack, onBroken] = [vi.fn(async () => {}), vi.fn(async () => {}), vi.fn()];
  const writer = new DrainWriter({
    intake: await createIntake(runtime),
    prepare: (message) => message,
    limits: runtime.config.drain,
    acknowledger: { acknowledge, handBack },
    onBroken,
  });
  for (const [ackId, data] of Object.entries({ early: DELETE, proof: UPDATE, again: DELETE })) {
    await writer.take([{ ackId, message: asMessage(data) }]);
    await writer.finish();
  }
  expect([handBack, acknowledge, onBroken].map(({ mock }) => mock.calls.flat(2))).toEqual([
    ["early"],
    ["proof", "again"],
    [],
  ]);
});
