import { expect } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { openContainer } from "../../../shared/base/avro/container-reader.js";
import { ByteStream } from "../../../shared/base/byte-stream.js";
import { logTable } from "../../../shared/connectors/warehouse/dialect.js";
import { type Runtime, withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, B, C, id, link, T, update } from "../../support/messages.js";
import { collect, ingest, objectNames, rowsOf, type TestRuntime } from "../../support/workspace.js";
import { readState } from "../../tables/state/histories.js";

export const userPoint = (id: string) => ({ kind: "user_point", id }) as const;

/** Every object's content as text, with Avro blocks decompressed and dead letters' bytes decoded. */
export async function bucketText(runtime: Runtime) {
  const parts: string[] = [];
  for (const name of await objectNames(runtime)) {
    const bytes = (await runtime.lake.storage.read(name))?.bytes as Buffer;
    parts.push(bytes.toString());
    if (name.endsWith(".jsonl"))
      for (const line of String(bytes).trim().split("\n")) parts.push(atob(JSON.parse(line).data));
    if (bytes.toString("latin1", 0, 3) !== "Obj") continue;
    for (const block of await collect((await openContainer(new ByteStream([bytes]))).blocks))
      parts.push(block.bytes.toString());
  }
  return parts.join("\n");
}

/** Every row of every table in these areas, as text. */
export function warehouseText(runtime: Runtime, areas = ["public", "internal"] as const) {
  return withWarehouse(runtime, async (warehouse) => {
    const parts: string[] = [];
    for (const area of areas) {
      for (const name of await warehouse.listTables(area)) {
        parts.push(
          JSON.stringify(await rowsOf(warehouse, `SELECT * FROM ${warehouse.dialect.table({ area, name })}`)),
        );
      }
    }
    return parts.join("\n");
  });
}

export async function expectNoTrace(runtime: Runtime, ids: readonly string[]) {
  const everything = `${await bucketText(runtime)}\n${await warehouseText(runtime)}`.toLowerCase();
  expect(ids.filter((erased) => everything.includes(erased))).toEqual([]);
}

export const ERASE_SETTINGS = { replication: { documents: ["UserSegment", "UserPointParent"] } };
export const STAYS = id(4);
export const FAMILY = [A, B, C];
export const TRAFFIC = [
  ...[...FAMILY, STAYS].map((person, n) => update("UserSegment", `${person}:${n}`, T)),
  link(B, A),
];

export async function expectOnlyTheOther(runtime: Runtime, logRows: number) {
  await expectNoTrace(runtime, FAMILY);
  expect(await readState(runtime)).toMatchObject({
    user_segment: [{ user_point_id: STAYS }],
    user_point_parent: [],
  });
  const segments = runtime.selection.selected.find(({ table }) => table === "user_segment");
  const log = await withWarehouse(runtime, (warehouse) =>
    rowsOf(warehouse, `SELECT * FROM ${warehouse.dialect.table(logTable(segments))}`),
  );
  expect(log).toHaveLength(logRows);
}

/** Any warehouse can play this: a family goes, even by a link not yet merged, and stays gone when sent again. */
export async function playErasure(runtime: TestRuntime) {
  await ingest(runtime, TRAFFIC);
  await merge(runtime);
  await ingest(runtime, [link(C, B)]);
  expect(await erase(runtime, [userPoint(B)])).toMatchObject({
    ids: { user_point: 3 },
    tables: { user_segment: 3, user_point_parent: 2 },
    bucket: { log_files: 3, log_records: 5 },
  });
  await expectOnlyTheOther(runtime, 1);
  expect(await ingest(runtime, TRAFFIC)).toMatchObject({ written: 1, filtered: 4 });
  await merge(runtime, { fromScratch: true });
  await expectOnlyTheOther(runtime, 2);
  const report = await verify(runtime);
  expect([countDifferences(report), report.files_gone, report.merge_unfinished]).toEqual([0, [], false]);
}
