// Removes the log's oldest hours, whole and in order, as far as this warehouse has merged them.
import pRetry from "p-retry";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { type Lake, type Place, placeKey } from "../../lake/lake.js";
import { LeaseHeld, listLeases } from "../../lake/lease.js";
import {
  type DueHour,
  describeFolder,
  type ExpiredFolder,
  finishStep,
  listDueHours,
  readExpiry,
  recordStep,
} from "../../lake/log/expiry.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Runtime } from "../../runtime/runtime.js";
import { historyTypes, versionedTypes } from "../../tables/history/tables.js";
import { MERGE, memoryCheckpoint } from "../../tables/memory/checkpoints.js";
import { FORMAT_VERSION, readCheckpoints } from "../../tables/run/checkpoints.js";
import { followExpiry, readNewlyExpired, unmergedAmong } from "../../tables/run/expired-hours.js";
import { withBothLeases } from "../../tables/run/leased-warehouse.js";
import { Progress } from "../../tables/run/progress.js";
import { retentionsIn } from "../../tables/run/retention-grace.js";
import { Run } from "../../tables/run/run.js";

// These keep a step's record small.
const HOURS_PER_STEP = 24;
const WRITES_PER_STEP = 100_000;

/** Users promise others that the log expires, so a longer delay is an error. */
export const TOLERATED_DELAY_MS = 2 * DAY_MS;

export interface ExpiryReport {
  /** The end of the last hour that has expired. */
  readonly expired_before: string | null;
  /** Why hours that are due are still there. */
  readonly held_back: string | null;
  /** For how long the oldest of them has been due. */
  readonly hours_late: number;
}

export interface ExpiryWork {
  readonly runtime: Runtime;
  readonly signal: AbortSignal | undefined;
  /** Whether to wait a little for a run that has the warehouse. Schedules tend to fire at the same minute. */
  readonly patient: boolean;
  /** Begins a piece of work, if there is time. */
  mayContinue(): boolean;
  onDeleted(place: Place, files: number): void;
}

/** Hours that ended by this time are due. The real time has a say, so that a mistyped `--now` destroys nothing. */
export function dueBy({ config, clock, wallClock }: Runtime): number | undefined {
  const days = config.compact.log_expiry_days;
  return days === undefined ? undefined : Math.min(clock(), wallClock()) - days * DAY_MS;
}

/** Says what may still have to read the whole log, if anything. */
function findRebuild({ runtime, checkpoints }: Run): string | undefined {
  const { rebuild, migration } = checkpoints.get(MERGE);
  if (checkpoints.format !== FORMAT_VERSION || migration) return "the warehouse waits for a merge";
  if (rebuild) return "a rebuild is unfinished";
  if (retentionsIn(checkpoints).some(({ restore }) => restore === "log"))
    return "a longer retention has yet to read the log";
  const types = historyTypes(runtime);
  const isWhole = (type: DocumentType): boolean =>
    checkpoints.get(memoryCheckpoint(type.table)).versions === (types.includes(type) ? "all" : "deletes");
  return versionedTypes(types).every(isWhole) ? undefined : "a history table has yet to read the log";
}

/** What the first of these hours hold now, a step's worth. */
async function nextHours(
  lake: Lake,
  due: readonly DueHour[],
): Promise<{ end: number; folders: ExpiredFolder[] }[]> {
  const hours: { end: number; folders: ExpiredFolder[] }[] = [];
  let writes = 0;
  for (const { end, places } of due.slice(0, HOURS_PER_STEP)) {
    const folders: ExpiredFolder[] = [];
    for (const place of places) folders.push(await describeFolder(lake, place));
    hours.push({ end, folders });
    writes += folders.reduce((sum, folder) => sum + folder.writes.length, 0);
    if (writes >= WRITES_PER_STEP) break;
  }
  return hours;
}

/** Removes from `due` the hours that it expires. Returns why it stopped, unless that was for want of time or of hours. */
async function expireUnder(
  work: ExpiryWork,
  warehouse: Warehouse,
  due: DueHour[],
): Promise<string | undefined> {
  const { runtime, signal } = work;
  const { lake } = runtime;
  const merging = new Run(runtime, warehouse, { signal }, "merge");
  const runs = [merging, new Run(runtime, warehouse, { signal }, "events")];
  const checkpoints = await readCheckpoints(warehouse);
  for (const run of runs) run.checkpoints = checkpoints;
  const rebuild = findRebuild(merging);
  if (rebuild) return rebuild;
  // Nothing says whether another warehouse's run is a rebuild.
  const other = (await listLeases(lake, runtime.wallClock())).find(
    ({ name }) => !name.endsWith(`-${warehouse.id}`),
  );
  if (other) throw new LeaseHeld(`another run holds ${other.name}`);
  const progress = await Progress.read(warehouse, lake);

  for (let heldBack: string | undefined; ; ) {
    const expiry = await readExpiry(lake);
    if (expiry) await finishStep(lake, expiry, work.onDeleted);
    for (const run of runs) {
      const expired = await readNewlyExpired(run);
      if (expired?.missed) return "this warehouse lacks files that have expired already";
      if (expired) await followExpiry(run, expired, false);
    }
    signal?.throwIfAborted();
    if (heldBack || due.length === 0 || !work.mayContinue()) return heldBack;

    const hours = await nextHours(lake, due);
    const types = [...runtime.selection.logged, trackingEvent];
    const unmerged = new Set(
      (
        await unmergedAmong(
          progress,
          types,
          hours.flatMap(({ folders }) => folders),
        )
      ).map(placeKey),
    );
    const merged: typeof hours = [];
    for (const hour of hours) {
      const waiting = hour.folders.find((folder) => unmerged.has(placeKey(folder)));
      heldBack ??= waiting && `type=${placeKey(waiting)} has files that are not merged`;
      if (!heldBack) merged.push(hour);
    }
    const last = merged.at(-1);
    if (!last) return heldBack;
    if (
      await recordStep(
        lake,
        last.end,
        merged.flatMap(({ folders }) => folders),
      )
    )
      due.splice(0, merged.length);
  }
}

/** Does nothing, and returns nothing, unless the log expires. A run that dies anywhere is finished by the next. */
export async function expireLog(work: ExpiryWork): Promise<ExpiryReport | undefined> {
  const { runtime, signal } = work;
  const { lake, logger } = runtime;
  const before = dueBy(runtime);
  if (before === undefined) return undefined;
  const due = await listDueHours(lake, before);
  let heldBack: string | undefined;
  if (due.length > 0 || (await readExpiry(lake))?.unfinished) {
    heldBack = await pRetry(() => withBothLeases(runtime, (warehouse) => expireUnder(work, warehouse, due)), {
      retries: work.patient ? 3 : 0,
      minTimeout: 15_000,
      signal,
      shouldRetry: ({ error }) => error instanceof LeaseHeld,
    }).catch((error: unknown) => {
      if (!(error instanceof LeaseHeld)) throw error;
      return "a merge or an event load is running on the bucket";
    });
  }
  const delay = before - (due[0]?.end ?? before);
  const report = {
    expired_before: (await readExpiry(lake))?.before ?? null,
    held_back: heldBack ?? null,
    hours_late: Math.floor(delay / HOUR_MS),
  };
  const entry = { event: "log_expired", ...report };
  if (delay > TOLERATED_DELAY_MS)
    logger.error({ ...entry, outcome: "late" }, "the log's expiry is over two days late");
  else logger.info({ ...entry, outcome: "on_time" }, "expired what was due and merged");
  return report;
}
