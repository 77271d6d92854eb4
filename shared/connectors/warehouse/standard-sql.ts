// Outcomes that the shared code asks a dialect for, in SQL that all four warehouses take. One may know a faster way.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList, sameKey } from "./columns.js";
import type { Column, Dialect, KeyColumn, RowSync, TableDefinition } from "./dialect.js";
import { cteList, sqlTemplate } from "./sql.js";

export function standardIsAmong(dialect: Dialect, text: Sql, values: readonly string[]): Sql {
  return fragment`${text} IN (${values.map((value) => dialect.string(value))})`;
}

function standardLatestRows(dialect: Dialect, rows: Sql, key: readonly KeyColumn[]): Sql {
  return sqlTemplate(dialect)`
    SELECT * FROM (
      SELECT l.*, RANK() OVER (PARTITION BY ${columnList(dialect, "l", key)} ORDER BY l."ts" DESC) AS "place"
      FROM (
        ${rows}
      ) AS l
    ) AS ranked
    WHERE "place" = 1`;
}

export function standardWinningRows(dialect: Dialect, rows: Sql, key: readonly KeyColumn[], order: Sql): Sql {
  return sqlTemplate(dialect)`
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY ${columnList(dialect, "l", key)}
        ORDER BY ${order}
      ) AS "place"
      FROM (
        ${rows}
      ) AS l
    ) AS ranked
    WHERE "place" = 1`;
}

/** Each column that is written to a table, with its value for a row of the table's columns under the alias `s`. */
function written(dialect: Dialect, table: TableDefinition): { name: string; value: Sql }[] {
  const extra = table.isState ? dialect.extraStateColumns : [];
  return [
    ...table.columns.map(({ name }) => ({ name, value: column(dialect, "s", name) })),
    ...extra.map(({ name, sql }) => ({ name, value: sql(column(dialect, "s", "ts")) })),
  ];
}

/** Adds the rows of a query that has the table's columns. */
export function insertRows(dialect: Dialect, table: TableDefinition, rows: Sql): Sql {
  const columns = written(dialect, table);
  return sqlTemplate(dialect)`
    INSERT INTO ${table} (${columnList(dialect, undefined, columns)})
    SELECT ${columns.map(({ value }) => value)}
    FROM (
      ${rows}
    ) AS s`;
}

function isValue({ key }: RowSync, { name }: { name: string }): boolean {
  return !key.some((part) => part.name === name);
}

/** A query for the rows to write, and for those to take out, which are `gone`. `address` is a column of the table to add. */
export function differingRows(dialect: Dialect, sync: RowSync, address?: Sql): Sql {
  const sql = sqlTemplate(dialect);
  const { table, key, ctes, decided, within } = sync;
  const values = table.columns.filter((one) => isValue(sync, one));
  const comparable = (alias: string, { name, type }: Column): Sql =>
    type === "json" ? dialect.jsonText(column(dialect, alias, name)) : column(dialect, alias, name);
  const [gone, added] = [sql`w."user_point_id" IS NULL`, sql`c."user_point_id" IS NULL`];
  const differs = values.map(
    (value) => sql`${comparable("w", value)} IS DISTINCT FROM ${comparable("c", value)}`,
  );
  const either = ({ name }: KeyColumn): Sql =>
    sql`COALESCE(${column(dialect, "w", name)}, ${column(dialect, "c", name)}) AS ${dialect.identifier(name)}`;
  const selected = [
    ...(address ? [sql`c."address"`] : []),
    ...key.map(either),
    ...values.map(({ name }) => column(dialect, "w", name)),
  ];
  return sql`
    WITH ${cteList(ctes)}
    SELECT ${joined(selected, ",\n  ")},
      (${gone}) AS "gone"
    FROM wanted AS w
    FULL JOIN (
      SELECT ${address ? fragment`c.${address} AS ${dialect.identifier("address")}, ` : ""}c.* FROM ${table} AS c
      WHERE ${joined([...(within ? [within("c")] : []), decided], "\n  AND ")}
    ) AS c ON ${sameKey(dialect, "w", "c", key)}
    WHERE ${joined(sync.removeOnly ? [gone] : [gone, added, ...differs], "\n  OR ")}`;
}

function standardSyncRows(dialect: Dialect, sync: RowSync): Sql {
  const sql = sqlTemplate(dialect);
  const { table, key, within } = sync;
  const columns = written(dialect, table);
  const values = columns.filter((one) => isValue(sync, one));
  const writes = sql`
    WHEN MATCHED THEN
      UPDATE SET ${values.map(({ name, value }) => sql`${dialect.identifier(name)} = ${value}`)}
    WHEN NOT MATCHED AND NOT s."gone" THEN
      INSERT (${columnList(dialect, undefined, columns)})
      VALUES (${columns.map(({ value }) => value)})`;
  return sql`
    MERGE INTO ${table} AS t
    USING (
      ${differingRows(dialect, sync)}
    ) AS s
    ON ${joined([sameKey(dialect, "t", "s", key), ...(within ? [within("t")] : [])], "\n  AND ")}
    WHEN MATCHED AND s."gone" THEN DELETE
    ${sync.removeOnly ? "" : writes}`;
}

type Outcomes = Pick<Dialect, "isAmong" | "latestRows" | "winningRows" | "addRows" | "syncRows">;

/** Completes a dialect that has no faster way. */
export function withStandardSql<Extra = unknown>(
  own: Omit<Dialect, keyof Outcomes> & Extra,
): Dialect & Extra {
  const dialect: Dialect & Extra = {
    ...own,
    isAmong: (text, values) => standardIsAmong(dialect, text, values),
    latestRows: (rows, key) => standardLatestRows(dialect, rows, key),
    winningRows: (rows, key, order) => standardWinningRows(dialect, rows, key, order),
    addRows: (table, rows) => insertRows(dialect, table, rows),
    syncRows: (sync) => standardSyncRows(dialect, sync),
  };
  return dialect;
}
