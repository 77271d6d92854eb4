import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import type { Cte, Dialect, KeyColumn, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType, StateColumn } from "../../model/documents/declaration.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import type { Scope } from "../families/scope.js";
import { inDays, overlap } from "../memory/days.js";
import { isKeptByDay } from "../memory/tables.js";
import { type BaseTable, baseTables, stateKey } from "./tables.js";
import { type Bounds, type RuleSources, winners } from "./winners.js";

export interface StateOptions {
  readonly cutoffs: Bounds;
  readonly prefixes: TechnicalIdPrefixes;
}

/** A state column's value, from the winning record under the alias `w`. */
export function wantedValue(
  dialect: Dialect,
  { name, field, compute }: StateColumn,
  prefixes: TechnicalIdPrefixes,
): Sql {
  const ofWinner = (fieldName: string): Sql => column(dialect, "w", fieldName);
  if (compute) return compute(ofWinner, dialect, prefixes);
  if (name === "user_point_id") return ofWinner("survivor_id");
  return field.type === "json" || field.type === "list"
    ? dialect.parseJson(ofWinner(field.name))
    : ofWinner(field.name);
}

/** Ends in `wanted`: the rows that the scope's part of the state table should have. */
export function wantedRows(
  dialect: Dialect,
  type: DocumentType,
  scope: { readonly ctes: readonly Cte[]; readonly sources: RuleSources },
  options: StateOptions,
): Cte[] {
  const values = type.state.map(
    (state) =>
      fragment`${wantedValue(dialect, state, options.prefixes)} AS ${dialect.identifier(state.name)}`,
  );
  return [
    ...scope.ctes,
    ...winners(dialect, type, scope.sources, options.cutoffs),
    { name: "wanted", sql: fragment`SELECT ${joined(values, ",\n  ")}\nFROM winners AS w` },
  ];
}

/** What a MERGE matches rows on. With `ts` in it, a row changes its day by a DELETE and an INSERT. */
function matchKey(type: DocumentType): KeyColumn[] {
  return [...stateKey(type), ...(isKeptByDay(type) ? [{ name: "ts" }] : [])];
}

/** Ends in `wanted`, which has only the rows of the times that `base` holds. */
function wantedIn(dialect: Dialect, { days }: BaseTable, ctes: readonly Cte[]): readonly Cte[] {
  if (!days) return ctes;
  const sql = sqlTemplate(dialect);
  return [
    ...ctes.map((cte) => (cte.name === "wanted" ? { ...cte, name: "of_any_time" } : cte)),
    { name: "wanted", sql: sql`SELECT * FROM of_any_time WHERE ${inDays(dialect, sql`"ts"`, days)}` },
  ];
}

/** Brings the scope's rows of a type up to date, and touches only those that change. */
export function syncState(
  dialect: Dialect,
  type: DocumentType,
  scope: Scope & { readonly sources: RuleSources },
  options: StateOptions,
  isEmpty = false,
): Statement[] {
  const { days, decided } = scope;
  const ctes = wantedRows(dialect, type, scope, options);
  const within = days && ((alias: string): Sql => inDays(dialect, column(dialect, alias, "ts"), days));
  const sync = (table: BaseTable, removeOnly = false): Statement => ({
    step: `merge_${type.table}`,
    sql: dialect.syncRows({
      table,
      key: matchKey(type),
      ctes: wantedIn(dialect, table, ctes),
      decided,
      within,
      isEmpty,
      removeOnly,
    }),
  });
  const concerned = baseTables(dialect, type).filter(
    (base) => !days || !base.days || base.days.some((held) => days.some((range) => overlap(held, range))),
  );
  const [first, second] = concerned;
  // A row that moves between the two leaves one before it enters the other, so that no reader sees it twice.
  return first && second
    ? [sync(first, true), sync(second), sync(first)]
    : concerned.map((base) => sync(base));
}

/** Deletes the rows that only a hand could have made and that no MERGE can match: a repeated key, or NULL in a key. */
export function deleteUnmatchable(dialect: Dialect, table: TableRef, key: readonly KeyColumn[]): Sql {
  const sql = sqlTemplate(dialect);
  const nulls = key.flatMap(({ name, nullable }) =>
    nullable ? [] : sql`${dialect.identifier(name)} IS NULL`,
  );
  return sql`
    DELETE FROM ${table}
    WHERE ${joined(nulls, " OR ")} OR "user_point_id" IN (
      SELECT "user_point_id" FROM ${table} GROUP BY ${columnList(dialect, undefined, key)} HAVING COUNT(*) > 1
    )`;
}

export function removeUnmatchableRows(dialect: Dialect, type: DocumentType): Statement[] {
  return baseTables(dialect, type).map((base) => ({
    step: `mend_${type.table}`,
    sql: deleteUnmatchable(dialect, base, matchKey(type)),
  }));
}
