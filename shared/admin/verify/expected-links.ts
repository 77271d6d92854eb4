// Follows the links by a table of jumps, 1, 2, 4… links long. It shares no query with the merge.
import { bare, joined, type Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Run } from "../../tables/run/run.js";

export interface Sources {
  /** A copy of a type's whole log, as narrow records. */
  readonly log: (type: DocumentType) => TableRef;
  /** Each merged-away id's link: `user_point_id`, `parent_id`, `ts`. */
  readonly links: TableRef;
  /**
   * Each merged-away id with its survivor, and with every id on the way that has DELETEs, and the latest link
   * between the two: `user_point_id`, `ancestor_id`, `since_ts`.
   */
  readonly walks: TableRef;
}

/** A query for a type's DELETEs, without the clean-up after merges. */
export function countedDeletes(dialect: Dialect, type: DocumentType, { log, links }: Sources): Sql {
  const sql = sqlTemplate(dialect);
  if (type !== userPoint) return sql`SELECT * FROM ${log(type)} WHERE "op" = 'DELETE'`;
  const micros = (alias: string): Sql => dialect.epochMicros(sql`${bare(alias)}."ts"`);
  return sql`
    SELECT r.* FROM ${log(type)} AS r LEFT JOIN ${links} AS l ON l."user_point_id" = r."user_point_id"
    WHERE r."op" = 'DELETE' AND (l."ts" IS NULL OR ${micros("l")} - ${micros("r")} > 3600000000)`;
}

/** Fills `jumps`, and returns the longest's length. Jumps longer than there are links go round a cycle. */
async function findJumps(run: Run, links: TableRef, jumps: TableRef, total: number): Promise<number> {
  const sql = sqlTemplate(run.dialect);
  const start = sql`
    SELECT "user_point_id", "parent_id" AS "ancestor_id", "ts" AS "since_ts", "user_point_id" AS "least_id", CAST(1 AS BIGINT) AS "span"
    FROM ${links}`;
  await run.execute({ step: "verify_start_jumps", sql: run.dialect.createWorkTable(jumps, start) });
  const double = (span: number): Sql => sql`
    INSERT INTO ${jumps} ("user_point_id", "ancestor_id", "since_ts", "least_id", "span")
    SELECT a."user_point_id", b."ancestor_id", GREATEST(a."since_ts", b."since_ts"), LEAST(a."least_id", b."least_id"), 2 * a."span"
    FROM ${jumps} AS a JOIN ${jumps} AS b ON b."user_point_id" = a."ancestor_id"
    WHERE a."span" = ${span} AND b."span" = ${span}`;
  let span = 1;
  while (span <= total && (await run.execute({ step: "verify_jump", sql: double(span) })) > 0) span *= 2;
  return span;
}

/** Goes down from each survivor and each id with DELETEs. Any distance is one sum of distinct jumps, so no pair comes twice. */
async function walkDown(run: Run, sources: Sources, jumps: TableRef, longest: number): Promise<void> {
  const { links, walks } = sources;
  const sql = sqlTemplate(run.dialect);
  const deleters = run.runtime.selection.logged.map(
    (type) => sql`SELECT "user_point_id" FROM (${countedDeletes(run.dialect, type, sources)}) AS d`,
  );
  const start = sql`
    SELECT DISTINCT l."parent_id" AS "user_point_id", l."parent_id" AS "ancestor_id", CASE WHEN FALSE THEN l."ts" END AS "since_ts"
    FROM ${links} AS l
    LEFT JOIN ${links} AS up ON up."user_point_id" = l."parent_id"
    LEFT JOIN (SELECT DISTINCT "user_point_id" FROM (${joined(deleters, "\nUNION ALL ")}) AS all_deletes) AS d
      ON d."user_point_id" = l."parent_id"
    WHERE up."user_point_id" IS NULL OR d."user_point_id" IS NOT NULL`;
  await run.execute({ step: "verify_start_walks", sql: run.dialect.createWorkTable(walks, start) });
  for (let span = longest; span >= 1; span /= 2) {
    const down = sql`
      INSERT INTO ${walks} ("user_point_id", "ancestor_id", "since_ts")
      SELECT j."user_point_id", w."ancestor_id", GREATEST(j."since_ts", COALESCE(w."since_ts", j."since_ts"))
      FROM ${walks} AS w JOIN ${jumps} AS j ON j."ancestor_id" = w."user_point_id"
      WHERE j."span" = ${span}`;
    await run.execute({ step: "verify_walk", sql: down });
  }
  await run.execute({ step: "verify_end_walks", sql: sql`DELETE FROM ${walks} WHERE "since_ts" IS NULL` });
}

/** Fills `links` and `walks` from the copies of the log. */
export async function findLinks(run: Run, sources: Sources): Promise<void> {
  const { links } = sources;
  const sql = sqlTemplate(run.dialect);
  const oldest = sql`
    SELECT "user_point_id", "parent_user_point_id" AS "parent_id", "ts" FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM ${sources.log(userPointParent)} AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS numbered WHERE "place" = 1`;
  await run.execute({ step: "verify_links", sql: run.dialect.createWorkTable(links, oldest) });
  const [counted] = await queryRows(run.warehouse, {
    step: "verify_count_links",
    sql: sql`SELECT COUNT(*) AS "total" FROM ${links}`,
  });
  const total = Math.max(1, Number(counted?.[0]));
  const jumps = run.workTable("verify_jumps");
  let longest = await findJumps(run, links, jumps, total);
  if (longest > total) {
    const cutCycles = sql`
      DELETE FROM ${links} WHERE "user_point_id" IN (
        SELECT b."least_id" FROM ${jumps} AS a JOIN ${jumps} AS b ON b."user_point_id" = a."ancestor_id"
        WHERE a."span" = ${longest} AND b."span" = ${longest}
      )`;
    await run.execute({ step: "verify_cut_cycles", sql: cutCycles });
    longest = await findJumps(run, links, jumps, total);
  }
  await walkDown(run, sources, jumps, longest);
}
