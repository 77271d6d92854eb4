import { fragment, type Sql } from "../../base/sql.js";
import { columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { familyMembers, LINKS } from "../families/links.js";
import { byFamily, EVERY_ROW, type Families, recordsName, type Scope } from "../families/scope.js";
import { inputsOf, memoryTable, recordColumns } from "../memory/tables.js";
import { deleteUnmatchable } from "../state/statements.js";
import { stateKey } from "../state/tables.js";
import { type HistoryOptions, selectLives } from "./lives.js";
import { wantedPeriods } from "./periods.js";
import { historyTable, ID_HASHES, periodKey, versionsTable } from "./tables.js";

/** The values of `ID_HASHES`, which are worth storing only where columns are billed. */
export function idHashes(dialect: Dialect): Sql[] {
  const id = dialect.identifier("user_point_id");
  return ID_HASHES.map(({ name }, index) => {
    const hash = dialect.hash64(fragment`${id} || ${dialect.string(`#${index}`)}`);
    return fragment`${dialect.billsColumns ? hash : fragment`CAST(NULL AS BIGINT)`} AS ${dialect.identifier(name)}`;
  });
}

/** Adds `rows`, a query with memory's columns. A record that is there twice does no harm. */
export function addVersions(
  dialect: Dialect,
  type: DocumentType,
  rows: Sql,
  onlyDeletes: boolean,
): Statement {
  const sql = sqlTemplate(dialect);
  const versions = sql`
    SELECT ${columnList(dialect, undefined, memoryTable(type).columns)}, ${idHashes(dialect)} FROM (
      ${rows}
    ) AS v
    WHERE ${onlyDeletes ? sql`"op" = 'DELETE'` : "TRUE"}`;
  return { step: `history_add_${type.table}`, sql: dialect.addRows(versionsTable(type), versions) };
}

/** Takes out the repeats that reading files again has left. */
export function foldVersions(dialect: Dialect, type: DocumentType): Statement {
  const [table, columns] = [versionsTable(type), columnList(dialect, undefined, recordColumns(type))];
  const select = sqlTemplate(dialect)`
    SELECT ${columns}, MAX("batch") AS "batch", "reconcile_run", ${idHashes(dialect)}
    FROM ${table} GROUP BY ${columns}, "reconcile_run"`;
  return { step: `history_fold_${type.table}`, sql: dialect.replaceTable(table, select) };
}

export function forgetVersionsOfRun(dialect: Dialect, type: DocumentType, run: number): Statement {
  return {
    step: `history_undo_${type.table}`,
    sql: sqlTemplate(dialect)`DELETE FROM ${versionsTable(type)} WHERE "reconcile_run" = ${run}`,
  };
}

function familyVersions(dialect: Dialect, type: DocumentType): Sql {
  const sql = sqlTemplate(dialect);
  if (!dialect.billsColumns)
    return sql`SELECT * FROM ${versionsTable(type)} WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)`;
  const others = recordColumns(type).filter(({ name }) => name !== "user_point_id");
  return sql`
    SELECT f."user_point_id", ${columnList(dialect, "v", others)}
    FROM ${versionsTable(type)} AS v
    JOIN (SELECT "user_point_id", ${idHashes(dialect)} FROM family) AS f ON ${sameKey(dialect, "f", "v", ID_HASHES)}`;
}

/** The versions of these families, or of everyone. */
function versionsOf(dialect: Dialect, type: DocumentType, families: Families | undefined): Scope {
  if (!families) return { ...EVERY_ROW, sources: { records: versionsTable, links: LINKS } };
  const scope = byFamily(dialect, type, families);
  const records = inputsOf(type).map((input) => ({
    name: recordsName(input),
    sql: familyVersions(dialect, input),
  }));
  return { ...scope, ctes: scope.ctes.map((cte) => records.find(({ name }) => name === cte.name) ?? cte) };
}

export interface HistorySync {
  /** Absent when every row has to be recomputed. */
  readonly families: Families | undefined;
  /** A work table. */
  readonly lives: TableRef;
  readonly isEmpty: boolean;
}

/** Brings a history table up to date. The last statement changes it in one step, and touches only the rows that change. */
export function syncHistory(
  dialect: Dialect,
  type: DocumentType,
  { families, lives, isEmpty }: HistorySync,
  options: HistoryOptions,
): Statement[] {
  const scope = versionsOf(dialect, type, families);
  const ctes = [
    ...scope.ctes.filter(({ name }) => name === "family"),
    ...wantedPeriods(dialect, type, lives, options),
  ];
  return [
    {
      step: `history_lives_${type.table}`,
      sql: dialect.createWorkTable(lives, selectLives(dialect, type, scope, options)),
    },
    {
      step: `history_merge_${type.table}`,
      sql: dialect.syncRows({
        table: historyTable(type),
        key: periodKey(type),
        ctes,
        decided: scope.decided,
        isEmpty,
      }),
    },
  ];
}

export function mendHistory(dialect: Dialect, type: DocumentType): Statement {
  return {
    step: `history_mend_${type.table}`,
    sql: deleteUnmatchable(dialect, historyTable(type), periodKey(type)),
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
            LEFT JOIN ${familyMembers(dialect)} AS s ON s."user_point_id" = m."user_point_id"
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
