// Failures of the warehouse that have a fix of their own.
import { messageOf } from "../../base/errors.js";
import type { Runtime } from "../../runtime/runtime.js";
import { FixableError } from "./problem.js";

const REBUILD = '"martsync merge", which rebuilds it from the log files that the bucket still has';

function fixForFile(cause: string, path: string): string {
  if (/is open in another program/.test(cause)) return "wait for that program to end, or close it";
  if (/permission denied|EACCES|read-only file system/i.test(cause))
    return `give your user the right to read and write ${path} and its folder`;
  if (/no space left|ENOSPC/i.test(cause)) return `free some disk beside ${path}`;
  if (/out of memory/i.test(cause)) return "raise warehouse.memory_limit";
  if (/cut short or damaged|not a valid DuckDB|corrupt|serialization error/i.test(cause))
    return `restore ${path} from a backup, or move it away and run ${REBUILD}`;
  return `check the warehouse settings: ${path} must be a DuckDB file that this version of martsync can open`;
}

/** For a `catch`. The usual advice is about a service's credentials, which a DuckDB file doesn't have. */
export function withFileFix({ config: { warehouse } }: Runtime): (error: unknown) => never {
  return (error) => {
    if (warehouse.type !== "duckdb" || error instanceof FixableError) throw error;
    throw new FixableError(messageOf(error), fixForFile(messageOf(error), warehouse.path));
  };
}

export function lostWarehouse({ config: { warehouse } }: Runtime, mergedAt: string): FixableError {
  const place = warehouse.type === "duckdb" ? warehouse.path : "the warehouse";
  return new FixableError(
    `the bucket records a merge at ${mergedAt}, but ${place} has none: it was deleted or emptied, or is a new one`,
    `check the warehouse settings; then restore it from a backup, or run ${REBUILD}`,
  );
}
