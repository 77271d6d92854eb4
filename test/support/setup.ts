// Nothing here loses power, so nothing in a test's own process waits for the disk. The processes that
// tests start keep the product's settings.
import { open } from "node:fs/promises";
import { DuckDBInstance } from "@duckdb/node-api";

// A test's tables are also too small to share out among threads.
const QUICK = { threads: "1", async_threads: "0", fsync_mode: "none" };

// Vitest runs this file again before each test file that shares the process.
globalThis.createDuckDb ??= DuckDBInstance.create;
DuckDBInstance.create = (path, options) => globalThis.createDuckDb(path, { ...QUICK, ...options });

// Node doesn't export the class of file handles.
const handle = await open("package.json");
Object.getPrototypeOf(handle).sync = async () => {};
await handle.close();
