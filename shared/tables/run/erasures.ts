// Works from the list's hashes alone, so any later run can finish it, on any warehouse that reads the bucket.

import * as z from "zod";
import { fragment, type Sql } from "../../base/sql.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { UNSCRUBBED } from "../../connectors/warehouse/duckdb/unscrubbed.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { ErasureList } from "../../lake/erasure/erasure-list.js";
import type { Removal } from "../../lake/erasure/removals.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { RecordType } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { Checkpoint, type Checkpoints } from "./checkpoints.js";
import { digestsOf, isErased, predatesAllowance } from "./erased-rows.js";
import { requireListAsNew, updateListCopy } from "./erasure-copy.js";
import type { Run } from "./run.js";
import { createTable } from "./tables.js";

// Besides its time-out, a COPY may wait in a queue, or for another function's.
const COPY_MARGIN_MS = 3_600_000;

export interface PurgeTarget {
  /** What users call it. */
  readonly label: string;
  readonly table: TableRef;
  readonly columns: readonly { name: string }[];
  /** Nothing is filled from it, so its failure is reported and need not stop the others. */
  readonly standsAlone?: boolean;
}

export type RemovedRows = Record<string, number>;

/** A run may deal with each table in its own way. It returns the number of rows. */
export interface Purging {
  purgeTable(target: PurgeTarget): Promise<number>;
}

/** Counts the rows that meet a condition, by the hashes of their ids. */
export async function findErased(
  warehouse: Warehouse,
  { label, table, columns }: PurgeTarget,
  where: Sql,
): Promise<Removal[]> {
  const { dialect } = warehouse;
  const digests = digestsOf(dialect, columns);
  const nameOf = (n: number): Sql => dialect.identifier(`digest_${n}`);
  const names = digests.map((_, n) => nameOf(n));
  const rows = await queryRows(warehouse, {
    step: "find_erased_rows",
    sql: sqlTemplate(dialect)`
      SELECT ${names}, COUNT(*) AS "row_count" FROM (
        SELECT ${digests.map((digest, n) => fragment`${digest} AS ${nameOf(n)}`)}
        FROM ${table} WHERE ${where}
      ) AS matching GROUP BY ${names}`,
  });
  return rows.map((row) => ({
    from: label,
    digests: row.slice(0, -1).map(String),
    count: Number(row.at(-1)),
  }));
}

/** Looks first: that reads the ids alone, while a DELETE is billed for every column, even if it finds nothing. */
export async function deleteErased(
  run: Run,
  target: PurgeTarget,
  onRemoved?: (removal: Removal) => void,
  /** A cheap condition that all the rows to delete meet. */
  among?: Sql,
): Promise<number> {
  const { dialect } = run;
  const { columns, table } = target;
  let rows = 0;
  for (const erased of [
    isErased(dialect, columns),
    ...predatesAllowance(dialect, columns, run.runtime.erasures.current),
  ]) {
    const where = among ? fragment`(${among}) AND (${erased})` : erased;
    run.options.signal?.throwIfAborted();
    const found = await findErased(run.warehouse, target, where);
    if (found.length === 0) continue;
    rows += await run.execute({
      step: "erase_rows",
      sql: fragment`DELETE FROM ${dialect.table(table)}\nWHERE ${where}`,
    });
    for (const removal of found) onRemoved?.(removal);
  }
  return rows;
}

/** Copies the bucket's list into the warehouse, and from then on keeps its people out of all that the run reads. */
export async function adoptErasures(run: Run): Promise<ErasureList> {
  const list = await run.runtime.erasures.refresh();
  await requireListAsNew(run.runtime.lake, list, run.checkpoints);
  if (list.version === 0) return list;
  await updateListCopy(run, list);
  run.hasErasures = true;
  return list;
}

export async function existingTargets(
  warehouse: Warehouse,
  targets: readonly PurgeTarget[],
): Promise<PurgeTarget[]> {
  const byArea = new Map<string, string[]>();
  const existing: PurgeTarget[] = [];
  for (const target of targets) {
    const { area, name } = target.table;
    const tables = byArea.get(JSON.stringify(area)) ?? (await warehouse.listTables(area));
    byArea.set(JSON.stringify(area), tables);
    // A rule's table may have capitals, which Snowflake and Databricks list in lower case.
    if (tables.includes(name) || tables.includes(name.toLowerCase())) existing.push(target);
  }
  return existing;
}

