import type { RecordType } from "../model/documents/fields.js";
import type { Layout, LogFile } from "./layout.js";
import { inspect, mayBeReservation } from "./log/reservations.js";
import type { Storage, StoredObject } from "./storage/storage.js";

/** One replication's part of a bucket. */
export interface Lake {
  readonly storage: Storage;
  readonly layout: Layout;
}

/** One type's folder for one hour. */
export type Place = Pick<LogFile, "recordName" | "folder">;

/** What a folder holds, file by file. A record may be in two of them; `planFiles` gives each once. */
export interface HourFolder extends Place {
  readonly files: readonly LogFile[];
  /** Names that a rewrite has taken, and not filled yet. */
  readonly reserved: readonly LogFile[];
}

export function placeKey({ recordName, folder }: Place): string {
  return `${recordName}/${folder}`;
}

/** One hour folder at a time, so memory doesn't grow with the bucket. */
export async function* listUnder({ storage, layout }: Lake, prefix: string): AsyncGenerator<HourFolder> {
  let current: (Place & { files: LogFile[]; reserved: LogFile[] }) | undefined;
  for await (const object of storage.list(prefix)) {
    const listed = layout.parseLogFile(object);
    if (!listed) continue;
    const { recordName, folder } = listed;
    if (current?.folder !== folder || current.recordName !== recordName) {
      if (current) yield current;
      current = { recordName, folder, files: [], reserved: [] };
    }
    const { file, reserved } = mayBeReservation(listed)
      ? await inspect(storage, listed)
      : { file: listed, reserved: false };
    (reserved ? current.reserved : current.files).push(file);
  }
  if (current) yield current;
}

export function listHourFolders(lake: Lake, type: RecordType): AsyncGenerator<HourFolder> {
  return listUnder(lake, lake.layout.logPrefix(type));
}

export async function hasFiles({ storage, layout }: Lake, type: RecordType): Promise<boolean> {
  for await (const object of storage.list(layout.logPrefix(type)))
    if (layout.parseLogFile(object)) return true;
  return false;
}

export async function listFolder(lake: Lake, { recordName, folder }: Place): Promise<HourFolder> {
  for await (const listed of listUnder(lake, `${lake.layout.root}type=${recordName}/${folder}/`))
    return listed;
  return { recordName, folder, files: [], reserved: [] };
}

/** The log file that a bucket's notification is about, if it is one. */
export async function notifiedFile(
  { storage, layout }: Lake,
  object: StoredObject,
): Promise<LogFile | undefined> {
  const file = layout.parseLogFile(object);
  const found = file && (await inspect(storage, file));
  return found?.reserved ? undefined : found?.file;
}
