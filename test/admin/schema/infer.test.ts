import { writeFileSync } from "node:fs";
import { join } from "node:path";
import avro from "avsc";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inferSchema } from "../../../shared/admin/schema/infer.js";
import { CannotInfer } from "../../../shared/admin/schema/inferred.js";
import { OperationFailed, open } from "../../../shared/api.js";
import { BadInput } from "../../../shared/base/errors.js";
import { parseOperationSchema } from "../../../shared/model/messages/version-2.js";
import { V2_SCHEMA, writeContainer } from "../../support/avsc.js";
import { martsync, queryJson } from "../../support/command.js";
import { A, asMessage, B, C, decoder, link, NOW, pushBody, T, update } from "../../support/messages.js";
import { tempDir } from "../../support/workspace.js";

// Its first byte is a brace.
const BRACE = "7b22c85f-17e3-4304-aa7f-dc140173b08d";
const deletion = (doc_type: string, doc_id: string, ts: number) => ({
  ts,
  doc_type,
  doc_id,
  op: "DELETE",
  value: null,
});
const OPERATIONS = [
  update("UserProfile", `${A}:1:ann`, T, { name: "Ánn" }),
  update("UserSegment", `${A}:7`, T + 1, { $creation_ts: T }),
  update("UserSegment", `${BRACE}:8`, T + 2, {}),
  update("UserPoint", B, T + 3, null),
  update("UserAccount", `${B}:1:bob`, T + 4, null),
  link(C, A, T + 5),
  deletion("UserSegment", `${A}:7`, T + 6),
  deletion("UserPoint", B, T + 7),
  deletion("UserProfile", `${B}:1:bob`, T + 8),
];
const TYPES = V2_SCHEMA.fields[1].type.symbols;
const NAMES = V2_SCHEMA.fields.map(({ name }) => name);

const shuffled = (items: string[]) => fc.shuffledSubarray(items, { minLength: items.length });
const layouts = fc.record({
  order: shuffled(NAMES),
  nullAt: fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.constantFrom(undefined, 0, 1)]))),
  types: fc.option(shuffled(TYPES), { freq: 3 }),
  ops: fc.option(shuffled(["UPDATE", "DELETE"]), { freq: 3 }),
  time: fc.constantFrom("millis", "micros", "text"),
  context: fc.constantFrom("string", "string", "fixed", "bytes"),
});
const PLAIN = {
  order: NAMES,
  nullAt: { value: 0 },
  types: TYPES,
  ops: ["DELETE", "UPDATE"],
  time: "millis",
  context: "string",
};
const TIMES = {
  millis: (ts) => ts,
  micros: (ts) => ts * 1000,
  seconds: (ts) => Math.floor(ts / 1000),
  text: (ts) => new Date(ts).toISOString(),
};

/** The messages as avsc writes them under a layout. */
function written({ order, nullAt, types, ops, time, context }, operations, encoding = "binary") {
  const plain = {
    ts: time === "text" ? "string" : "long",
    doc_type: types ? { type: "enum", name: "vendor.Type", symbols: types } : "string",
    ctx_id: context === "fixed" ? { type: "fixed", name: "Id", size: 16 } : context,
    op: ops ? { type: "enum", name: "vendor.Op", symbols: ops } : "string",
  };
  const fields = order.map((name) => {
    const type = plain[name] ?? "string";
    return { name, type: nullAt[name] === undefined ? type : [type].toSpliced(nullAt[name], 0, "null") };
  });
  const type = avro.Type.forSchema({ type: "record", name: "Message", fields });
  return operations.map(({ value, ...operation }) => {
    const id = operation.doc_id.slice(0, 36);
    const text = value === null || typeof value === "string" ? value : JSON.stringify(value);
    const datum = {
      ...operation,
      ts: TIMES[time](operation.ts),
      ctx_id: context === "string" ? id : Buffer.from(id.replaceAll("-", ""), "hex"),
      value: text ?? (nullAt.value === undefined ? "" : null),
    };
    const data = encoding === "binary" ? type.toBuffer(datum) : type.toString(datum);
    return asMessage(data, { doc_type: operation.doc_type });
  });
}

const infer = (messages) => inferSchema([messages], "the test");
const decoderOf = ({ schema }) => decoder({ schema: parseOperationSchema(JSON.stringify(schema)) });
const EXPECTED = OPERATIONS.map((operation) => decoder()(asMessage(operation)));

test("a layout that it has never seen decodes to the operations that were written", async () => {
  await fc.assert(
    fc.asyncProperty(layouts, fc.boolean(), async (layout, asJson) => {
      const inJson = asJson && layout.context === "string";
      const messages = written(layout, OPERATIONS, inJson ? "json" : "binary");
      expect(messages.map(decoderOf(await infer(messages)))).toEqual(EXPECTED);
    }),
    { seed: 31, numRuns: 200 },
  );
});

