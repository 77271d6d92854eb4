// A load that died after its COPY left no record. The log table itself shows whether that COPY went through.

import { hash } from "node:crypto";
import { BadInput } from "../../../base/errors.js";
import { fragment, joined } from "../../../base/sql.js";
import type { LogFile } from "../../../lake/layout.js";
import { readLogFile } from "../../../lake/log-reader.js";
import { ObjectNotFound, type Storage } from "../../../lake/storage/storage.js";
import type { Field, RecordType } from "../../../model/documents/fields.js";
import type { Connection } from "../warehouse.js";
import { selectFromFolders } from "./hour-columns.js";

/** How often each record is in a file, by its digest. */
type Counts = Map<string, number>;

function digestOf(values: readonly unknown[]): string {
  return hash(
    "md5",
    JSON.stringify(values.map((value) => ((value ?? null) === null ? null : String(value)))),
  );
}

async function countRecords(
  storage: Storage,
  type: RecordType,
  fields: readonly Field[],
  name: string,
): Promise<Counts | undefined> {
  const counts: Counts = new Map();
  try {
    for await (const records of readLogFile(storage, type, name)) {
      for (const record of records) {
        const digest = digestOf(fields.map((field) => record[field.name]));
        counts.set(digest, (counts.get(digest) ?? 0) + 1);
      }
    }
    return counts;
  } catch (error) {
    // COPY will fail on it, and that is where it is dealt with.
    if (error instanceof BadInput || error instanceof ObjectNotFound) return undefined;
    throw error;
  }
}

/** The files whose every record is a row of their hour in the log table. It reads each such hour once. */
export async function findHeldFiles(
  connection: Connection,
  storage: Storage,
  type: RecordType,
  files: readonly LogFile[],
): Promise<LogFile[]> {
  const { dialect } = connection;
  // Each warehouse prints a list in its own way.
  const fields = type.fields.filter((field) => field.type !== "list");
  const columns = fields.map(({ name, type }) => {
    const column = dialect.identifier(name);
    return type === "timestamp"
      ? fragment`${dialect.text(dialect.epochMicros(column))} AS ${column}`
      : column;
  });
  const held: LogFile[] = [];
  for (const folder of new Set(files.map((file) => file.folder))) {
    const wanted = new Map<LogFile, Counts>();
    const seen: Counts = new Map();
    for (const file of files.filter((file) => file.folder === folder)) {
      const counts = await countRecords(storage, type, fields, file.name);
      if (counts) wanted.set(file, counts);
      for (const digest of counts?.keys() ?? []) seen.set(digest, 0);
    }
    const sql = selectFromFolders(dialect, type, joined(columns, ", "), [folder]);
    for await (const { rows } of connection.query({ step: `find_rows_${type.table}`, sql })) {
      for (const digest of rows.map(digestOf))
        if (seen.has(digest)) seen.set(digest, (seen.get(digest) ?? 0) + 1);
    }
    for (const [file, counts] of wanted)
      if ([...counts].every(([digest, count]) => (seen.get(digest) ?? 0) >= count)) held.push(file);
  }
  return held;
}
