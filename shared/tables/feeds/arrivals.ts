// Remembers when each feed brought something, for longer than the log may keep its files.
import * as z from "zod";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import { ControlObject } from "../../lake/control.js";
import type { Lake } from "../../lake/lake.js";
import { trackingEvent } from "../../model/calls/record.js";
import { sourcesOrDev } from "../../model/calls/sources.js";
import { readStreams } from "../../runtime/live-streams.js";
import type { Runtime } from "../../runtime/runtime.js";
import { arrivalOf, recentFiles } from "./recent-files.js";
import { joinPeriods, type Period, type Silence, silenceOf, USUAL_DAYS } from "./silence.js";

const periodsByName = z.array(z.tuple([z.string(), z.array(z.tuple([z.number(), z.number()]))]));
const arrivalsShape = z.object({
  /** When the types' files were last listed. */
  listed_at: z.number().optional(),
  /** By table. Tracking calls are among them, all sources together. */
  types: periodsByName,
  sources: periodsByName,
  /** The newest file of tracking calls that `sources` covers. */
  sources_until: z.number().optional(),
});

type Arrivals = z.infer<typeof arrivalsShape>;
const NONE: Arrivals = { types: [], sources: [] };

export interface SilentFeed extends Silence {
  readonly kind: "type" | "source";
  /** A type's table, or a source's id. */
  readonly name: string;
}

function storedArrivals(lake: Lake): ControlObject<Arrivals> {
  return new ControlObject(lake, "arrivals.json", arrivalsShape);
}

function added(known: Arrivals["types"], more: ReadonlyMap<string, readonly Period[]>): Arrivals["types"] {
  const all = new Map(known);
  for (const [name, periods] of more)
    if (periods.length > 0) all.set(name, joinPeriods([...(all.get(name) ?? []), ...periods]));
  return [...all];
}

async function listTypes({ lake, selection, clock }: Runtime, since: number): Promise<Map<string, Period[]>> {
  const now = clock();
  const listings = [...selection.logged, trackingEvent].map(async (type) => {
    const hours = new Map<string, Period>();
    for await (const file of recentFiles(lake, type, Math.max(since, now - 2 * USUAL_DAYS * DAY_MS), now)) {
      const at = arrivalOf(file);
      const [first, last] = hours.get(file.folder) ?? [at, at];
      hours.set(file.folder, [Math.min(first, at), Math.max(last, at)]);
    }
    return [type.table, [...hours.values()]] as [string, Period[]];
  });
  return new Map(await Promise.all(listings));
}

async function silentAmong(runtime: Runtime, arrivals: Arrivals): Promise<SilentFeed[]> {
  const now = runtime.clock();
  const [types, sources] = [new Map(arrivals.types), new Map(arrivals.sources)];
  // Only the event load learns whose calls a file holds. While files wait for it, sources are judged as of its last.
  const { sources_until: loaded = 0 } = arrivals;
  const filesWait = (types.get(trackingEvent.table)?.at(-1)?.[1] ?? 0) > loaded;
  const current = sources.size > 0 ? sourcesOrDev(await readStreams(runtime)) : [];
  const judge = (kind: SilentFeed["kind"], name: string, periods: Period[] = [], at = now): SilentFeed[] => {
    const silence = silenceOf(periods, at);
    return silence ? [{ kind, name, ...silence }] : [];
  };
  return [
    ...runtime.selection.logged.flatMap(({ table }) => judge("type", table, types.get(table))),
    ...current.flatMap(({ id }) =>
      judge("source", id, sources.get(id), filesWait ? Math.min(loaded, now) : now),
    ),
  ];
}

/** Writes nothing. Of a large log that no merge has seen, it lists only the last day. */
export async function findSilentFeeds(runtime: Runtime): Promise<SilentFeed[]> {
  const known = (await storedArrivals(runtime.lake).read()) ?? NONE;
  const listed = await listTypes(runtime, (known.listed_at ?? runtime.clock() - DAY_MS) - HOUR_MS);
  return silentAmong(runtime, { ...known, types: added(known.types, listed) });
}

/** Adds the types' new files to the record, and returns the silent feeds. It does nothing if the record is younger than `maxAge`. */
export async function recordArrivals(runtime: Runtime, maxAge: number): Promise<SilentFeed[]> {
  const stored = storedArrivals(runtime.lake);
  const [now, listedAt] = [runtime.clock(), (await stored.read())?.listed_at ?? 0];
  if (Math.abs(now - listedAt) < maxAge) return [];
  // A file is named after the hour in which it was begun.
  const listed = await listTypes(runtime, Math.min(listedAt, now) - HOUR_MS);
  const arrivals = await stored.update((known = NONE) => ({
    ...known,
    listed_at: now,
    types: added(known.types, listed),
  }));
  return silentAmong(runtime, arrivals);
}

/** `until` is when the newest of the files with these calls arrived. */
export async function recordSources(
  lake: Lake,
  periods: ReadonlyMap<string, readonly Period[]>,
  until: number,
): Promise<void> {
  await storedArrivals(lake).update((known = NONE) => ({
    ...known,
    sources: added(known.sources, periods),
    sources_until: Math.max(known.sources_until ?? 0, until),
  }));
}

export function describeSilence({ kind, name, since, limit }: SilentFeed, now: number): string {
  const hours = (millis: number): number => Math.floor(millis / HOUR_MS);
  const [feed, unit] = kind === "type" ? [name, "file"] : [`the source ${name}`, "call"];
  return `${feed} is silent: it has had no ${unit} for ${hours(now - since)} hours, since ${new Date(since).toISOString()}, and its usual gaps allow ${hours(limit)}; see "Silent feed" in the runbook`;
}
