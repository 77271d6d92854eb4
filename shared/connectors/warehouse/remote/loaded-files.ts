// Which files a log table holds. COPY's own memory won't do: it goes by name, Snowflake's lasts 64 days,
// and it outlives the rows.

import { inChunks } from "../../../base/chunks.js";
import { fragment, joined, type Sql } from "../../../base/sql.js";
import { type LogFile, parseHourFolder } from "../../../lake/layout.js";
import { writesOf } from "../../../lake/log/follow.js";
import type { RecordType } from "../../../model/documents/fields.js";
import { type Dialect, logTable, type TableDefinition } from "../dialect.js";
import { type Asker, type LogSurvey, type Merged, unmergedFolders } from "../log-loader.js";
import { type Statement, sqlTemplate } from "../sql.js";
import { type Connection, queryRows } from "../warehouse.js";
import { HOUR_PARTS, partOfPath, selectFromFolders } from "./hour-columns.js";

export const LOADED_FILES: TableDefinition = {
  area: "internal",
  name: "loaded_files",
  columns: [
    { name: "log_table", type: "string" },
    { name: "folder", type: "string" },
    { name: "identity", type: "string" },
    // False once someone has removed the folder's rows from the log table, and NULL before a forced COPY.
    { name: "present", type: "boolean" },
  ],
};

// Snowflake takes 16,384 rows in a VALUES clause.
const ROWS_PER_STATEMENT = 10_000;

/**
 * What is on record of a file's rows. `attempted` means that a COPY began, and may have ended. `partly` is for a file
 * of several writes, some of which may be among its hour's rows, on record or not.
 */
export type Presence = (file: LogFile) => "loaded" | "attempted" | "partly" | "removed" | "new";

function inFolders(dialect: Dialect, type: RecordType, folders: readonly string[]): Sql {
  const list = joined(
    folders.map((folder) => dialect.string(folder)),
    ", ",
  );
  return sqlTemplate(dialect)`"log_table" = ${dialect.string(logTable(type).name)} AND "folder" IN (${list})`;
}

function foldersOf(files: readonly LogFile[]): string[] {
  return [...new Set(files.map((file) => file.folder))];
}

/** As a row of the hour's four columns reads. */
function hourOf(folder: string): string {
  return Object.values(parseHourFolder(folder)).join();
}

function selectLoaded(dialect: Dialect, type: RecordType, folders: readonly string[]): Statement {
  return {
    step: `read_loaded_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT "folder", "identity", "present" FROM ${LOADED_FILES}
      WHERE ${inFolders(dialect, type, folders)}`,
  };
}

function selectFilledHours(dialect: Dialect, type: RecordType, folders: readonly string[]): Statement {
  const columns = fragment`DISTINCT ${HOUR_PARTS.map((part) => dialect.identifier(part))}`;
  return { step: `read_hours_${type.table}`, sql: selectFromFolders(dialect, type, columns, folders) };
}

export function markEmptied(dialect: Dialect, type: RecordType, folders: readonly string[]): Statement {
  return {
    step: `mark_emptied_${type.table}`,
    sql: sqlTemplate(dialect)`
      UPDATE ${LOADED_FILES} SET "present" = FALSE WHERE ${inFolders(dialect, type, folders)}`,
  };
}

export function recordLoads(
  dialect: Dialect,
  type: RecordType,
  files: readonly LogFile[],
  outcome: "loaded" | "attempted",
): Statement[] {
  const rows = files.flatMap((file) =>
    writesOf(file).map((identity) => {
      const texts = [logTable(type).name, file.folder, identity].map((text) => dialect.string(text));
      return fragment`(${texts}, ${outcome === "loaded" ? "TRUE" : "NULL"})`;
    }),
  );
  return [...inChunks(rows, ROWS_PER_STATEMENT)].map((some) => ({
    step: `record_${outcome}_${type.table}`,
    sql: sqlTemplate(dialect)`
      INSERT INTO ${LOADED_FILES} ("log_table", "folder", "identity", "present")
      VALUES ${joined(some, ",\n")}`,
  }));
}

