import { basename } from "node:path";
import type { DuckDBConnection, DuckDBResult } from "@duckdb/node-api";
import { fragment } from "../../../base/sql.js";
import type { WarehouseContext } from "../context.js";
import type { Statement } from "../sql.js";
import { queryRows, type Warehouse } from "../warehouse.js";
import { pagesOf } from "./cells.js";
import { memoryLimitOf, openDatabaseFile } from "./database-file.js";
import { dialectWithoutZstd, duckdbDialect, schemaOf } from "./dialect.js";
import { explained } from "./failures.js";
import { FileAppender } from "./file-appender.js";
import { duckdbLogLoader } from "./log-tables.js";
import { rewriteDatabase } from "./rewrite.js";
import type { DuckDbSettings } from "./settings.js";
import { inTransaction } from "./transaction.js";

// Our joins have their large side on the left. DuckDB underestimates it, and would hold all its wide rows in memory.
const KEEP_JOIN_SIDES = "SET disabled_optimizers = 'build_side_probe_side'";

/** Returns the file's format, such as `v1.4.0+`. */
async function startSession(connection: DuckDBConnection): Promise<string> {
  // Times are stored in UTC, so now() must be too.
  const found = await connection.runAndReadAll(`
    SET TimeZone = 'UTC';
    SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = current_database()`);
  return String(found.value(0, 0));
}

export async function openDuckDb(
  settings: DuckDbSettings,
  context: Pick<WarehouseContext, "lake" | "logger">,
  waitSeconds?: number,
): Promise<Warehouse> {
  const { instance, release } = await openDatabaseFile(settings, context.logger, waitSeconds);
  const explain = (error: unknown): never => {
    throw explained(error, settings.path, memoryLimitOf(settings));
  };
  const connection = await instance.connect();
  const second = await instance.connect();
  const sessionOf = (statement: Statement): DuckDBConnection => (statement.second ? second : connection);
  const format = await startSession(connection);
  const zstd = !/^v(?:0|1\.[01])\./.test(format);
  const isTooNew = /^v(?!0\.|1\.[0-4]\.)/.test(format);
  const dialect = zstd ? duckdbDialect : dialectWithoutZstd;
  const appender = new FileAppender(connection, second, context.lake.storage);
  // At the first change, so that a session that only runs a user's query is planned as usual.
  let tuned: Promise<DuckDBResult> | undefined;
  // No time-out: a statement dies with its process, and so can't outlive the lease.
  const execute: Warehouse["execute"] = async (statement) => {
    tuned ??= second.run(KEEP_JOIN_SIDES);
    await tuned;
    const [{ sql }, session] = [statement, sessionOf(statement)];
    const run = (): Promise<DuckDBResult> => session.run(sql);
    // Or each statement of a script would wait for the disk.
    const result = sql.includes(";\n") ? inTransaction(session, run) : run();
    return { rowsChanged: (await result.catch(explain)).rowsChanged };
  };

  let scrub = false;
  const warehouse: Warehouse = {
    dialect,
    id: `duckdb-${basename(settings.path, ".duckdb").replace(/\W/g, "_")}`,
    exclusive: true,
    // A short statement hardly uses more than one core.
    hasSecondSession: true,
    logs: duckdbLogLoader(
      { execute },
      (type, files, options) => appender.append(type, files, options?.reload ?? false).catch(explain),
      zstd,
    ),
    execute,

    async *query(statement) {
      try {
        yield* pagesOf(await sessionOf(statement).stream(statement.sql));
      } catch (error) {
        explain(error);
      }
    },

    async listTables(area) {
      const here = fragment`database_name = current_database() AND schema_name = ${dialect.string(schemaOf(area))}`;
      const sql = fragment`SELECT table_name FROM duckdb_tables() WHERE ${here} UNION ALL SELECT view_name FROM duckdb_views() WHERE ${here} AND NOT internal`;
      return (await queryRows(warehouse, { step: "list_tables", sql })).map(([name]) => String(name));
    },

    scrubOnClose() {
      scrub = true;
    },

    async close() {
      let afterwards: (() => Promise<void>) | undefined;
      try {
        // Only a session that has changed the file converts it, so a refused or reading one leaves it as it was.
        if (scrub || (isTooNew && tuned))
          afterwards = await rewriteDatabase(connection, settings.path).catch(explain);
        // Closing would do the same, but would block this process meanwhile.
        else if (tuned)
          await connection
            .run("CHECKPOINT")
            .catch((err: unknown) =>
              context.logger.warn(
                { event: "checkpoint_failed", err },
                "the changes stay in DuckDB's .wal file",
              ),
            );
      } finally {
        second.closeSync();
        connection.closeSync();
        release();
      }
      await afterwards?.();
    },
  };
  return warehouse;
}
