import { logTable } from "../../connectors/warehouse/dialect.js";
import { sweepLateArrivals } from "../../lake/erasure/sweep-rejected.js";
import { compareUsedPrefixes } from "../../lake/used-prefixes.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userDeviceTechnicalId } from "../../model/documents/types/user-device-technical-id.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Runtime } from "../../runtime/runtime.js";
import { LINKS } from "../families/links.js";
import { History } from "../history/history.js";
import { historyTypes, versionedTypes, versionsTable } from "../history/tables.js";
import { logProgressKey } from "../log/load-logs.js";
import { MERGE } from "../memory/checkpoints.js";
import { memoryConsumer } from "../memory/consumer.js";
import { indexNewKeys } from "../memory/key-index.js";
import { clearNewIds } from "../memory/new-ids.js";
import { observeRetentions, withReread } from "../memory/retention.js";
import { isKeptByDay, KEY_INDEX, memoryTable, NEW_IDS } from "../memory/tables.js";
import { memoryGrowth, tidyMemory } from "../memory/tidy.js";
import { settledBatch, unsettle, Watermarks } from "../memory/watermarks.js";
import { migrate } from "../migrations/migrate.js";
import { catchUpWithErasures } from "../run/erasures.js";
import { type Job, runJob } from "../run/job.js";
import { typesWithoutSource } from "../run/log-sources.js";
import type { Progress } from "../run/progress.js";
import { forgetFiles } from "../run/progress-statements.js";
import { PublicNames } from "../run/public-names.js";
import type { Round } from "../run/round.js";
import type { MergeOptions, MergeReport, Run } from "../run/run.js";
import { CHANGES, ChangeFeed } from "../views/changes.js";
import { Publisher } from "../views/publisher.js";
import { createStateTables } from "./create-tables.js";
import { purgeReplication } from "./purge.js";
import { beginRebuild, rebuildStage } from "./rebuild.js";
import { type Parts, recompute } from "./recompute.js";

/** Unread files may hold the DELETEs of what was read, so a table waits for every type that can remove its rows. */
function readyTypes(run: Run, round: Round): DocumentType[] {
  return run.runtime.selection.selected.filter((type) =>
    [type, type.owner ?? type].every((needed) => round.hasRead(needed.table)),
  );
}

async function updateTables(run: Run, round: Round, parts: Parts, publisher: Publisher): Promise<void> {
  const { watermarks } = parts;
  const { selected } = run.runtime.selection;
  if (rebuildStage(run) === "refill" && !run.report.complete) return;
  if (rebuildStage(run))
    await run.save(
      MERGE.update({ rebuild: undefined }),
      ...unsettle([LINKS.name, ...selected.map(({ table }) => table)]),
    );
  const hasLinks = round.hasRead(userPoint.table) && round.hasRead(userPointParent.table);
  const lists = selected.some(({ table }) => settledBatch(run.checkpoints, table) !== watermarks.batch);
  const done = hasLinks ? await recompute(run, parts, readyTypes(run, round), round.now) : [];
  const definitions = run.outOfTime ? [] : await publisher.publish(round);
  const finished = run.report.complete
    ? [MERGE.update({ finished_at: new Date(round.now).toISOString() })]
    : [];
  await run.save(...done, ...definitions, ...memoryGrowth(run, watermarks), ...finished);
  await run.dropWorkTables();
  if (!run.report.complete) return;
  if (lists) await run.attempt(NEW_IDS.name, () => clearLists(run));
  await tidyMemory(run, round.now);
}

/** Every table now reflects the new ids, so only their activity keys are worth keeping. */
async function clearLists(run: Run): Promise<void> {
  if (run.runtime.selection.logged.some(isKeptByDay)) await run.execute(indexNewKeys(run.dialect));
  await run.execute(clearNewIds(run.dialect));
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
    if (runtime.selection.logged.includes(userDeviceTechnicalId))
      await compareUsedPrefixes(runtime.lake, runtime.prefixes);
    await migrate(run);
    await observeRetentions(run);
    const watermarks = new Watermarks(run);
    const existing = await run.warehouse.listTables("public");
    const names = new PublicNames(run, existing);
    const history = new History(run, watermarks, names);
    const feed = names.mayUse(CHANGES.name) ? new ChangeFeed(run) : undefined;
    const publisher = new Publisher(run, names, history.types);
    const isNew = run.checkpoints.format === undefined;
    await run.save(names.claims(), ...history.lapses(), ...history.versions.coverages(isNew));
    if (feed) await run.attempt(CHANGES.name, () => names.createTable(CHANGES));
    const created = await createStateTables(run, existing, publisher);
    await beginRebuild(run, (withLog) => publisher.doWithoutMemory(withLog));
    await catchUpWithErasures(run, "replication", purgeReplication);
    const unseen = await typesWithoutSource(run.warehouse, runtime.selection.logged);
    const lacksLogTable = (type: DocumentType): boolean =>
      unseen.includes(type) || !existing.includes(logTable(type).name);
    return {
      consumers: runtime.selection.logged.flatMap((type) =>
        withReread(
          run,
          type,
          history.versions.consumers(type, memoryConsumer(run, watermarks, type, lacksLogTable(type))),
        ),
      ),
      async finish(round, progress) {
        await updateTables(run, round, { watermarks, history, feed, created }, publisher);
        await dropLogProgress(run, round, progress);
        await run.attempt("erasures", () => sweepLateArrivals(runtime));
      },
    };
  },
};

/** Brings log and state tables up to date with the bucket. */
export function merge(runtime: Runtime, options: MergeOptions = {}): Promise<MergeReport> {
  return runJob(runtime, MERGE_JOB, options);
}
