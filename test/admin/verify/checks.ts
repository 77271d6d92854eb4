import { expect } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { sqlTemplate } from "../../../shared/connectors/warehouse/sql.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, B, C, link, T, update } from "../../support/messages.js";
import { ingest, type TestRuntime } from "../../support/workspace.js";

export const HAND_CHANGE_SETTINGS = { replication: { documents: ["UserProfile"] } };

/** Any warehouse can play this: each kind of change by hand is found, and a full merge mends them all. */
export async function playHandChanges(runtime: TestRuntime) {
  const profiles = [1, 2, 3, 4].map((n) => update("UserProfile", `${B}:${n}`, T, { n }));
  await ingest(runtime, [...profiles, link(B, A)]);
  await merge(runtime);
  await withWarehouse(runtime, async (warehouse) => {
    const { dialect } = warehouse;
    const sql = sqlTemplate(dialect);
    const table = { area: "public", name: "user_profile" } as const;
    const columns = sql`"compartment_id", "user_account_id", "data", "ts"`;
    for (const statement of [
      sql`UPDATE ${table} SET "data" = ${dialect.parseJson(dialect.string('{"n":0}'))} WHERE "compartment_id" = 1`,
      sql`DELETE FROM ${table} WHERE "compartment_id" = 2`,
      sql`INSERT INTO ${table} ("user_point_id", ${columns}) SELECT "user_point_id", ${columns} FROM ${table} WHERE "compartment_id" = 3`,
      sql`INSERT INTO ${table} ("user_point_id", ${columns}) SELECT '${C}', ${columns} FROM ${table} WHERE "compartment_id" = 4`,
    ]) {
      await warehouse.execute({ step: "by_hand", sql: statement });
    }
  });
  const key = (user_point_id: string, compartment_id: string) => ({
    user_point_id,
    compartment_id,
    user_account_id: null,
  });
  expect((await verify(runtime)).tables).toEqual([
    {
      table: "user_profile",
      ...{ same: 1, missing: 1, extra: 1, duplicate: 1, differing: 1 },
      examples: [
        { kind: "differing", key: key(A, "1") },
        { kind: "duplicate", key: key(A, "3") },
        { kind: "extra", key: key(C, "4") },
        { kind: "missing", key: key(A, "2") },
      ],
    },
  ]);
  await merge(runtime, { full: true });
  const mended = await verify(runtime);
  expect([countDifferences(mended), mended.tables[0].same]).toEqual([0, 4]);
}
