// Progress for each event table. The load records a slice once for all tables, and lists here the files that
// a table still lacks because it failed or time ran out. So one table never has the others read a file again.
import { inChunks } from "../../base/chunks.js";
import type { LogFile } from "../../lake/layout.js";
import { currentFiles, following } from "../../lake/log/follow.js";
import { type PlannedFolder, planOwedFiles } from "../../lake/log/plan.js";
import { trackingEvent } from "../../model/calls/record.js";
import { removeBroken } from "../run/load-slices.js";
import { BACKLOG_PREFIX, type Progress } from "../run/progress.js";
import { forgetFiles, recordFiles } from "../run/progress-statements.js";
import type { Run } from "../run/run.js";
import type { TableLoad } from "./plan.js";

const FOLDERS_PER_STATEMENT = 200;

/** A table that is behind, and the rule that fills it. */
export interface Backlog {
  readonly key: string;
  readonly schema: string;
  readonly table: string;
  readonly ruleKey: string;
}

export function backlogKey({ rule, table }: TableLoad): string {
  return BACKLOG_PREFIX + JSON.stringify([rule.schema, table.name, rule.key]);
}

export function listBacklogs(progress: Progress): Backlog[] {
  return progress.backlogKeys.map((key) => {
    const [schema, table, ruleKey] = JSON.parse(key.slice(BACKLOG_PREFIX.length)) as [string, string, string];
    return { key, schema, table, ruleKey };
  });
}

export async function addToBacklog(run: Run, load: TableLoad, files: readonly LogFile[]): Promise<void> {
  for (const statement of recordFiles(run.dialect, trackingEvent, backlogKey(load), files))
    await run.execute(statement, trackingEvent.table);
}

export async function clearBacklogs(
  run: Run,
  keys: readonly string[],
  folders: readonly string[],
): Promise<void> {
  if (keys.length === 0) return;
  for (const some of inChunks(folders, FOLDERS_PER_STATEMENT))
    await run.execute(forgetFiles(run.dialect, keys, some), trackingEvent.table);
}

/** The files that these backlogs name, as the bucket now has them. */
export async function* backlogFolders(
  run: Run,
  progress: Progress,
  keys: readonly string[],
): AsyncGenerator<PlannedFolder> {
  const { lake } = run.runtime;
  for await (let { folder, fresh } of planOwedFiles(
    lake,
    trackingEvent,
    progress.cursor(trackingEvent, keys),
  )) {
    if (!run.warehouse.logs.copyOf) {
      // Where files are read in place, one that was damaged while it waited would keep the table behind for good.
      await following(lake, fresh, (files) => removeBroken(run, trackingEvent, files));
      fresh = await currentFiles(lake, fresh);
    }
    if (fresh.length > 0) yield { folder, files: fresh, fresh };
    else await clearBacklogs(run, keys, [folder]);
  }
}
