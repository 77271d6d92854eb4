import { DuckDBInstance } from "@duckdb/node-api";

// A test's tables are too small to share out among threads, and nothing here loses power. Real
// processes keep the product's own settings.
const QUICK = { threads: "1", async_threads: "0", fsync_mode: "none" };

// Vitest runs this file again before each test file that shares the process.
globalThis.createDuckDb ??= DuckDBInstance.create;
DuckDBInstance.create = (path, options) => globalThis.createDuckDb(path, { ...QUICK, ...options });
