import { bare, fragment, joined, type Sql } from "../../../base/sql.js";
import type { Dialect, TableRef } from "../../../connectors/warehouse/dialect.js";
import { type Cte, sqlTemplate } from "../../../connectors/warehouse/sql.js";
import { type DocumentType, hasField } from "../../../model/documents/declaration.js";
import { LINKS } from "../tables.js";

export interface KeyColumn {
  readonly name: string;
  readonly nullable?: boolean;
}

export const USER_POINT: KeyColumn = { name: "user_point_id" };

export function column(dialect: Dialect, alias: string | undefined, name: string): Sql {
  return alias ? fragment`${bare(alias)}.${dialect.identifier(name)}` : dialect.identifier(name);
}

export function columnList(dialect: Dialect, alias: string | undefined, columns: readonly KeyColumn[]): Sql {
  return joined(
    columns.map(({ name }) => column(dialect, alias, name)),
    ", ",
  );
}

/** A join in which NULL matches NULL, in nothing but equalities, which is all that BigQuery joins on. */
export function sameKey(dialect: Dialect, left: string, right: string, key: readonly KeyColumn[]): Sql {
  return joined(
    key.map(({ name, nullable }) => {
      const [a, b] = [column(dialect, left, name), column(dialect, right, name)];
      return nullable
        ? fragment`COALESCE(${a}, '') = COALESCE(${b}, '') AND (${a} IS NULL) = (${b} IS NULL)`
        : fragment`${a} = ${b}`;
    }),
    " AND ",
  );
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

export function assignments(dialect: Dialect, alias: string, columns: readonly KeyColumn[]): Sql {
  return joined(
    columns.map(({ name }) => fragment`${dialect.identifier(name)} = ${column(dialect, alias, name)}`),
    ", ",
  );
}

/** The columns that decide between two records of one document before the digest does, most important first. */
export function precedence(type: DocumentType): string[] {
  return ["ts", ...(hasField(type, "last_modified_ts") ? ["last_modified_ts"] : [])];
}

/** One row for each id of `links`. */
export function standings(dialect: Dialect, links: Sql | TableRef = LINKS): Sql {
  return sqlTemplate(dialect)`(SELECT * FROM ${links} WHERE "ancestor_id" = "survivor_id")`;
}

/** One row for each merged-away user point. */
export function survivors(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`
    (SELECT "user_point_id", "survivor_id", "link_ts" FROM ${LINKS} WHERE "ancestor_id" = "survivor_id" AND "link_ts" IS NOT NULL)`;
}

/** Ends in `family`: the ids that the query `touched` gives, with everyone who shares a survivor with one. */
export function familyOf(dialect: Dialect, touched: Sql): Cte[] {
  const sql = sqlTemplate(dialect);
  return [
    { name: "touched", sql: touched },
    {
      name: "touched_survivors",
      sql: sql`
        SELECT DISTINCT COALESCE(s."survivor_id", t."user_point_id") AS "user_point_id"
        FROM touched AS t
        LEFT JOIN ${standings(dialect)} AS s ON s."user_point_id" = t."user_point_id"`,
    },
    {
      name: "family",
      sql: sql`
        SELECT "user_point_id" FROM touched_survivors
        UNION ALL
        SELECT s."user_point_id" FROM ${standings(dialect)} AS s
        JOIN touched_survivors AS t ON t."user_point_id" = s."survivor_id"
        WHERE s."user_point_id" <> s."survivor_id"`,
    },
  ];
}