/** Looks these files up, and notices a log table that was dropped or emptied since they were loaded. */
export async function readPresence(
  connection: Connection,
  type: RecordType,
  files: readonly LogFile[],
): Promise<Presence> {
  const { dialect } = connection;
  const rows = await queryRows(connection, selectLoaded(dialect, type, foldersOf(files)));
  const claimed = [...new Set(rows.filter(([, , present]) => present).map(([folder]) => String(folder)))];
  const asked = [...claimed, ...foldersOf(files.filter((file) => writesOf(file).length > 1))];
  const hours = asked.length > 0 ? await queryRows(connection, selectFilledHours(dialect, type, asked)) : [];
  const filled = new Set(hours.map((hour) => hour.join()));
  const emptied = new Set(claimed.filter((folder) => !filled.has(hourOf(folder))));
  // Written down now, because the next file to be loaded would hide it.
  if (emptied.size > 0) await connection.execute(markEmptied(dialect, type, [...emptied]));
  const known = { loaded: new Set<string>(), attempted: new Set<string>(), removed: new Set<string>() };
  for (const [folder, identity, present] of rows) {
    const removed = present === false || emptied.has(String(folder));
    known[removed ? "removed" : present ? "loaded" : "attempted"].add(`${folder}/${identity}`);
  }
  return (file) => {
    const keys = writesOf(file).map((identity) => `${file.folder}/${identity}`);
    const lacking = keys.filter((key) => !known.loaded.has(key));
    if (lacking.length === 0) return "loaded";
    if (keys.length > 1 && filled.has(hourOf(file.folder))) return "partly";
    return (
      (["attempted", "removed"] as const).find((state) => lacking.some((key) => known[state].has(key))) ??
      "new"
    );
  };
}

/** A query for the rows of every folder that has a loaded file which isn't merged. */
export function selectUnmergedRows(dialect: Dialect, type: RecordType, merged: Merged): Sql {
  const sql = sqlTemplate(dialect);
  const log = logTable(type);
  const files = sql`SELECT "folder", "identity" FROM ${LOADED_FILES} WHERE "log_table" = ${dialect.string(log.name)}`;
  const parts = HOUR_PARTS.map(
    (part) =>
      fragment`CAST(${partOfPath(sql`u."folder" || '/'`, part)} AS BIGINT) AS ${dialect.identifier(part)}`,
  );
  const same = HOUR_PARTS.map(
    (part) => fragment`h.${dialect.identifier(part)} = r.${dialect.identifier(part)}`,
  );
  return sql`
    SELECT r.* FROM ${log} AS r
    JOIN (
      SELECT ${joined(parts, ",\n  ")}
      FROM (
        ${unmergedFolders(dialect, files, merged)}
      ) AS u
    ) AS h ON ${joined(same, " AND ")}`;
}

/** The rows don't say which file they came from, so all files of an hour share a verdict. */
export async function surveyHours(
  asker: Asker,
  type: RecordType,
  conditions: readonly Sql[],
): Promise<LogSurvey> {
  const { dialect } = asker;
  const sql = sqlTemplate(dialect);
  const log = logTable(type);
  const parts = HOUR_PARTS.map((part) => dialect.identifier(part));
  const holds = new Map<string, boolean>();
  for (const condition of conditions) {
    const select = sql`SELECT ${parts}, MAX(CASE WHEN ${condition} THEN 1 ELSE 0 END) AS "holds" FROM ${log} GROUP BY ${parts}`;
    for (const row of await asker.rows(select)) {
      const hour = row.slice(0, -1).join();
      holds.set(hour, holds.get(hour) === true || Number(row.at(-1)) === 1);
    }
  }
  // After the rows, so that an hour which was emptied and is being filled again shows here.
  const folders = await asker.rows(sql`
      SELECT "folder", MIN("present") AS "whole" FROM (
        SELECT "folder", MAX(CASE WHEN "present" THEN 1 ELSE 0 END) AS "present" FROM ${LOADED_FILES}
        WHERE "log_table" = ${dialect.string(log.name)} GROUP BY "folder", "identity"
      ) AS f GROUP BY "folder"`);
  const whole = new Map(folders.map(([folder, all]) => [String(folder), Number(all) === 1]));
  return {
    folders: [...whole.keys()].filter((folder) => holds.get(hourOf(folder))),
    verdictOn({ folder }) {
      const found = holds.get(hourOf(folder));
      if (found === undefined) return "unread";
      return !whole.get(folder) ? "unsure" : found ? "holds" : "clear";
    },
  };
}
