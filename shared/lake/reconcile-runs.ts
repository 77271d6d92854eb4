// A run of `reconcile` has an hour folder to itself: run n has the nth hour of 1900, in which nothing ever arrived.
// A record has no field to mark, and the folder is all that a log table knows of its file. Erasing keeps it too.
import * as z from "zod";
import { HOUR_MS } from "../base/time.js";
import { DOCUMENT_TYPES } from "../model/documents/registry.js";
import { ControlObject, toBytes } from "./control.js";
import { type Lake, listFolder } from "./lake.js";
import { hourFolder, parseHourFolder } from "./layout.js";

const FIRST_HOUR = Date.UTC(1900, 0);
const LAST_HOUR = Date.UTC(1950, 0);
const PREFIX = "reconcile/";

const recordShape = z.object({
  at: z.string(),
  since: z.string(),
  /** How many DELETEs it set out to write, by table. */
  deletes: z.record(z.string(), z.number()),
});

export type RunRecord = z.infer<typeof recordShape>;

export function folderStart(folder: string): number {
  const { year, month, day, hour } = parseHourFolder(folder);
  return Date.UTC(year, month - 1, day, hour);
}

/** The time that names a run's folder. */
export function hourOfRun(run: number): number {
  return FIRST_HOUR + run * HOUR_MS;
}

export function folderOfRun(run: number): string {
  return hourFolder(hourOfRun(run));
}

/** The run whose DELETEs an hour folder holds, if it is a run's. */
export function runOfFolder(folder: string): number | undefined {
  const start = folderStart(folder);
  return start > FIRST_HOUR && start < LAST_HOUR ? (start - FIRST_HOUR) / HOUR_MS : undefined;
}

export async function listRuns({ storage, layout }: Lake): Promise<{ begun: number[]; undone: number[] }> {
  const runs = { begun: [] as number[], undone: [] as number[] };
  for await (const { name } of storage.list(layout.control(PREFIX))) {
    const [, run, ending] = /\/(\d+)\.(json|undone)$/.exec(name) ?? [];
    if (run) runs[ending === "json" ? "begun" : "undone"].push(Number(run));
  }
  return { begun: runs.begun.sort((a, b) => a - b), undone: runs.undone.sort((a, b) => a - b) };
}

export function readRun(lake: Lake, run: number): Promise<RunRecord | undefined> {
  return new ControlObject(lake, `${PREFIX}${run}.json`, recordShape).read();
}

/** Takes the next number. It comes before any of the run's files, so that all of them can be undone. */
export async function beginRun(lake: Lake, record: RunRecord): Promise<number> {
  const { begun, undone } = await listRuns(lake);
  let run = Math.max(0, ...begun, ...undone) + 1;
  while (!(await lake.storage.create(lake.layout.control(`${PREFIX}${run}.json`), toBytes(record)))) run++;
  return run;
}

/** From here on the run's files are no part of the log, and any merge can do the rest. */
export async function markUndone({ storage, layout }: Lake, run: number, now: number): Promise<void> {
  await storage.create(
    layout.control(`${PREFIX}${run}.undone`),
    toBytes({ at: new Date(now).toISOString() }),
  );
}

export async function removeRunFiles(lake: Lake, run: number): Promise<void> {
  for (const { recordName } of DOCUMENT_TYPES)
    for (const { name } of (await listFolder(lake, { recordName, folder: folderOfRun(run) })).files)
      await lake.storage.delete(name);
}
