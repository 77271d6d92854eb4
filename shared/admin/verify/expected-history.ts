// History once more, straight from the log: a sweep over the moments at which something happens to a key.
// The merge works with stretches of time instead, so the two share no query.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import { columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { contentColumns, historyTable, periodKey } from "../../tables/history/tables.js";
import { USER_POINT } from "../../tables/memory/tables.js";
import type { Run } from "../../tables/run/run.js";
import { stateKey } from "../../tables/state/tables.js";
import { type Comparison, type Sides, stateValues } from "./differences.js";
import type { Sources } from "./expected-links.js";
import { deletesByUserPoint, survivorsFrom } from "./expected-state.js";
import { hashOf, narrowRows, winnerFirst } from "./fingerprints.js";

/** A query for each UPDATE with the first DELETE that kills it: the one that has as many DELETEs before it. */
function withKillers(dialect: Dialect, type: DocumentType, sources: Sources): Sql {
  const sql = sqlTemplate(dialect);
  const document = [USER_POINT, ...type.key];
  const key = columnList(dialect, undefined, document);
  const updates = sql`(SELECT * FROM ${sources.log(type)} WHERE "op" = 'UPDATE')`;
  const hits = [...new Set([userPoint, type, type.owner ?? type])].map(
    (killer) => sql`
      SELECT ${columnList(dialect, "u", document)}, k."ts", 1, ${Number(killer === userPoint)}
      FROM (SELECT DISTINCT ${key} FROM ${updates} AS a) AS u
      JOIN (${deletesByUserPoint(dialect, killer, sources)}) AS k ON ${sameKey(dialect, "k", "u", [USER_POINT, ...killer.key])}`,
  );
  return sql`
    WITH numbered AS (
      SELECT t.*, SUM("kills") OVER (PARTITION BY ${key} ORDER BY "ts") - "kills" AS "earlier" FROM (
        SELECT ${key}, "ts", MAX("kills") AS "kills", MAX("whole") AS "whole" FROM (
          SELECT ${key}, "ts", 0 AS "kills", 0 AS "whole" FROM ${updates} AS a
          UNION ALL ${joined(hits, "\nUNION ALL ")}
        ) AS everything GROUP BY ${key}, "ts"
      ) AS t
    )
    SELECT u.*, COALESCE(s."survivor_id", u."user_point_id") AS "survivor_id", k."ts" AS "killed", k."whole"
    FROM ${updates} AS u
    JOIN numbered AS n ON ${sameKey(dialect, "n", "u", [...document, { name: "ts" }])}
    LEFT JOIN (SELECT * FROM numbered WHERE "kills" = 1) AS k ON ${sameKey(dialect, "k", "n", [...document, { name: "earlier" }])}
    LEFT JOIN ${survivorsFrom(dialect, sources)} AS s ON s."user_point_id" = u."user_point_id"
    WHERE n."kills" = 0`;
}

/** A query for the UPDATEs that ever lived, as state would show them. Of one key's, the greatest `rank` wins. */
function selectLives(
  dialect: Dialect,
  type: DocumentType,
  comparison: Comparison,
  retentionDays?: number,
): Sql {
  const sql = sqlTemplate(dialect);
  const { clock, retained } = comparison.cutoffs;
  const never = sql`CASE WHEN FALSE THEN w."ts" END`;
  const expired =
    clock === undefined
      ? never
      : sql`CASE WHEN w."expiration_ts" <= ${dialect.timestamp(clock)} THEN w."expiration_ts" END`;
  const aged =
    retained === undefined || retentionDays === undefined
      ? never
      : sql`CASE WHEN w."ts" < ${dialect.timestamp(retained)}
          THEN ${dialect.fromMicros(fragment`${dialect.epochMicros(sql`w."ts"`)} + ${toMicros(retentionDays * DAY_MS)}`)} END`;
  return sql`
    SELECT ${stateValues(dialect, type, comparison.prefixes)}, w."killed", w."whole",
      CASE WHEN ${aged} < ${expired} THEN ${aged} ELSE COALESCE(${expired}, ${aged}) END AS "expired",
      -ROW_NUMBER() OVER (
        PARTITION BY ${columnList(dialect, "w", [{ name: "survivor_id" }, ...type.key])}
        ORDER BY ${winnerFirst(dialect, type, "w")}, w."user_point_id"
      ) AS "rank"
    FROM (${withKillers(dialect, type, comparison.sources)}) AS w`;
}

