// Tries, on a throw-away table and view, the rights that only a migration or a changed view would otherwise show to be missing.
import { messageOf } from "../../base/errors.js";
import { areViewsAuthorised } from "../../connectors/warehouse/bigquery/authorised-datasets.js";
import type { BigQuerySettings } from "../../connectors/warehouse/bigquery/settings.js";
import type { Described, TableRef } from "../../connectors/warehouse/dialect.js";
import { dropTable, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { type Checklist, failed, isDenied, passed, skipped } from "./checklist.js";
import { AS_OPERATOR } from "./replication.js";
import type { Outcome } from "./report.js";

export const ACCESS_CHECKS = ["views' authorisation", "replacing a view", "policies and grants"] as const;

const APPLY = 'run "terraform apply"';
const step = "doctor";

async function viewsAreAuthorised(settings: BigQuerySettings): Promise<Outcome> {
  const { dataset, internal_dataset } = settings;
  const found = await areViewsAuthorised(settings);
  if (found === undefined)
    return skipped(`BigQuery didn't show who may read ${internal_dataset}`, `run it with ${AS_OPERATOR}`);
  if (found) return passed(`the views of ${dataset} may read ${internal_dataset} for their readers`);
  return failed(
    `${dataset} is not authorised on ${internal_dataset}, so user_activity, user_event and the live views fail for anyone who may not read both`,
    `${APPLY}, or add ${dataset} to the authorised datasets of ${internal_dataset}`,
  );
}

/** Google's pages disagree on whether replacing one takes bigquery.datasets.update. The merge gets by either way. */
async function replacesView(warehouse: Warehouse, table: TableRef, view: Described): Promise<Outcome> {
  const { dialect } = warehouse;
  const sql = sqlTemplate(dialect);
  const define = async (exists: boolean): Promise<void> => {
    for (const statement of dialect.defineView(view, sql`SELECT "n" FROM ${table}`, exists))
      await warehouse.execute({ step, sql: statement });
  };
  await warehouse.execute({ step, sql: dialect.createWorkTable(table, sql`SELECT 1 AS "n"`) });
  await define(false);
  try {
    await define(true);
    return passed("a view over the internal dataset was made, and replaced in place");
  } catch (error) {
    if (!warehouse.tables?.refusedToReplace?.(error)) throw error;
    await warehouse.execute({ step, sql: sql`DROP VIEW IF EXISTS ${view}` });
    await define(false);
    return passed("a view can't be replaced in place, so the merge drops it and makes it anew, which worked");
  }
}

async function readsPoliciesAndSetsGrants(
  { tables }: Warehouse,
  table: TableRef,
  view: TableRef,
): Promise<Outcome> {
  try {
    await tables?.restrictions(table);
    await tables?.grant(view, await tables.grants(view));
  } catch (error) {
    if (!isDenied(error)) throw error;
    return failed(
      `a migration would stop, or a replaced view lose its grants: ${messageOf(error)}`,
      `${APPLY}, or grant bigquery.rowAccessPolicies.list, bigquery.tables.getIamPolicy and bigquery.tables.setIamPolicy on both datasets`,
    );
  }
  return passed("a table's row access policies were listed, and a view's grants read and set");
}

/** `name` is unique to this run. */
export function checkAccess(
  list: Checklist,
  runtime: Runtime,
  settings: BigQuerySettings,
  name: string,
): Promise<void> {
  const [authorised, replacing, policies] = ACCESS_CHECKS;
  const advice = { fix: "check the warehouse settings and your connection", right: AS_OPERATOR };
  const table: TableRef = { area: "internal", name: `${name}_viewed` };
  const description = "Made by martsync doctor, and safe to drop.";
  const view: Described = { area: "public", name: `${name}_view`, description, columns: { n: description } };
  return withWarehouse(runtime, async (warehouse) => {
    await list.run(authorised, advice, () => viewsAreAuthorised(settings));
    if (await list.run(replacing, advice, () => replacesView(warehouse, table, view)))
      await list.run(policies, advice, () => readsPoliciesAndSetsGrants(warehouse, table, view));
    else list.skipAfter(replacing, policies);
    await list.cleanUp(`${view.name} and ${table.name}`, async () => {
      const { dialect } = warehouse;
      if ((await warehouse.listTables("public")).includes(view.name))
        await warehouse.execute({ step, sql: sqlTemplate(dialect)`DROP VIEW IF EXISTS ${view}` });
      if ((await warehouse.listTables("internal")).includes(table.name))
        await warehouse.execute(dropTable(dialect, table));
    });
  });
}
