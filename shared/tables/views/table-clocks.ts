// Views read each state table's clock from meta, so that a merge needn't replace them.
import type { Sql } from "../../base/sql.js";
import { toMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Meta } from "../run/meta.js";
import { META } from "../run/tables.js";
import type { MetaValues } from "../state/watermarks.js";

function nameOf({ table }: DocumentType): string {
  return `merged_at:${table}`;
}

export function tableClock(type: DocumentType, now: number): MetaValues {
  return { [nameOf(type)]: String(toMicros(now)) };
}

/** What `martsync_freshness` has as `merged_at`, without the scan that its other column costs. */
export function readTableClocks(meta: Meta, types: readonly DocumentType[]): Map<string, string> {
  const merged = types.filter((type) => meta.has(nameOf(type)));
  return new Map(
    merged.map((type) => [type.table, new Date(Number(meta.get(nameOf(type))) / 1000).toISOString()]),
  );
}

/** The clock of the last merge that brought the table up to date, in microseconds. NULL before the first. */
export function selectClock(dialect: Dialect, type: DocumentType): Sql {
  return sqlTemplate(dialect)`
    (SELECT CAST(MAX("value") AS BIGINT) FROM ${META} WHERE "name" = ${dialect.string(nameOf(type))})`;
}
