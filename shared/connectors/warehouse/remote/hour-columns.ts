// A log table that is a copy of the files says in five columns which hour folder each row came from.

import { fragment, joined, type Sql } from "../../../base/sql.js";
import { hourFolder, parseHourFolder } from "../../../lake/layout.js";
import type { RecordType } from "../../../model/documents/fields.js";
import { type Dialect, logTable } from "../dialect.js";
import { type Statement, sqlTemplate } from "../sql.js";

export const HOUR_PARTS = ["year", "month", "day", "hour"] as const;
export type HourPart = (typeof HOUR_PARTS)[number];

/** SQL for one part of the hour folder, as text, given SQL for a file's path. */
export function partOfPath(path: Sql, part: HourPart): Sql {
  return fragment`SPLIT_PART(SPLIT_PART(${path}, '/', ${HOUR_PARTS.indexOf(part) - 5}), '=', 2)`;
}

/** `YYYY-MM-DD`, unless the calendar has no such day. */
export function dateOfFolder(folder: string): string | undefined {
  const { year, month, day } = parseHourFolder(folder);
  const date = [year, month, day].map((part, i) => String(part).padStart(i === 0 ? 4 : 2, "0")).join("-");
  const millis = Date.parse(date);
  if (year < 1000 || Number.isNaN(millis)) return undefined;
  return new Date(millis).toISOString().startsWith(date) ? date : undefined;
}

/** A condition for the rows of these folders, by constants, so that the warehouse can skip the rest. */
export function inHours(dialect: Dialect, folders: readonly string[]): Sql {
  const sql = sqlTemplate(dialect);
  const hoursByDate = new Map<string, Set<number>>();
  for (const folder of new Set(folders)) {
    const date = dateOfFolder(folder);
    if (date)
      hoursByDate.set(date, (hoursByDate.get(date) ?? new Set<number>()).add(parseHourFolder(folder).hour));
  }
  const days = [...hoursByDate].map(
    ([date, hours]) =>
      sql`("partition_date" = DATE ${dialect.string(date)} AND "hour" IN (${joined([...hours], ", ")}))`,
  );
  return joined(days, "\n  OR ") || "FALSE";
}

export function selectFromFolders(
  dialect: Dialect,
  type: RecordType,
  columns: Sql,
  folders: readonly string[],
): Sql {
  return sqlTemplate(dialect)`
    SELECT ${columns} FROM ${logTable(type)}
    WHERE ${inHours(dialect, folders)}`;
}

/**
 * Adds those of a file's records that its hour doesn't have, each as often as it is lacking. So it may be repeated.
 * `records` is a query on the file, with the log table's columns.
 */
export function insertLacking(dialect: Dialect, type: RecordType, folder: string, records: Sql): Statement {
  const sql = sqlTemplate(dialect);
  const texts = type.fields.map(({ name, type }) => {
    const column = dialect.identifier(name);
    if (type === "list") return dialect.jsonText(column);
    if (type === "boolean") return sql`CASE WHEN ${column} THEN 'true' WHEN NOT ${column} THEN 'false' END`;
    return type === "timestamp"
      ? dialect.text(dialect.epochMicros(column))
      : type === "long"
        ? dialect.text(column)
        : column;
  });
  // Each value is hashed apart, so that no text can pass for two.
  const digest = dialect.md5(
    joined(
      texts.map((text) => sql`COALESCE(${dialect.md5(text)}, '-')`),
      "\n  || ",
    ),
  );
  const columns = [...type.fields.map(({ name }) => name), "partition_date", ...HOUR_PARTS].map((name) =>
    dialect.identifier(name),
  );
  return {
    step: `load_lacking_${type.table}`,
    sql: sql`
      INSERT INTO ${logTable(type)} (${columns})
      SELECT ${columns} FROM (
        SELECT d.*, ROW_NUMBER() OVER (PARTITION BY "record_digest" ORDER BY "ts") AS "record_repeat"
        FROM (
          SELECT r.*, ${digest} AS "record_digest"
          FROM (
            ${records}
          ) AS r
        ) AS d
      ) AS f
      LEFT JOIN (
        SELECT "held_digest", COUNT(*) AS "held_count"
        FROM (
          ${selectFromFolders(dialect, type, sql`${digest} AS "held_digest"`, [folder])}
        ) AS l
        GROUP BY "held_digest"
      ) AS h ON "held_digest" = "record_digest"
      WHERE "record_repeat" > COALESCE("held_count", 0)`,
  };
}

/** A query on the folders from this time's hour on. It names them by constants, as BigQuery skips the rest for nothing else. */
export function selectFromHour(dialect: Dialect, type: RecordType, millis: number): Sql {
  const start = parseHourFolder(hourFolder(millis));
  const terms = HOUR_PARTS.map((last, index) =>
    joined(
      HOUR_PARTS.slice(0, index + 1).map((part) => {
        const comparison = part !== last ? fragment`=` : part === "hour" ? fragment`>=` : fragment`>`;
        return fragment`${dialect.identifier(part)} ${comparison} ${start[part]}`;
      }),
      " AND ",
    ),
  );
  return fragment`SELECT * FROM ${dialect.table(logTable(type))}\nWHERE ${joined(terms, "\n  OR ")}`;
}
