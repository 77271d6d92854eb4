import { expect, test } from "vitest";
import { schemaFileName } from "../../../shared/connectors/warehouse/bigquery/external-tables.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import {
  avscType,
  readContainer,
  segmentRecord,
  VENDOR_SCHEMAS,
  writeContainer,
} from "../../support/avsc.js";
import { NOW } from "../../support/messages.js";
import { collect } from "../../support/workspace.js";
import { bigqueryRuntime } from "./runtime.js";

test("after a merge, every file in the log resolves to the reference schema", async () => {
  const runtime = await bigqueryRuntime({ replication: { documents: ["UserSegment"] } });
  const { storage, layout } = runtime.lake;
  const { fields, ...head } = VENDOR_SCHEMAS.UserSegmentOperationRecord;
  const theirs = [
    fields.filter(({ name }) => name !== "expiration_ts"),
    fields.map((field) => (field.name === "op" ? { name: "op", type: "string" } : field)),
  ];
  for (const [n, fields] of theirs.entries()) {
    const bytes = await writeContainer({ ...head, fields }, [segmentRecord({ segment_id: BigInt(n) })]);
    await storage.create(layout.logName(userSegment, NOW, "0", n), bytes);
  }
  expect((await merge(runtime)).tables).toContainEqual(
    expect.objectContaining({ table: "user_segment", rows_changed: 2 }),
  );

  const typeOf = async (name: string) =>
    avscType((await readContainer(Buffer.concat(await collect(storage.stream(name))))).schema);
  const reference = await typeOf(schemaFileName(layout, userSegment));
  const files = await collect(storage.list(layout.logPrefix(userSegment)));
  const written = await Promise.all(files.map(({ name }) => typeOf(name)));
  expect(written.map((type) => reference.createResolver(type))).toHaveLength(2);
});
