import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { BadInput } from "../../../shared/base/errors.js";
import { readInput } from "../../../shared/ingest/input/read-input.js";
import { segmentFile, segmentRecord, V2_SCHEMA, writeContainer } from "../../support/avsc.js";
import { A, bytesOf, decoder, pushBody, T, update } from "../../support/messages.js";
import { collect } from "../../support/workspace.js";

const MESSAGES = [1, 2, 3].map((n) =>
  update("UserSegment", `${A}:${n}`, T, { note: "é😀}{\n", list: [{ a: 1 }, { a: 2 }] }),
);
const [ONE, TWO, THREE] = MESSAGES.map((message) => JSON.stringify(message));
const LINES = `${ONE}\n${TWO}\n${THREE}\n`;
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

/** Each message's segment id, or where and why it is a dead letter. */
async function read(content: string | Buffer, chunkSize = 1 << 20) {
  const bytes = bytesOf(content);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, n) =>
    bytes.subarray(n * chunkSize, (n + 1) * chunkSize),
  );
  const decode = decoder();
  return (await collect(readInput(chunks, "in"))).flat().map((message) => {
    try {
      return Number(decode(message)[0].record.segment_id);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      return {
        ...message.place,
        code: error.code,
        text: message.data.toString("latin1"),
        truncated: message.truncated,
      };
    }
  });
}

const SUBSCRIPTION_SCHEMA = {
  type: "record",
  name: "PubsubMessageWithMetadata",
  fields: [
    { name: "message_id", type: "string" },
    { name: "attributes", type: { type: "map", values: "string" } },
    { name: "data", type: "bytes" },
  ],
};
const stored = MESSAGES.map((message) => ({
  message_id: "7",
  attributes: { doc_type: "UserSegment" },
  data: bytesOf(message),
}));
const pulled = MESSAGES.map((message) => ({
  ackId: "x",
  message: { data: bytesOf(message).toString("base64url") },
}));
const vendorRecords = [1n, 2n, 3n].map((segment_id) => segmentRecord({ segment_id }));

test.each(
  Object.entries({
    "JSON Lines": LINES,
    "no last line break": LINES.trim(),
    "CRLF, a BOM and blank lines": `\ufeff${LINES.replaceAll("\n", "\r\n\r\n")}`,
    "bare CR": LINES.replaceAll("\n", "\r"),
    "files joined with their BOMs": `\ufeff${ONE}\n\ufeff[${TWO},${THREE}]`,
    "an array on one line": JSON.stringify(MESSAGES),
    "a pretty array": pretty(MESSAGES),
    "pretty objects one after another": MESSAGES.map(pretty).join(""),
    "pretty objects without indentation": MESSAGES.map(pretty).join("\n").replace(/^ +/gm, ""),
    "UTF-16": Buffer.from(`\ufeff${LINES}`, "utf16le"),
    "big-endian UTF-16": Buffer.from(`\ufeff${LINES}`, "utf16le").swap16(),
    "gzip in two members": Buffer.concat([gzipSync(`${ONE}\n`), gzipSync(`${TWO}\n${THREE}`)]),
    "gzipped UTF-16": gzipSync(Buffer.from(`\ufeff${LINES}`, "utf16le")),
    "push bodies": MESSAGES.map((message) => JSON.stringify(pushBody(message))).join("\n"),
    "gcloud's pull output": pretty(pulled),
    "a pull response": pretty({ receivedMessages: pulled }),
    "a subscription's files with metadata": writeContainer(SUBSCRIPTION_SCHEMA, stored),
    "a subscription's files without": writeContainer(
      { ...SUBSCRIPTION_SCHEMA, fields: SUBSCRIPTION_SCHEMA.fields.slice(2) },
      stored,
    ),
    "a subscription's files in the topic's schema": writeContainer(
      V2_SCHEMA,
      MESSAGES.map((message) => ({ ...message, ctx_id: A, value: "{}" })),
    ),
    "the vendor's files, uncompressed": segmentFile(vendorRecords, "null"),
    "the vendor's files in snappy": segmentFile(vendorRecords, "snappy"),
  }),
)("%s", async (_, content) => {
  for (const chunkSize of [1, 7, 1 << 20]) expect(await read(await content, chunkSize)).toEqual([1, 2, 3]);
});

test.each(["", "\n", "[]", "[\n]\n"])("%j holds no messages", async (content) => {
  expect(await read(content)).toEqual([]);
});

