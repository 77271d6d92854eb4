import { expect, test } from "vitest";
import { toMicros } from "../../shared/base/time.js";
import { createIntake } from "../../shared/ingest/create-intake.js";
import { ingestStream } from "../../shared/ingest/ingest-stream.js";
import { attributesOfMetadata } from "../../shared/model/calls/call-metadata.js";
import { asVersion2 } from "../support/avsc.js";
import { A, iso, NOW, pushBody, update } from "../support/messages.js";
import { testRuntime } from "../support/workspace.js";
import { feed, LOCAL, localConsole, SEGMENTS_ONLY } from "./client.js";

const LETTERS = `${LOCAL}/dead-letters`;
const VERSION_2 = pushBody(asVersion2(update("UserSegment", `${A}:1`)));
const BAD_IDS = ["<script>é", "b", "c"].map((id) => update("UserSegment", `${id}:1`));

test("dead letters are counted by code, and paged with payloads that can be read", async () => {
  const { get, mart } = await localConsole();
  await feed(mart, [...BAD_IDS, VERSION_2]);
  expect((await get(`${LETTERS}/codes`)).codes).toMatchObject([
    { code: "bad_id", count: 3 },
    { code: "no_schema", count: 1 },
  ]);
  const payloads = async (query: string) => {
    const { items, more } = await get(`${LETTERS}?code=bad_id&limit=2${query}`);
    return [items.map(({ payload }) => JSON.parse(payload)), more];
  };
  expect(await payloads("")).toEqual([BAD_IDS.slice(0, 2), true]);
  expect(await payloads("&offset=2")).toEqual([BAD_IDS.slice(2), false]);
  expect((await get(`${LETTERS}?code=no_schema`)).items).toMatchObject([
    {
      encoding: "hex",
      payload: expect.stringMatching(/^0000 {2}\w\w /),
      reason: expect.stringContaining("schema"),
    },
  ]);
});

test("a replay takes what today's configuration lets through, and a discard no more than was agreed to", async () => {
  const first = await localConsole();
  await feed(first.mart, [...BAD_IDS, VERSION_2]);
  const replication = {
    ...SEGMENTS_ONLY.replication,
    schema_file: `${process.cwd()}/examples/operation.avsc`,
  };
  const { run, get } = await localConsole({ replication }, first.dir);

  expect(await run(`${LETTERS}/replay`, {})).toMatchObject({
    state: "findings",
    result: { received: 4, written: 1, dead_letters: 3 },
  });
  expect(await run(`${LETTERS}/discard`, { at_most: 2 })).toMatchObject({ state: "failed" });
  expect((await get(LOCAL)).dead_letters.count).toBe(3);
  expect((await run(`${LETTERS}/discard`, { codes: ["bad_id"], at_most: 3 })).result).toEqual({
    discarded: 3,
  });
  expect((await get(`${LETTERS}/codes`)).codes).toEqual([]);
});

test("letters are oldest first across pages, whichever writer's file holds them", async () => {
  const { get, dir } = await localConsole();
  const { lake } = await testRuntime({}, dir);
  const letterAt = (second: number) =>
    JSON.stringify({
      at: iso(NOW + second * 1000),
      code: "bad_json",
      reason: "",
      place: {},
      attributes: {},
      data: "",
    });
  for (const [writer, seconds] of Object.entries({ a: [4, 5], b: [1, 3], c: [2] }))
    await lake.storage.create(
      lake.layout.deadLetterName(NOW, writer, 0),
      Buffer.from(seconds.map(letterAt).join("\n")),
    );
  const pages = await Promise.all(
    [0, 2, 4].map((offset) => get(`${LOCAL}/dead-letters?limit=2&offset=${offset}`)),
  );
  expect(pages.flatMap(({ items }) => items.map(({ at }) => (Date.parse(at) - NOW) / 1000))).toEqual([
    1, 2, 3, 4, 5,
  ]);
  expect(pages.map(({ more }) => more)).toEqual([true, true, false]);
});

test("a call of a type that wasn't allowed is still refused once its source is gone", async () => {
  const { run, mart, dir } = await localConsole();
  const runtime = await testRuntime(SEGMENTS_ONLY, dir);
  await mart.sources.add({ id: "web", allowed_types: ["page"] });
  const sender = { workspaceId: "default", id: "web", name: "web" };
  const attributes = attributesOfMetadata({
    via: "http",
    messageId: "m1",
    sender,
    receivedAt: toMicros(NOW),
    type: "track",
  });
  const data = Buffer.from(JSON.stringify({ userId: "u1", event: "Secret", messageId: "m1" }));
  async function* delivered() {
    yield [{ data, attributes, place: {} }];
  }
  expect(await ingestStream(await createIntake(runtime), delivered())).toMatchObject({ dead_letters: 1 });
  await mart.sources.remove("web");
  const replay = async () =>
    (await run(`${LOCAL}/dead-letters/replay`, { codes: ["type_not_allowed"] })).result;
  expect(await replay()).toMatchObject({ written: 0, dead_letters: 1 });
  await mart.sources.add({ id: "web" });
  expect(await replay()).toMatchObject({ written: 1, dead_letters: 0 });
});
