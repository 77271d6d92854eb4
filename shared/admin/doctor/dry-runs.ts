// BigQuery refuses a statement that is too complex, at a limit that it doesn't publish. A dry run shows that, for free.

import { messageOf } from "../../base/errors.js";
import { fragment, trustedSql } from "../../base/sql.js";
import { type DryRun, openProbes } from "../../connectors/warehouse/bigquery/probes.js";
import type { BigQuerySettings } from "../../connectors/warehouse/bigquery/settings.js";
import { dropTable, type Statement } from "../../connectors/warehouse/sql.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { MERGE } from "../../tables/memory/checkpoints.js";
import { isKeptByDay } from "../../tables/memory/tables.js";
import { statementsForReview } from "../../tables/review.js";
import { FORMAT_VERSION, readCheckpoints } from "../../tables/run/checkpoints.js";
import { ownedNames } from "../../tables/run/public-names.js";
import { type Checklist, passed, skipped } from "./checklist.js";
import { AS_OPERATOR } from "./replication.js";

export const DRY_RUN_CHECKS = ["views' dry run", "merge's dry run"] as const;

const WORK_TABLE = /^(CREATE OR REPLACE TABLE .*? AS\n)(.*)/s;

/** A daily merge from memory onwards, with work tables whose names start with `name`. */
async function mergeStatements(runtime: Runtime, name: string): Promise<Statement[]> {
  const all = await statementsForReview(runtime, "bigquery");
  const daily = all.slice(all.findLastIndex(({ step }) => step === "count_link_changes"));
  return daily
    .slice(
      0,
      daily.findIndex(({ step }) => step === "drop_work_table"),
    )
    .filter(({ step }) => !/^(?:write_meta|define_views|create_)/.test(step))
    .map(({ step, sql }) => ({ step, sql: trustedSql(sql.replaceAll(".work_run_", `.${name}_`)) }));
}

/** Each work table is made without rows, so that the statements after it can be planned. */
async function planMerge(
  warehouse: Warehouse,
  dryRun: DryRun,
  statements: readonly Statement[],
): Promise<void> {
  for (const { step, sql } of statements) {
    const [, head, select] = WORK_TABLE.exec(sql) ?? [];
    await dryRun({ step, sql: select ? trustedSql(select) : sql });
    if (select)
      await warehouse.execute({
        step: "doctor",
        sql: trustedSql(`${head}SELECT * FROM (${select}) LIMIT 0`),
      });
  }
}

/** `name` is unique to this run. */
export function checkDryRuns(
  list: Checklist,
  runtime: Runtime,
  settings: BigQuerySettings,
  name: string,
): Promise<void> {
  const { logger, config, selection } = runtime;
  const { dryRun: plan } = openProbes(settings, {
    logger,
    statementTimeoutSeconds: config.merge.statement_timeout_seconds,
  });
  const dryRun: DryRun = (statement) =>
    plan(statement).catch((cause: unknown) =>
      Promise.reject(new Error(`${statement.step}: ${messageOf(cause)}`, { cause })),
    );
  const advice = {
    fix: 'run "martsync merge"; if that doesn\'t mend it, report it as a bug',
    right: AS_OPERATOR,
  };
  const tooEarly = skipped(
    "its tables are made by the first merge of this version",
    'run "martsync merge", then doctor again',
  );
  const [views, merge] = DRY_RUN_CHECKS;
  return withWarehouse(runtime, async (warehouse) => {
    /** The names that martsync has in the public dataset, once a merge has made them. */
    async function readNames(): Promise<string[] | undefined> {
      const checkpoints = await readCheckpoints(warehouse);
      const { finished_at, migration } = checkpoints.get(MERGE);
      if (checkpoints.format !== FORMAT_VERSION || !finished_at || migration) return undefined;
      return [
        ...selection.selected.filter(isKeptByDay).map(({ table }) => table),
        ...ownedNames(checkpoints),
      ];
    }
    await list.run(views, advice, async () => {
      const names = await readNames();
      for (const name of names ?? [])
        await dryRun({
          step: name,
          sql: fragment`SELECT * FROM ${warehouse.dialect.table({ area: "public", name })}`,
        });
      return names
        ? passed(`BigQuery can plan a read of each of ${names.length} views and tables`)
        : tooEarly;
    });
    await list.run(merge, advice, async () => {
      if (!(await readNames())) return tooEarly;
      const statements = await mergeStatements(runtime, name);
      await planMerge(warehouse, dryRun, statements);
      return passed(`BigQuery can plan each of ${statements.length} statements`);
    });
    await list.cleanUp(`the internal tables ${name}_*, or let them expire`, async () => {
      for (const table of await warehouse.listTables("internal"))
        if (table.startsWith(`${name}_`))
          await warehouse.execute(dropTable(warehouse.dialect, { area: "internal", name: table }));
    });
  });
}
