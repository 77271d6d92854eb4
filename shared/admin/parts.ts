// Reads a work table of any size as several results. BigQuery caps one at 10 GB, and Databricks keeps one for an hour.
import { fragment, type Sql } from "../base/sql.js";
import type { Dialect, TableRef } from "../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../connectors/warehouse/warehouse.js";

/** Each row is in one of this many slots. Even 15 TB then has under a gigabyte in each. */
export const SLOTS = 16_384;

/** The column to cluster the table by. */
export const SLOT = "slot";

// Below the least, a query takes longer than its rows. In between, an interruption loses a sixteenth at most.
const PART_ROWS = { least: 5000, most: 500_000 };
const PARTS = 16;
const PART_CHARACTERS = 500_000_000;

/** The slots from `from` up to, but not with, `until`. */
export interface Part {
  readonly from: number;
  readonly until: number;
  readonly rows: number;
}

/** A row's slot goes by its user point alone, so it is the same in a table that is made again. */
export function slotOf(dialect: Dialect, userPoint: Sql): Sql {
  return fragment`MOD(MOD(${dialect.hash64(userPoint)}, ${SLOTS}) + ${SLOTS}, ${SLOTS})`;
}

export function isInPart(dialect: Dialect, { from, until }: Part): Sql {
  return sqlTemplate(dialect)`"slot" >= ${from} AND "slot" < ${until}`;
}

export interface PartOptions {
  /** The first slot to read. */
  readonly from?: number;
  /** A row's size in characters, for a table whose rows may be wide. */
  readonly size?: Sql;
}

/** In order, and none empty. A table may number several runs of slots one after the other, and no part spans two. */
export async function planParts(
  warehouse: Warehouse,
  table: TableRef,
  { from = 0, size = fragment`0` }: PartOptions = {},
): Promise<Part[]> {
  const sql = sqlTemplate(warehouse.dialect)`
    SELECT "slot", COUNT(*) AS "slot_rows", SUM(${size}) AS "slot_size" FROM ${table}
    WHERE "slot" >= ${from} GROUP BY "slot" ORDER BY "slot"`;
  const slots = (await queryRows(warehouse, { step: "plan_parts", sql })).map((row) => row.map(Number));
  const total = slots.reduce((sum, [, rows = 0]) => sum + rows, 0);
  const mostRows = Math.min(PART_ROWS.most, Math.max(PART_ROWS.least, total / PARTS));
  const parts: { from: number; until: number; rows: number; size: number }[] = [];
  for (const [slot = 0, rows = 0, size = 0] of slots) {
    const last = parts.at(-1);
    const fits =
      last &&
      Math.floor(last.from / SLOTS) === Math.floor(slot / SLOTS) &&
      last.rows + rows <= mostRows &&
      last.size + size <= PART_CHARACTERS;
    if (fits) Object.assign(last, { until: slot + 1, rows: last.rows + rows, size: last.size + size });
    else parts.push({ from: slot, until: slot + 1, rows, size });
  }
  return parts;
}
