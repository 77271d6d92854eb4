import { basename } from "node:path";
import { messageOf } from "../../../base/errors.js";
import { LastingError } from "../../../base/lasting.js";
import { OutOfMemory } from "../warehouse.js";

/** Someone else had the file for as long as we waited. */
export class DatabaseBusy extends Error {
  constructor(
    path: string,
    /** Such as `node (PID 12)`. */
    readonly holder: string,
  ) {
    super(`${path} is open in another program, ${holder}; close it and try again`);
  }
}

const OUT_OF_MEMORY = /Out of Memory Error|could not allocate block|failed to (?:allocate data|pin block)/i;
const BAD_STATEMENT = /^(?:Binder|Catalog|Constraint|Conversion) Error/;
const DAMAGED = /Could not read enough bytes from file|Corrupt database file/;

/** Puts the cause and the fix before DuckDB's own words, where those point elsewhere. */
export function explained(error: unknown, path: string, memoryLimit: string): unknown {
  const [first = ""] = messageOf(error).split("\n");
  if (OUT_OF_MEMORY.test(first)) {
    // After a fatal error the database takes no other statement, and a commit may have happened.
    return new (/^FATAL|checkpoint/i.test(first) ? Error : OutOfMemory)(
      `DuckDB ran out of memory with warehouse.memory_limit at ${memoryLimit}; raise it, or free some disk beside ${path}, and run again (${first})`,
      { cause: error },
    );
  }
  if (BAD_STATEMENT.test(first)) return new LastingError(messageOf(error), { cause: error });
  // A query may read other files too.
  if (!DAMAGED.test(first) || (first.includes('from file "') && !first.includes(basename(path))))
    return error;
  return new LastingError(
    `the warehouse file ${path} is cut short or damaged; restore it from a backup, or move it away and run "martsync merge", which rebuilds it from the log files that the bucket still has (${first})`,
    { cause: error },
  );
}
