import { expect, test } from "vitest";
import type { LogFile } from "../../shared/lake/layout.js";
import { cleanFile } from "../../shared/lake/log/clean-file.js";
import { referenceSchemaOf } from "../../shared/model/documents/avro-schema.js";
import { userSegment } from "../../shared/model/documents/types/user-segment.js";
import { avscType, readContainer, segmentRecord, VENDOR_SCHEMAS, writeContainer } from "../support/avsc.js";
import { NOW } from "../support/messages.js";
import { collect, testRuntime } from "../support/workspace.js";

const SCHEMA = VENDOR_SCHEMAS.UserSegmentOperationRecord;
const withField = (name: string, type?: unknown) => ({
  ...SCHEMA,
  fields: SCHEMA.fields.flatMap((field) => (field.name !== name ? [field] : type ? [{ name, type }] : [])),
});
const resolve = (schema: object) =>
  avscType(JSON.parse(referenceSchemaOf(userSegment))).createResolver(avscType(schema));

async function screened(schema: object) {
  const runtime = await testRuntime();
  const { lake, erasures } = runtime;
  await lake.storage.create(
    lake.layout.logName(userSegment, NOW, "0", 0),
    await writeContainer(schema, [segmentRecord()]),
  );
  const list = async () =>
    (await collect(lake.storage.list(lake.layout.logPrefix(userSegment)))).map(
      (object) => lake.layout.parseLogFile(object) as LogFile,
    );
  const [before] = await list();
  await erasures.refresh();
  await cleanFile(runtime, userSegment, before, { convert: true });
  const [after, ...others] = await list();
  expect([after.identity, others]).toEqual([before.identity, []]);
  return readContainer(Buffer.concat(await collect(lake.storage.stream(after.name))));
}

test("a file that lacks a nullable field resolves to the reference schema, and stays", async () => {
  const schema = withField("expiration_ts");
  expect(() => resolve(schema)).not.toThrow();
  expect((await screened(schema)).schema).toEqual(schema);
});

test.each([
  ["a string", "string"],
  ["an enum of another name", { type: "enum", name: "Op", symbols: ["DELETE", "UPDATE"] }],
  ["an enum with more symbols", { type: "enum", name: "OperationType", symbols: ["NONE", "UPDATE"] }],
])("a file whose op is %s is converted", async (_, type) => {
  const schema = withField("op", type);
  expect(() => resolve(schema)).toThrow();
  expect(await screened(schema)).toMatchObject({ schema: SCHEMA, records: [segmentRecord()] });
});
