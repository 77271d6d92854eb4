// The state rules over time, as named queries. Each UPDATE lives from its `ts` to the first DELETE that kills it,
// and at any moment the newest that lives is the winner.
import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import { MAX_MICROS } from "../../base/time.js";
import { column, columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Column, Dialect } from "../../connectors/warehouse/dialect.js";
import { type Cte, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import { standings } from "../families/links.js";
import { deletes, reach, reachingDeletes, userPointDeletes } from "../families/reach.js";
import type { Cutoffs } from "../memory/cutoffs.js";
import { winnerFirst } from "../memory/digest.js";
import { inputsOf, memoryTable, USER_POINT } from "../memory/tables.js";
import { wantedValue } from "../state/statements.js";
import { stateKey } from "../state/tables.js";
import type { Sources } from "../state/winners.js";
import { contentColumns, historyTable } from "./tables.js";

export interface HistoryOptions {
  readonly cutoffs: Cutoffs;
  readonly prefixes: TechnicalIdPrefixes;
  /** In microseconds: how long a winner keeps its row, and the time before which ended rows are dropped. */
  readonly retention?: { readonly length: bigint; readonly horizon: bigint };
}

const SURVIVOR = { name: "survivor_id" };

/** A hash of these columns under an alias, which is equal where they are. */
export function contentHash(dialect: Dialect, alias: string, columns: readonly Column[]): Sql {
  const parts = columns.map(({ name, type }) => {
    const value = column(dialect, alias, name);
    if (type === "json") return dialect.jsonText(value);
    if (type === "string") return value;
    return dialect.text(type === "timestamp" ? dialect.epochMicros(value) : value);
  });
  return dialect.md5(
    joined(
      parts.map((text) => fragment`COALESCE(${dialect.md5(text)}, '-')`),
      " || ",
    ),
  );
}

/** When the record `m` expires, by its own time or by retention, if the clock has passed that. */
function expiry(dialect: Dialect, { cutoffs: { clock, retained }, retention }: HistoryOptions): Sql {
  const sql = sqlTemplate(dialect);
  const own =
    clock === undefined
      ? undefined
      : sql`CASE WHEN m."expiration_ts" <= ${dialect.timestamp(clock)} THEN m."expiration_ts" END`;
  if (retained === undefined || !retention) return own ?? sql`CASE WHEN FALSE THEN m."ts" END`;
  const aged = dialect.fromMicros(fragment`${dialect.epochMicros(sql`m."ts"`)} + ${retention.length}`);
  const first = own ? fragment`LEAST(${aged}, COALESCE(${own}, ${aged}))` : aged;
  return sql`CASE WHEN m."ts" < ${dialect.timestamp(retained)} THEN ${first} ELSE ${own ?? "NULL"} END`;
}

/** The earlier of two times, where NULL is never. */
function earlier(a: Sql, b: Sql): Sql {
  return fragment`LEAST(COALESCE(${a}, ${b}), COALESCE(${b}, ${a}))`;
}

/** Ends in `deaths`: for each time of a document, the first DELETE that reaches it from then on, and the first of a user point. */
function deaths(dialect: Dialect, type: DocumentType, sources: Sources): Cte[] {
  const sql = sqlTemplate(dialect);
  const byKey = type === userPoint ? [] : inputsOf(type);
  const killers = [userPoint, ...byKey];
  const document = [USER_POINT, ...type.key];
  const key = columnList(dialect, undefined, document);
  const updates = sql`${sources.records(type)} AS m WHERE "op" = 'UPDATE'`;
  const hits = killers.map(
    (killer) => sql`
      SELECT ${columnList(dialect, "o", document)}, k."ts", ${killer === userPoint ? 2 : 1}
      FROM (SELECT DISTINCT ${key} FROM ${updates}) AS o
      JOIN (
        ${reachingDeletes(dialect, killer)}
      ) AS k ON ${sameKey(dialect, "k", "o", [USER_POINT, ...killer.key])}`,
  );
  const deleters = killers.map(({ table }) => sql`SELECT "user_point_id" FROM deletes_${bare(table)}`);
  const fromThenOn = sql`OVER (PARTITION BY ${key} ORDER BY "ts" DESC)`;
  return [
    // Memory keeps every UserPoint DELETE.
    userPointDeletes(dialect, sources.links, memoryTable(userPoint)),
    ...byKey.map((killer) => deletes(dialect, killer, sources.records(killer))),
    ...reach(dialect, sources.links, joined(deleters, " UNION ALL ")),
    {
      name: "deaths",
      sql: sql`
        SELECT ${key}, "ts",
          MIN(CASE WHEN "kills" > 0 THEN "ts" END) ${fromThenOn} AS "killed",
          MIN(CASE WHEN "kills" = 2 THEN "ts" END) ${fromThenOn} AS "user_point_killed"
        FROM (
          SELECT ${key}, "ts", MAX("kills") AS "kills" FROM (
            SELECT ${key}, "ts", 0 AS "kills" FROM ${updates}
            UNION ALL
            ${joined(hits, "\nUNION ALL\n")}
          ) AS happenings
          GROUP BY ${key}, "ts"
        ) AS times`,
    },
  ];
}

/** Ends in `reigns`: each stretch of time, from `since` to `until`, in which one record is the winner. */
function reigns(dialect: Dialect, type: DocumentType, sources: Sources, options: HistoryOptions): Cte[] {
  const sql = sqlTemplate(dialect);
  const survivor = sql`COALESCE(s."survivor_id", m."user_point_id")`;
  const row = [SURVIVOR, ...type.key];
  const newestFirst = sql`OVER (PARTITION BY ${columnList(dialect, "m", row)} ORDER BY ${winnerFirst(dialect, type, "m")}, m."user_point_id")`;
  return [
    ...deaths(dialect, type, sources),
    {
      name: "lives",
      sql: sql`
        SELECT m.*, ${expiry(dialect, options)} AS "expires", ROW_NUMBER() ${newestFirst} AS "place",
          LAG(m."ts") ${newestFirst} AS "next_ts", LAG(m."killed") ${newestFirst} AS "next_killed"
        FROM (
          SELECT ${survivor} AS "survivor_id", m.*, d."killed", d."user_point_killed"
          FROM ${sources.records(type)} AS m
          JOIN deaths AS d ON ${sameKey(dialect, "d", "m", [USER_POINT, ...type.key, { name: "ts" }])}
          LEFT JOIN ${standings(dialect, sources.links)} AS s ON s."user_point_id" = m."user_point_id"
          WHERE m."op" = 'UPDATE' AND (d."killed" IS NULL OR d."killed" > m."ts")
        ) AS m`,
    },
    {
      // A DELETE that reaches only part of a family can bring an older record back until the next one comes.
      // Only one that outlives its successor can, which keeps this join small.
      name: "comebacks",
      sql: sql`
        SELECT r.*, COALESCE(MAX(COALESCE(r."killed", ${dialect.timestamp(MAX_MICROS)})) OVER (
            PARTITION BY ${columnList(dialect, "r", row)}, gap."place" ORDER BY r."place"
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
          ), gap."killed") AS "since",
          ${earlier(sql`r."killed"`, sql`gap."next_ts"`)} AS "until"
        FROM (SELECT * FROM lives WHERE "killed" < "next_ts" OR ("killed" IS NOT NULL AND "next_ts" IS NULL)) AS gap
        JOIN (SELECT * FROM lives WHERE "next_killed" < "killed" OR ("next_killed" IS NOT NULL AND "killed" IS NULL)) AS r
          ON ${sameKey(dialect, "r", "gap", row)}
        WHERE r."place" > gap."place" AND (r."killed" IS NULL OR r."killed" > gap."killed")`,
    },
    {
      name: "reigns",
      sql: sql`
        SELECT l.*, "ts" AS "since", ${earlier(sql`"killed"`, sql`"next_ts"`)} AS "until" FROM lives AS l
        UNION ALL
        SELECT * FROM comebacks WHERE "since" < ${dialect.timestamp(MAX_MICROS)}`,
    },
  ];
}

/** Ends in `wanted`: the history rows of the families that `sources` hold. */
export function wantedPeriods(
  dialect: Dialect,
  type: DocumentType,
  sources: Sources,
  options: HistoryOptions,
): Cte[] {
  const sql = sqlTemplate(dialect);
  const content = contentColumns(type);
  const key = stateKey(type);
  const values = type.state
    .filter(({ name }) => name !== "ts")
    .map(
      (state) =>
        fragment`${wantedValue(dialect, state, options.prefixes)} AS ${dialect.identifier(state.name)}`,
    );
  const payload = content.filter(({ name }) => !key.some((part) => part.name === name));
  const inTurn = sql`OVER (PARTITION BY ${columnList(dialect, undefined, key)} ORDER BY "valid_from")`;
  const ends = earlier(sql`w."until"`, sql`w."expires"`);
  const ofLast = (name: string): Sql => {
    const value = dialect.identifier(name);
    return sql`CASE WHEN "continues" THEN LEAD(${value}) ${inTurn} ELSE ${value} END AS ${value}`;
  };
  const kept = options.retention
    ? sql`("valid_to" IS NULL OR "valid_to" >= ${dialect.timestamp(options.retention.horizon)})`
    : "TRUE";
  return [
    ...reigns(dialect, type, sources, options),
    {
      name: "shown",
      sql: sql`
        SELECT s.*, ${payload.length > 0 ? contentHash(dialect, "s", payload) : fragment`''`} AS "content" FROM (
          SELECT ${joined(values, ",\n  ")},
            w."since" AS "valid_from", ${ends} AS "valid_to", w."killed", w."user_point_killed"
          FROM reigns AS w
        ) AS s
        WHERE "valid_to" IS NULL OR "valid_to" > "valid_from"`,
    },
    {
      // Reigns that follow each other with the same content make one row.
      name: "joined",
      sql: sql`
        SELECT s.*,
          COALESCE(LAG("valid_to") ${inTurn} = "valid_from" AND LAG("content") ${inTurn} = "content", FALSE) AS "continued",
          COALESCE(LEAD("valid_from") ${inTurn} = "valid_to" AND LEAD("content") ${inTurn} = "content", FALSE) AS "continues",
          CASE WHEN LEAD("valid_from") ${inTurn} = "valid_to" THEN 'updated'
            WHEN "valid_to" = "user_point_killed" THEN 'user_point_deleted'
            WHEN "valid_to" = "killed" THEN 'deleted'
            WHEN "valid_to" IS NOT NULL THEN 'expired' END AS "end_reason"
        FROM shown AS s`,
    },
    {
      name: "wanted",
      sql: sql`
        SELECT ${columnList(dialect, undefined, historyTable(type).columns)} FROM (
          SELECT ${columnList(dialect, undefined, content)}, "valid_from", "continued",
            ${ofLast("valid_to")},
            ${ofLast("end_reason")}
          FROM joined
          WHERE NOT ("continued" AND "continues")
        ) AS periods
        WHERE NOT "continued" AND ${kept}`,
    },
  ];
}
