import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { LogFile } from "../../lake/layout.js";
import { marksOf } from "../../lake/log/cursor.js";
import type { RecordType } from "../../model/documents/fields.js";
import { MERGED_FILES } from "./tables.js";

// BigQuery takes 1 MB of SQL text.
const FILES_PER_STATEMENT = 4000;

export function selectFingerprints(dialect: Dialect): Statement {
  return {
    step: "read_fingerprints",
    sql: sqlTemplate(dialect)`
      SELECT "record_name", "folder", SUM("file_count") AS "file_count", SUM("checksum") AS "checksum"
      FROM ${MERGED_FILES}
      GROUP BY "record_name", "folder"`,
  };
}

function among(dialect: Dialect, column: string, values: readonly string[]): Sql {
  return fragment`${dialect.identifier(column)} IN (${values.map((value) => dialect.string(value))})`;
}

export function selectRecordedFiles(
  dialect: Dialect,
  type: RecordType,
  keys: readonly string[],
  folders: readonly string[],
): Statement {
  return {
    step: `read_progress_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT "folder", "files" FROM ${MERGED_FILES}
      WHERE ${among(dialect, "record_name", keys)}
        AND ${among(dialect, "folder", folders)}`,
  };
}

export function recordFiles(
  dialect: Dialect,
  type: RecordType,
  key: string,
  files: readonly LogFile[],
): Statement[] {
  return marksOf(files, FILES_PER_STATEMENT).map((folders) => {
    const rows = folders.map(
      ({ folder, count, checksum, marks }) =>
        fragment`(${dialect.string(key)}, ${dialect.string(folder)}, ${count}, ${checksum}, ${dialect.string(JSON.stringify(marks))})`,
    );
    return {
      step: `record_progress_${type.table}`,
      sql: sqlTemplate(dialect)`
        INSERT INTO ${MERGED_FILES} ("record_name", "folder", "file_count", "checksum", "files")
        VALUES ${joined(rows, ",\n")}`,
    };
  });
}

/** Forgets the progress under these keys: all of it, or that in some folders. */
export function forgetFiles(
  dialect: Dialect,
  keys: readonly string[],
  folders?: readonly string[],
): Statement {
  const conditions = [
    among(dialect, "record_name", keys),
    ...(folders ? [among(dialect, "folder", folders)] : []),
  ];
  return {
    step: "forget_progress",
    sql: sqlTemplate(dialect)`DELETE FROM ${MERGED_FILES} WHERE ${joined(conditions, " AND ")}`,
  };
}
