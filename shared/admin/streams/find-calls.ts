// Which event tables really hold some calls. Rules may have changed since the load, so only the warehouse can say.
import { joined, type Sql } from "../../base/sql.js";
import { DAY_MS, parseIsoTime, toMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { DatabaseBusy } from "../../connectors/warehouse/duckdb/failures.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { glance } from "../../runtime/glance.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type EventTableRef, listEventTables, qualifiedName } from "../../tables/events/tables.js";
import type { RecentCall } from "./recent-calls.js";

const WAIT_SECONDS = 1;
// A call that was sent twice has the row of its first arrival.
const MARGIN = toMicros(DAY_MS);

function selectCalls(
  dialect: Dialect,
  tables: readonly EventTableRef[],
  calls: readonly RecentCall[],
): Statement {
  const sql = sqlTemplate(dialect);
  // Either may be a table's partition column, by which a warehouse skips the other days.
  function near(column: "timestamp" | "received_at"): Sql {
    const times = calls.map((call) => parseIsoTime(call[column]) ?? 0n).sort((a, b) => Number(a - b));
    const [first, last] = [(times[0] ?? 0n) - MARGIN, (times.at(-1) ?? 0n) + MARGIN];
    return sql`${dialect.identifier(column)} BETWEEN ${dialect.timestamp(first)} AND ${dialect.timestamp(last)}`;
  }
  const ids = calls.map(({ id }) => dialect.string(id));
  const selects = tables.map(
    (table) => sql`
      SELECT ${dialect.string(qualifiedName(table))} AS "place", "write_key_id", "id" FROM ${table}
      WHERE ${near("timestamp")} AND ${near("received_at")} AND "id" IN (${ids})`,
  );
  return { step: "find_calls", sql: joined(selects, "\nUNION ALL ") };
}

/** The tables of each call, in the calls' order. Nothing while DuckDB is in use. */
export async function findCalls(
  runtime: Runtime,
  calls: readonly RecentCall[],
): Promise<string[][] | undefined> {
  const nowhere = calls.map(() => []);
  async function find(warehouse: Warehouse): Promise<string[][]> {
    const tables = await listEventTables(warehouse);
    if (tables.length === 0) return nowhere;
    const rows = await queryRows(warehouse, selectCalls(warehouse.dialect, tables, calls));
    return calls.map((call) => {
      const own = rows.filter(([, source, id]) => source === call.source && id === call.id);
      return [...new Set(own.map(([table]) => String(table)))].sort();
    });
  }
  if (calls.length === 0) return nowhere;
  return glance(runtime, find, { ifNone: nowhere, waitSeconds: WAIT_SECONDS }).catch((error: unknown) => {
    if (error instanceof DatabaseBusy) return undefined;
    throw error;
  });
}
