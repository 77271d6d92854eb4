import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList, type KeyColumn, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Cte, cteList, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType, StateColumn } from "../../model/documents/declaration.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import { dayOfSql, stateInDays } from "../memory/days.js";
import { isKeptByDay } from "../memory/tables.js";
import { EVERY_ROW, type Scope } from "./scope.js";
import { stateKey, stateTable } from "./tables.js";
import { type Bounds, winners } from "./winners.js";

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
  scope: Pick<Scope, "ctes" | "sources">,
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

/** Each column that is written to a state table, and its value for a row of state's columns under the alias `s`. */
function writtenColumns(dialect: Dialect, type: DocumentType): Map<Sql, Sql> {
  const ts = column(dialect, "s", "ts");
  const { identifier, partitionTime } = dialect;
  return new Map([
    ...(partitionTime && isKeptByDay(type) ? [[partitionTime, dayOfSql(dialect, ts)] as const] : []),
    ...type.state.map(({ name }) => [identifier(name), column(dialect, "s", name)] as const),
    ...dialect.extraStateColumns.map(({ name, sql }) => [identifier(name), sql(ts)] as const),
  ]);
}

/** Adds `rows`, a table or a query in brackets with state's columns, to a table that is shaped like the state table. */
export function insertRows(dialect: Dialect, type: DocumentType, into: TableRef, rows: Sql | TableRef): Sql {
  const written = writtenColumns(dialect, type);
  return sqlTemplate(dialect)`
    INSERT INTO ${into} (${[...written.keys()]})
    SELECT ${[...written.values()]}
    FROM ${rows} AS s`;
}

/** Fills a state table that is known to be empty, which needs no comparison. */
export function fillState(dialect: Dialect, type: DocumentType, options: StateOptions): Statement {
  const rows = fragment`(\nWITH ${cteList(wantedRows(dialect, type, EVERY_ROW, options))}\nSELECT * FROM wanted\n)`;
  return { step: `merge_${type.table}`, sql: insertRows(dialect, type, stateTable(type), rows) };
}

/** Brings the scope's rows of one state table up to date, touching only those that change. */
export function mergeState(
  dialect: Dialect,
  type: DocumentType,
  scope: Scope,
  options: StateOptions,
): Statement {
  const sql = sqlTemplate(dialect);
  const table = stateTable(type);
  const key = matchKey(type);
  const values = table.columns.filter(({ name }) => !key.some((part) => part.name === name));
  const differs = values.map(({ name, type: columnType }) =>
    joined(
      ["w", "c"]
        .map((alias) => column(dialect, alias, name))
        .map((value) => (columnType === "json" ? dialect.jsonText(value) : value)),
      " IS DISTINCT FROM ",
    ),
  );
  const either = (name: string): Sql =>
    fragment`COALESCE(${column(dialect, "w", name)}, ${column(dialect, "c", name)}) AS ${dialect.identifier(name)}`;
  const written = writtenColumns(dialect, type);
  const updated = [...values, ...dialect.extraStateColumns].map(({ name }) => dialect.identifier(name));
  const matches = [
    sameKey(dialect, "t", "s", key),
    ...(scope.days ? [stateInDays(dialect, "t", scope.days)] : []),
  ];
  const { read, carry, on } = targetMatch(dialect, joined(matches, "\n  AND "));
  const shown = { name: "shown", sql: sql`SELECT ${read}c.* FROM ${table} AS c WHERE ${scope.shown}` };
  return {
    step: `merge_${type.table}`,
    sql: sql`
      MERGE INTO ${table} AS t
      USING (
        WITH ${cteList([...wantedRows(dialect, type, scope, options), shown])}
        SELECT ${carry}${joined(
          key.map(({ name }) => either(name)),
          ",\n  ",
        )},
          ${columnList(dialect, "w", values)},
          (w."user_point_id" IS NULL) AS "gone"
        FROM wanted AS w
        FULL JOIN shown AS c ON ${sameKey(dialect, "w", "c", key)}
        WHERE w."user_point_id" IS NULL OR c."user_point_id" IS NULL
          OR ${joined(differs, "\nOR ")}
      ) AS s
      ON ${on}
      WHEN MATCHED AND s."gone" THEN DELETE
      WHEN MATCHED THEN
        UPDATE SET ${updated.map((name) => fragment`${name} = ${written.get(name) ?? ""}`)}
      WHEN NOT MATCHED AND NOT s."gone" THEN
        INSERT (${[...written.keys()]})
        VALUES (${[...written.values()]})`,
  };
}

export function removeUnmatchableRows(dialect: Dialect, type: DocumentType): Statement {
  const inWrongPartition =
    dialect.partitionTime && isKeptByDay(type)
      ? [fragment`${dialect.partitionTime} IS DISTINCT FROM ${dayOfSql(dialect, dialect.identifier("ts"))}`]
      : [];
  return {
    step: `mend_${type.table}`,
    sql: deleteUnmatchable(dialect, stateTable(type), matchKey(type), inWrongPartition),
  };
}

/**
 * How a MERGE's source, which has read the target as `c`, finds those rows again: `read` and `carry` go first in its
 * select lists, and `on` matches. A row id saves reading the key's columns a second time.
 */
export function targetMatch(dialect: Dialect, byKey: Sql): { read: Sql; carry: Sql; on: Sql } {
  const { rowId } = dialect;
  if (!rowId) return { read: "", carry: "", on: byKey };
  return {
    read: fragment`c.${rowId} AS row_id, `,
    carry: fragment`c.row_id, `,
    on: fragment`t.${rowId} = s.row_id`,
  };
}

/** Deletes the rows that only a hand could have made and that no MERGE can match: a repeated key, NULL in a key, or one of `faults`. */
export function deleteUnmatchable(
  dialect: Dialect,
  table: TableRef,
  key: readonly KeyColumn[],
  faults: readonly Sql[] = [],
): Sql {
  const nulls = key.flatMap(({ name, nullable }) =>
    nullable ? [] : fragment`${dialect.identifier(name)} IS NULL`,
  );
  return sqlTemplate(dialect)`
    DELETE FROM ${table}
    WHERE ${joined([...nulls, ...faults], " OR ")} OR "user_point_id" IN (
      SELECT "user_point_id" FROM ${table} GROUP BY ${columnList(dialect, undefined, key)} HAVING COUNT(*) > 1
    )`;
}
