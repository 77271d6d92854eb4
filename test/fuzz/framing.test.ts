import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openEnvelope } from "../../shared/model/messages/envelope.js";
import type { Message } from "../../shared/model/messages/message.js";
import { A, pushBody, T, update } from "../support/messages.js";
import { chunkSizes, damage, damaged, JSON_PIECES, messagesOf, runs } from "./runs.js";

const message = fc
  .tuple(fc.nat(), fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }), fc.constantFrom(0, 0, 0, 1100, 5000))
  .map(([n, a, pad]) => update("UserProfile", `${A}:${n}`, T, { a, pad: "x".repeat(pad) }));
const messages = fc.array(message, { minLength: 1, maxLength: 6 });
const line = (value: unknown) => JSON.stringify(value);
const pretty = (value: unknown) => JSON.stringify(value, null, 2);
const LAYOUTS: ((items: object[]) => string)[] = [
  (items) => items.map(line).join("\n"),
  (items) => items.map(line).join("\r\n"),
  (items) => items.map(line).join("\r"),
  (items) => items.map(pretty).join("\n"),
  (items) => `[\n${items.map((item) => `  ${line(item)}`).join(",\n")}\n]`,
  line,
  pretty,
];
const file = fc
  .tuple(messages, fc.nat(LAYOUTS.length - 1))
  .map(([items, n]) => ({ items, text: LAYOUTS[n](items) }));
const brokenFile = fc
  .tuple(file, damage(JSON_PIECES))
  .map(([{ text }, edits]) => damaged(Buffer.from(text), edits).toString("latin1"))
  // The first line keeps the damage from looking like another encoding, or like a file without JSON.
  .map((text) => Buffer.from(`{"n":0}\n${text}`, "latin1"));

const outline = ({ data, place, problem }: Message) => [
  data.toString("latin1"),
  place.line,
  problem?.message,
];

test("every layout, encoding and chunking gives the messages that were written", async () => {
  const encode = fc.constantFrom<(text: string) => Buffer>(
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    (text) => gzipSync(text),
    (text) => gzipSync(gzipSync(Buffer.from(`\ufeff${text}`, "utf16le").swap16())),
    (text) => Buffer.concat([gzipSync(text), Buffer.alloc(40)]),
  );
  await fc.assert(
    fc.asyncProperty(file, encode, chunkSizes, async ({ items, text }, encode, sizes) => {
      const read = await messagesOf(encode(text), sizes);
      expect(read.map(({ data, problem }) => problem ?? line(JSON.parse(data.toString())))).toEqual(
        items.map(line),
      );
    }),
    runs(150),
  );
});

test("a broken file reads the same in any chunks, and each of its bytes is kept, under its line number", async () => {
  await fc.assert(
    fc.asyncProperty(brokenFile, chunkSizes, async (bytes, sizes) => {
      const read = await messagesOf(bytes);
      expect((await messagesOf(bytes, sizes)).map(outline)).toEqual(read.map(outline));
      const text = bytes.toString("latin1");
      let at = 0;
      for (const { data, place } of read.filter(({ truncated }) => !truncated)) {
        const start = text.indexOf(data.toString("latin1"), at);
        expect(start).toBeGreaterThanOrEqual(at);
        expect(text.slice(at, start).replaceAll("\x1e", "")).toMatch(/^[ \t\r\n,[\]]*$/);
        // A stray bracket can't be told from the array's own by searching for it.
        if (!/^[[\]]/.test(data.toString())) expect(place.line).toBe(text.slice(0, start).split("\n").length);
        at = start + data.length;
      }
      expect(text.slice(at).replaceAll("\x1e", "")).toMatch(/^[ \t\r\n,[\]]*$/);
    }),
    runs(1000),
  );
});

test("good lines go through, however many of the lines between them are damaged or cut", async () => {
  const bad = fc.oneof(
    fc.tuple(message, damage(JSON_PIECES)).map(([item, edits]) => damaged(Buffer.from(line(item)), edits)),
    fc.tuple(message, fc.nat(200)).map(([item, cut]) => Buffer.from(line(item)).subarray(0, cut)),
    fc.constantFrom("{", "[", '{"a":', '{"a":[', "[{", '"', "}").map((text) => Buffer.from(text)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(message, bad), { maxLength: 30, size: "max" }), async (pairs) => {
      const good = pairs.map(([item], n) => line({ ...item, n }));
      // Twice, since a bad line that closes what the one before it opened makes valid JSON of what lies between.
      const lines = pairs.flatMap(([, broken], n) => [
        Buffer.from(`${good[n]}\n${good[n]}\n`),
        broken,
        Buffer.from("\n"),
      ]);
      const read = (await messagesOf(Buffer.concat(lines))).filter(({ json }) => json?.get("n"));
      expect(read.map(({ data }) => data.toString())).toEqual(good.flatMap((text) => [text, text]));
    }),
    runs(200),
  );
});

test("damaged gzip is reported, or else has lost nothing", async () => {
  const texts = ["1", "2", "3"].map((n) => line(update("UserSegment", `${A}:${n}`)));
  const members = Buffer.concat(texts.map((text) => gzipSync(`${text}\n`)));
  await fc.assert(
    fc.asyncProperty(damage(["\0", "\0\0\0"]), chunkSizes, async (edits, sizes) => {
      const read = await messagesOf(damaged(members, edits), sizes);
      if (!read.some(({ problem }) => problem))
        expect(read.map(({ data }) => data.toString())).toEqual(texts);
    }),
    runs(400),
  );
  const [first, second] = texts.map((text) => gzipSync(text));
  for (const sizes of [[1], [1000]]) {
    const read = await messagesOf(Buffer.concat([first, Buffer.alloc(8), second]), sizes);
    expect(read.map(({ problem }) => problem?.code)).toEqual([undefined, "unreadable_file"]);
  }
});

test("an object that only looks like an envelope keeps its bytes", async () => {
  const lookalikes = [
    { message: { text: "hello" } },
    { receivedMessages: [pushBody("x"), 5] },
    { specversion: "1" },
  ];
  const read = await messagesOf(Buffer.from(lookalikes.map(line).join("\n")));
  expect(read.map(({ data }) => data.toString())).toEqual(lookalikes.map(line));
});

test("a push body that nests too deep is a bad envelope", () => {
  const deep = JSON.parse("[".repeat(1e5) + "]".repeat(1e5));
  expect(openEnvelope({ message: { data: deep, attributes: { deep } } })?.problem?.code).toBe("bad_envelope");
});
