import type { TableRef } from "../../connectors/warehouse/dialect.js";
import type { Cell } from "../../connectors/warehouse/warehouse.js";
import type { Lease } from "../../lake/lease.js";
import { hourOfRun } from "../../lake/reconcile-runs.js";
import { LakeWriter, PendingFiles } from "../../lake/writer.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field, FieldValue, LogRecord } from "../../model/documents/fields.js";
import type { Run } from "../../tables/run/run.js";
import { planParts } from "../parts.js";
import { selectDeletes } from "./statements.js";

// Before compression.
const FILE_BYTES = 64 * 1024 * 1024;

/** What a field holds in the record of a DELETE that came without a value. */
function withoutValue({ type, nullable }: Field, ts: bigint): FieldValue {
  if (nullable) return null;
  if (type === "timestamp") return ts;
  return type === "list" ? [] : "{}";
}

function recordOf(type: DocumentType, [micros, userPoint, ...key]: readonly Cell[]): LogRecord {
  const ts = BigInt(String(micros));
  const record: Record<string, FieldValue> = { ts, op: "DELETE", user_point_id: String(userPoint) };
  for (const field of type.fields.slice(3)) {
    const cell = key[type.key.indexOf(field)];
    if (cell === undefined || cell === null) record[field.name] = withoutValue(field, ts);
    else record[field.name] = field.type === "long" ? BigInt(String(cell)) : String(cell);
  }
  return record;
}

/** Writes a work table of DELETEs into the folder of run `number`. */
export async function writeDeletes(
  run: Run,
  lease: Lease,
  number: number,
  [type, deletes]: readonly [DocumentType, TableRef],
): Promise<void> {
  const writer = new LakeWriter(run.runtime.lake, () => hourOfRun(number));
  // They claim no version of the erasure list, so the writer holds them against all of it.
  let pending = new PendingFiles();
  async function commit(): Promise<void> {
    run.options.signal?.throwIfAborted();
    await lease.cover();
    await writer.commit(pending);
    pending = new PendingFiles();
  }
  for (const part of await planParts(run.warehouse, deletes)) {
    for await (const { rows } of run.warehouse.query(selectDeletes(run.dialect, type, deletes, part))) {
      for (const row of rows) pending.add([{ type, record: recordOf(type, row) }]);
      await (pending.size >= FILE_BYTES ? commit() : pending.keepPace());
    }
  }
  await commit();
}
