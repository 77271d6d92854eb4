// Brings a warehouse in an older format up to the code's. Meta notes each step as it ends, and a step that is
// run again does no harm, so a migration that is killed anywhere is finished by the next merge.

import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { Runtime } from "../../runtime/runtime.js";
import { MERGE } from "../memory/checkpoints.js";
import { type Checkpoints, CURRENT_FORMAT, FORMAT_VERSION } from "../run/checkpoints.js";
import { isOlderRow } from "../run/older-checkpoints.js";
import type { Run } from "../run/run.js";
import { META } from "../run/tables.js";
import { toFormat2 } from "./format-2.js";

/** The format that a migration starts from, if one is needed or unfinished. */
function olderFormat(checkpoints: Checkpoints, internalTables: readonly string[] = []): number | undefined {
  // The first merge of format 1 made its tables before it wrote the version.
  const stored = checkpoints.format ?? (internalTables.includes("ancestry") ? 1 : FORMAT_VERSION);
  return checkpoints.get(MERGE).migration?.from ?? (stored < FORMAT_VERSION ? stored : undefined);
}

/** Says what the next merge will do to a warehouse in an older format, and bill for it. */
export async function migrationNotice(
  runtime: Runtime,
  warehouse: Warehouse,
  checkpoints: Checkpoints,
): Promise<string | undefined> {
  const from = olderFormat(checkpoints);
  if (!from) return undefined;
  const bytes = from === 1 ? await toFormat2.bytes(warehouse, runtime.selection) : undefined;
  const bill = bytes === undefined ? "" : `, which bills about ${(bytes / 2 ** 30).toFixed(2)} GiB, once`;
  return `the merge migrates this warehouse to format ${FORMAT_VERSION}${bill}; older versions of martsync refuse it from then on`;
}

async function dropOlderRows(run: Run): Promise<void> {
  const { dialect } = run;
  const names = run.checkpoints.rows.flatMap(([name]) => (isOlderRow(name) ? dialect.string(name) : []));
  if (names.length === 0) return;
  await run.execute({
    step: "migrate_meta",
    sql: sqlTemplate(dialect)`DELETE FROM ${META} WHERE "name" IN (${names})`,
  });
}

/** It needs the merge's lease, and the current format's internal tables to exist. */
export async function migrate(run: Run): Promise<void> {
  const { runtime, warehouse } = run;
  const from = olderFormat(
    run.checkpoints,
    run.checkpoints.format ? [] : await warehouse.listTables("internal"),
  );
  if (!from) return;
  const format = FORMAT_VERSION;
  if (run.checkpoints.format !== format) {
    if (from === 1) await toFormat2.check(run);
    runtime.logger.warn(
      { event: "migration_started", format },
      await migrationNotice(runtime, warehouse, run.checkpoints),
    );
  }
  const done = run.checkpoints.get(MERGE).migration?.done ?? [];
  // The version goes first, so that older code refuses a warehouse that is half migrated.
  await run.save(...run.checkpoints.migrated, CURRENT_FORMAT, MERGE.update({ migration: { from, done } }));
  const steps = [
    ...(from === 1 ? toFormat2.steps(run) : []),
    { name: "checkpoints", apply: () => dropOlderRows(run) },
  ];
  for (const [index, { name, apply }] of steps.entries()) {
    if (done.includes(name)) continue;
    run.options.onProgress?.(`migrating: ${name}`, index, steps.length);
    await apply();
    done.push(name);
    await run.save(MERGE.update({ migration: { from, done } }));
  }
  await run.save(MERGE.update({ migration: undefined }));
  runtime.logger.info({ event: "migration_finished", format }, `the warehouse is in format ${format}`);
}
