// What has happened to each type since its tables were last brought up to date.
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { constantRows, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { MERGE, NEW_TABLE } from "../memory/checkpoints.js";
import { inputsOf, isKeptByDay, NEW_IDS } from "../memory/tables.js";
import type { Crossing, Pending } from "../memory/watermarks.js";
import type { Run } from "../run/run.js";
import { familyMembers, LINKS } from "./links.js";

/** Which cut-offs have passed over a table's records. */
export interface Crossed {
  readonly table: TableRef;
  readonly clock?: Crossing;
  readonly retained?: Crossing;
}

export interface News {
  readonly type: DocumentType;
  /** The last batch that its tables reflect. */
  readonly settled: number;
  /** Whether its memory, or its owner's, has gained records since. */
  readonly hasRecords: boolean;
  /** Whether a family has changed since, and may have rows of this type. */
  readonly hasLinks: boolean;
  readonly crossed: readonly Crossed[];
}

export interface Question {
  readonly type: DocumentType;
  readonly pending: Pending;
  /** The tables that hold its records. */
  readonly records: readonly TableRef[];
}

export function isNews({ hasRecords, hasLinks, crossed }: News): boolean {
  return hasRecords || hasLinks || crossed.length > 0;
}

/** A condition on the rows whose column `name` a cut-off has passed over. */
export function passedOver(dialect: Dialect, name: string, crossing: Crossing | undefined): Sql[] {
  if (!crossing) return [];
  const [column, to] = [dialect.identifier(name), dialect.timestamp(crossing.to)];
  return [
    crossing.from === undefined
      ? fragment`${column} <= ${to}`
      : fragment`${column} BETWEEN ${dialect.timestamp(crossing.from)} AND ${to}`,
  ];
}

/** The last batch of the links, and of each type among the new ids. */
async function readBatches({ dialect, warehouse }: Run): Promise<Map<string, number>> {
  const sql = sqlTemplate(dialect)`
    SELECT "table_name", MAX("batch") AS "batch" FROM ${NEW_IDS} GROUP BY "table_name"
    UNION ALL SELECT ${dialect.string(LINKS.name)}, COALESCE(MAX("batch"), ${NEW_TABLE}) FROM ${LINKS}`;
  const rows = await queryRows(warehouse, { step: "read_batches", sql });
  return new Map(rows.map(([name, batch]) => [String(name), Number(batch)]));
}

type Counts = { rows: number; expired: number; aged: number };

/** By table: the rows that each cut-off has passed over, and `withRows` all of them. It reads only the times. */
async function countCrossings(
  { dialect, warehouse }: Run,
  tables: readonly (Crossed & { readonly withRows: boolean })[],
): Promise<Map<string, Counts>> {
  const sql = sqlTemplate(dialect);
  const count = ([condition]: readonly Sql[]): Sql =>
    condition ? sql`COUNT(CASE WHEN ${condition} THEN 1 END)` : sql`0`;
  const selects = tables.map(({ table, clock, retained, withRows }) => {
    const [expired, aged] = [
      passedOver(dialect, "expiration_ts", clock),
      passedOver(dialect, "ts", retained),
    ];
    // A condition lets the warehouse skip most of the table.
    return sql`
      SELECT ${dialect.string(table.name)} AS "name", COUNT(*) AS "all_rows",
        ${count(expired)} AS "expired",
        ${count(aged)} AS "aged"
      FROM ${table} WHERE ${withRows ? "TRUE" : joined([...expired, ...aged], " OR ")}`;
  });
  const found =
    selects.length > 0 ? await queryRows(warehouse, { step: "count_crossings", sql: unionAll(selects) }) : [];
  return new Map(
    found.map(([name, rows, expired, aged]) => [
      String(name),
      { rows: Number(rows), expired: Number(expired), aged: Number(aged) },
    ]),
  );
}

/** It asks the warehouse and not this run, so a run that takes up another's work comes to the same answer. */
export async function findNews(run: Run, questions: readonly Question[]): Promise<News[]> {
  const { batch } = run.checkpoints.get(MERGE);
  const batches = questions.some(({ pending }) => pending.settled < batch)
    ? await readBatches(run)
    : undefined;
  const isNewer = (name: string, { settled }: Pending): boolean =>
    (batches?.get(name) ?? NEW_TABLE) > settled;
  const counts = await countCrossings(
    run,
    questions
      .filter(({ pending }) => pending.clock || pending.retained || isNewer(LINKS.name, pending))
      .flatMap(({ pending, records }) =>
        records.map((table) => ({ ...pending, table, withRows: isNewer(LINKS.name, pending) })),
      ),
  );
  return questions.map(({ type, pending, records }) => ({
    type,
    settled: pending.settled,
    hasRecords: inputsOf(type).some(({ table }) => isNewer(table, pending)),
    // An overlay and a link's row follow the links whatever memory holds.
    hasLinks:
      isNewer(LINKS.name, pending) &&
      (isKeptByDay(type) || type === userPointParent || records.some(({ name }) => counts.get(name)?.rows)),
    crossed: records.flatMap((table) => {
      const { expired, aged } = counts.get(table.name) ?? {};
      const [clock, retained] = [expired ? pending.clock : undefined, aged ? pending.retained : undefined];
      return clock || retained ? { table, clock, retained } : [];
    }),
  }));
}

/** A query for the `user_point_id` of all that is news to each state table, under its `table_name`. */
export function touchedIds(dialect: Dialect, news: readonly News[]): Sql {
  const sql = sqlTemplate(dialect);
  const sources = news.flatMap(({ type, settled }) =>
    [...new Set([type, ...inputsOf(type)].map(({ table }) => table)), LINKS.name].map((source) => [
      dialect.string(type.table),
      dialect.string(source),
      sql`${settled}`,
    ]),
  );
  const oldest = Math.min(...news.map(({ settled }) => settled));
  const added = sql`
    SELECT t."table_name", n."user_point_id"
    FROM (
      SELECT "table_name" AS "source", "user_point_id", "batch" FROM ${NEW_IDS}
      UNION ALL
      SELECT ${dialect.string(LINKS.name)}, "user_point_id", "batch" FROM ${familyMembers(dialect)} AS l WHERE "batch" > ${oldest}
    ) AS n
    JOIN (
      ${constantRows(dialect, ["table_name", "source", "settled"], sources)}
    ) AS t ON t."source" = n."source"
    WHERE n."batch" > t."settled"`;
  const aged = news.flatMap(({ type, crossed }) =>
    crossed.map(({ table, clock, retained }) => {
      const conditions = [
        ...passedOver(dialect, "expiration_ts", clock),
        ...passedOver(dialect, "ts", retained),
      ];
      return sql`SELECT ${dialect.string(type.table)}, "user_point_id" FROM ${table} WHERE ${joined(conditions, " OR ")}`;
    }),
  );
  return unionAll([added, ...aged]);
}
