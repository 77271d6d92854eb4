// A folder's fingerprint is its file count and the sum of their checksums, so recording more files only ever appends.

import { inChunks } from "../../base/chunks.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { tallyOf } from "../../lake/file-names.js";
import { type FileRecord, type LogFile, originalsOf } from "../../lake/layout.js";
import type { RecordType } from "../../model/documents/fields.js";
import { MERGED_FILES } from "./tables.js";

// BigQuery takes 1 MB of SQL text.
const FILES_PER_STATEMENT = 4000;

function entryOf({ identity, baseName, size, checksum, generation }: FileRecord): string {
  // A checksum makes the generation needless.
  return [identity, baseName, size, checksum, checksum === undefined ? generation : ""].join("/");
}

export function parseEntry(entry: string): FileRecord {
  const [identity = "", baseName = "", size, checksum, ...generation] = entry.split("/");
  return {
    identity,
    baseName,
    size: size ? Number(size) : undefined,
    checksum: checksum ? Number(checksum) : undefined,
    generation: generation.join("/") || undefined,
  };
}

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
  const statements: Statement[] = [];
  const originals = files.flatMap((file) =>
    originalsOf(file).map((record) => [file.folder, record] as const),
  );
  for (const some of inChunks(originals, FILES_PER_STATEMENT)) {
    const byFolder = new Map<string, FileRecord[]>();
    for (const [folder, record] of some) {
      const group = byFolder.get(folder) ?? [];
      byFolder.set(folder, group);
      group.push(record);
    }
    const rows = [...byFolder].map(([folder, group]) => {
      const files = dialect.string(JSON.stringify(group.map(entryOf)));
      const { count, checksum } = tallyOf(group);
      return fragment`(${dialect.string(key)}, ${dialect.string(folder)}, ${count}, ${checksum}, ${files})`;
    });
    statements.push({
      step: `record_progress_${type.table}`,
      sql: sqlTemplate(dialect)`
        INSERT INTO ${MERGED_FILES} ("record_name", "folder", "file_count", "checksum", "files")
        VALUES ${joined(rows, ",\n")}`,
    });
  }
  return statements;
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
