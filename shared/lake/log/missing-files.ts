// Holds what a consumer has had against what the bucket has now.

import { forEachAtOnce } from "../../base/concurrency.js";
import { append } from "../../base/lists.js";
import type { RecordType } from "../../model/documents/fields.js";
import { type HourFolder, type Lake, listHourFolders } from "../lake.js";
import type { FileRecord, LogFile } from "../layout.js";
import { folderStart } from "../reconcile-runs.js";
import { originalsOf } from "./compacted-files.js";
import { type Cursor, recordsIn } from "./cursor.js";
import { agree, compactedIsIntact, isIntact } from "./file-damage.js";
import { following, resolveFiles } from "./follow.js";
import { inLookups, withdrawnFolders } from "./plan.js";

const FILES_AT_ONCE = 8;

/** Only its name and identity are known. */
export interface MissingFile extends LogFile {
  /** What the bucket has in its place, changed or unreadable. Absent if that has been merged too. */
  readonly damaged?: LogFile;
}

function groupBy<T>(entries: readonly (readonly [string, T])[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const [key, value] of entries) append(groups, key, value);
  return groups;
}

async function compare(
  lake: Lake,
  type: RecordType,
  { folder, files }: Pick<HourFolder, "folder" | "files">,
  records: readonly FileRecord[],
): Promise<MissingFile[]> {
  // A rebuild would read a compacted file and not its leftovers, so they can't stand in for it.
  const forms = (await resolveFiles(lake, files)).flatMap((file) =>
    originalsOf(file).map((original) => ({ file, original })),
  );
  // Erasing changes a file's name, and copying a bucket changes the identity of other writers' files.
  const byIdentity = groupBy(forms.map((form) => [form.original.identity, form]));
  const byName = groupBy(forms.map((form) => [form.original.baseName, form]));
  const formsOf = ({ identity, baseName }: FileRecord): typeof forms =>
    byIdentity.get(identity) ?? byName.get(baseName) ?? [];

  const compacted = new Map<LogFile, boolean>();
  for (const { file } of forms)
    if (file.members && !compacted.has(file)) compacted.set(file, await compactedIsIntact(lake, type, file));
  const kept = new Set<FileRecord>();
  const accepted = new Set<FileRecord>();
  await forEachAtOnce(records, FILES_AT_ONCE, async (record) => {
    for (const { file, original } of formsOf(record)) {
      const intact = file.members
        ? compacted.get(file) && agree(original, record)
        : await isIntact(lake, type, file, record);
      if (!intact) continue;
      kept.add(record);
      accepted.add(original);
      return;
    }
  });

  const keptByName = groupBy([...kept].map((record) => [record.baseName, record]));
  return records
    .filter((record) => !keptByName.get(record.baseName)?.some((other) => agree(other, record)))
    .map((record) => ({
      name: `${lake.layout.logPrefix(type)}${folder}/${record.baseName}`,
      recordName: type.recordName,
      folder,
      baseName: record.baseName,
      identity: record.identity,
      size: 0,
      generation: "",
      createdAt: 0,
      damaged: formsOf(record).find(({ original }) => !accepted.has(original))?.file,
    }));
}

/** The cursor's folders, with what they hold now. */
async function* foldersOf(
  lake: Lake,
  type: RecordType,
  cursor: Cursor,
  from: number,
): AsyncGenerator<HourFolder> {
  const isWithdrawn = withdrawnFolders(lake);
  const unseen = new Set<string>();
  for (const folder of [...cursor.folders].sort())
    if (folderStart(folder) >= from && !(await isWithdrawn(folder))) unseen.add(folder);
  for await (const hour of listHourFolders(lake, type)) if (unseen.delete(hour.folder)) yield hour;
  for (const folder of unseen) yield { recordName: type.recordName, folder, files: [], reserved: [] };
}

/** The cursor's files that the bucket no longer has as they were: gone, changed or unreadable. `from` is the first hour to look at. */
export async function* missingFiles(
  lake: Lake,
  type: RecordType,
  cursor: Cursor,
  from = -Infinity,
): AsyncGenerator<MissingFile> {
  for await (const hours of inLookups(foldersOf(lake, type, cursor, from))) {
    const recorded = await recordsIn(
      cursor,
      hours.map(({ folder }) => folder),
    );
    for (const { folder, files: listed } of hours) {
      const records = [...(recorded.get(folder)?.values() ?? [])];
      yield* await following(lake, listed, (files) => compare(lake, type, { folder, files }, records));
    }
  }
}
