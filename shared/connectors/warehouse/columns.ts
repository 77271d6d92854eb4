import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect, KeyColumn } from "./dialect.js";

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
