import fc from "fast-check";
import { expect, test } from "vitest";
import { inferSchema } from "../../shared/admin/schema/infer.js";
import { CannotInfer } from "../../shared/admin/schema/inferred.js";
import { parseOperationSchema } from "../../shared/model/messages/version-2.js";
import { readWireFields } from "../../shared/model/messages/wire-format.js";
import { avscType, V2_SCHEMA } from "../support/avsc.js";
import { A, asMessage, B, T } from "../support/messages.js";
import { AVRO_PIECES, damage, damaged, JSON_PIECES, runs } from "./runs.js";

const OPERATIONS = [
  { doc_type: "UserProfile", ctx_id: A, doc_id: `${A}:1:ann`, op: "UPDATE", value: '{"name":"Ánn"}' },
  { doc_type: "UserSegment", ctx_id: B, doc_id: `${B}:7`, op: "UPDATE", value: "{}" },
  { doc_type: "UserSegment", ctx_id: A, doc_id: `${A}:7`, op: "DELETE", value: null },
].map((operation) => ({ ts: T, ...operation }));
const type = avscType(V2_SCHEMA);

test.each([
  ["binary", AVRO_PIECES, (operation) => type.toBuffer(operation)],
  ["JSON", JSON_PIECES, (operation) => Buffer.from(type.toString(operation))],
])("a damaged %s message makes it refuse, or still read the others right", async (_, pieces, encode) => {
  const sound = OPERATIONS.map((operation) => asMessage(encode(operation), { doc_type: operation.doc_type }));
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.nat(2), fc.nat(3), damage(pieces), async (which, place, edits) => {
      const messages = sound.toSpliced(place, 0, {
        ...sound[which],
        data: damaged(sound[which].data, edits),
      });
      const result = await inferSchema([messages], "the test").catch((error) => {
        if (!(error instanceof CannotInfer)) throw error;
      });
      outcomes.add(result ? "inferred" : "refused");
      if (!result) return;
      const schema = parseOperationSchema(JSON.stringify(result.schema));
      for (const [index, { doc_type, doc_id, op }] of OPERATIONS.entries()) {
        const fields = readWireFields(sound[index], schema);
        expect([fields.docType, `${fields.docId}`, fields.op, Number(fields.ts)]).toEqual([
          doc_type,
          doc_id,
          op,
          T,
        ]);
      }
    }),
    runs(300),
  );
  expect(outcomes.size).toBe(2);
});
