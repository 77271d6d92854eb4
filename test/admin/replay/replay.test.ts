import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { discard, findLetters } from "../../../shared/admin/replay/discard.js";
import { replay } from "../../../shared/admin/replay/replay.js";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { ingestStream } from "../../../shared/ingest/ingest-stream.js";
import { readInput } from "../../../shared/ingest/input/read-input.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { attributesOfMetadata } from "../../../shared/model/calls/call-metadata.js";
import type { Runtime } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { asVersion2, V2_SCHEMA, writeContainer } from "../../support/avsc.js";
import { A, asMessage, HOUR, iso, micros, NOW, pushBody, T, update } from "../../support/messages.js";
import {
  collect,
  ingest,
  objectNames,
  query,
  type TestRuntime,
  testRuntime,
} from "../../support/workspace.js";
import { canonical, readState } from "../../tables/state/histories.js";

const documents = ["UserSegment"];
const segment = (n: number, ts = T) => update("UserSegment", `${A}:${n}`, ts);
const letters = (runtime: Runtime) => collect(listDeadLetters(runtime.lake));
const withSchema = ({ dir }: TestRuntime) =>
  testRuntime({ replication: { documents, schema: V2_SCHEMA } }, dir);

async function ingestFile(runtime: Runtime, content: string | Buffer) {
  return ingestStream(await createIntake(runtime), readInput([Buffer.from(content)], "input"));
}

async function segments(runtime: Runtime) {
  await merge(runtime);
  return (await query(runtime, "SELECT segment_id FROM user_segment ORDER BY 1")).map((row) =>
    Number(row.segment_id),
  );
}

/** Three files, each with a letter that the schema mends and one that it doesn't. */
async function mixedLetters() {
  const runtime = await testRuntime({ replication: { documents } });
  for (const n of [1, 2, 3]) await ingest(runtime, [asVersion2(segment(n)), update("UserHat", `${A}:${n}`)]);
  return withSchema(runtime);
}

