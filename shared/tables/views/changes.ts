// `martsync_changes`. Its rows go in after state has changed and before the watermarks rise. So a reader who
// finds one finds the change too, and what a crash leaves unnamed is named by the next merge.

import * as z from "zod";
import { DAY_MS, toMicros } from "../../base/time.js";
import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { familyMembers, itselfAnd, LINKS } from "../families/links.js";
import { type News, touchedIds } from "../families/news.js";
import { historyTable, POSSIBLE_HISTORY } from "../history/tables.js";
import { MERGE, NEW_TABLE } from "../memory/checkpoints.js";
import { inputsOf, memoryTable, NEW_IDS } from "../memory/tables.js";
import { type Change, Checkpoint, type Checkpoints } from "../run/checkpoints.js";
import { ownedNames } from "../run/public-names.js";
import type { Run } from "../run/run.js";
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
const FEED = new Checkpoint(
  "changes",
  z
    .object({
      /** The days that have rows, so that no statement is needed to learn that none is due. */
      days: z.array(z.int()).default([]),
      /** No row has a later `merged_at`. */
      latest: z.number().optional(),
    })
    .prefault({}),
);

/** One merge's additions to the table. They go in by one statement, under a time that no earlier row has reached. */
export class ChangeFeed {
  private hasTime = false;

  constructor(private readonly run: Run) {}

  /** The latest time in a table that an earlier format filled. */
  static async adopt(run: Run): Promise<void> {
    const { dialect, warehouse } = run;
    const sql = sqlTemplate(dialect);
    const select = sql`SELECT ${dialect.epochMicros(sql`MAX("merged_at")`)} AS "micros" FROM ${CHANGES}`;
    const [micros] = (await queryRows(warehouse, { step: "read_latest_change", sql: select })).flat();
    if (micros) await run.save(FEED.update({ latest: Math.ceil(Number(micros) / 1000) }));
  }

  /** To save before `name`. The time is the clock's, unless a reader may have got that far already. */
  reserveTime(): Change {
    this.hasTime = true;
    const { days, latest = -Infinity } = this.run.checkpoints.get(FEED);
    const time = Math.max(this.run.now, latest + 1);
    return FEED.set({ latest: time, days: [...new Set([...days, Math.floor(time / DAY_MS)])] });
  }

  /** Call before every row of a table is recomputed. It lists those of whom memory knows nothing, and whose rows will go. */
  async listStrays(type: DocumentType): Promise<void> {
    const { dialect, checkpoints } = this.run;
    const sql = sqlTemplate(dialect);
    const known = [...inputsOf(type).map(memoryTable), LINKS].map(
      (table) => sql`SELECT "user_point_id" FROM ${table}`,
    );
    await this.run.execute({
      step: `list_strays_${type.table}`,
      sql: sql`
        INSERT INTO ${NEW_IDS} ("table_name", "user_point_id", "batch")
        SELECT DISTINCT ${dialect.string(type.table)} AS "table_name", "user_point_id", ${checkpoints.get(MERGE).batch} AS "batch"
        FROM ${stateTable(type)}
        WHERE "user_point_id" NOT IN (
          ${unionAll(known)}
        )`,
    });
  }

  /** Names the ids that had `news`, and every id of the types that were recomputed `whole`, each with its survivor. */
  async name(news: readonly News[], whole: readonly DocumentType[]): Promise<void> {
    if (news.length + whole.length === 0) return;
    const { run } = this;
    // A resumed run keeps the time of the one before it only for the very rows that that one has added.
    if (!this.hasTime && !run.round.hasEnded(this.naming(news, whole))) await run.save(this.reserveTime());
    await run.execute(this.naming(news, whole));
  }

  private naming(news: readonly News[], whole: readonly DocumentType[]): Statement {
    const { dialect, checkpoints } = this.run;
    const sql = sqlTemplate(dialect);
    const touched = [
      touchedIds(dialect, [
        // A version that only history keeps may expire too, and state doesn't change for that.
        ...news.map((one) => ({
          ...one,
          crossed: one.crossed.filter(({ table }) => table.name === memoryTable(one.type).name),
        })),
        ...whole.map((type) => ({ type, settled: NEW_TABLE, hasRecords: true, hasLinks: true, crossed: [] })),
      ]),
      ...whole.flatMap((type) =>
        inputsOf(type).map(
          (input) =>
            sql`SELECT DISTINCT ${dialect.string(type.table)}, "user_point_id" FROM ${memoryTable(input)}`,
        ),
      ),
    ];
    return {
      step: "name_changes",
      sql: sql`
        INSERT INTO ${CHANGES} ("table_name", "user_point_id", "merged_at")
        SELECT DISTINCT t."table_name", COALESCE(s."survivor_id", t."user_point_id") AS "user_point_id",
          ${dialect.timestamp(toMicros(checkpoints.get(FEED).latest ?? this.run.now))} AS "merged_at"
        FROM (
          ${unionAll(touched)}
        ) AS t
        ${itselfAnd(dialect, familyMembers(dialect), "s", "user_point_id", sql`t."user_point_id"`)}`,
    };
  }

  /** Drops whole days, which BigQuery doesn't bill. */
  async dropOld(): Promise<Change[]> {
    const { run } = this;
    const { days } = run.checkpoints.get(FEED);
    // By the real time too, so that a mistyped --now destroys nothing.
    const first = Math.floor(Math.min(run.now, run.runtime.wallClock()) / DAY_MS) - KEPT_DAYS;
    if (days.every((day) => day >= first)) return [];
    const before = run.dialect.timestamp(toMicros(first * DAY_MS));
    const sql = sqlTemplate(run.dialect)`DELETE FROM ${CHANGES} WHERE "merged_at" < ${before}`;
    await run.execute({ step: "drop_old_changes", sql });
    return [FEED.update({ days: days.filter((day) => day >= first) })];
  }
}

/** The history tables and the change feed, where they are martsync's. Those that are no longer kept up count too. */
export function ownedTables(checkpoints: Checkpoints): TableDefinition[] {
  return [...POSSIBLE_HISTORY.map(historyTable), CHANGES].filter(({ name }) =>
    ownedNames(checkpoints).includes(name),
  );
}