function selectPeriods(dialect: Dialect, type: DocumentType, lives: TableRef): Sql {
  const sql = sqlTemplate(dialect);
  const row = stateKey(type);
  const key = columnList(dialect, undefined, row);
  const content = contentColumns(type);
  const rest = content.filter(({ name }) => !row.some((part) => part.name === name));
  const inTurn = sql`OVER (PARTITION BY ${key} ORDER BY "moment")`;
  return sql`
    WITH moments AS (
      SELECT ${key}, "moment", SUM("born") ${inTurn} AS "living", MAX("rank") ${inTurn} AS "newest" FROM (
        SELECT ${key}, "moment", SUM("born") AS "born", MAX("rank") AS "rank" FROM (
          SELECT ${key}, "ts" AS "moment", 1 AS "born", "rank" FROM ${lives}
          UNION ALL SELECT ${key}, "killed", -1, NULL FROM ${lives} WHERE "killed" IS NOT NULL
          UNION ALL SELECT ${key}, "expired", 0, NULL FROM ${lives} WHERE "expired" > "ts"
        ) AS happenings GROUP BY ${key}, "moment"
      ) AS grouped
    ), guesses AS (
      SELECT m.*, COALESCE(l."killed" <= m."moment", FALSE) AS "dead"
      FROM moments AS m JOIN ${lives} AS l ON ${sameKey(dialect, "l", "m", row)} AND l."rank" = m."newest"
    ), winners AS (
      SELECT ${key}, "moment", CASE WHEN NOT "dead" THEN "newest" END AS "rank" FROM guesses WHERE NOT "dead" OR "living" = 0
      UNION ALL
      SELECT ${columnList(dialect, "g", row)}, g."moment", MAX(l."rank")
      FROM guesses AS g JOIN ${lives} AS l ON ${sameKey(dialect, "l", "g", row)}
      WHERE g."dead" AND g."living" > 0 AND l."ts" <= g."moment" AND COALESCE(l."killed" > g."moment", TRUE)
      GROUP BY ${columnList(dialect, "g", row)}, g."moment"
    ), timeline AS (
      SELECT t.*, CASE WHEN "visible" THEN ${hashOf(dialect, content)} ELSE '' END AS "content" FROM (
        SELECT ${[columnList(dialect, "w", row), ...rest.map((part) => columnList(dialect, "l", [part]))]},
          w."moment", l."killed", l."whole", (l."rank" IS NOT NULL AND COALESCE(l."expired" > w."moment", TRUE)) AS "visible"
        FROM winners AS w LEFT JOIN ${lives} AS l ON ${sameKey(dialect, "l", "w", [...row, { name: "rank" }])}
      ) AS t
    ), turns AS (
      SELECT * FROM (
        SELECT t.*, COALESCE(LAG("content") ${inTurn}, '') AS "before", CASE
          WHEN "visible" THEN 'updated'
          WHEN LAG("killed") ${inTurn} IS DISTINCT FROM "moment" THEN 'expired'
          WHEN LAG("whole") ${inTurn} = 1 THEN 'user_point_deleted'
          ELSE 'deleted' END AS "reason"
        FROM timeline AS t
      ) AS compared WHERE "content" <> "before"
    )
    SELECT * FROM (
      SELECT ${columnList(dialect, undefined, content)}, "visible", "moment" AS "valid_from",
        LEAD("moment") ${inTurn} AS "valid_to", LEAD("reason") ${inTurn} AS "end_reason"
      FROM turns
    ) AS periods WHERE "visible"`;
}

/** Under a retention, only the time from its cut-off on is compared. `retentionDays` is what the table was made with. */
export async function historySides(
  run: Run,
  type: DocumentType,
  comparison: Comparison,
  retentionDays: number | undefined,
): Promise<Sides> {
  const { dialect } = run;
  const sql = sqlTemplate(dialect);
  const [table, lives] = [historyTable(type), run.workTable(`verify_lives_${type.table}`)];
  await run.execute({
    step: `verify_lives_${type.table}`,
    sql: dialect.createWorkTable(lives, selectLives(dialect, type, comparison, retentionDays)),
  });
  const { retained } = comparison.cutoffs;
  const compared = (rows: Sql): Sql => {
    if (retained === undefined) return rows;
    const start = dialect.timestamp(retained);
    return sql`
      SELECT ${columnList(dialect, undefined, contentColumns(type))}, GREATEST("valid_from", ${start}) AS "valid_from", "valid_to", "end_reason"
      FROM (${rows}) AS all_rows WHERE "valid_to" IS NULL OR "valid_to" > ${start}`;
  };
  return {
    table,
    key: periodKey(type),
    expected: compared(selectPeriods(dialect, type, lives)),
    shown: compared(narrowRows(dialect, table)),
  };
}