test("Version 2 arrives with no schema, the schema is set, and replay gives complete state", async () => {
  const sample = readFileSync("examples/sample.jsonl", "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const [direct, early] = [await testRuntime(), await testRuntime()];
  await ingest(direct, sample);
  expect(
    await ingest(
      early,
      sample.map((message) => asVersion2(message)),
    ),
  ).toMatchObject({ dead_letters: 400 });
  const mended = await testRuntime({ replication: { schema: V2_SCHEMA } }, early.dir);
  expect(await replay(mended)).toEqual({ received: 400, written: 400, filtered: 0, dead_letters: 0 });
  expect(await objectNames(mended, mended.lake.layout.deadLetters)).toEqual([]);
  for (const runtime of [direct, mended]) await merge(runtime);
  expect(canonical(await readState(mended))).toEqual(canonical(await readState(direct)));
});

test("a letter that still fails keeps its time and place, and gets today's reason", async () => {
  const runtime = await testRuntime({ replication: { documents } });
  const inputs = [segment(1), update("UserSegment", `${A}:x`), update("UserEmail", `${A}:h`)];
  await ingestFile(
    runtime,
    inputs.map((input, n) => JSON.stringify(pushBody(asVersion2(input), { a: "b" }, `m${n}`))).join("\n"),
  );
  const [, before] = await letters(runtime);
  const mended = await withSchema(runtime);
  mended.time.now += HOUR;
  expect(await replay(mended)).toEqual({ received: 3, written: 1, filtered: 1, dead_letters: 1 });
  expect(await replay(mended)).toEqual({ received: 1, written: 0, filtered: 0, dead_letters: 1 });
  expect(await letters(mended)).toEqual([
    { ...before, at: iso(NOW), code: "bad_id", reason: expect.stringContaining("segment_id") },
  ]);
});

test("the schema that a letter came with is used, and a saved push body is opened", async () => {
  const runtime = await testRuntime({ replication: { documents } });
  const early = { ...segment(1, NOW + 48 * HOUR), ctx_id: A, value: null };
  await ingestFile(runtime, await writeContainer(V2_SCHEMA, [early]));
  await ingest(runtime, [pushBody(segment(2))]);
  runtime.time.now += 48 * HOUR;
  expect(await replay(runtime)).toMatchObject({ written: 2, dead_letters: 0 });
  expect(await segments(runtime)).toEqual([1, 2]);
});

test("a push body that was sent as a tracking call never becomes an operation", async () => {
  const runtime = await testRuntime({ replication: { documents } });
  const attributes = attributesOfMetadata({ via: "http", receivedAt: micros(NOW), messageId: "m" });
  await ingestStream(await createIntake(runtime), [[asMessage(pushBody(segment(1)), attributes)]]);
  expect(await replay(runtime)).toMatchObject({ written: 0, dead_letters: 1 });
});

test("broken lines, truncated letters and damaged letters stay as they are, and say why", async () => {
  const runtime = await testRuntime({ replication: { documents } });
  await ingestFile(
    runtime,
    `oops\n${JSON.stringify({ message: { data: "?" } })}\n[${JSON.stringify(segment(1))}`,
  );
  await runtime.lake.storage.create(`${runtime.lake.layout.deadLetters}z.jsonl`, Buffer.from("{cut\nnull\n"));
  const before = await letters(runtime);
  const reasons: string[] = [];
  await replay(await withSchema(runtime), {
    onKept: ({ code }, reason) => reasons.push(`${code}: ${reason.split(";")[0]}`),
  });
  expect(reasons).toEqual([
    "bad_json: its bytes are a broken line",
    "bad_envelope: its envelope was broken",
    "unreadable_file: nothing of it was kept",
    ...Array(2).fill("damaged_letter: only a part of it was kept"),
  ]);
  expect(await letters(runtime)).toEqual(before);
});

test.each([
  ["create", 1, 6],
  ["replace", 2, 5],
] as const)(
  "a replay that dies at a %s loses nothing, and the next finishes it",
  async (method, call, left) => {
    const runtime = await mixedLetters();
    const { storage } = runtime.lake;
    const real = storage[method].bind(storage);
    let calls = 0;
    vi.spyOn(storage, method).mockImplementation((...args: [string, Buffer, string]) =>
      ++calls === call ? Promise.reject(new Error("down")) : real(...args),
    );
    await expect(replay(runtime)).rejects.toThrow("down");
    expect(await letters(runtime)).toHaveLength(left);
    await replay(runtime);
    expect(await letters(runtime)).toHaveLength(3);
    expect(await segments(runtime)).toEqual([1, 2, 3]);
  },
);

test("two replays at once neither lose nor double a letter", async () => {
  const runtime = await mixedLetters();
  const reports = await Promise.all([replay(runtime), replay(await withSchema(runtime))]);
  expect(reports[0].written + reports[1].written).toBe(3);
  expect((await letters(runtime)).map(({ code }) => code)).toEqual(Array(3).fill("unknown_type"));
  expect(await segments(runtime)).toEqual([1, 2, 3]);
});

test("letters that are discarded during a replay don't come back", async () => {
  const runtime = await mixedLetters();
  const { storage } = runtime.lake;
  const create = storage.create.bind(storage);
  vi.spyOn(storage, "create").mockImplementationOnce(async (...args) => {
    expect(await discard(runtime.lake, await findLetters(runtime.lake, ["unknown_type"]))).toBe(3);
    return create(...args);
  });
  expect(await replay(runtime)).toMatchObject({ written: 3, dead_letters: 0 });
  expect(await letters(runtime)).toEqual([]);
});

test("codes narrow a replay, and a discard leaves what came after its count", async () => {
  const runtime = await mixedLetters();
  expect(await replay(runtime, { codes: ["unknown_type"] })).toMatchObject({ received: 3, dead_letters: 3 });
  const found = await findLetters(runtime.lake, undefined);
  await ingest(runtime, ["{late"]);
  expect([found.count, await discard(runtime.lake, found)]).toEqual([6, 6]);
  expect(await letters(runtime)).toMatchObject([{ code: "bad_json" }]);
});
