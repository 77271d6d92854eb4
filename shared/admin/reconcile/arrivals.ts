// What has been written to the log from an hour on. It goes by hour folders, which joining and erasing keep.
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { planArrivals } from "../../lake/log/plan.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { loadSlices, takeSlice } from "../../tables/run/load-slices.js";
import type { Run } from "../../tables/run/run.js";
import { addArrivals, createArrivals } from "./statements.js";

/** A work table of the user point, key and `op` of each record. Files that came after the merge count too. */
export async function readArrivals(run: Run, type: DocumentType, from: number): Promise<TableRef> {
  const { dialect } = run;
  const arrivals = run.workTable(`arrived_${type.table}`);
  await run.execute(createArrivals(dialect, type, arrivals), type.table);
  for await (const slice of loadSlices(run, type, planArrivals(run.runtime.lake, type, from))) {
    await takeSlice(run, type, slice, async ({ files }) => {
      await run.execute(addArrivals(dialect, type, run.selectLog(type, files), arrivals), type.table);
    });
  }
  return arrivals;
}
