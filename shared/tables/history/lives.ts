// Each UPDATE lives from its `ts` to the first DELETE that kills it.
import { bare, fragment, type Sql } from "../../base/sql.js";
import { column, columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Cte, Dialect } from "../../connectors/warehouse/dialect.js";
import { cteList, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import { familyMembers, itselfAnd } from "../families/links.js";
import { ancestry, deletesAmong, newestDeletes, relayed, userPointDeletes } from "../families/reach.js";
import type { Scope, Sources } from "../families/scope.js";
import type { Cutoffs } from "../memory/cutoffs.js";
import { winnerFirst } from "../memory/digest.js";
import { inputsOf, memoryTable, rememberedFields, USER_POINT } from "../memory/tables.js";

export interface HistoryOptions {
  readonly cutoffs: Cutoffs;
  readonly prefixes: TechnicalIdPrefixes;
  /** In microseconds: how long a winner keeps its row, and the time before which ended rows are dropped. */
  readonly retention?: { readonly length: bigint; readonly horizon: bigint };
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

/** `lookups`: each time of a document, under its own id and each stored ancestor, with the time from which a DELETE there kills it. */
function lookups(dialect: Dialect, type: DocumentType, sources: Sources): Cte {
  const sql = sqlTemplate(dialect);
  return {
    name: "lookups",
    sql: sql`
      SELECT COALESCE(r."ancestor_id", m."user_point_id") AS "user_point_id",
        GREATEST(m."ts", COALESCE(r."since_ts", m."ts")) AS "ts",
        ${[sql`m."user_point_id" AS "own_id"`, sql`m."ts" AS "own_ts"`, ...type.key.map(({ name }) => column(dialect, "m", name))]}
      FROM ${sources.records(type)} AS m
      ${itselfAnd(dialect, ancestry(dialect, sources.links), "r", "user_point_id", sql`m."user_point_id"`)}
      WHERE m."op" = 'UPDATE' AND (side."itself" OR r."ancestor_id" IS NOT NULL)`,
  };
}

/** A query for each lookup that finds a DELETE in `deletes_<killer>`, with the first that it finds. */
function firstKills(dialect: Dialect, type: DocumentType, killer: DocumentType): Sql {
  const sql = sqlTemplate(dialect);
  const deletes = bare(`deletes_${killer.table}`);
  const place = [USER_POINT, ...killer.key];
  const carried = [
    { name: "own_id" },
    { name: "own_ts" },
    ...type.key.filter((part) => !place.some(({ name }) => name === part.name)),
  ];
  return sql`
    SELECT ${columnList(dialect, undefined, [{ name: "own_id" }, ...type.key, { name: "own_ts" }])}, "killed", ${Number(killer === userPoint)} AS "whole"
    FROM (
      SELECT t.*, MIN(CASE WHEN "own_id" IS NULL THEN "ts" END) OVER (
        PARTITION BY ${columnList(dialect, undefined, place)} ORDER BY "ts" DESC
      ) AS "killed"
      FROM (
        SELECT ${columnList(dialect, "l", [...place, { name: "ts" }, ...carried])}
        FROM lookups AS l
        JOIN (
          ${newestDeletes(dialect, killer, sql`SELECT * FROM ${deletes}`)}
        ) AS d ON ${sameKey(dialect, "d", "l", place)}
        WHERE d."ts" >= l."ts"
        UNION ALL
        SELECT ${columnList(dialect, undefined, place)}, "ts", ${carried.map((): Sql => "NULL")} FROM ${deletes}
      ) AS t
    ) AS in_turn
    WHERE "own_id" IS NOT NULL`;
}

/** Ends in `deaths`: for each time of a document that is killed, the first DELETE that does it, and the first of a user point. */
function deaths(dialect: Dialect, type: DocumentType, sources: Sources): Cte[] {
  const sql = sqlTemplate(dialect);
  const killers = [userPoint, ...(type === userPoint ? [] : inputsOf(type))];
  const deletesOf = (killer: DocumentType): Sql =>
    // Memory keeps every UserPoint DELETE.
    killer === userPoint
      ? userPointDeletes(dialect, sources.links, memoryTable(userPoint))
      : deletesAmong(dialect, killer, sources.records(killer));
  const key = type.key.map(({ name }) => dialect.identifier(name));
  return [
    lookups(dialect, type, sources),
    ...killers.map((killer) => ({
      name: `deletes_${killer.table}`,
      sql: relayed(dialect, killer, deletesOf(killer), sources.links),
    })),
    {
      name: "deaths",
      sql: sql`
        SELECT ${[sql`"own_id" AS "user_point_id"`, ...key]}, "own_ts" AS "ts",
          MIN("killed") AS "killed", MIN(CASE WHEN "whole" = 1 THEN "killed" END) AS "user_point_killed"
        FROM (
          ${unionAll(killers.map((killer) => firstKills(dialect, type, killer)))}
        ) AS kills
        GROUP BY ${[sql`"own_id"`, ...key]}, "own_ts"`,
    },
  ];
}

/**
 * A query for the UPDATEs of a scope that ever lived. Each has its `place` among those of its survivor and key,
 * newest first, and the times of the one that follows it.
 */
export function selectLives(
  dialect: Dialect,
  type: DocumentType,
  { ctes, sources }: Scope,
  options: HistoryOptions,
): Sql {
  const sql = sqlTemplate(dialect);
  const row = columnList(dialect, "m", [{ name: "survivor_id" }, ...type.key]);
  const newestFirst = sql`OVER (PARTITION BY ${row} ORDER BY ${winnerFirst(dialect, type, "m")}, m."user_point_id")`;
  const shown = rememberedFields(type).filter(
    (field) => type.key.includes(field) || type.state.some((state) => state.field === field),
  );
  return sql`
    WITH ${cteList([...ctes, ...deaths(dialect, type, sources)])}
    SELECT ${columnList(dialect, "m", [{ name: "survivor_id" }, ...shown, { name: "ts" }])}, m."killed", m."user_point_killed",
      ${expiry(dialect, options)} AS "expires", ROW_NUMBER() ${newestFirst} AS "place",
      LAG(m."ts") ${newestFirst} AS "next_ts", LAG(m."killed") ${newestFirst} AS "next_killed"
    FROM (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.*, d."killed", d."user_point_killed"
      FROM ${sources.records(type)} AS m
      LEFT JOIN deaths AS d ON ${sameKey(dialect, "d", "m", [USER_POINT, ...type.key, { name: "ts" }])}
      LEFT JOIN ${familyMembers(dialect, sources.links)} AS s ON s."user_point_id" = m."user_point_id"
      WHERE m."op" = 'UPDATE' AND (d."killed" IS NULL OR d."killed" > m."ts")
    ) AS m`;
}
