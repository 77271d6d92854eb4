// Which rows of a state or history table one statement recomputes, and from which records.
import { bare, type Sql } from "../../base/sql.js";
import type { Cte, Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { DayRange } from "../memory/days.js";
import { inputsOf, memoryTable } from "../memory/tables.js";
import type { Part } from "../run/in-parts.js";
import { familiesOf, LINKS } from "./links.js";

/** What the rules are applied to. Each is a table, or the name of an earlier query. */
export interface Sources {
  /** A type's records. Those that compete for a row or delete it must be all there, or all absent. */
  records(type: DocumentType): Sql | TableRef;
  readonly links: Sql | TableRef;
  /** Whether the records are only those that a day's news concerns. */
  readonly areFew?: boolean;
}

export const WHOLE_MEMORY: Sources = { records: memoryTable, links: LINKS };

export interface Scope {
  /** Define the names that the rest uses. */
  readonly ctes: readonly Cte[];
  readonly sources: Sources;
  /** A condition on the table under the alias `c`, for the rows that the sources decide. */
  readonly decided: Sql;
  /** The partitions that those rows lie in, and their replacements. */
  readonly days?: readonly DayRange[];
}

export const EVERY_ROW: Scope = { ctes: [], sources: WHOLE_MEMORY, decided: "TRUE" };

/** Whole families, whose members compete for the same rows. */
export interface Families {
  /** A query for each member's `user_point_id`. */
  readonly members: Sql;
  /** At least their rows of `links`. */
  readonly links: TableRef;
}

export function recordsName({ table }: DocumentType): Sql {
  return bare(`records_${table}`);
}

export function byFamily(dialect: Dialect, type: DocumentType, { members, links }: Families): Scope {
  const sql = sqlTemplate(dialect);
  const isMember = sql`"user_point_id" IN (SELECT "user_point_id" FROM family)`;
  const records = inputsOf(type).map((input) => ({
    name: recordsName(input),
    sql: sql`SELECT * FROM ${memoryTable(input)} WHERE ${isMember}`,
  }));
  // A link's row is made from the links alone.
  const own = { name: "family_links", sql: sql`SELECT * FROM ${links} WHERE ${isMember}` };
  return {
    ctes: [{ name: "family", sql: members }, ...(records.length > 0 ? records : [own])],
    sources: { records: recordsName, links: records.length > 0 ? links : bare(own.name), areFew: true },
    decided: sql`c.${isMember}`,
  };
}

/** The families of a part of the ids that the query `ids` gives. A family may be in several parts. */
export function partOfFamilies(dialect: Dialect, ids: Sql, part: Part): Families {
  const sql = sqlTemplate(dialect);
  const some = sql`SELECT * FROM (${ids}) AS ids WHERE ${part(sql`"user_point_id"`)}`;
  return { members: familiesOf(dialect, some), links: LINKS };
}
