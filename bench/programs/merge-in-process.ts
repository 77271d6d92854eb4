// With the log tables already loaded: the merge, or the plain rebuild that is its yardstick. Prints its seconds.

import { openRuntime } from "../../cli/context.js";
import { trustedSql } from "../../shared/base/sql.js";
import type { DocumentType } from "../../shared/model/documents/declaration.js";
import { withWarehouse } from "../../shared/runtime/runtime.js";
import { loadLogs } from "../../shared/tables/log/load-logs.js";
import { merge } from "../../shared/tables/merge/merge.js";

const [job, dir = ""] = process.argv.slice(2);
const runtime = await openRuntime({ dir });

/** The latest row of each key. It knows nothing of merged user points, cascades or expiry. */
function plainRebuild({ table, key, state }: DocumentType): string {
  const columns = state.map(
    ({ name, field }) => `${field.name}${["json", "list"].includes(field.type) ? "::JSON" : ""} AS ${name}`,
  );
  return `CREATE OR REPLACE TABLE ${table} AS SELECT ${columns} FROM ${table}_log
    QUALIFY row_number() OVER (PARTITION BY ${["user_point_id", ...key.map(({ name }) => name)]} ORDER BY ts DESC) = 1 AND op = 'UPDATE'`;
}

// Loads DuckDB before the clock starts, so that neither timing includes it.
await withWarehouse(runtime, async () => {});
const started = performance.now();
if (job === "plain") {
  await withWarehouse(runtime, async (warehouse) => {
    const tables = await warehouse.listTables("public");
    for (const type of runtime.selection.selected.filter(({ table }) => tables.includes(`${table}_log`))) {
      await warehouse.execute({ step: "rebuild", sql: trustedSql(plainRebuild(type)) });
    }
  });
} else if (!(await (job === "load" ? loadLogs : merge)(runtime)).complete)
  throw new Error(`the ${job} failed`);
console.log((performance.now() - started) / 1000);
