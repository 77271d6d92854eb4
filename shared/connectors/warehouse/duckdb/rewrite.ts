import { rename, rm } from "node:fs/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import { STORAGE_VERSION } from "./database-file.js";
import { duckdbDialect as dialect } from "./dialect.js";
import { UNSCRUBBED } from "./unscrubbed.js";

/**
 * DuckDB only marks rows as deleted, and their bytes stay in the file. This copies the live rows into
 * a new one, in the format that older clients read. Returns the step that puts it in place, for after the connection has closed.
 */
export async function rewriteDatabase(
  connection: DuckDBConnection,
  path: string,
): Promise<() => Promise<void>> {
  const copy = `${path}.rewritten`;
  for (const leftover of [copy, `${copy}.wal`]) await rm(leftover, { force: true });
  const [[name]] = (await connection.runAndReadAll("SELECT current_database()")).getRows() as [[string]];
  await connection.run(`
    CHECKPOINT;
    ATTACH ${dialect.string(copy)} AS martsync_rewritten (STORAGE_VERSION ${dialect.string(STORAGE_VERSION)});
    COPY FROM DATABASE ${dialect.identifier(name)} TO martsync_rewritten;
    DROP TABLE IF EXISTS martsync_rewritten.${dialect.table(UNSCRUBBED)};
    CHECKPOINT martsync_rewritten`);
  // Windows can't replace an open file. Elsewhere it is done while both files are locked, so nobody slips in.
  if (process.platform === "win32") return () => rename(copy, path);
  await rename(copy, path);
  return async () => {};
}
