import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { checkErasures } from "../../../shared/admin/status/erasure-check.js";
import { listReceipts } from "../../../shared/lake/erasure/requests.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, B, T, update } from "../../support/messages.js";
import { ingest, query, tempDir, testRuntime } from "../../support/workspace.js";
import { bucketText, ERASE_SETTINGS, TRAFFIC, userPoint } from "./checks.js";
import { UNFINISHED } from "./kill-checks.js";

test("a request is recorded even when the warehouse can't be opened", async () => {
  const runtime = await testRuntime(ERASE_SETTINGS);
  await ingest(runtime, TRAFFIC);
  const down = { ...runtime, openWarehouse: () => Promise.reject(new Error("down")) };
  await expect(erase(down, [userPoint(A)], { reference: "DSR-1" })).rejects.toThrow("down");
  expect((await erase(runtime, [])).ids.user_point).toBe(2);
  expect(await bucketText(runtime)).not.toContain(B);
  expect(await listReceipts(runtime.lake)).toMatchObject([{ reference: "DSR-1", resumed: true }]);
});

test("until DuckDB's file is rewritten the erasure is unfinished, and a resume or a merge rewrites it", async () => {
  const settings = { replication: { documents: ["UserProfile"] } };
  const first = await testRuntime(settings);
  await ingest(first, [
    update("UserProfile", `${A}:1`, T, { name: "Qzxjvw" }),
    update("UserProfile", `${B}:1`),
  ]);
  await merge(first);
  const copyOf = (dir: string) => join(dir, "warehouse.duckdb.rewritten");
  const holds = (dir: string) => readFileSync(join(dir, "warehouse.duckdb")).includes("Qzxjvw");
  mkdirSync(copyOf(first.dir));
  await expect(erase(first, [userPoint(A)])).rejects.toThrow("rewritten");
  expect([holds(first.dir), (await checkErasures(first)).warnings]).toEqual([true, UNFINISHED]);
  rmSync(copyOf(first.dir), { recursive: true });

  for (const finish of [(runtime) => erase(runtime, []), merge]) {
    const dir = tempDir();
    cpSync(first.dir, dir, { recursive: true, preserveTimestamps: true });
    cpSync(join(dir, "warehouse.duckdb"), copyOf(dir));
    const runtime = await testRuntime(settings, dir);
    await finish(runtime);
    expect([holds(dir), existsSync(copyOf(dir))]).toEqual([false, false]);
    expect(await query(runtime, "FROM information_schema.tables WHERE table_name = 'unscrubbed'")).toEqual(
      [],
    );
  }
});
