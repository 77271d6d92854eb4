import { expect } from "vitest";
import { reconcile, undoReconcile } from "../../../shared/admin/reconcile/reconcile.js";
import { logTable } from "../../../shared/connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../../shared/connectors/warehouse/sql.js";
import { listHourFolders } from "../../../shared/lake/lake.js";
import { readLogFile } from "../../../shared/lake/log-reader.js";
import { runOfFolder } from "../../../shared/lake/reconcile-runs.js";
import type { LogRecord } from "../../../shared/model/documents/fields.js";
import { userProfile } from "../../../shared/model/documents/types/user-profile.js";
import { type Runtime, withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, B, C, HOUR, id, link, T, update } from "../../support/messages.js";
import { ingest, rowsOf, type TestRuntime } from "../../support/workspace.js";
import { canonical, readState } from "../../tables/state/histories.js";

export function segment(person: string, n: number, ts = T) {
  return update("UserSegment", `${person}:${n}`, ts);
}

/** Ingests the past, and two hours later the synchronisation. Returns the time to give as `since`. */
export async function synchronise(
  runtime: TestRuntime,
  past: readonly (object | string)[],
  sent: readonly (object | string)[],
) {
  await ingest(runtime, past);
  runtime.time.now += 2 * HOUR;
  await ingest(runtime, sent);
  return runtime.time.now;
}

/** The records in the runs' folders. */
export async function writtenDeletes({ lake, selection }: Runtime) {
  const entries = [];
  for (const type of selection.logged) {
    const records: LogRecord[] = [];
    for await (const { folder, files } of listHourFolders(lake, type)) {
      if (runOfFolder(folder) === undefined) continue;
      for (const { name } of files)
        for await (const block of readLogFile(lake.storage, type, name)) records.push(...block);
    }
    entries.push(...records.map((record) => ({ type, record })));
  }
  return entries;
}

/** Each as its table, user point and the milliseconds after T. */
export async function deletesInShort(runtime: Runtime) {
  const entries = await writtenDeletes(runtime);
  return entries
    .map(({ type, record }) => `${type.table} ${record.user_point_id} ${Number(record.ts) / 1000 - T}`)
    .sort();
}

export const RECONCILE_SETTINGS = { replication: { documents: ["UserPoint", "UserProfile"] } };

function loggedDeletes(runtime: Runtime) {
  return withWarehouse(runtime, (warehouse) =>
    rowsOf(
      warehouse,
      sqlTemplate(
        warehouse.dialect,
      )`SELECT "user_point_id" FROM ${logTable(userProfile)} WHERE "op" = 'DELETE'`,
    ),
  );
}

/** Any warehouse can play this: B is merged into A, which is still there, and E into D, which is not. */
export async function playReconcile(runtime: TestRuntime) {
  const [D, E] = [id(4), id(5)];
  const past = [
    ...[A, C, D, E].map((person) => update("UserPoint", person)),
    link(B, A, T + 10),
    link(E, D, T + 10),
    update("UserProfile", `${B}:1`),
    update("UserProfile", `${B}:2`, T + 1),
    update("UserProfile", `${A}:2`, T + 2),
    update("UserProfile", `${A}:1:o'neil`),
  ];
  const since = await synchronise(runtime, past, [update("UserProfile", `${A}:1`), update("UserPoint", C)]);
  await merge(runtime);
  const before = canonical(await readState(runtime));

  const report = await reconcile(runtime, { since, force: true });
  expect(report).toMatchObject({
    run: 1,
    tables: [
      { table: "user_point", rows: 3, stale: 1, deletes: 1, examples: [{ user_point_id: D }] },
      {
        ...{ table: "user_profile", rows: 3, stale: 2, deletes: 3, with_owner: 0 },
        examples: [
          { user_point_id: A, compartment_id: "1", user_account_id: "o'neil" },
          { user_point_id: A, compartment_id: "2", user_account_id: null },
        ],
      },
    ],
  });
  expect(await deletesInShort(runtime)).toEqual([
    `user_point ${D} 10`,
    `user_profile ${A} 0`,
    `user_profile ${A} 2`,
    `user_profile ${B} 1`,
  ]);
  const state = await readState(runtime);
  expect(state.user_point.map((row) => row.user_point_id).sort()).toEqual([A, C]);
  expect(state.user_profile).toMatchObject([
    { user_point_id: A, compartment_id: "1", user_account_id: null },
  ]);
  expect(await loggedDeletes(runtime)).toHaveLength(3);

  await undoReconcile(runtime, 1);
  expect(canonical(await readState(runtime))).toEqual(before);
  expect([await writtenDeletes(runtime), await loggedDeletes(runtime)]).toEqual([[], []]);
}
