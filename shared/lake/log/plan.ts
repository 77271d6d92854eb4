// The catalogue's answer to every reader: which files make up the log, and which of them are new to it.
import { inChunks } from "../../base/chunks.js";
import type { RecordType } from "../../model/documents/fields.js";
import { type HourFolder, type Lake, listFolder, listHourFolders } from "../lake.js";
import { type FileRecord, fileKey, type LogFile } from "../layout.js";
import { folderStart, listRuns, runOfFolder } from "../reconcile-runs.js";
import { withMembers, withoutLeftovers } from "./compacted-files.js";
import { type Cursor, recordsIn, START } from "./cursor.js";
import { tallyOf } from "./file-names.js";
import { countWrites, resolveFiles, writesOf } from "./follow.js";

const FOLDERS_PER_LOOKUP = 200;
const FILES_PER_LOOKUP = 200_000;

export interface PlannedFolder {
  readonly folder: string;
  /** All that it holds, with each record in one of them. */
  readonly files: readonly LogFile[];
  /** Those with records that the consumer hasn't had. */
  readonly fresh: readonly LogFile[];
  /** Those that it has had, but which an erasure stopped half-way through. They have to be screened again. */
  readonly recheck?: readonly LogFile[];
  /** The writes that it has had. A fresh file may hold some of them. */
  readonly had?: Pick<ReadonlySet<string>, "has">;
}

/** Whether a folder is planned although it has nothing new. */
export type Wanted = (folder: HourFolder) => boolean;

const EVERYTHING = { has: (): boolean => true };

export const EVERY_FOLDER: Wanted = () => true;

/** Files that stand beside their cleaned copy, and compacted files that stand beside one of an input. */
function halfCleaned(files: readonly LogFile[]): Set<LogFile> {
  // Of two with one identity the later name is kept, so the other one shows.
  const names = new Map(files.map(({ identity, baseName }) => [identity, baseName]));
  const doubled = new Set(
    files.filter((file) => names.get(file.identity) !== file.baseName).map(({ identity }) => identity),
  );
  const hasOtherName = ({ identity, baseName }: FileRecord): boolean =>
    doubled.has(identity) || (names.get(identity) ?? baseName) !== baseName;
  return new Set(files.filter((file) => hasOtherName(file) || file.members?.some(hasOtherName)));
}

/** Groups folders, so that a cursor is asked about many at once. */
export async function* inLookups(
  folders: AsyncIterable<HourFolder> | Iterable<HourFolder>,
): AsyncGenerator<HourFolder[]> {
  let some: HourFolder[] = [];
  let held = 0;
  for await (const folder of folders) {
    some.push(folder);
    for (const file of folder.files) held += countWrites(file);
    if (some.length < FOLDERS_PER_LOOKUP && held < FILES_PER_LOOKUP) continue;
    yield some;
    [some, held] = [[], 0];
  }
  if (some.length > 0) yield some;
}

/** Says whether a folder is that of a reconcile run which was undone. Its files are then no part of the log. */
export function withdrawnFolders(lake: Lake): (folder: string) => Promise<boolean> {
  let undone: number[] | undefined;
  return async (folder) => {
    const run = runOfFolder(folder);
    if (run === undefined) return false;
    undone ??= (await listRuns(lake)).undone;
    return undone.includes(run);
  };
}

/** Plans folders of one type that the caller has listed. */
export async function* planFolders(
  lake: Lake,
  listed: AsyncIterable<HourFolder> | Iterable<HourFolder>,
  cursor: Cursor,
  wanted?: Wanted,
): AsyncGenerator<PlannedFolder> {
  const isWithdrawn = withdrawnFolders(lake);
  const unchanged = new WeakSet<HourFolder>();
  async function* candidates(): AsyncGenerator<HourFolder> {
    for await (const hour of listed) {
      if (hour.files.length === 0 || (await isWithdrawn(hour.folder))) continue;
      if (cursor.addsUpTo(hour.folder, tallyOf(hour.files))) unchanged.add(hour);
      if (!unchanged.has(hour) || wanted?.(hour)) yield hour;
    }
  }
  for await (const hours of inLookups(candidates())) {
    const changed = hours.filter((hour) => !unchanged.has(hour)).map(({ folder }) => folder);
    const recorded = await recordsIn(cursor, changed);
    for (const hour of hours) {
      const present = await withMembers(lake, hour.files);
      const files = withoutLeftovers(present);
      const had = unchanged.has(hour) ? EVERYTHING : recorded.get(hour.folder);
      const isFresh = (file: LogFile): boolean => !writesOf(file).every((write) => had?.has(write));
      const doubled = halfCleaned(present);
      const fresh = had === EVERYTHING ? [] : files.filter(isFresh);
      const recheck = files.filter((file) => doubled.has(file) && !isFresh(file));
      if (fresh.length + recheck.length > 0 || wanted?.(hour))
        yield { folder: hour.folder, files, fresh, recheck, had };
    }
  }
}

/** A type's folders that have something new for the cursor, in the order of their names. */
export function planFiles(
  lake: Lake,
  type: RecordType,
  cursor: Cursor = START,
  wanted?: Wanted,
): AsyncGenerator<PlannedFolder> {
  return planFolders(lake, listHourFolders(lake, type), cursor, wanted);
}

/** What has arrived from an hour on, all of it as fresh. Reconcile's own records didn't arrive. */
export function planArrivals(lake: Lake, type: RecordType, from: number): AsyncGenerator<PlannedFolder> {
  async function* arrived(): AsyncGenerator<HourFolder> {
    for await (const hour of listHourFolders(lake, type))
      if (folderStart(hour.folder) >= from && runOfFolder(hour.folder) === undefined) yield hour;
  }
  return planFolders(lake, arrived(), START);
}

/** For a cursor that names what is owed, and not what was had: its folders, with the files that hold that as fresh. */
export async function* planOwedFiles(
  lake: Lake,
  { recordName }: RecordType,
  owed: Cursor,
): AsyncGenerator<PlannedFolder> {
  for (const some of inChunks([...owed.folders].sort(), FOLDERS_PER_LOOKUP))
    for (const [folder, writes] of await recordsIn(owed, some)) {
      const files = await resolveFiles(lake, (await listFolder(lake, { recordName, folder })).files);
      const fresh = files.filter((file) => writesOf(file).some((write) => writes.has(write)));
      const found = new Set(fresh.flatMap(writesOf));
      // A file that is gone may live on in another of its folder.
      yield { folder, files, fresh: [...writes.keys()].every((write) => found.has(write)) ? fresh : files };
    }
}

/** Of files that have been read, what is to be recorded: each of these keys once, however many of them hold it. */
export function narrowTo(files: readonly LogFile[], keys: ReadonlySet<string>): LogFile[] {
  const owed = new Set(keys);
  return files.flatMap((file) => {
    if (!file.members) return owed.delete(fileKey(file)) ? [file] : [];
    const members = file.members.filter(({ identity }) => owed.delete(fileKey({ ...file, identity })));
    return members.length > 0 ? [{ ...file, members }] : [];
  });
}
