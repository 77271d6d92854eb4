// What every view needs when it is defined, whoever keeps it.
import { hash } from "node:crypto";
import { messageOf } from "../../base/errors.js";
import type { Sql } from "../../base/sql.js";
import type { Described, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { keepGrants, restoreGrants } from "../run/kept-grants.js";
import { endsTheRun } from "../run/leased-warehouse.js";
import type { Run } from "../run/run.js";

export interface Definition {
  readonly table: Described;
  /** Absent for a table, which is only described. */
  readonly select: Sql | undefined;
}

export function stampOf({ table, select }: Definition): string {
  return hash("md5", JSON.stringify([table.description, table.columns, select])).slice(0, 12);
}

export async function dropView(run: Run, view: TableRef): Promise<void> {
  await run.execute({ step: "drop_view", sql: sqlTemplate(run.dialect)`DROP VIEW IF EXISTS ${view}` });
}

/** Where replacing a view takes a right that we lack, it is dropped and made anew. That needs the merge's lease. */
export async function replacing(
  run: Run,
  { table, select }: Definition,
  send: () => Promise<void>,
): Promise<void> {
  try {
    await send();
  } catch (error) {
    if (!select || table.area !== "public" || !run.warehouse.tables?.refusedToReplace?.(error)) throw error;
    await keepGrants(run, table.name);
    await dropView(run, table);
    await send();
    await restoreGrants(run, [table.name]);
  }
}

/** What `work` failed with, unless that ends the run. */
export function failureOf(run: Run, work: Promise<void>): Promise<unknown> {
  return work.catch((error: unknown) =>
    endsTheRun(error) || run.options.signal?.aborted ? Promise.reject(error) : error,
  );
}

/** Says whether `work` succeeded. Its failure only warns, since a role that may not make views can still merge. */
export async function triedToSet(run: Run, table: string, work: Promise<void>): Promise<boolean> {
  const err = await failureOf(run, work);
  if (err)
    run.runtime.logger.warn(
      { event: "definition_failed", table, err },
      `${table} or its description could not be set, and the next merge tries again: ${messageOf(err)}`,
    );
  return !err;
}
