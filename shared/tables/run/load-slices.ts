// Takes slices from the listing to a consumer, while compaction and erasure may be replacing their files.

import { forEachAtOnce } from "../../base/concurrency.js";
import { messageOf } from "../../base/errors.js";
import type { LogFile } from "../../lake/layout.js";
import { cleanFile } from "../../lake/log/clean-file.js";
import { changedSinceListed, following, keysOf } from "../../lake/log/follow.js";
import { narrowTo, type PlannedFolder } from "../../lake/log/plan.js";
import { type Slice, slices } from "../../lake/log/slices.js";
import { runOfFolder } from "../../lake/reconcile-runs.js";
import { ObjectNotFound } from "../../lake/storage/storage.js";
import type { RecordType } from "../../model/documents/fields.js";
import { logTargets, purgeTables } from "./erasures.js";
import type { Run } from "./run.js";
import { loadFiles, screenFiles } from "./screen-files.js";

const FILES_AT_ONCE = 8;

/** Files that have been screened, and are in the log table. */
export interface LoadedSlice {
  readonly files: readonly LogFile[];
  /** What of them the consumer hasn't recorded before. */
  readonly fresh: readonly LogFile[];
  /** The run of `reconcile` that wrote them. Its files never share a slice with others. */
  readonly reconcileRun?: number;
}

async function loadSlice(run: Run, type: RecordType, slice: Slice, forSelect: boolean): Promise<LoadedSlice> {
  const { runtime, warehouse, options } = run;
  const screened = await screenFiles(runtime, type, slice.files);
  run.report.quarantined.push(...screened.quarantined);
  if (screened.good.length === 0) return { files: [], fresh: [] };
  const reload = options.full || options.fromScratch;
  const { good, quarantined, erased } = await loadFiles(
    runtime,
    warehouse.logs,
    type,
    screened.good,
    reload,
    { forSelect },
  );
  run.report.quarantined.push(...quarantined);
  // `refresh` may have loaded the original before it knew of the erasure.
  if (screened.erased + erased > 0) await purgeTables(run, logTargets(run, [type]));
  return {
    files: good,
    fresh: narrowTo(good, slice.fresh),
    reconcileRun: good[0] && runOfFolder(good[0].folder),
  };
}

/** Screens these folders' new files and loads them into the log table, a slice at a time, until the deadline. */
export async function* loadSlices(
  run: Run,
  type: RecordType,
  folders: AsyncIterable<PlannedFolder>,
  byFile: boolean = run.warehouse.logs.readsByFile,
  forSelect = true,
): AsyncGenerator<LoadedSlice> {
  const options = {
    maxBytes: run.runtime.config.merge.slice_bytes,
    maxNamed: run.warehouse.logs.maxNamedFiles,
    byFile,
    reread: run.options.full === true,
  };
  for await (const slice of slices(folders, options)) {
    if (!run.mayContinue()) return;
    const loaded = await loadSlice(run, type, slice, forSelect);
    if (loaded.files.length > 0) yield loaded;
  }
}

/** Whether a read of the log may have failed because one of its files is gone or broken. */
export function isFileFault({ warehouse }: Run, error: unknown): boolean {
  return error instanceof ObjectNotFound || warehouse.logs.blamesFiles?.(error) === true;
}

/** Reads files through, ours too, and moves away the broken ones. */
export async function removeBroken(run: Run, type: RecordType, files: readonly LogFile[]): Promise<void> {
  const { runtime, report } = run;
  const before = report.quarantined.length;
  await runtime.erasures.refresh();
  await forEachAtOnce(files, FILES_AT_ONCE, async (file) => {
    const { quarantined } = await cleanFile(runtime, type, file);
    report.quarantined.push(...quarantined);
  });
  // A cached list of files would go on breaking the log table.
  if (report.quarantined.length > before)
    await run.warehouse.logs.load(type, [], { reload: true, forSelect: true });
}

/** Tries again without a file that proves broken, or with what has replaced one. Returns the slice that was taken. */
export function takeSlice(
  run: Run,
  type: RecordType,
  slice: LoadedSlice,
  take: (slice: LoadedSlice) => Promise<void>,
): Promise<LoadedSlice> {
  const { lake } = run.runtime;
  const { logs } = run.warehouse;
  const fresh = new Set(slice.fresh.flatMap(keysOf));
  async function attempt(current: readonly LogFile[]): Promise<LoadedSlice> {
    const loaded =
      current === slice.files ? slice : await loadSlice(run, type, { files: [...current], fresh }, true);
    const { files } = loaded;
    try {
      if (files.length > 0) await take(loaded);
    } catch (error) {
      if (logs.blamesFiles?.(error) && (await changedSinceListed(lake, files)).length === 0) {
        const named = files.filter(({ name }) => messageOf(error).includes(name));
        await removeBroken(run, type, named.length > 0 ? named : files);
      }
      throw error;
    }
    const [gone] = logs.copyOf ? [] : await changedSinceListed(lake, files);
    if (gone) throw new ObjectNotFound(gone.name);
    return loaded;
  }
  return following(lake, slice.files, attempt, (error) => isFileFault(run, error));
}
