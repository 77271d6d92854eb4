// Views read each state table's clock from meta, so that a merge needn't replace them.

import * as z from "zod";
import type { Sql } from "../../base/sql.js";
import { toMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { type Change, Checkpoint, type Checkpoints } from "../run/checkpoints.js";
import { META } from "../run/tables.js";

/** In microseconds. It is a bare number, so that SQL can read it. */
function clockOf({ table }: DocumentType): Checkpoint<number | undefined> {
  return new Checkpoint(`merged_at:${table}`, z.number().optional());
}

export function tableClock(type: DocumentType, now: number): Change {
  return clockOf(type).set(Number(toMicros(now)));
}

/** What `martsync_freshness` has as `merged_at`, without the scan that its other column costs. */
export function readTableClocks(
  checkpoints: Checkpoints,
  types: readonly DocumentType[],
): Map<string, string> {
  return new Map(
    types.flatMap((type) => {
      const micros = checkpoints.get(clockOf(type));
      return micros === undefined ? [] : [[type.table, new Date(micros / 1000).toISOString()]];
    }),
  );
}

/** The clock of the last merge that brought the table up to date, in microseconds. NULL before the first. */
export function selectClock(dialect: Dialect, type: DocumentType): Sql {
  return sqlTemplate(dialect)`
    (SELECT CAST(MAX("value") AS BIGINT) FROM ${META} WHERE "name" = ${dialect.string(clockOf(type).name)})`;
}
