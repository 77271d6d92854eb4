// Which rows of a state table one merge recomputes.
import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Cte, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { familyOf, LINKS } from "../families/links.js";
import type { DayRange } from "../memory/days.js";
import { inputsOf, memoryTable } from "../memory/tables.js";
import type { Crossing, Pending } from "../memory/watermarks.js";
import type { Part } from "../run/in-parts.js";
import { stateTable } from "./tables.js";
import { type Sources, WHOLE_MEMORY } from "./winners.js";

export interface Scope {
  /** Define the names that the rest uses. */
  readonly ctes: readonly Cte[];
  readonly sources: Sources;
  /** A condition on the state table under the alias `c`, for the rows that the sources decide. */
  readonly shown: Sql;
  /** The partitions that those rows lie in, and their replacements. */
  readonly days?: readonly DayRange[];
}

export const EVERY_ROW: Scope = { ctes: [], sources: WHOLE_MEMORY, shown: "TRUE" };

/** A condition on the rows whose `name` a cut-off has passed over. */
export function crossed(dialect: Dialect, name: string, crossing: Crossing | undefined): Sql[] {
  if (!crossing) return [];
  const column = dialect.identifier(name);
  const to = dialect.timestamp(crossing.to);
  return [
    crossing.from === undefined
      ? fragment`${column} <= ${to}`
      : fragment`${column} BETWEEN ${dialect.timestamp(crossing.from)} AND ${to}`,
  ];
}

export function crossings(dialect: Dialect, { clock, retained }: Pending): Sql[] {
  return [...crossed(dialect, "expiration_ts", clock), ...crossed(dialect, "ts", retained)];
}

export const REASONS = ["expiry", "retention", "links"] as const;

/**
 * Rows of a table and a reason to recompute it: a cut-off has passed over a record, or it `follows` changed links
 * and has any record at all. It reads only the times. Absent when there is nothing to look for.
 */
export function selectAffectedTables(
  dialect: Dialect,
  tables: readonly { type: DocumentType; pending: Pending; follows: boolean }[],
): Statement | undefined {
  const selects = tables.flatMap(({ type, pending, follows }) => {
    const conditions = {
      expiry: crossed(dialect, "expiration_ts", pending.clock),
      retention: crossed(dialect, "ts", pending.retained),
      links: follows ? [fragment`TRUE`] : [],
    };
    return REASONS.flatMap((reason) =>
      conditions[reason].map(
        (condition) => sqlTemplate(dialect)`
          SELECT DISTINCT ${dialect.string(type.table)} AS "name", ${dialect.string(reason)} AS "reason"
          FROM ${memoryTable(type)} WHERE ${condition}`,
      ),
    );
  });
  return selects.length > 0
    ? { step: "find_affected_tables", sql: joined(selects, "\nUNION ALL ") }
    : undefined;
}

/** The families of the ids that the query `touched` gives. Their members compete for the same rows. */
function ofFamilies(dialect: Dialect, type: DocumentType, touched: Sql, tableOf = memoryTable): Scope {
  const sql = sqlTemplate(dialect);
  const inFamily = sql`"user_point_id" IN (SELECT "user_point_id" FROM family)`;
  return {
    ctes: [
      ...familyOf(dialect, touched),
      { name: "family_links", sql: sql`SELECT * FROM ${LINKS} WHERE ${inFamily}` },
      ...inputsOf(type).map((input) => ({
        name: `records_${input.table}`,
        sql: sql`SELECT * FROM ${tableOf(input)} WHERE ${inFamily}`,
      })),
    ],
    sources: { records: ({ table }) => fragment`records_${bare(table)}`, links: fragment`family_links` },
    shown: fragment`c.${inFamily}`,
  };
}

function pendingIds(dialect: Dialect, type: DocumentType, pending: Pending, tableOf = memoryTable): Sql {
  const sql = sqlTemplate(dialect);
  const isNew = sql`"batch" > ${pending.settled}`;
  const touched = inputsOf(type).map((input) => {
    const condition =
      input === type
        ? joined([isNew, ...crossings(dialect, pending)], " OR ")
        : sql`${isNew} AND "op" = 'DELETE'`;
    return sql`SELECT "user_point_id" FROM ${tableOf(input)} WHERE ${condition}`;
  });
  return joined([...touched, sql`SELECT "user_point_id" FROM ${LINKS} WHERE ${isNew}`], "\nUNION ALL ");
}

/** The families in which anyone has something pending. */
export function byUserPoint(
  dialect: Dialect,
  type: DocumentType,
  pending: Pending,
  tableOf = memoryTable,
): Scope {
  return ofFamilies(dialect, type, pendingIds(dialect, type, pending, tableOf), tableOf);
}

/** A part of those families, or of all of them without `pending`. A family may be in several parts. */
export function inPart(
  dialect: Dialect,
  type: DocumentType,
  pending: Pending | undefined,
  part: Part,
): Scope {
  const sql = sqlTemplate(dialect);
  const everyone = [...inputsOf(type).map(memoryTable), LINKS, stateTable(type)].map(
    (table) => sql`SELECT "user_point_id" FROM ${table}`,
  );
  const ids = pending ? pendingIds(dialect, type, pending) : joined(everyone, "\nUNION ALL ");
  return ofFamilies(dialect, type, sql`SELECT * FROM (${ids}) AS ids WHERE ${part(sql`"user_point_id"`)}`);
}
