// Brings a warehouse in an older format up to the code's. A checkpoint notes each step as it ends, and a step that is
// run again does no harm, so a migration that is killed anywhere is finished by the next merge.

import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { recordPrefix } from "../../lake/used-prefixes.js";
import type { Selection } from "../../model/documents/registry.js";
import { userDeviceTechnicalId } from "../../model/documents/types/user-device-technical-id.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import type { Runtime } from "../../runtime/runtime.js";
import { LINKS } from "../families/links.js";
import { historyTable, POSSIBLE_HISTORY, versionsTable } from "../history/tables.js";
import { MERGE } from "../memory/checkpoints.js";
import { isKeptByDay, KEY_INDEX, memoryTable } from "../memory/tables.js";
import { unsettle } from "../memory/watermarks.js";
import { type Checkpoints, CURRENT_FORMAT, FORMAT_VERSION } from "../run/checkpoints.js";
import { isOlderRow } from "../run/older-checkpoints.js";
import { ownedNames, PublicNames } from "../run/public-names.js";
import type { Run } from "../run/run.js";
import { META } from "../run/tables.js";
import { stateTable } from "../state/tables.js";
import { isDerived } from "../state/winners.js";
import { CHANGES, ChangeFeed } from "../views/changes.js";
import { Publisher } from "../views/publisher.js";
import { bytesFromFormat1, stepsFromFormat1 } from "./from-format-1.js";
import { internalTableSteps } from "./internal-tables.js";
import { type Bytes, exists, type MigrationStep } from "./migration.js";
import { refuseIfRestricted, tableToViewSteps } from "./tables-to-views.js";

/** The format that a migration starts from, if one is needed or unfinished. */
function olderFormat(checkpoints: Checkpoints, internalTables: readonly string[] = []): number | undefined {
  // The first merge of format 1 made its tables before it wrote the version.
  const stored = checkpoints.format ?? (internalTables.includes("ancestry") ? 1 : FORMAT_VERSION);
  return checkpoints.get(MERGE).migration?.from ?? (stored < FORMAT_VERSION ? stored : undefined);
}

async function bytesToMigrate(bytes: Bytes, selection: Selection, from: number): Promise<number> {
  let total = from === 1 ? await bytesFromFormat1(bytes, selection) : 0;
  for (const table of [
    ...selection.selected.filter(isKeptByDay).map(stateTable),
    LINKS,
    KEY_INDEX,
    ...POSSIBLE_HISTORY.map(versionsTable),
  ])
    total += await bytes(table);
  return total;
}

/** Says what the next merge will do to a warehouse in an older format, and bill for it. */
export async function migrationNotice(
  runtime: Runtime,
  warehouse: Warehouse,
  checkpoints: Checkpoints,
): Promise<string | undefined> {
  const from = olderFormat(checkpoints);
  if (!from) return undefined;
  const bytes =
    warehouse.tables?.bytes && (await bytesToMigrate(warehouse.tables.bytes, runtime.selection, from));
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

/** The live views of format 2 read columns that are gone. */
async function redefineLiveViews(run: Run): Promise<void> {
  // Without the whole of memory they are better broken than wrong, and the rebuild's end defines them.
  if (run.checkpoints.get(MERGE).rebuild) return;
  const names = new PublicNames(run, await run.warehouse.listTables("public"));
  await new Publisher(run, names, []).readNewLogTables();
}

/** DuckDB began a new period for the same JSON with its keys in another order. Such a history is recomputed. */
async function rejoinPeriods(run: Run): Promise<void> {
  if (run.runtime.config.warehouse.type !== "duckdb") return;
  const withJson = POSSIBLE_HISTORY.map(historyTable).filter(({ columns }) =>
    columns.some(({ type }) => type === "json"),
  );
  await run.save(
    ...unsettle(
      withJson.map(({ name }) => name).filter((name) => ownedNames(run.checkpoints).includes(name)),
    ),
  );
}

/** An activity that came by both the queue and the platform's files had its events twice. */
async function undoubleEvents(run: Run): Promise<void> {
  if (!run.runtime.selection.selected.includes(userEvent)) return;
  const sql = sqlTemplate(run.dialect);
  const kinds = await queryRows(run.warehouse, {
    step: "read_event_kinds",
    sql: sql`SELECT DISTINCT ${isDerived(sql`"event_id"`)} AS "derived" FROM ${memoryTable(userEvent)}`,
  });
  if (kinds.length > 1) await run.save(...unsettle([userEvent.table]));
}

async function adoptChangeFeed(run: Run): Promise<void> {
  if (ownedNames(run.checkpoints).includes(CHANGES.name) && (await exists(run, CHANGES)))
    await ChangeFeed.adopt(run);
}

/** Earlier formats didn't record which prefixes were used, so each that could have made a stored id counts. */
async function recordUsedPrefixes({ runtime, warehouse, dialect }: Run): Promise<void> {
  if (!runtime.selection.logged.includes(userDeviceTechnicalId)) return;
  const sql = sqlTemplate(
    dialect,
  )`SELECT DISTINCT "registry_type" FROM ${memoryTable(userDeviceTechnicalId)}`;
  const stored = (await queryRows(warehouse, { step: "read_registry_types", sql })).flat();
  for (const [prefix, meaning] of runtime.prefixes)
    if (stored.includes(meaning.registry_type)) await recordPrefix(runtime.lake, prefix, meaning);
}

function stepsFrom(run: Run, format: number): MigrationStep[] {
  return [
    ...internalTableSteps(run),
    ...(format === 1 ? stepsFromFormat1(run) : []),
    { name: "live views", apply: () => redefineLiveViews(run) },
    ...run.runtime.selection.selected.filter(isKeptByDay).flatMap((type) => tableToViewSteps(run, type)),
    { name: "history", apply: () => rejoinPeriods(run) },
    { name: "events", apply: () => undoubleEvents(run) },
    { name: "change feed", apply: () => adoptChangeFeed(run) },
    { name: "prefixes", apply: () => recordUsedPrefixes(run) },
    { name: "checkpoints", apply: () => dropOlderRows(run) },
  ];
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
    for (const type of runtime.selection.selected.filter(isKeptByDay)) await refuseIfRestricted(run, type);
    runtime.logger.warn(
      { event: "migration_started", format },
      await migrationNotice(runtime, warehouse, run.checkpoints),
    );
  }
  const done = run.checkpoints.get(MERGE).migration?.done ?? [];
  // The version goes first, so that older code refuses a warehouse that is half migrated.
  await run.save(...run.checkpoints.migrated, CURRENT_FORMAT, MERGE.update({ migration: { from, done } }));
  const steps = stepsFrom(run, from);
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
