import type { DuckDBConnection } from "@duckdb/node-api";
import { allFinished } from "../../../base/concurrency.js";
import { BadInput } from "../../../base/errors.js";
import type { LogFile } from "../../../lake/layout.js";
import { LogBlocks } from "../../../lake/log-blocks.js";
import type { Storage } from "../../../lake/storage/storage.js";
import type { RecordType } from "../../../model/documents/fields.js";
import type { RejectedFile } from "../log-loader.js";
import { BlockAppender } from "./block-appender.js";
import type { Connections } from "./connections.js";
import { duckdbDialect as dialect, schemaOf } from "./dialect.js";
import { LoadedFiles } from "./loaded-files.js";
import { recordsTable } from "./log-tables.js";
import { inTransaction } from "./transaction.js";

const LONG_LOAD_BYTES = 4 * 1024 * 1024;

export function isLongLoad(files: readonly LogFile[]): boolean {
  return files.reduce((sum, { size }) => sum + size, 0) >= LONG_LOAD_BYTES;
}

interface Load {
  readonly storage: Storage;
  readonly type: RecordType;
  readonly files: readonly LogFile[];
  readonly reload: boolean;
}

async function appendRows(
  connection: DuckDBConnection,
  { storage, type, files, reload }: Load,
  loaded: LoadedFiles,
): Promise<RejectedFile[]> {
  const rejected: RejectedFile[] = [];
  const { name, area } = recordsTable(type);
  const appender = await connection.createAppender(name, schemaOf(area));
  const log = new LogBlocks(
    storage,
    type,
    files.filter((file) => loaded.replacedBy(file, reload)),
  );
  try {
    const rows = new BlockAppender(appender, type);
    for (const file of files) {
      const replaced = loaded.replacedBy(file, reload);
      if (!replaced) continue;
      const id = loaded.nextId();
      try {
        for await (const block of log.read(file)) rows.append(block, id);
        loaded.add(file, id, replaced);
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
        rejected.push({ file, reason: error.message });
        loaded.dropped.add(id);
      }
    }
  } finally {
    await log.close();
    appender.closeSync();
  }
  return rejected;
}

/** Copies log files into their table, in one transaction. A file that it rejects leaves no row. */
export async function appendFiles(
  connection: DuckDBConnection,
  others: Connections,
  load: Load,
): Promise<RejectedFile[]> {
  const { type, files } = load;
  if (files.length === 0) return [];
  return inTransaction(connection, async () => {
    const loaded = await LoadedFiles.read(connection, files);
    const appended = appendRows(connection, load, loaded);
    // Decoding keeps one core busy, so another packs the earlier tables, as closing would have to.
    if (isLongLoad(files))
      await allFinished<unknown>([appended, others.use((other) => other.run("CHECKPOINT"))]);
    const rejected = await appended;
    if (loaded.dropped.size > 0)
      await connection.run(
        `DELETE FROM ${dialect.table(recordsTable(type))} WHERE file_id IN (${[...loaded.dropped]})`,
      );
    await loaded.write(connection);
    return rejected;
  });
}
