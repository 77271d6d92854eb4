// Takes out of memory what state no longer needs. Only after a complete merge: until then a superseded
// row may be all that says in which day a state row lies.
import type { Statement } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { Change } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { memoryCheckpoint } from "./checkpoints.js";
import { cutoffsAt } from "./cutoffs.js";
import { countIndex, rebuildIndex } from "./key-index.js";
import { countMemory, dropOldPayloads, foldMemory } from "./statements.js";
import { isKeptByDay, KEY_INDEX } from "./tables.js";
import type { Watermarks } from "./watermarks.js";

// Memory is counted each time that it has grown by this share, and folded if this share of it is superseded.
const SHARE = 0.2;
// Fewer rows than this cost less to keep than a statement does.
const MIN_ROWS = 1000;

const INDEX = "key_index";

/** What to save about this run's additions. One that a crash loses only delays a fold. */
export function memoryGrowth({ checkpoints }: Run, { added, indexed }: Watermarks): Change[] {
  const growth = [
    ...[...added].map(([{ table }, rows]) => [table, rows] as const),
    [INDEX, indexed] as const,
  ];
  return growth
    .filter(([, rows]) => rows > 0)
    .map(([name, rows]) =>
      memoryCheckpoint(name).update({ added: checkpoints.get(memoryCheckpoint(name)).added + rows }),
    );
}

async function foldIfDue(run: Run, name: string, count: Statement, fold: Statement): Promise<void> {
  const { counted, added } = run.checkpoints.get(memoryCheckpoint(name));
  if (
    added < Math.max(MIN_ROWS, SHARE * counted) ||
    run.runtime.wallClock() > (run.options.deadline ?? Infinity)
  )
    return;
  const [all = 0, needed = 0] = (await queryRows(run.warehouse, count)).flat().map(Number);
  const folds = all - needed >= SHARE * all;
  if (folds) await run.execute(fold);
  await run.save(memoryCheckpoint(name).update({ counted: folds ? needed : all, added: 0 }));
}

export async function tidyMemory(run: Run, now: number): Promise<void> {
  const { config, selection, wallClock } = run.runtime;
  for (const type of selection.logged) {
    await run.attempt(type.table, async () => {
      // By the real time too, so that a mistyped --now destroys nothing.
      const { retained } = cutoffsAt(config.merge, type, Math.min(now, wallClock()));
      if (retained !== undefined) await run.execute(dropOldPayloads(run.dialect, type, retained), type.table);
      await foldIfDue(run, type.table, countMemory(run.dialect, type), foldMemory(run.dialect, type));
    });
  }
  const byDay = selection.logged.filter(isKeptByDay);
  await run.attempt(KEY_INDEX.name, () =>
    foldIfDue(run, INDEX, countIndex(run.dialect), rebuildIndex(run.dialect, byDay)),
  );
}