export async function purgeTables(
  run: Run & Partial<Purging>,
  targets: readonly PurgeTarget[],
): Promise<RemovedRows> {
  const removed: RemovedRows = {};
  for (const target of await existingTargets(run.warehouse, targets)) {
    const purge = async (): Promise<void> => {
      const rows = await (run.purgeTable?.(target) ?? deleteErased(run, target));
      if (rows > 0) removed[target.label] = (removed[target.label] ?? 0) + rows;
    };
    await (target.standsAlone ? run.attempt(target.label, purge) : purge());
  }
  return removed;
}

export function logTargets(
  { warehouse }: Pick<Run, "warehouse">,
  types: readonly RecordType[],
): PurgeTarget[] {
  return types.flatMap((type) => {
    const table = warehouse.logs.copyOf?.(type);
    return table ? [{ label: `${type.table}_log`, table, columns: type.fields }] : [];
  });
}

type Part = "replication" | "events";

const purgeShape = z
  .object({
    /** Of the list that the part was last purged for. */
    stamp: z.string().optional(),
    /** Until this time, a COPY from before that purge may still commit. */
    watch_until: z.number().optional(),
  })
  .prefault({});

function purgeCheckpoint(part: Part): Checkpoint<z.infer<typeof purgeShape>> {
  return new Checkpoint(`purge:${part}`, purgeShape);
}

/**
 * `refresh` holds no lease, so a COPY that it began before an erasure can commit after the purge. Every run
 * therefore purges the log tables again, up to the first that begins when no such COPY can be left.
 */
async function purgeLateCopies(run: Run, part: Part): Promise<RemovedRows> {
  const until = run.checkpoints.get(purgeCheckpoint(part)).watch_until;
  if (until === undefined) return {};
  const over = run.runtime.wallClock() > until;
  const removed = await purgeTables(
    run,
    logTargets(run, part === "events" ? [trackingEvent] : DOCUMENT_TYPES),
  );
  if (over) await run.save(purgeCheckpoint(part).update({ watch_until: undefined }));
  return removed;
}

function lastLateCopy({ warehouse, runtime }: Run): number | undefined {
  if (warehouse.exclusive || !warehouse.logs.copyOf) return undefined;
  return runtime.wallClock() + runtime.config.merge.statement_timeout_seconds * 1000 + COPY_MARGIN_MS;
}

/** Has deleted rows' bytes removed on closing, if that is `due`, or a run that was killed still owes it. */
async function scrub(run: Run, due: boolean): Promise<void> {
  const { warehouse } = run;
  if (!warehouse.scrubOnClose) return;
  if (due) await run.execute(createTable(run.dialect, UNSCRUBBED));
  if (due || (await warehouse.listTables("internal")).includes(UNSCRUBBED.name)) warehouse.scrubOnClose();
}

/** Whether `part` has been purged for exactly this list. */
export function isPurged(checkpoints: Checkpoints, part: Part, list: ErasureList): boolean {
  return checkpoints.get(purgeCheckpoint(part)).stamp === list.stamp;
}

/** Runs `purge` unless it has been run for the list as it stands. `part` names what it covers. */
export async function catchUpWithErasures(
  run: Run,
  part: Part,
  purge: (run: Run) => Promise<RemovedRows>,
  always = false,
): Promise<RemovedRows> {
  const list = await adoptErasures(run);
  if (list.version === 0) return {};
  const due = always || !isPurged(run.checkpoints, part, list);
  await scrub(run, due);
  if (!due) return purgeLateCopies(run, part);
  const failures = run.report.failures.length;
  const removed = await purge(run);
  if (run.report.failures.length === failures)
    await run.save(purgeCheckpoint(part).set({ stamp: list.stamp, watch_until: lastLateCopy(run) }));
  return removed;
}
