// Whether the log itself shows that the synchronisation began before `--since`, or is still arriving.
// Either way, rows that it confirms would look stale.
import { counted, number } from "../../base/numbers.js";
import { HOUR_MS } from "../../base/time.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import type { Statement } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Run } from "../../tables/run/run.js";
import { addHours, newArrivals } from "./arrivals.js";
import { countConfirmedDeletes, countUpdatedKeys, type TablesByType } from "./statements.js";

// Longer than the wait between two drains.
const QUIET_MS = 20 * 60_000;
// Live traffic brings new rows too, and more of them at some hours than at others.
const USUAL = { times: 2, more: 100 };

/** What has arrived of one type from the synchronisation's hour on. */
export interface Arrived {
  readonly table: TableRef;
  /** The keys whose first UPDATE came in the recent hours. */
  readonly recentKeys: number;
}

/** The first hour that is too recent to show that a synchronisation has ended. Files that are ingested by hand have no such doubt. */
function recentFrom({ config, wallClock }: Runtime): number {
  return config.pubsub ? Math.floor((wallClock() - QUIET_MS) / HOUR_MS) * HOUR_MS : Infinity;
}

async function count({ warehouse }: Run, statement: Statement): Promise<number> {
  return Number((await queryRows(warehouse, statement))[0]?.[0]);
}

export async function readArrived(run: Run, type: DocumentType, from: number): Promise<Arrived> {
  const table = await newArrivals(run, type, "arrived");
  const recent = Math.max(from, recentFrom(run.runtime));
  await addHours(run, type, table, from, recent);
  if (recent === Infinity) return { table, recentKeys: 0 };
  const keys = countUpdatedKeys(run.dialect, type, table);
  const before = await count(run, keys);
  await addHours(run, type, table, recent, Infinity);
  return { table, recentKeys: (await count(run, keys)) - before };
}

/** Both go by the hour before `from`, which should hold ordinary traffic and nothing of the synchronisation. */
export async function objectionsOfTheLog(
  run: Run,
  from: number,
  arrived: ReadonlyMap<DocumentType, Arrived>,
  deletes: TablesByType,
): Promise<string[]> {
  const { dialect } = run;
  const objections: string[] = [];
  const hourBefore = new Map<DocumentType, TableRef>();
  for (const [type, { recentKeys }] of arrived) {
    const table = await newArrivals(run, type, "earlier");
    await addHours(run, type, table, from - HOUR_MS, from);
    hourBefore.set(type, table);
    if (recentKeys <= USUAL.more) continue;
    const usual = await count(run, countUpdatedKeys(dialect, type, table));
    if (recentKeys <= USUAL.times * usual + USUAL.more) continue;
    objections.push(
      `the synchronisation may not have ended: ${number(recentKeys)} rows of ${type.table} were first sent in the last hour or so, and only ${number(usual)} came in the hour before it; try again 80 minutes after its end`,
    );
  }
  const earlier = new Date(from - HOUR_MS).toISOString();
  for (const [type, table] of deletes) {
    const rows = await count(run, countConfirmedDeletes(dialect, type, hourBefore, table));
    if (rows === 0) continue;
    objections.push(
      `the synchronisation may have begun before --since: ${counted(rows, "stale row")} of ${type.table} arrived in the hour before it; give --since ${earlier}`,
    );
  }
  return objections;
}
