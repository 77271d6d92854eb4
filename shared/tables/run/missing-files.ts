import { LastingError } from "../../base/lasting.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { readCheckpoints } from "./checkpoints.js";
import { readNewlyExpired } from "./expired-hours.js";
import { Progress } from "./progress.js";
import { Run } from "./run.js";

/** How many files have expired that the warehouse never had, and with `merged` how many that it had are gone, changed or unreadable. */
export function countMissingFiles(runtime: Runtime, merged = true): Promise<number> {
  return withWarehouse(runtime, async (warehouse) => {
    const checkpoints = await readCheckpoints(warehouse);
    let count = 0;
    for (const lease of ["merge", "events"] as const) {
      const run = new Run(runtime, warehouse, {}, lease);
      run.checkpoints = checkpoints;
      count += (await readNewlyExpired(run))?.missed ?? 0;
    }
    const progress = await Progress.readIfAny(warehouse, runtime.lake);
    for (const type of merged ? runtime.selection.logged : [])
      for await (const _ of progress.missingFiles(type)) count++;
    return count;
  });
}

export async function refuseIfFilesAreGone(run: Run): Promise<void> {
  const progress = await Progress.read(run.warehouse, run.runtime.lake);
  for (const type of run.runtime.selection.logged) {
    for await (const { name, damaged } of progress.missingFiles(type)) {
      const fate = damaged
        ? `${damaged.name === name ? "has" : `${damaged.name}, which stands for it, has`} been changed or damaged since`
        : "is gone from the bucket";
      throw new LastingError(
        `${name} was merged but ${fate}, so starting from scratch would lose its rows and its deletes; use --full, which keeps what is remembered, or add --accept-missing-files if it was removed on purpose`,
      );
    }
  }
}
