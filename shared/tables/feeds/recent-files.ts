// Finds what has arrived lately, without listing a large log whole.
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import type { Lake } from "../../lake/lake.js";
import type { LogFile } from "../../lake/layout.js";
import { folderStart, runOfFolder } from "../../lake/reconcile-runs.js";
import type { RecordType } from "../../model/documents/fields.js";

/** One call to a bucket lists this many. */
const LISTED_WHOLE = 1000;

/** A file that was copied or cleaned since is newer than its folder, which still tells when it came. */
export function arrivalOf(file: Pick<LogFile, "folder" | "createdAt">): number {
  const start = folderStart(file.folder);
  return file.createdAt >= start && file.createdAt < start + HOUR_MS ? file.createdAt : start;
}

/** Other writers may leave the zeros out. */
export function dayPrefixes(millis: number): Set<string> {
  const [year, month, day] = new Date(millis).toISOString().split(/[-T]/);
  const prefix = (...parts: unknown[]): string => `year=${year}/month=${parts[0]}/day=${parts[1]}/`;
  return new Set([prefix(month, day), prefix(Number(month), Number(day))]);
}

export async function* listArrived({ storage, layout }: Lake, prefix: string): AsyncGenerator<LogFile> {
  for await (const object of storage.list(prefix)) {
    const file = layout.parseLogFile(object);
    // What `reconcile` wrote didn't arrive, and its folder is no time.
    if (file && runOfFolder(file.folder) === undefined) yield file;
  }
}

/** At least the files of the days from `since` to `now`. Of a small log, all. */
export async function* recentFiles(
  lake: Lake,
  type: RecordType,
  since: number,
  now: number,
): AsyncGenerator<LogFile> {
  const prefix = lake.layout.logPrefix(type);
  const first: LogFile[] = [];
  for await (const file of listArrived(lake, prefix)) if (first.push(file) === LISTED_WHOLE) break;
  if (first.length < LISTED_WHOLE) return yield* first;
  for (let day = since - (since % DAY_MS); day <= now; day += DAY_MS)
    for (const days of dayPrefixes(day)) yield* listArrived(lake, prefix + days);
}
