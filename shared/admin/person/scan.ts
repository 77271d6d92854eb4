import { logTable } from "../../connectors/warehouse/dialect.js";
import { trackingEvent } from "../../model/calls/record.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { storesOf } from "./held-records.js";
import type { Subject } from "./identifiers.js";
import type { PersonRecords } from "./person-records.js";

/** What an export is about to read. */
export interface ExportScan {
  /** False on DuckDB. */
  readonly billed: boolean;
  readonly tables: string[];
  /** Their size, where the warehouse bills by it. */
  readonly bytes: number | null;
  /** Those that wait for the merge, and so are downloaded. */
  readonly log_files: number;
  readonly log_bytes: number;
}

/** It goes by the kinds of id alone, so nobody's rows are read to make it. */
export async function planScan(
  personRecords: PersonRecords,
  subjects: readonly Subject[],
): Promise<ExportScan> {
  const kinds = [
    ...subjects.flatMap(({ ids }) => ids),
    ...subjects
      .flatMap(({ identifiers }) => identifiers)
      .flatMap(({ kind }) =>
        (kind === "email" ? (["user_point", "user"] as const) : (["user_point"] as const)).map((led) => ({
          kind: led,
        })),
      ),
  ];
  const types = [
    ...(kinds.some(({ kind }) => kind === "user_point") ? DOCUMENT_TYPES : []),
    ...(kinds.some(({ kind }) => kind !== "user_point") ? [trackingEvent] : []),
  ];
  const tables = [
    ...(await personRecords.shownTables(kinds)),
    ...types.flatMap((type) => storesOf(personRecords, type)),
  ];
  const inPlace = personRecords.warehouse?.logs.copyOf
    ? []
    : types.map(logTable).filter((table) => personRecords.has(table));
  const admin = personRecords.warehouse?.tables;
  let [bytes, log_files, log_bytes] = [0, 0, 0];
  for (const { table } of tables) bytes += (await admin?.bytes?.(table)) ?? 0;
  for (const type of types) {
    // A log table that is no copy is billed for its files.
    if (!personRecords.warehouse?.logs.copyOf) bytes += await personRecords.logBytes(type);
    for (const { file } of await personRecords.files(type)) {
      log_files++;
      log_bytes += file.size;
    }
  }
  return {
    billed: personRecords.runtime.config.warehouse.type !== "duckdb",
    tables: [...tables.map(({ table }) => table), ...inPlace].map(({ name }) => name),
    bytes: admin ? bytes : null,
    log_files,
    log_bytes,
  };
}
