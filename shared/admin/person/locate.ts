// Asks the warehouse where rows are, so that only those files have to be opened, and the ones that it can't vouch for.
import type { Sql } from "../../base/sql.js";
import { logTable } from "../../connectors/warehouse/dialect.js";
import type { LogSurvey, Verdict } from "../../connectors/warehouse/log-loader.js";
import { type Cell, queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { type HourFolder, hasFiles, type Lake } from "../../lake/lake.js";
import type { LogFile } from "../../lake/layout.js";
import type { Cursor } from "../../lake/log/cursor.js";
import { planFolders } from "../../lake/log/plan.js";
import type { RecordType } from "../../model/documents/fields.js";

export const NO_SURVEY: LogSurvey = { folders: [], verdictOn: () => "unread" };

/** `tables` are the public ones. */
export async function surveyLog(
  lake: Lake,
  warehouse: Warehouse,
  tables: readonly string[],
  type: RecordType,
  conditions: readonly Sql[],
): Promise<LogSurvey> {
  const { logs } = warehouse;
  if (conditions.length === 0 || !tables.includes(logTable(type).name)) return NO_SURVEY;
  // BigQuery refuses to query a table whose files have all expired.
  if (!(await hasFiles(lake, type))) return NO_SURVEY;
  const rows = (sql: Sql): Promise<(readonly Cell[])[]> =>
    queryRows(warehouse, { step: `survey_${type.table}`, sql });
  const asker = { dialect: warehouse.dialect, rows };
  try {
    return await logs.survey(asker, type, conditions);
  } catch (error) {
    if (!logs.blamesFiles?.(error)) throw error;
    // Its cached list may name a file that has just been replaced.
    await logs.load(type, [], { reload: true });
    return logs.survey(asker, type, conditions);
  }
}

export interface LocatedFile {
  readonly file: LogFile;
  readonly merged: boolean;
  readonly verdict: Exclude<Verdict, "clear">;
}

/** Folder by folder, the files that may hold what was surveyed. The cursor must be older than the survey. */
export async function* locateFiles(
  lake: Lake,
  listed: AsyncIterable<HourFolder> | Iterable<HourFolder>,
  cursor: Cursor,
  survey: LogSurvey,
): AsyncGenerator<{ folder: string; files: LocatedFile[] }> {
  const isWanted = ({ files }: HourFolder): boolean =>
    files.some((file) => survey.verdictOn(file) !== "clear");
  for await (const { folder, files, fresh, recheck = [] } of planFolders(lake, listed, cursor, isWanted)) {
    const [waiting, doubled] = [new Set(fresh), new Set(recheck)];
    const located = files.flatMap((file): LocatedFile[] => {
      const [said, merged] = [survey.verdictOn(file), !waiting.has(file)];
      const verdict = said === "unread" || (merged && !doubled.has(file)) ? said : "unsure";
      return verdict === "clear" ? [] : [{ file, merged, verdict }];
    });
    if (located.length > 0) yield { folder, files: located };
  }
}
