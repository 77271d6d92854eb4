// Takes out of memory what state no longer needs. Only after a complete merge: until then a superseded
// row may be all that says in which day a state row lies.

import { DAY_MS, toMicros } from "../../base/time.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Change } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { memoryCheckpoint } from "./checkpoints.js";
import { rebuildIndex } from "./key-index.js";
import { retentionOf } from "./retention.js";
import { countMemory, dropOldPayloads, foldMemory } from "./statements.js";
import { isKeptByDay } from "./tables.js";
import type { Watermarks } from "./watermarks.js";

// Memory is counted each time that it has grown by this share, and folded if this share of it is superseded.
const SHARE = 0.2;
// Fewer rows than this cost less to keep than a statement does.
const MIN_ROWS = 1000;

/** What to save about this run's additions. One that a crash loses only delays a fold. */
export function memoryGrowth({ checkpoints }: Run, { added }: Watermarks): Change[] {
  return [...added].map(([{ table }, rows]) =>
    memoryCheckpoint(table).update({ added: checkpoints.get(memoryCheckpoint(table)).added + rows }),
  );
}

async function foldIfDue(run: Run, type: DocumentType): Promise<void> {
  const { dialect, runtime } = run;
  const checkpoint = memoryCheckpoint(type.table);
  const { counted, added } = run.checkpoints.get(checkpoint);
  if (added < Math.max(MIN_ROWS, SHARE * counted) || runtime.wallClock() > (run.options.deadline ?? Infinity))
    return;
  const [all = 0, needed = 0] = (await queryRows(run.warehouse, countMemory(dialect, type)))
    .flat()
    .map(Number);
  const folds = all - needed >= SHARE * all;
  if (folds) await run.execute(foldMemory(dialect, type));
  if (folds && isKeptByDay(type))
    await run.execute(rebuildIndex(dialect, runtime.selection.logged.filter(isKeptByDay)));
  await run.save(checkpoint.update({ counted: folds ? needed : all, added: 0 }));
}

export async function tidyMemory(run: Run, now: number): Promise<void> {
  const { selection, wallClock } = run.runtime;
  for (const type of selection.logged) {
    await run.attempt(type.table, async () => {
      const { settled } = retentionOf(run.checkpoints, type);
      if (settled !== undefined) {
        // By the real time too, so that a mistyped --now destroys nothing.
        const before = toMicros(Math.min(now, wallClock()) - settled * DAY_MS);
        await run.execute(dropOldPayloads(run.dialect, type, before), type.table);
      }
      await foldIfDue(run, type);
    });
  }
}
