// What has been written to the log from an hour on. It goes by hour folders, which joining and erasing keep.
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { planArrivals } from "../../lake/log/plan.js";
import { folderStart } from "../../lake/reconcile-runs.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { loadSlices, takeSlice } from "../../tables/run/load-slices.js";
import type { Run } from "../../tables/run/run.js";
import { addArrivals, createArrivals } from "./statements.js";

async function* hoursBetween(
  run: Run,
  type: DocumentType,
  from: number,
  until: number,
): ReturnType<typeof planArrivals> {
  for await (const hour of planArrivals(run.runtime.lake, type, from))
    if (folderStart(hour.folder) < until) yield hour;
}

/** An empty work table for the user point, key and `op` of each record. */
export async function newArrivals(run: Run, type: DocumentType, name: string): Promise<TableRef> {
  const arrivals = run.workTable(`${name}_${type.table}`);
  await run.execute(createArrivals(run.dialect, type, arrivals), type.table);
  return arrivals;
}

/** Adds the hours from `from` up to, but not with, `until`. Files that came after the merge count too. */
export async function addHours(
  run: Run,
  type: DocumentType,
  arrivals: TableRef,
  from: number,
  until: number,
): Promise<void> {
  const { dialect } = run;
  for await (const slice of loadSlices(run, type, hoursBetween(run, type, from, until))) {
    await takeSlice(run, type, slice, async ({ files }) => {
      await run.execute(addArrivals(dialect, type, run.selectLog(type, files), arrivals), type.table);
    });
  }
}
