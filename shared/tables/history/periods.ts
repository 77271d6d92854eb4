// The state rules over time, as named queries. At any moment, the newest UPDATE that lives is the winner.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { MAX_MICROS } from "../../base/time.js";
import { column, columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Column, Cte, Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { wantedValue } from "../state/statements.js";
import { stateKey } from "../state/tables.js";
import type { HistoryOptions } from "./lives.js";
import { contentColumns, historyTable } from "./tables.js";

const SURVIVOR = { name: "survivor_id" };

/** A hash of these columns under an alias, which is equal where they are. */
function contentHash(dialect: Dialect, alias: string, columns: readonly Column[]): Sql {
  const parts = columns.map(({ name, type }) => {
    const value = column(dialect, alias, name);
    if (type === "json") return dialect.sortedJsonText(value);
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

/** The earlier of two times, where NULL is never. */
function earlier(a: Sql, b: Sql): Sql {
  return fragment`LEAST(COALESCE(${a}, ${b}), COALESCE(${b}, ${a}))`;
}

/** Ends in `winning`: each stretch of time, from `since` to `until`, in which one record is the winner. */
function winning(dialect: Dialect, type: DocumentType, lives: TableRef): Cte[] {
  const sql = sqlTemplate(dialect);
  const row = [SURVIVOR, ...type.key];
  return [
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
        FROM (SELECT * FROM ${lives} WHERE "killed" < "next_ts" OR ("killed" IS NOT NULL AND "next_ts" IS NULL)) AS gap
        JOIN (SELECT * FROM ${lives} WHERE "next_killed" < "killed" OR ("next_killed" IS NOT NULL AND "killed" IS NULL)) AS r
          ON ${sameKey(dialect, "r", "gap", row)}
        WHERE r."place" > gap."place" AND (r."killed" IS NULL OR r."killed" > gap."killed")`,
    },
    {
      name: "winning",
      sql: sql`
        SELECT l.*, "ts" AS "since", ${earlier(sql`"killed"`, sql`"next_ts"`)} AS "until" FROM ${lives} AS l
        UNION ALL
        SELECT * FROM comebacks WHERE "since" < ${dialect.timestamp(MAX_MICROS)}`,
    },
  ];
}

/** Ends in `wanted`: the history rows that these `lives` make. */
export function wantedPeriods(
  dialect: Dialect,
  type: DocumentType,
  lives: TableRef,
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
    ...winning(dialect, type, lives),
    {
      name: "shown",
      sql: sql`
        SELECT s.*, ${payload.length > 0 ? contentHash(dialect, "s", payload) : fragment`''`} AS "content" FROM (
          SELECT ${joined(values, ",\n  ")},
            w."since" AS "valid_from", ${ends} AS "valid_to", w."killed", w."user_point_killed"
          FROM winning AS w
        ) AS s
        WHERE "valid_to" IS NULL OR "valid_to" > "valid_from"`,
    },
    {
      // Join adjacent periods that have equal values.
      name: "adjacent",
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
          FROM adjacent
          WHERE NOT ("continued" AND "continues")
        ) AS periods
        WHERE NOT "continued" AND ${kept}`,
    },
  ];
}