describe("broken input", () => {
  test("a line cut anywhere is one dead letter, and its neighbours go through", async () => {
    const line = JSON.stringify(update("UserSegment", `${A}:2`, T, { a: [{ b: "c" }, 1] }));
    for (let cut = 1; cut < line.length; cut++) {
      const text = line.slice(0, cut);
      for (const chunkSize of [5, 1 << 20]) {
        expect(await read(`${ONE}\n${text}\n${THREE}\n`, chunkSize), text).toMatchObject([
          1,
          { file: "in", line: 2, text },
          3,
        ]);
      }
    }
  });

  test("a broken line among bare CR endings takes no other with it", async () => {
    for (const chunkSize of [1, 2, 7, 1 << 20]) {
      expect(await read(`${ONE}\r{"ts":\r${TWO}\r\njunk\r${THREE}\r`, chunkSize)).toMatchObject([
        1,
        { line: 2, text: '{"ts":' },
        2,
        { line: 4, text: "junk" },
        3,
      ]);
    }
  });

  test.each([
    `ts,doc_type,value\n${'1,UserSegment,"{""a"":1}"\n'.repeat(600)}`,
    "%PDF-1.4\n{}\n{\x01\n",
    "{'a': 1}\n{'a': 2}",
  ])("a file without JSON is refused once (%#)", async (content) => {
    const messages = (await collect(readInput([Buffer.from(content)], "in"))).flat();
    expect(messages.map(({ problem }) => problem?.message)).toEqual([
      expect.stringMatching(/no JSON object.*ingest reads JSON Lines/),
    ]);
  });

  test("a line that isn't UTF-8 is kept as it is, and not read garbled", async () => {
    const line = '{"type":"identify","userId":"René"}';
    const parts = [Buffer.from(`${ONE}\n`), Buffer.from(line, "latin1"), Buffer.from(`\n${TWO}`)];
    expect(await read(Buffer.concat(parts))).toMatchObject([1, { line: 2, code: "bad_json", text: line }, 2]);
  });

  test.each([
    ["without a byte order mark", Buffer.from(`${ONE}\n${TWO}\n`, "utf16le")],
    ["in one line without a byte order mark", Buffer.from(ONE, "utf16le")],
    ["with half a character", Buffer.from(`\ufeff{"userId":"\ud83d"}`, "utf16le")],
  ])("UTF-16 %s is refused in words that name UTF-8", async (_, bytes) => {
    const messages = (await collect(readInput([bytes], "in"))).flat();
    expect(messages.at(-1).problem.message).toContain("UTF-8");
  });

  test("each line of junk keeps its own bytes and number", async () => {
    const bytes = Buffer.concat([
      Buffer.from('[INFO] go\r\n\xff\x00\r\n"value":{}}\r\n42\r\n', "latin1"),
      Buffer.from(`${ONE}\r\n{}`),
    ]);
    expect(await read(bytes)).toMatchObject([
      { line: 1, text: "[INFO] go" },
      { line: 2, text: "\xff\x00" },
      { line: 3, text: '"value":{}}' },
      { line: 4, text: "42" },
      1,
      { line: 6, code: "bad_field" },
    ]);
  });

  test.each([
    ["pretty objects", MESSAGES.map(pretty).join("\n"), 18],
    ["a pretty array", pretty(MESSAGES), 19],
    ["an array on one line", JSON.stringify(MESSAGES), 1],
    ["an array with an item a line", `[\n${ONE},\n${TWO},\n${THREE}\n]`, 3],
  ])("a broken object among %s is one dead letter", async (_, content, line) => {
    for (const chunkSize of [3, 1 << 20]) {
      expect(await read(content.replace(`${A}:2"`, `${A}:2" oops`), chunkSize)).toMatchObject([
        1,
        { line, code: "bad_json" },
        3,
      ]);
    }
  });

  test("an array's other elements, and its missing end, are reported", async () => {
    expect(await read(`[${ONE},null,[5,6],${THREE}`)).toMatchObject([
      1,
      { text: "null" },
      { text: "[5,6]" },
      3,
      { code: "unreadable_file" },
    ]);
  });

  test("an oversized line is cut, and says so", async () => {
    const [first, big, last] = await read(`${ONE}\n{"a":"${"x".repeat(20 << 20)}"}\n${THREE}`);
    expect([first, { ...(big as object), text: "" }, last]).toMatchObject([
      1,
      { line: 2, code: "too_large", truncated: true },
      3,
    ]);
  });

  test("a gzip file that is cut short gives all that it holds", async () => {
    expect(await read(gzipSync(LINES).subarray(0, -6))).toMatchObject([1, 2, 3, { code: "unreadable_file" }]);
  });

  test("a zip archive is named for what it is", async () => {
    const [[message]] = await collect(readInput([Buffer.from("PK\x03\x04....")], "in"));
    expect(message.problem?.message).toContain("zip archive");
  });

  test("one bad record in a vendor's file is a dead letter, and a far expiry is never", async () => {
    const far = 253402300800000000n;
    const file = await segmentFile([
      segmentRecord({ creation_ts: far }),
      segmentRecord({ segment_id: 2n, expiration_ts: far }),
    ]);
    expect(await read(file)).toMatchObject([{ record: 1, code: "bad_time" }, 2]);
  });
});
