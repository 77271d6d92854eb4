// When the last sync ended, and how far an interrupted one got.
import * as z from "zod";
import { DAY_MS } from "../../base/time.js";
import { ControlObject } from "../../lake/control.js";
import type { Runtime } from "../../runtime/runtime.js";

const WEEK_MS = 7 * DAY_MS;

const progress = z.object({
  /** The topic or hub. */
  to: z.string(),
  /** Slots differ between warehouses. */
  warehouse: z.string(),
  started_at: z.iso.datetime(),
  merged_at: z.string(),
  /** The types before this one have been sent, and its slots before `slot`. */
  table: z.string(),
  slot: z.int(),
  sent: z.int(),
  inexact: z.int(),
  skipped: z.int(),
});
export type SyncProgress = z.infer<typeof progress>;

const record = z.object({ at: z.iso.datetime().optional(), unfinished: progress.optional() });

function syncRecord({ lake }: Runtime): ControlObject<z.infer<typeof record>> {
  return new ControlObject(lake, "sync.json", record);
}

/** The last sync, while it holds the next one back. */
export async function weeklyLimit(runtime: Runtime): Promise<{ last: string; next: string } | undefined> {
  const last = (await syncRecord(runtime).read())?.at;
  if (!last) return undefined;
  const next = Date.parse(last) + WEEK_MS;
  return runtime.clock() >= next ? undefined : { last, next: new Date(next).toISOString() };
}

/** After a week it is forgotten, since what it had sent is too old to build on. */
export async function findUnfinished(
  runtime: Runtime,
  to: string,
  warehouse: string,
): Promise<SyncProgress | undefined> {
  const found = (await syncRecord(runtime).read())?.unfinished;
  if (found?.to !== to || found.warehouse !== warehouse) return undefined;
  return runtime.clock() < Date.parse(found.started_at) + WEEK_MS ? found : undefined;
}

export async function saveProgress(runtime: Runtime, unfinished: SyncProgress): Promise<void> {
  await syncRecord(runtime).update((current) => ({ ...current, unfinished }));
}

/** One that was interrupted on its way to somewhere else can still be resumed. */
export async function recordFinished(runtime: Runtime, to: string | undefined): Promise<void> {
  await syncRecord(runtime).update((current) => ({
    at: new Date(runtime.clock()).toISOString(),
    unfinished: current?.unfinished?.to === to ? undefined : current?.unfinished,
  }));
}
