import { sweepLateArrivals } from "../../lake/erasure/sweep-rejected.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Runtime } from "../../runtime/runtime.js";
import { LINKS } from "../families/links.js";
import { historyTypes, versionedTypes, versionsTable } from "../history/tables.js";
import { logProgressKey } from "../log/load-logs.js";
import { MERGE } from "../memory/checkpoints.js";
import { memoryConsumer } from "../memory/consumer.js";
import { clearNewIds } from "../memory/new-ids.js";
import { KEY_INDEX, memoryTable, NEW_IDS } from "../memory/tables.js";
import { memoryGrowth, tidyMemory } from "../memory/tidy.js";
import { unsettle, Watermarks } from "../memory/watermarks.js";
import { migrate } from "../migrations/migrate.js";
import { catchUpWithErasures } from "../run/erasures.js";
import { type Job, runJob } from "../run/job.js";
import type { Progress } from "../run/progress.js";
import { forgetFiles } from "../run/progress-statements.js";
import type { Round } from "../run/round.js";
import type { MergeOptions, MergeReport, Run } from "../run/run.js";
import { Recomputation } from "../state/recompute.js";
import { ForAnalysts } from "./for-analysts.js";
import { purgeReplication } from "./purge.js";
import { beginRebuild, createStateTables, rebuildStage } from "./rebuild.js";

/** Unread files may hold the DELETEs of what was read, so a table waits for every type that can remove its rows. */
function readyTypes(run: Run, round: Round): DocumentType[] {
  return run.runtime.selection.selected.filter((type) =>
    [type, type.owner ?? type].every((needed) => round.hasRead(needed.table)),
  );
}

async function updateState(
  run: Run,
  round: Round,
  watermarks: Watermarks,
  analysts: ForAnalysts,
): Promise<void> {
  const { selected } = run.runtime.selection;
  if (rebuildStage(run) === "refill" && !run.report.complete) return;
  if (rebuildStage(run))
    await run.save(
      MERGE.update({ rebuild: undefined }),
      ...unsettle([LINKS.name, ...selected.map(({ table }) => table)]),
    );
  const recomputation = new Recomputation(run, watermarks, round.now, analysts);
  if (round.hasRead(userPoint.table) && round.hasRead(userPointParent.table))
    await recomputation.update(readyTypes(run, round));
  const followed = await analysts.finish(round);
  if (!followed) return;
  const finished = run.report.complete
    ? [MERGE.update({ finished_at: new Date(round.now).toISOString() })]
    : [];
  await run.save(...recomputation.done, ...followed, ...memoryGrowth(run, watermarks), ...finished);
  if (!run.report.complete) return;
  if (watermarks.listed > 0) await run.attempt(NEW_IDS.name, () => run.execute(clearNewIds(run.dialect)));
  await tidyMemory(run, round.now);
}

/** The merge's own progress now covers what the log load had recorded. */
async function dropLogProgress(run: Run, round: Round, progress: Progress): Promise<void> {
  const read = run.runtime.selection.logged.filter(({ table }) => round.hasRead(table));
  const keys = read.map(logProgressKey).filter((key) => progress.keys.includes(key));
  if (keys.length > 0) await run.execute(forgetFiles(run.dialect, keys));
}

export const MERGE_JOB: Job = {
  name: "merge",
  event: "merge_finished",
  logsTables: true,
  lease: "merge",
  round: "merge",
  tables: (runtime) => [
    LINKS,
    KEY_INDEX,
    NEW_IDS,
    ...runtime.selection.logged.map(memoryTable),
    ...versionedTypes(historyTypes(runtime)).map(versionsTable),
  ],
  async begin(run) {
    const { runtime } = run;
    await migrate(run);
    const watermarks = new Watermarks(run);
    const existing = await run.warehouse.listTables("public");
    const analysts = new ForAnalysts(run, watermarks, existing);
    await analysts.begin();
    await createStateTables(run, watermarks, existing);
    await beginRebuild(run, (withLog) => analysts.doWithoutMemory(withLog));
    await catchUpWithErasures(run, "replication", purgeReplication);
    return {
      consumers: runtime.selection.logged.flatMap((type) =>
        analysts.consumers(type, memoryConsumer(run, watermarks, type, existing)),
      ),
      async finish(round, progress) {
        await updateState(run, round, watermarks, analysts);
        await dropLogProgress(run, round, progress);
        await run.attempt("erasures", () => sweepLateArrivals(runtime.lake, runtime.erasures));
      },
    };
  },
};

/** Brings log and state tables up to date with the bucket. */
export function merge(runtime: Runtime, options: MergeOptions = {}): Promise<MergeReport> {
  return runJob(runtime, MERGE_JOB, options);
}
