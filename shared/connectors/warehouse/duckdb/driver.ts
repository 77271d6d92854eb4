import { basename } from "node:path";
import type { DuckDBConnection, DuckDBResult } from "@duckdb/node-api";
import pLimit from "p-limit";
import type { WarehouseContext } from "../context.js";
import { OutOfMemory, type Warehouse } from "../warehouse.js";
import { pagesOf } from "./cells.js";
import { Connections } from "./connections.js";
import { memoryLimitOf, openDatabaseFile } from "./database-file.js";
import { ATTACH_WORK, dialectWithoutZstd, duckdbDialect } from "./dialect.js";
import { explained } from "./failures.js";
import { appendFiles, isLongLoad } from "./file-appender.js";
import { duckdbLogLoader } from "./log-tables.js";
import { rewriteDatabase } from "./rewrite.js";
import type { DuckDbSettings } from "./settings.js";
import { TableList } from "./table-list.js";
import { inTransaction } from "./transaction.js";

// Our joins have their large side on the left. DuckDB underestimates it, and would hold all its wide rows in memory.
const KEEP_JOIN_SIDES = "SET disabled_optimizers = 'build_side_probe_side'";

// A short statement hardly uses one core, and then waits for the disk. Each takes one of the four threads in Node's pool.
const AT_ONCE = 3;

/** Returns the file's format, such as `v1.4.0+`. */
async function startSession(connection: DuckDBConnection): Promise<string> {
  // Times are stored in UTC, so now() must be too.
  const found = await connection.runAndReadAll(`
    SET GLOBAL TimeZone = 'UTC';
    SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = current_database()`);
  return String(found.value(0, 0));
}

export async function openDuckDb(
  settings: DuckDbSettings,
  context: Pick<WarehouseContext, "lake" | "logger">,
  waitSeconds?: number,
): Promise<Warehouse> {
  const { instance, release } = await openDatabaseFile(settings, context.logger, waitSeconds);
  const connections = new Connections(instance);
  const tables = new TableList(connections);
  const explain = (error: unknown): never => {
    throw explained(error, settings.path, memoryLimitOf(settings));
  };
  const format = await connections.use(startSession);
  const zstd = !/^v(?:0|1\.[01])\./.test(format);
  const isTooNew = /^v(?!0\.|1\.[0-4]\.)/.test(format);
  const dialect = zstd ? duckdbDialect : dialectWithoutZstd;

  // Large statements use every core as it is, and each may need all the memory. So from the first on, all take turns.
  const changes = pLimit(AT_ONCE);
  // At the first change, so that a session that only runs a user's query is planned as usual.
  let tuned: Promise<DuckDBResult> | undefined;
  // No time-out: a statement dies with its process, and so can't outlive the lease.
  async function change<T>(work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    tuned ??= connections.use((connection) => connection.run(`${KEEP_JOIN_SIDES}; ${ATTACH_WORK.sql}`));
    await tuned;
    const isAlone = changes.concurrency === 1;
    return changes(() => connections.use(work).catch(explain)).catch((error: unknown) => {
      if (isAlone || !(error instanceof OutOfMemory)) throw error;
      changes.concurrency = 1;
      return change(work);
    });
  }

  const execute: Warehouse["execute"] = async ({ sql }) => {
    const result = await change((connection) =>
      // Or each statement of a script would wait for the disk.
      sql.includes(";\n") ? inTransaction(connection, () => connection.run(sql)) : connection.run(sql),
    ).finally(() => tables.follow(sql));
    return { rowsChanged: result.rowsChanged };
  };

  const logs = duckdbLogLoader(
    { execute },
    (type, files, options) => {
      if (isLongLoad(files)) changes.concurrency = 1;
      const load = { storage: context.lake.storage, type, files, reload: options?.reload ?? false };
      return change((connection) => appendFiles(connection, connections, load));
    },
    { zstd, isKnown: (table) => tables.isKnown(table) },
  );
  // Each load numbers its files after the last one's.
  const loads = pLimit(1);

  let scrub = false;
  const warehouse: Warehouse = {
    dialect,
    id: `duckdb-${basename(settings.path, ".duckdb").replace(/\W/g, "_")}`,
    exclusive: true,
    tablesAtOnce: AT_ONCE,
    logs: { ...logs, load: (...load) => loads(logs.load, ...load) },
    execute,

    async *query({ sql }) {
      const connection = await connections.take();
      try {
        yield* pagesOf(await connection.stream(sql));
      } catch (error) {
        explain(error);
      } finally {
        connections.giveBack(connection);
        tables.follow(sql);
      }
    },

    listTables: (area) => tables.namesIn(area).catch(explain),

    scrubOnClose() {
      scrub = true;
    },

    async close() {
      let afterwards: (() => Promise<void>) | undefined;
      try {
        connections.closeAll();
        const connection = await connections.take();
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
        connections.closeAll();
        release();
      }
      await afterwards?.();
    },
  };
  return warehouse;
}
