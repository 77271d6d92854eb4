// Takes undone runs of `reconcile` out of a warehouse. It needs only the bucket's marks, and none of the runs' files.

import * as z from "zod";
import { logTable } from "../../connectors/warehouse/dialect.js";
import { folderOfRun, listRuns, readRun, removeRunFiles } from "../../lake/reconcile-runs.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { RecordType } from "../../model/documents/fields.js";
import { type Change, Checkpoint } from "./checkpoints.js";
import { forgetFiles } from "./progress-statements.js";
import type { Run } from "./run.js";

/** As much of a job's consumer as an undo needs. */
interface Consumer {
  readonly type: RecordType;
  readonly progressKeys: readonly [string, ...string[]];
  takeBack?(reconcileRun: number): Promise<void>;
}

async function removeFromLogTable(run: Run, type: RecordType, folder: string): Promise<void> {
  const { warehouse } = run;
  if (!(await warehouse.listTables("public")).includes(logTable(type).name)) return;
  // A table that reads the bucket has a cached list of files, which still names the run's.
  if (!warehouse.logs.dropFolders) await warehouse.logs.load(type, [], { reload: true });
  for (const sql of warehouse.logs.dropFolders?.(type, [folder]) ?? [])
    await run.execute({ step: `undo_log_${type.table}`, sql }, type.table);
}

/** The undone runs that a consumer is rid of. */
function checkpointOf({ progressKeys }: Consumer): Checkpoint<{ undone: number[] }> {
  const shape = z.object({ undone: z.array(z.int()).default([]) }).prefault({});
  return new Checkpoint(`consumer:${progressKeys[0]}`, shape);
}

/** Every step can be repeated, and a run is noted only after the last. */
export async function takeBackUndoneRuns(run: Run, all: readonly Consumer[]): Promise<void> {
  const { lake } = run.runtime;
  const consumers = all.filter(({ type }) => type !== trackingEvent);
  if (consumers.length === 0) return;
  const ridOf = (consumer: Consumer): number[] => run.checkpoints.get(checkpointOf(consumer)).undone;
  for (const undone of (await listRuns(lake)).undone) {
    const behind = consumers.filter((consumer) => !ridOf(consumer).includes(undone));
    if (behind.length === 0) continue;
    await removeRunFiles(lake, undone);
    const record = await readRun(lake, undone);
    const folder = folderOfRun(undone);
    const noted: Change[] = [];
    for (const consumer of behind) {
      const { type, progressKeys } = consumer;
      const takeBack = async (): Promise<void> => {
        await consumer.takeBack?.(undone);
        await run.execute(forgetFiles(run.dialect, [progressKeys[0]], [folder]), type.table);
        await removeFromLogTable(run, type, folder);
      };
      const untouched = record !== undefined && !record.deletes[type.table];
      if (untouched || (await run.attempt(type.table, takeBack)))
        noted.push(checkpointOf(consumer).update({ undone: [...ridOf(consumer), undone] }));
    }
    await run.save(...noted);
  }
}
