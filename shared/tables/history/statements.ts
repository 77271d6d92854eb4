import { fragment, joined, type Sql } from "../../base/sql.js";
import { assignments, column, columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { cteList, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { LINKS, standings } from "../families/links.js";
import { recordColumns } from "../memory/tables.js";
import type { Crossing, Pending } from "../memory/watermarks.js";
import { byUserPoint, crossed, type Scope } from "../state/scope.js";
import { deleteUnmatchable, targetMatch } from "../state/statements.js";
import { stateKey } from "../state/tables.js";
import { contentHash, type HistoryOptions, wantedPeriods } from "./periods.js";
import { historyTable, periodKey, versionsTable } from "./tables.js";

/** Adds `rows`, a query with memory's columns. A record that is there twice does no harm. */
export function addVersions(
  dialect: Dialect,
  type: DocumentType,
  rows: Sql,
  onlyDeletes: boolean,
): Statement {
  const sql = sqlTemplate(dialect);
  const table = versionsTable(type);
  const columns = columnList(dialect, undefined, table.columns);
  return {
    step: `history_add_${type.table}`,
    sql: sql`
      INSERT INTO ${table} (${columns})
      SELECT ${columns} FROM (
        ${rows}
      ) AS v
      WHERE ${onlyDeletes ? sql`"op" = 'DELETE'` : "TRUE"}`,
  };
}

/** Takes out the repeats that reading files again has left. */
export function foldVersions(dialect: Dialect, type: DocumentType): Statement {
  const [table, columns] = [versionsTable(type), columnList(dialect, undefined, recordColumns(type))];
  const select = sqlTemplate(dialect)`
    SELECT ${columns}, MAX("batch") AS "batch", "reconcile_run" FROM ${table} GROUP BY ${columns}, "reconcile_run"`;
  return { step: `history_fold_${type.table}`, sql: dialect.replaceTable(table, select) };
}

export function forgetVersionsOfRun(dialect: Dialect, type: DocumentType, run: number): Statement {
  return {
    step: `history_undo_${type.table}`,
    sql: sqlTemplate(dialect)`DELETE FROM ${versionsTable(type)} WHERE "reconcile_run" = ${run}`,
  };
}

const EVERY_VERSION: Scope = { ctes: [], sources: { records: versionsTable, links: LINKS }, shown: "TRUE" };

/** Fills a history table that is known to be empty, which needs no comparison. */
export function fillHistory(dialect: Dialect, type: DocumentType, options: HistoryOptions): Statement {
  const table = historyTable(type);
  return {
    step: `history_fill_${type.table}`,
    sql: sqlTemplate(dialect)`
      INSERT INTO ${table} (${columnList(dialect, undefined, table.columns)})
      SELECT * FROM (
        WITH ${cteList(wantedPeriods(dialect, type, EVERY_VERSION.sources, options))}
        SELECT * FROM wanted
      ) AS w`,
  };
}

/** Brings a history table up to date in one step, touching only the rows that change. */
export function mergeHistory(
  dialect: Dialect,
  type: DocumentType,
  pending: Pending | undefined,
  options: HistoryOptions,
): Statement {
  const [table, key] = [historyTable(type), periodKey(type)];
  const scope = pending ? byUserPoint(dialect, type, pending, versionsTable) : EVERY_VERSION;
  const values = table.columns.filter(({ name }) => !key.some((part) => part.name === name));
  const keyOfEither = key.map(
    ({ name }) =>
      fragment`COALESCE(${column(dialect, "w", name)}, ${column(dialect, "c", name)}) AS ${dialect.identifier(name)}`,
  );
  const { read, carry, on } = targetMatch(dialect, sameKey(dialect, "t", "s", key));
  return {
    step: `history_merge_${type.table}`,
    sql: sqlTemplate(dialect)`
      MERGE INTO ${table} AS t
      USING (
        WITH ${cteList([...scope.ctes, ...wantedPeriods(dialect, type, scope.sources, options)])}
        SELECT ${carry}${joined(keyOfEither, ",\n  ")},
          ${columnList(dialect, "w", values)}, (w."valid_from" IS NULL) AS "gone"
        FROM wanted AS w
        FULL JOIN (SELECT ${read}c.* FROM ${table} AS c WHERE ${scope.shown}) AS c ON ${sameKey(dialect, "w", "c", key)}
        WHERE w."valid_from" IS NULL OR c."valid_from" IS NULL
          OR ${contentHash(dialect, "w", values)}
          <> ${contentHash(dialect, "c", values)}
      ) AS s
      ON ${on}
      WHEN MATCHED AND s."gone" THEN DELETE
      WHEN MATCHED THEN UPDATE SET ${assignments(dialect, "s", values)}
      WHEN NOT MATCHED AND NOT s."gone" THEN
        INSERT (${columnList(dialect, undefined, table.columns)})
        VALUES (${columnList(dialect, "s", table.columns)})`,
  };
}

export function mendHistory(dialect: Dialect, type: DocumentType): Statement {
  return {
    step: `history_mend_${type.table}`,
    sql: deleteUnmatchable(dialect, historyTable(type), periodKey(type)),
  };
}

/** Gives a row if the clock has passed over any version's expiry. It reads only that column. */
export function selectExpired(dialect: Dialect, type: DocumentType, clock: Crossing): Statement {
  return {
    step: `history_expiries_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT DISTINCT 1 AS "found" FROM ${versionsTable(type)} WHERE ${joined(crossed(dialect, "expiration_ts", clock), ",")}`,
  };
}

/** Drops the rows that ended before the horizon, and then the payloads that no remaining row can be made from. */
export function dropOldHistory(
  dialect: Dialect,
  type: DocumentType,
  { length, horizon }: NonNullable<HistoryOptions["retention"]>,
): Statement[] {
  const sql = sqlTemplate(dialect);
  const [history, versions] = [historyTable(type), versionsTable(type)];
  const key = type.state.filter(({ field, compute }) => !compute && type.key.includes(field));
  const asFields = key.map(
    ({ name, field }) => fragment`${dialect.identifier(name)} AS ${dialect.identifier(field.name)}`,
  );
  const document = [{ name: "user_point_id" }, ...type.key, { name: "ts" }];
  const micros = (value: Sql): Sql => dialect.epochMicros(value);
  return [
    {
      step: `history_retain_${type.table}`,
      sql: sql`DELETE FROM ${history} WHERE "valid_to" < ${dialect.timestamp(horizon)}`,
    },
    {
      step: `history_retain_versions_${type.table}`,
      sql: sql`
        MERGE INTO ${versions} AS t
        USING (
          SELECT DISTINCT ${columnList(dialect, "v", document)}
          FROM (
            SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", ${columnList(dialect, "m", document)}
            FROM ${versions} AS m
            LEFT JOIN ${standings(dialect)} AS s ON s."user_point_id" = m."user_point_id"
            WHERE m."op" = 'UPDATE' AND ${micros(sql`m."ts"`)} < ${horizon - length}
          ) AS v
          LEFT JOIN (
            SELECT "user_point_id" AS "survivor_id", ${[...asFields, sql`MIN("valid_from") AS "since"`]}
            FROM ${history} GROUP BY ${columnList(dialect, undefined, stateKey(type))}
          ) AS h ON ${sameKey(dialect, "h", "v", [{ name: "survivor_id" }, ...type.key])}
          WHERE h."since" IS NULL OR ${micros(sql`v."ts"`)} + ${length} < ${micros(sql`h."since"`)}
        ) AS s
        ON ${sameKey(dialect, "t", "s", document)}
        WHEN MATCHED AND t."op" = 'UPDATE' THEN DELETE`,
    },
  ];
}
