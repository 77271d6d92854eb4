import { DAY_MS } from "../../base/time.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { type Cell, queryRows } from "../../connectors/warehouse/warehouse.js";
import { readExpiry } from "../../lake/log/expiry.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Runtime } from "../../runtime/runtime.js";
import { Progress } from "../../tables/run/progress.js";
import type { Run } from "../../tables/run/run.js";
import { stateKey } from "../../tables/state/tables.js";
import { typesInQuarantine } from "./rejected-input.js";
import {
  countRows,
  owns,
  planDeletes,
  selectExamples,
  selectUpdatedTypes,
  type TablesByType,
} from "./statements.js";
import { type Arrived, objectionsOfTheLog, readArrived } from "./timing.js";

export type LeftAlone = "not_asked" | "dead_letters" | "quarantined_files" | "nothing_arrived";

export interface TablePlan {
  readonly table: string;
  /** In state, before anything is deleted. */
  readonly rows: number;
  /** The rows that no UPDATE has confirmed. */
  readonly stale: number;
  /** At most this many others go with a stale user point or owner, as they would with the platform's DELETE. */
  readonly with_owner: number;
  /** The records for the stale rows: one for each id that has a version of one. */
  readonly deletes: number;
  /** Why it gets no DELETEs of its own. */
  readonly left_alone?: LeftAlone;
  /** The keys of a few stale rows. */
  readonly examples: Record<string, Cell>[];
}

export interface Question {
  /** The start of an hour. */
  readonly from: number;
  readonly types: readonly DocumentType[];
  readonly withDeadLetters: ReadonlySet<DocumentType>;
}

function logIsIncomplete(reason: string): Error {
  return new Error(
    `${reason}, so rows that were confirmed would look stale; give a later --since, after a new synchronisation`,
  );
}

/** A warehouse that began after files expired has no record of them. A lifecycle rule's expiry has no record at all. */
export async function refuseIfLogHasExpired(
  { config, lake, clock, wallClock }: Runtime,
  from: number,
): Promise<void> {
  const expired = (await readExpiry(lake))?.before;
  if (expired && Date.parse(expired) > from) throw logIsIncomplete(`the log before ${expired} has expired`);
  const days = config.compact.log_expiry_days;
  if (days !== undefined && from + days * DAY_MS <= Math.min(clock(), wallClock()))
    throw logIsIncomplete(`--since is further back than the ${days} days for which log files are kept`);
}

async function refuseIfFilesAreGone(run: Run, types: Iterable<DocumentType>, from: number): Promise<void> {
  const progress = await Progress.read(run.warehouse, run.runtime.lake);
  for (const type of types) {
    for await (const { name, damaged } of progress.missingFiles(type, from))
      throw logIsIncomplete(
        `${name} was merged but ${damaged ? "has been changed or damaged" : "is gone from the bucket"}`,
      );
  }
}

async function describe(run: Run, type: DocumentType, deletes: TablesByType): Promise<TablePlan> {
  const { warehouse, dialect } = run;
  const counts = await queryRows(warehouse, countRows(dialect, type, deletes));
  const [rows = 0, stale = 0, records = 0, with_owner = 0] = counts.flat().map(Number);
  const table = deletes.get(type);
  const keys = table && stale > 0 ? await queryRows(warehouse, selectExamples(dialect, type, table)) : [];
  const examples = keys.map((cells) =>
    Object.fromEntries(stateKey(type).map(({ name }, index) => [name, cells[index] ?? null])),
  );
  return { table: type.table, rows, stale, with_owner, deletes: records, examples };
}

/** Works out the DELETEs, into work tables. State must be up to date, and hold still. */
export async function plan(
  run: Run,
  { from, types, withDeadLetters }: Question,
): Promise<{ tables: TablePlan[]; deletes: TablesByType; objections: string[] }> {
  const { runtime, dialect } = run;
  const { logged, selected } = runtime.selection;
  const witnessesOf = (type: DocumentType): DocumentType[] =>
    logged.filter((other) => other === type || owns(type, other));
  const read = [...new Set(types.flatMap(witnessesOf))];
  const arrived = new Map<DocumentType, Arrived>();
  for (const [index, type] of read.entries()) {
    run.options.onProgress?.(`reading what arrived of ${type.table}`, index, read.length);
    arrived.set(type, await readArrived(run, type, from));
  }
  const arrivals = new Map([...arrived].map(([type, { table }]) => [type, table]));
  // Only now, since a file may have gone, or been found broken, while they were read.
  await refuseIfFilesAreGone(run, read, from);
  await refuseIfLogHasExpired(runtime, from);
  const quarantined = await typesInQuarantine(runtime, from);
  const updated = (await queryRows(run.warehouse, selectUpdatedTypes(dialect, arrivals))).flat();

  function whyLeftAlone(type: DocumentType): LeftAlone | undefined {
    if (!types.includes(type)) return "not_asked";
    if (witnessesOf(type).some((other) => withDeadLetters.has(other))) return "dead_letters";
    if (witnessesOf(type).some((other) => quarantined.has(other))) return "quarantined_files";
    return updated.includes(type.table) ? undefined : "nothing_arrived";
  }

  const deletes = new Map<DocumentType, TableRef>();
  const tables: TablePlan[] = [];
  // An owner comes before what it owns.
  for (const [index, type] of selected.entries()) {
    if (type === userPointParent) continue;
    run.options.onProgress?.(`comparing ${type.table}`, index, selected.length);
    const left_alone = whyLeftAlone(type);
    if (!left_alone) {
      const table = run.workTable(`deletes_${type.table}`);
      await run.execute(planDeletes(dialect, type, arrivals, table), type.table);
      deletes.set(type, table);
    }
    const line = await describe(run, type, deletes);
    if (line.deletes === 0) deletes.delete(type);
    tables.push({ ...line, left_alone });
  }
  const objections = deletes.size > 0 ? await objectionsOfTheLog(run, from, arrived, deletes) : [];
  return { tables, deletes, objections };
}
