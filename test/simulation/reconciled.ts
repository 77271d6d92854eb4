// What runs of reconcile have written, and what they had to leave alone.

import { expect } from "vitest";
import type { Entry } from "../../shared/lake/entries.js";
import { listHourFolders } from "../../shared/lake/lake.js";
import { readLogFile } from "../../shared/lake/log-reader.js";
import { folderStart, listRuns, runOfFolder } from "../../shared/lake/reconcile-runs.js";
import { collect } from "../support/workspace.js";
import type { World } from "./world.js";

const keyOf = ({ type, record }: Entry) =>
  [type.table, record.user_point_id, ...type.key.map(({ name }) => record[name])].join(":");

async function entriesIn(
  { direct: { lake, selection }, expired }: World,
  wanted: (folder: string) => boolean,
) {
  const entries = expired.filter(({ type, folder }) => selection.logged.includes(type) && wanted(folder));
  for (const type of selection.logged) {
    for (const { folder, files } of await collect(listHourFolders(lake, type))) {
      for (const { name } of wanted(folder) ? files : []) {
        // A broken file confirms nothing.
        const groups = await collect(readLogFile(lake.storage, type, name)).catch(() => []);
        entries.push(...groups.flat().map((record) => ({ type, record, folder })));
      }
    }
  }
  return entries;
}

/** The rows for which an UPDATE has arrived from that hour on. */
export async function confirmedSince(world: World, since: number) {
  const arrived = await entriesIn(world, (folder) => folderStart(folder) >= since);
  return new Set(arrived.filter(({ record }) => record.op === "UPDATE").map(keyOf));
}

/** The DELETEs of the runs that stand. None may be of a row that was confirmed before its run began. */
export async function reconciledDeletes(world: World) {
  const { begun, undone } = await listRuns(world.direct.lake);
  const standing = begun.filter((run) => !undone.includes(run));
  const deletes = await entriesIn(world, (folder) => standing.includes(runOfFolder(folder)));
  const wrong = deletes.filter((entry) => world.confirmed.get(runOfFolder(entry.folder))?.has(keyOf(entry)));
  expect(wrong.map(keyOf), "reconcile deleted a confirmed row").toEqual([]);
  return deletes;
}
