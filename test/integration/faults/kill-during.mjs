// Loaded before the command, this has it killed as DuckDB runs a statement that matches KILL_DURING.
import { createRequire } from "node:module";

// From the project's root, since the tests have an older DuckDB of their own.
const require = createRequire(new URL("../../../package.json", import.meta.url));
const duckdb = require("@duckdb/node-bindings");
const pattern = new RegExp(process.env.KILL_DURING);

function query(connection, sql) {
  const running = duckdb.query(connection, sql);
  if (!pattern.test(sql)) return running;
  setTimeout(() => process.kill(process.pid, "SIGKILL"), 2);
  return new Promise(() => {});
}

// The addon's own functions are read-only.
const watched = { ...Object.getOwnPropertyDescriptors(duckdb), query: { value: query, enumerable: true } };
require.cache[require.resolve("@duckdb/node-bindings")].exports = Object.defineProperties({}, watched);
