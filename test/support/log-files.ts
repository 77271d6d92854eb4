import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BLOCK_BYTES } from "../../shared/base/avro/container-writer.js";
import { listHourFolders } from "../../shared/lake/lake.js";
import type { Storage } from "../../shared/lake/storage/storage.js";
import type { RecordType } from "../../shared/model/documents/fields.js";
import { userSegment } from "../../shared/model/documents/types/user-segment.js";
import type { Runtime } from "../../shared/runtime/runtime.js";
import { A, update } from "./messages.js";
import { collect, ingest, query, type TestRuntime } from "./workspace.js";

export const SEGMENTS_ONLY = { replication: { documents: ["UserSegment"] } };

export async function logFiles(runtime: Runtime, type: RecordType = userSegment) {
  return (await collect(listHourFolders(runtime.lake, type))).flatMap(({ files }) => files);
}

/** Writes each message into a file of its own, and returns the last file. A number stands for that segment. */
export async function writeEach(runtime: Runtime, ...messages: (number | object)[]) {
  let before: string[] = [];
  for (const message of messages) {
    before = (await logFiles(runtime)).map(({ name }) => name);
    await ingest(runtime, [typeof message === "number" ? update("UserSegment", `${A}:${message}`) : message]);
  }
  return (await logFiles(runtime)).find(({ name }) => !before.includes(name));
}

export async function segmentIds(runtime: Runtime, table = "user_segment") {
  return (await query(runtime, `SELECT segment_id FROM ${table} ORDER BY 1`)).map((row) =>
    Number(row.segment_id),
  );
}

/** Changes a file on the disk, and returns a function that undoes it. */
export function damage(
  runtime: TestRuntime,
  name: string,
  change = (bytes: Buffer) => bytes.subarray(0, -20),
) {
  const path = join(runtime.dir, "bucket", name);
  const sound = readFileSync(path);
  writeFileSync(path, change(Buffer.from(sound)));
  return () => writeFileSync(path, sound);
}

/** The same runtime, which calls `before` ahead of each write to the bucket. */
export function beforeWrites<R extends Runtime>(
  runtime: R,
  before: (action: string, name: string) => unknown,
): R {
  const real = runtime.lake.storage;
  const storage: Storage = Object.create(real);
  for (const action of ["create", "replace", "delete"]) {
    storage[action] = async (name: string, ...more: unknown[]) => {
      await before(action, name);
      return real[action](name, ...more);
    };
  }
  return { ...runtime, lake: { ...runtime.lake, storage } };
}

/** Repeats of segment 1 fill a block, and segment 2 is in the next. */
export function twoBlocksOfSegments() {
  return [
    ...Array(Math.ceil(BLOCK_BYTES / 50)).fill(update("UserSegment", `${A}:1`)),
    update("UserSegment", `${A}:2`),
  ];
}

export function withoutLastBlock(bytes: Buffer) {
  return bytes.subarray(0, bytes.lastIndexOf(bytes.subarray(-16), -17) + 16);
}
