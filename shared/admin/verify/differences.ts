import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList } from "../../connectors/warehouse/columns.js";
import type { Dialect, KeyColumn, TableDefinition, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { TechnicalIdPrefixes } from "../../model/documents/values/technical-ids.js";
import type { Cutoffs } from "../../tables/memory/cutoffs.js";
import type { Part } from "../../tables/run/in-parts.js";
import { wantedValue } from "../../tables/state/statements.js";
import { stateKey, stateTable } from "../../tables/state/tables.js";
import type { Sources } from "./expected-links.js";
import { expectedRecords, survivorsFrom } from "./expected-state.js";
import { hashOf, narrowRows } from "./fingerprints.js";

export const EXAMPLES = 5;

export const KINDS = ["missing", "extra", "duplicate", "differing"] as const;
export type DifferenceKind = (typeof KINDS)[number];

/**
 * The user points that unmerged files may be about, with all who share their survivor. Their rows can
 * rightly differ from the log. A new link can take someone away from any parent that they ever named.
 */
export function selectUnsettled(dialect: Dialect, types: readonly DocumentType[], sources: Sources): Sql {
  const sql = sqlTemplate(dialect);
  const touched = types.map((type) => sql`SELECT "user_point_id" FROM ${sources.log(type)} WHERE "unmerged"`);
  const parents = sources.log(userPointParent);
  return sql`
    WITH touched AS (
      ${joined(touched, "\nUNION ALL ")}
      UNION ALL SELECT "parent_user_point_id" FROM ${parents}
      WHERE "parent_user_point_id" IS NOT NULL AND "user_point_id" IN (SELECT "user_point_id" FROM ${parents} WHERE "unmerged")
    ), kept AS (
      SELECT DISTINCT COALESCE(s."survivor_id", t."user_point_id") AS "user_point_id"
      FROM touched AS t LEFT JOIN ${survivorsFrom(dialect, sources)} AS s ON s."user_point_id" = t."user_point_id"
    )
    SELECT "user_point_id" FROM kept
    UNION ALL
    SELECT s."user_point_id" FROM ${survivorsFrom(dialect, sources)} AS s JOIN kept ON kept."user_point_id" = s."survivor_id"`;
}

export interface Comparison {
  readonly sources: Sources;
  readonly cutoffs: Cutoffs;
  readonly prefixes: TechnicalIdPrefixes;
}

/** A table, and two queries for narrow rows with its columns: the rows that it should have, and those that it has. */
export interface Sides {
  readonly table: TableDefinition;
  readonly key: readonly KeyColumn[];
  readonly expected: Sql;
  readonly shown: Sql;
}

/** The state columns of the narrow record under the alias `w`. */
export function stateValues(dialect: Dialect, type: DocumentType, prefixes: TechnicalIdPrefixes): Sql {
  return joined(
    type.state.map((state) => {
      const { field, name } = state;
      const isHashed = field.type === "json" || field.type === "list";
      const value = isHashed ? column(dialect, "w", field.name) : wantedValue(dialect, state, prefixes);
      return fragment`${value} AS ${dialect.identifier(name)}`;
    }),
    ", ",
  );
}

export function stateSides(
  dialect: Dialect,
  type: DocumentType,
  { sources, cutoffs, prefixes }: Comparison,
): Sides {
  const sql = sqlTemplate(dialect);
  const table = stateTable(type);
  const expected = sql`
    SELECT ${stateValues(dialect, type, prefixes)}
    FROM (${expectedRecords(dialect, type, sources, cutoffs)}) AS w`;
  const shown = narrowRows(dialect, table);
  return { table, key: stateKey(type), expected, shown };
}

/** Rows of a kind, how many keys are of that kind, and the key of an example. Rows that agree have the kind `same`. */
export function selectDifferences(
  dialect: Dialect,
  sides: Sides,
  unsettled: TableRef,
  part?: Part,
): Statement {
  const sql = sqlTemplate(dialect);
  const key = columnList(dialect, undefined, sides.key);
  const content = hashOf(dialect, sides.table.columns);
  const within = part ? fragment` WHERE ${part(sql`"user_point_id"`)}` : "";
  // The rows that agree become one, so that only the others are sorted.
  const ofDifference = sides.key.map(({ name }) => {
    const value = dialect.identifier(name);
    return sql`CASE WHEN "kind" <> 'same' THEN ${value} END AS ${value}`;
  });
  return {
    step: `verify_${sides.table.name}`,
    sql: sql`
      WITH sides AS (
        SELECT ${key}, 1 AS "wanted", 0 AS "shown", ${content} AS "content" FROM (${sides.expected}) AS expected${within}
        UNION ALL
        SELECT ${key}, 0, 1, ${content} FROM (${sides.shown}) AS shown_rows${within}
      ), judged AS (
        SELECT ${key}, CASE
          WHEN SUM("shown") = 0 THEN 'missing'
          WHEN SUM("wanted") = 0 THEN 'extra'
          WHEN SUM("shown") > 1 THEN 'duplicate'
          WHEN MIN("content") <> MAX("content") THEN 'differing'
          ELSE 'same' END AS "kind"
        FROM sides
        WHERE COALESCE("user_point_id", '') NOT IN (SELECT "user_point_id" FROM ${unsettled})
        GROUP BY ${key}
      ), counted AS (
        SELECT "kind", ${key}, COUNT(*) AS "keys"
        FROM (SELECT "kind", ${ofDifference} FROM judged) AS j
        GROUP BY "kind", ${key}
      )
      SELECT "kind", "total", ${key} FROM (
        SELECT c.*, SUM("keys") OVER (PARTITION BY "kind") AS "total",
          ROW_NUMBER() OVER (PARTITION BY "kind" ORDER BY ${key}) AS "place"
        FROM counted AS c
      ) AS placed
      WHERE "place" <= ${EXAMPLES}
      ORDER BY "kind", "place"`,
  };
}
