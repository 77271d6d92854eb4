// dbt-duckdb and BI tools bring their own, older DuckDB.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { userPoint } from "../../admin/erase/checks.js";
import { openFixture } from "../../formats/fixtures.js";
import { A } from "../../support/messages.js";
import { query, testRuntime } from "../../support/workspace.js";

// In a process of its own, since two DuckDB libraries can't share one.
const COUNT_ALL = `
  import { DuckDBInstance } from "duckdb-1.4";
  const db = await (await DuckDBInstance.create(process.argv[1], { access_mode: "READ_ONLY" })).connect();
  const rows = async (sql) => (await db.runAndReadAll(sql)).getRowsJson();
  const counts = {};
  for (const [name] of await rows("SHOW TABLES")) counts[name] = (await rows("FROM " + name)).length;
  console.log(JSON.stringify(counts));`;

async function expectSameRows(runtime) {
  const args = ["--input-type=module", "-e", COUNT_ALL, join(runtime.dir, "warehouse.duckdb")];
  const counts = JSON.parse(
    execFileSync("node", args, { cwd: "test/integration", encoding: "utf8", stdio: "pipe" }),
  );
  expect(counts.user_event).toBeGreaterThan(0);
  for (const [name, count] of Object.entries(counts))
    expect((await query(runtime, `FROM ${name}`)).length, name).toBe(count);
}

test("DuckDB 1.4 reads every table and view of a migrated file, a new one and a rewritten one", async () => {
  const { runtime } = await openFixture(2);
  await expect(expectSameRows(runtime)).rejects.toThrow(/version/i);
  await mergeEverything(runtime);
  await expectSameRows(runtime);

  const fresh = await testRuntime({ storage: { type: "folder", path: join(runtime.dir, "bucket") } });
  await mergeEverything(fresh);
  await expectSameRows(fresh);
  await erase(fresh, [userPoint(A)]);
  await expectSameRows(fresh);
});
