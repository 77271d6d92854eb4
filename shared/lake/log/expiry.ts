// The log expires in steps. A step is on record, with every write that it takes, before any file is deleted. So any
// process can finish it, and every warehouse can tell whether it has had all that is gone.

import * as z from "zod";
import { forEachAtOnce } from "../../base/concurrency.js";
import { append } from "../../base/lists.js";
import { HOUR_MS } from "../../base/time.js";
import { ControlObject } from "../control.js";
import { type Lake, listFolder, listUnder, type Place } from "../lake.js";
import { folderStart, readRun, runOfFolder } from "../reconcile-runs.js";
import { deleteManifests, withMembers } from "./compacted-files.js";
import { type Cursor, recordsIn } from "./cursor.js";
import { writesOf } from "./follow.js";
import { withdrawnFolders } from "./plan.js";

// A hundred days of hourly steps. A warehouse that is further behind can't show that it has had them.
const KEPT_STEPS = 2400;
const DELETES_AT_ONCE = 16;

const foldersShape = z.array(
  z.object({ recordName: z.string(), folder: z.string(), writes: z.array(z.string()) }),
);
export type ExpiredFolder = z.infer<typeof foldersShape>[number];

const expiryShape = z.object({
  /** The number of the last step. */
  step: z.int(),
  /** The end of the last hour that has expired. */
  before: z.iso.datetime(),
  /** The record names that any step has had. */
  types: z.array(z.string()),
  /** The last step's folders, until their files are deleted. */
  unfinished: foldersShape.optional(),
});
export type Expiry = z.infer<typeof expiryShape>;

function expiryOf(lake: Lake): ControlObject<Expiry> {
  return new ControlObject(lake, "expiry.json", expiryShape);
}

function stepOf(lake: Lake, step: number): ControlObject<ExpiredFolder[]> {
  return new ControlObject(lake, `expired/${step}.json`, foldersShape);
}

/** Absent if nothing has ever expired. */
export function readExpiry(lake: Lake): Promise<Expiry | undefined> {
  return expiryOf(lake).read();
}

/** Absent if it is no longer kept. */
export async function readStep(
  lake: Lake,
  expiry: Expiry,
  step: number,
): Promise<ExpiredFolder[] | undefined> {
  return (step === expiry.step && expiry.unfinished) || stepOf(lake, step).read();
}

/** The start of the hour with which a folder expires. Nothing for a reconcile run that is undone or has no record. */
export function expiryHours(lake: Lake): (folder: string) => Promise<number | undefined> {
  const isWithdrawn = withdrawnFolders(lake);
  return async (folder) => {
    const run = runOfFolder(folder);
    if (run === undefined) return folderStart(folder);
    const record = (await isWithdrawn(folder)) ? undefined : await readRun(lake, run);
    return record && Math.floor(Date.parse(record.at) / HOUR_MS) * HOUR_MS;
  };
}

export interface DueHour {
  readonly end: number;
  /** Of every type, known or not. */
  readonly places: Place[];
}

/** The hours that ended by `before` and still have files, oldest first. */
export async function listDueHours(lake: Lake, before: number): Promise<DueHour[]> {
  const hourOf = expiryHours(lake);
  const due = new Map<number, Place[]>();
  for await (const { recordName, folder } of listUnder(lake, `${lake.layout.root}type=`)) {
    const end = ((await hourOf(folder)) ?? Infinity) + HOUR_MS;
    if (end <= before) append(due, end, { recordName, folder });
  }
  return [...due].map(([end, places]) => ({ end, places })).sort((a, b) => a.end - b.end);
}

/** The end of the oldest hour of one type, from the start of its listing. */
export async function oldestHourEnd(lake: Lake, recordName: string): Promise<number> {
  const hourOf = expiryHours(lake);
  let oldest = Infinity;
  for await (const { folder } of listUnder(lake, `${lake.layout.root}type=${recordName}/`)) {
    oldest = Math.min(oldest, ((await hourOf(folder)) ?? Infinity) + HOUR_MS);
    if (runOfFolder(folder) === undefined) break;
  }
  return oldest;
}

/** What the folder holds now, for a step. */
export async function describeFolder(lake: Lake, place: Place): Promise<ExpiredFolder> {
  const files = await withMembers(lake, (await listFolder(lake, place)).files);
  return { ...place, writes: [...new Set(files.flatMap(writesOf))] };
}

/** Of these folders of one type, those with writes that the cursor hasn't had, and how many. */
export async function lackedBy(cursor: Cursor, folders: readonly ExpiredFolder[]): Promise<ExpiredFolder[]> {
  const had = await recordsIn(
    cursor,
    folders.map(({ folder }) => folder),
  );
  return folders
    .map((one) => ({ ...one, writes: one.writes.filter((write) => !had.get(one.folder)?.has(write)) }))
    .filter(({ writes }) => writes.length > 0);
}

/** From here on these writes are no part of the log. Says no if someone else's step is unfinished. */
export async function recordStep(lake: Lake, before: number, folders: ExpiredFolder[]): Promise<boolean> {
  const recorded = await expiryOf(lake).update((last) => {
    if (last?.unfinished) return undefined;
    return {
      step: (last?.step ?? 0) + 1,
      // A late file may come into an hour that has expired already.
      before: new Date(Math.max(before, last ? Date.parse(last.before) : before)).toISOString(),
      types: [...new Set([...(last?.types ?? []), ...folders.map(({ recordName }) => recordName)])],
      unfinished: folders,
    };
  });
  return recorded !== undefined;
}

/** Lists until nothing is left, since a compaction or an erasure may be rewriting the same files. */
async function emptyFolder(lake: Lake, expired: ExpiredFolder): Promise<number> {
  const writes = new Set(expired.writes);
  for (let deleted = 0; ; ) {
    const { files, reserved } = await listFolder(lake, expired);
    const due = (await withMembers(lake, files)).filter((file) =>
      writesOf(file).every((write) => writes.has(write)),
    );
    if (due.length + reserved.length === 0) {
      if (files.length === 0) await deleteManifests(lake, expired);
      return deleted;
    }
    await forEachAtOnce([...reserved, ...due], DELETES_AT_ONCE, ({ name, generation }) =>
      lake.storage.delete(name, generation),
    );
    deleted += due.length;
  }
}

/** Deletes the files of the last step, unless that is done. `onDeleted` hears how many left each folder. */
export async function finishStep(
  lake: Lake,
  { step, unfinished }: Expiry,
  onDeleted?: (place: Place, files: number) => void,
): Promise<void> {
  if (!unfinished) return;
  await stepOf(lake, step).create(unfinished);
  for (const folder of unfinished) {
    const deleted = await emptyFolder(lake, folder);
    onDeleted?.(folder, deleted);
  }
  if (step > KEPT_STEPS) await stepOf(lake, step - KEPT_STEPS).delete();
  await expiryOf(lake).update((last) =>
    last?.step === step ? { ...last, unfinished: undefined } : undefined,
  );
}
