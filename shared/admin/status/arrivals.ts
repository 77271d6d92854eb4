// Counts a type's log files from their names. No file is opened, and a large log is not listed whole.

import { DAY_MS, HOUR_MS } from "../../base/time.js";
import type { Lake } from "../../lake/lake.js";
import type { LogFile } from "../../lake/layout.js";
import { countCompactedFiles } from "../../lake/log/compacted-files.js";
import { countWrites } from "../../lake/log/follow.js";
import { folderStart } from "../../lake/reconcile-runs.js";
import type { StoredObject } from "../../lake/storage/storage.js";
import type { RecordType } from "../../model/documents/fields.js";
import { arrivalOf, dayPrefixes, listArrived } from "../../tables/feeds/recent-files.js";

const HOURS = 24;
const LISTED_WHOLE = 5000;
const NEWEST_KEPT = 8;

export interface Arrivals {
  files: number;
  /** The older files were counted from the merge's records, not from the bucket. */
  files_estimated: boolean;
  last_arrival: string | null;
  /** For each of the last 24 clock hours, ending with the present one. */
  readonly files_by_hour: number[];
}

/** The files that no merge has taken in. */
export interface Waiting {
  readonly files: number;
  /** When the first of them came. */
  readonly oldest: string | null;
}

export interface Arrival extends Pick<StoredObject, "name" | "size"> {
  readonly at: number;
}

export interface Listing {
  readonly arrivals: Arrivals;
  readonly waiting: Waiting;
  /** The files of the last 24 hours, and the newest few whatever their age. */
  readonly latest: readonly Arrival[];
}

/** The number of merged files in each hour folder. */
export type MergedFolders = ReadonlyMap<string, number>;

/** What came in the last 24 hours under a prefix that has hour folders. */
export async function listLastDay({ storage }: Lake, prefix: string, now: number): Promise<Arrival[]> {
  const found: Arrival[] = [];
  for (const day of [...dayPrefixes(now - DAY_MS), ...dayPrefixes(now)]) {
    for await (const { name, size, createdAt } of storage.list(prefix + day)) {
      const at = arrivalOf({ folder: name.slice(prefix.length), createdAt });
      if (at > now - DAY_MS && /\.(?:avro|jsonl)$/.test(name)) found.push({ name, size, at });
    }
  }
  return found;
}

class Tally {
  readonly arrivals: Arrivals = {
    files: 0,
    files_estimated: false,
    last_arrival: null,
    files_by_hour: Array<number>(HOURS).fill(0),
  };
  oldest = Infinity;
  private newest = -Infinity;
  private readonly timesByFolder = new Map<string, { at: number; count: number }[]>();
  private readonly lastDay: Arrival[] = [];
  private earlier: Arrival[] = [];

  constructor(private readonly now: number) {}

  add(file: LogFile): void {
    const at = arrivalOf(file);
    const { arrivals } = this;
    arrivals.files++;
    this.oldest = Math.min(this.oldest, folderStart(file.folder));
    if (at > this.newest) [this.newest, arrivals.last_arrival] = [at, new Date(at).toISOString()];
    const slot = HOURS - 1 - Math.floor(this.now / HOUR_MS) + Math.floor(at / HOUR_MS);
    const before = arrivals.files_by_hour[slot];
    if (before !== undefined) arrivals.files_by_hour[slot] = before + 1;
    const times = this.timesByFolder.get(file.folder) ?? [];
    this.timesByFolder.set(file.folder, times);
    times.push({ at, count: countWrites(file) });
    const arrival = { name: file.name, size: file.size, at };
    if (at > this.now - DAY_MS) this.lastDay.push(arrival);
    else this.earlier = [...this.earlier, arrival].sort((a, b) => b.at - a.at).slice(0, NEWEST_KEPT);
  }

  /** The merge records a count for each folder, so a folder's files beyond that count, its newest, are waiting. */
  listing(merged: MergedFolders): Listing {
    let [files, oldest] = [0, Infinity];
    for (const [folder, times] of this.timesByFolder) {
      // A file of several writes is older than any file beside it.
      let left = merged.get(folder) ?? 0;
      for (const { at, count } of times.sort(
        (a, b) => Number(b.count > 1) - Number(a.count > 1) || a.at - b.at,
      )) {
        left -= count;
        if (left >= 0) continue;
        files++;
        oldest = Math.min(oldest, at);
      }
    }
    return {
      arrivals: this.arrivals,
      waiting: { files, oldest: files > 0 ? new Date(oldest).toISOString() : null },
      latest: [...this.earlier, ...this.lastDay],
    };
  }
}

export async function countArrivals(
  lake: Lake,
  type: RecordType,
  merged: MergedFolders,
  now: number,
): Promise<Listing> {
  const prefix = lake.layout.logPrefix(type);
  const whole = new Tally(now);
  let complete = true;
  for await (const file of listArrived(lake, prefix)) {
    complete = whole.arrivals.files < LISTED_WHOLE;
    if (!complete) break;
    whole.add(file);
  }
  if (complete) return whole.listing(merged);

  // Lists the days that the chart shows or the merge has not finished, and counts earlier days from the merge's records.
  const compacted = await countCompactedFiles(lake, type.recordName);
  const hours = [...merged].map(([folder, files]) => ({
    start: folderStart(folder),
    files: compacted.get(folder) ?? files,
  }));
  const lastMerged = hours.reduce((latest, { start }) => Math.max(latest, start), -Infinity);
  const from = Math.min(hours.length > 0 ? Math.max(lastMerged, whole.oldest) : now, now - DAY_MS);
  const firstDay = Math.floor(from / DAY_MS) * DAY_MS;
  const recent = new Tally(now);
  for (let day = firstDay; day <= now; day += DAY_MS) {
    for (const days of dayPrefixes(day))
      for await (const file of listArrived(lake, prefix + days)) recent.add(file);
  }
  // Folders before the oldest file have expired.
  const earlier = hours.filter(({ start }) => start >= whole.oldest && start < firstDay);
  const files = earlier.reduce((sum, hour) => sum + hour.files, recent.arrivals.files);
  const arrivals = { ...recent.arrivals, files: Math.max(files, LISTED_WHOLE + 1), files_estimated: true };
  const listing = recent.listing(merged);
  if (hours.length > 0) return { ...listing, arrivals };
  // Nothing was ever merged, so the days that weren't listed wait too.
  return { ...listing, arrivals, waiting: { ...whole.listing(merged).waiting, files: arrivals.files } };
}
