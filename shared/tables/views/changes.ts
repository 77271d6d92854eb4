// `martsync_changes`. Its rows go in after state has changed and before the watermarks rise. So a reader who
// finds one finds the change too, and what a crash leaves unnamed is named by the next merge.

import * as z from "zod";
import { joined, type Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import type { Dialect, TableDefinition } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { LINKS, standings } from "../families/links.js";
import { historyTable, POSSIBLE_HISTORY } from "../history/tables.js";
import { inDays } from "../memory/days.js";
import { selectNewIds } from "../memory/new-ids.js";
import { inputsOf, isKeptByDay, memoryTable } from "../memory/tables.js";
import { type Change, Checkpoint, type Checkpoints } from "../run/checkpoints.js";
import { ownedNames } from "../run/public-names.js";
import type { Run } from "../run/run.js";
import type { Applied } from "../state/recompute.js";
import { crossings } from "../state/scope.js";
import { stateTable } from "../state/tables.js";

export const CHANGES: TableDefinition = {
  area: "public",
  name: "martsync_changes",
  columns: [
    { name: "table_name", type: "string" },
    { name: "user_point_id", type: "string" },
    { name: "merged_at", type: "timestamp" },
  ],
  partitionBy: "merged_at",
};

const KEPT_DAYS = 30;
/** It lists the days that have rows, so that no statement is needed to learn that none is due. */
const FEED = new Checkpoint("changes", z.object({ days: z.array(z.int()).default([]) }).prefault({}));

type Touched = Omit<Applied, "recomputed">;

/** Queries for the ids that have a new record, or one that a cut-off has passed over. */
function idsOfRecords(dialect: Dialect, { type, pending, aged, days }: Touched): Sql[] {
  const sql = sqlTemplate(dialect);
  const idsIn = (input: DocumentType, conditions: readonly Sql[]): Sql => sql`
    SELECT "user_point_id" FROM ${memoryTable(input)}
    WHERE (${joined(conditions, " OR ")}) AND ${days ? inDays(dialect, sql`"day"`, days) : "TRUE"}`;
  if (days?.length === 0) return [];
  if (!pending) return inputsOf(type).map((input) => idsIn(input, ["TRUE"]));
  const added = inputsOf(type).map((input) =>
    isKeptByDay(input)
      ? idsIn(input, [sql`"batch" > ${pending.settled}`])
      : selectNewIds(dialect, input, pending.settled),
  );
  return aged ? [...added, idsIn(type, crossings(dialect, pending))] : added;
}

/** Queries for the ids whose rows, or whose survivor's, may have changed. */
function touchedIds({ dialect }: Run, touched: Touched): Sql[] {
  const sql = sqlTemplate(dialect);
  const { pending } = touched;
  const isNew = pending ? sql`"batch" > ${pending.settled}` : "TRUE";
  return [...idsOfRecords(dialect, touched), sql`SELECT "user_point_id" FROM ${LINKS} WHERE ${isNew}`];
}

/** One merge's additions to the table. */
export class ChangeFeed {
  private days: number[];

  constructor(private readonly run: Run) {
    this.days = run.checkpoints.get(FEED).days;
  }

  /** To save afterwards. */
  get done(): Change {
    return FEED.update({ days: this.days });
  }

  /** Call before every row of a table is recomputed. It names those of whom memory knows nothing, and whose rows will go. */
  async nameStrays(type: DocumentType): Promise<void> {
    const sql = sqlTemplate(this.run.dialect);
    await this.insert(sql`
      SELECT DISTINCT ${this.run.dialect.string(type.table)} AS "table_name", "user_point_id" FROM ${stateTable(type)}
      WHERE "user_point_id" NOT IN (
        ${joined(touchedIds(this.run, { type, pending: undefined, aged: false }), "\nUNION ALL ")}
      )`);
  }

  async name(tables: readonly Applied[]): Promise<void> {
    const applied = tables.filter(({ recomputed }) => recomputed);
    if (applied.length === 0) return;
    const { dialect } = this.run;
    const sql = sqlTemplate(dialect);
    const touched = applied.map(
      (table) => sql`
        SELECT ${dialect.string(table.type.table)} AS "table_name", "user_point_id" FROM (
          SELECT DISTINCT "user_point_id" FROM (
            ${joined(touchedIds(this.run, table), "\nUNION ALL ")}
          ) AS ids
        ) AS once`,
    );
    await this.insert(sql`
      SELECT DISTINCT t."table_name",
        CASE WHEN side."own" THEN t."user_point_id" ELSE COALESCE(s."survivor_id", t."user_point_id") END AS "user_point_id"
      FROM (
        ${joined(touched, "\nUNION ALL ")}
      ) AS t
      LEFT JOIN ${standings(dialect)} AS s ON s."user_point_id" = t."user_point_id"
      CROSS JOIN (SELECT TRUE AS "own" UNION ALL SELECT FALSE) AS side`);
  }

  /** Drops whole days, which BigQuery doesn't bill. */
  async dropOld(): Promise<void> {
    const { run } = this;
    // By the real time too, so that a mistyped --now destroys nothing.
    const first = Math.floor(Math.min(run.now, run.runtime.wallClock()) / DAY_MS) - KEPT_DAYS;
    if (this.days.every((day) => day >= first)) return;
    const before = run.dialect.timestamp(toMicros(first * DAY_MS));
    const sql = sqlTemplate(run.dialect)`DELETE FROM ${CHANGES} WHERE "merged_at" < ${before}`;
    await run.execute({ step: "drop_old_changes", sql });
    this.days = this.days.filter((day) => day >= first);
  }

  /** Under this run's clock and not its round's, so that a resumed merge adds no rows behind a reader. */
  private async insert(rows: Sql): Promise<void> {
    const { dialect, now } = this.run;
    const statement: Statement = {
      step: "name_changes",
      sql: sqlTemplate(dialect)`
        INSERT INTO ${CHANGES} ("table_name", "user_point_id", "merged_at")
        SELECT "table_name", "user_point_id", ${dialect.timestamp(toMicros(now))} FROM (
          ${rows}
        ) AS named`,
    };
    await this.run.execute(statement);
    this.days = [...new Set([...this.days, Math.floor(now / DAY_MS)])];
  }
}

/** The history tables and the change feed, where they are martsync's. Those that are no longer kept up count too. */
export function ownedTables(checkpoints: Checkpoints): TableDefinition[] {
  return [...POSSIBLE_HISTORY.map(historyTable), CHANGES].filter(({ name }) =>
    ownedNames(checkpoints).includes(name),
  );
}