test("from any few messages it refuses or is right, and misreads none of those that come later", async () => {
  const outcomes = { refused: 0, inferred: 0 };
  const few = fc.shuffledSubarray([...OPERATIONS.keys()], { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(layouts, few, async (layout, shown) => {
      const messages = written(layout, OPERATIONS);
      const result = await infer(shown.map((index) => messages[index])).catch((error) => error);
      outcomes[result instanceof CannotInfer ? "refused" : "inferred"]++;
      if (result instanceof CannotInfer) return;
      const decode = decoderOf(result);
      for (const [index, message] of messages.entries()) {
        try {
          expect(decode(message)).toEqual(EXPECTED[index]);
        } catch (error) {
          if (!(error instanceof BadInput) || shown.includes(index)) throw error;
        }
      }
    }),
    { seed: 31, numRuns: 400 },
  );
  expect(Math.min(outcomes.refused, outcomes.inferred)).toBeGreaterThan(100);
});

const updates = OPERATIONS.filter(({ op }) => op === "UPDATE");
const merges = [link(A, B), { ...link(B, C), op: "DELETE" }].map((operation) =>
  asMessage(avro.Type.forSchema(V2_SCHEMA).toBuffer({ ...operation, ctx_id: BRACE, value: null }), {
    doc_type: "UserPointParent",
  }),
);

test.each([
  ["only UPDATEs", written(PLAIN, updates), "both UPDATEs and DELETEs"],
  ["only UPDATEs, spelled out", written({ ...PLAIN, ops: null }, updates), "both UPDATEs and DELETEs"],
  [
    "no values",
    written(
      PLAIN,
      OPERATIONS.filter(({ value }) => value === null),
    ),
    "carrying no value",
  ],
  [
    "DELETEs with values",
    written(
      PLAIN,
      OPERATIONS.map((one) => ({ ...one, value: { a: 1 } })),
    ),
    "carrying no value",
  ],
  [
    "an empty object on a DELETE alone",
    written(PLAIN, [OPERATIONS[3], { ...OPERATIONS[6], value: {} }]),
    "carrying no value",
  ],
  ["no attributes", written(PLAIN, OPERATIONS).map(({ data }) => asMessage(data)), "doc_type attribute"],
  ["seconds", written({ ...PLAIN, time: "seconds" }, OPERATIONS), "ts is in seconds"],
  ["ids that could be each other", merges, "decode the messages differently"],
  ["a stray message", [...written(PLAIN, OPERATIONS), asMessage("hello")], "the 9 messages before it"],
  [
    "a further field",
    written(PLAIN, OPERATIONS).map((one) => ({
      ...one,
      data: Buffer.concat([one.data, Buffer.from("\x06abc")]),
    })),
    "no layout",
  ],
  ["two encodings", [...written(PLAIN, OPERATIONS), ...written(PLAIN, OPERATIONS, "json")], "give one kind"],
  ["Version 1", OPERATIONS.map((operation) => asMessage(operation)), "no Version 2 message"],
])("with %s it says what is lacking", async (_, messages, words) => {
  await expect(infer(messages)).rejects.toThrow(words);
});

test("a type that it hasn't seen becomes a dead letter that names the symbol to rename", async () => {
  const result = await infer(written(PLAIN, OPERATIONS));
  expect(result.evidence.join("\n")).toMatch(/Not seen: .*UserDeviceTechnicalId/);
  const [later] = written(PLAIN, [update("UserDeviceTechnicalId", `${A}:udp:1:mum:2`)]);
  expect(() => decoderOf(result)(later)).toThrow(
    'is "UNSEEN_11" but its attribute is "UserDeviceTechnicalId"',
  );
});

test("a subscription's file in the topic's schema gives that schema", async () => {
  const path = join(tempDir(), "messages.avro");
  const fields = [...V2_SCHEMA.fields, { name: "message_id", type: "string" }];
  const record = { ...OPERATIONS[3], ctx_id: B, message_id: "1" };
  writeFileSync(path, await writeContainer({ ...V2_SCHEMA, fields }, [record]));
  expect((await (await open({ dir: tempDir() })).inferSchema(path)).schema).toEqual(V2_SCHEMA);
});

test("the command works from dead letters or a file, and its schema gives the right state", async () => {
  const dir = tempDir();
  const [file, avsc] = [join(dir, "pushes.jsonl"), join(dir, "operation.avsc")];
  const save = (operations) => {
    const bodies = written({ ...PLAIN, order: NAMES.toReversed() }, operations).map(({ data, attributes }) =>
      pushBody(data, attributes),
    );
    writeFileSync(file, bodies.map((body) => JSON.stringify(body)).join("\n"));
  };
  save(updates);
  const mart = await open({ dir, now: NOW });
  await expect(mart.inferSchema(file)).rejects.toThrow(OperationFailed);
  expect(await martsync(["schema", "infer", file, "--dir", dir])).toMatchObject({ status: 1, stdout: "" });

  save(OPERATIONS);
  const reasons = new Set<string>();
  await mart.ingest(file, { onDeadLetter: ({ reason }) => reasons.add(reason) });
  expect([...reasons]).toEqual([expect.stringContaining("martsync schema infer")]);
  const { status, stdout, stderr } = await martsync(["schema", "infer", "--dir", dir]);
  expect([status, stderr]).toEqual([0, expect.stringContaining("6 UPDATE, 3 DELETE")]);
  expect(JSON.parse(stdout)).toEqual((await mart.inferSchema(file)).schema);
  writeFileSync(avsc, stdout);
  await (await open({ dir, schema: avsc, now: NOW })).run(file);
  expect(await queryJson(dir, "SELECT user_point_id, segment_id FROM user_segment")).toEqual([
    { user_point_id: BRACE, segment_id: "8" },
  ]);
});
