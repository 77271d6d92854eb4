// A file of tracking calls mixes the sources, and a sample would miss a small one. So the event load asks its batch.
import { append } from "../../base/lists.js";
import { HOUR_MS, toMicros } from "../../base/time.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { LogFile } from "../../lake/layout.js";
import { folderStart } from "../../lake/reconcile-runs.js";
import { endsTheRun } from "../run/leased-warehouse.js";
import type { Run } from "../run/run.js";
import { recordSources } from "./arrivals.js";
import { arrivalOf } from "./recent-files.js";
import type { Period } from "./silence.js";

/** `batch` holds the calls of the new `files`. A failure only warns. */
export async function noteSources(run: Run, batch: TableRef, files: readonly LogFile[]): Promise<void> {
  const { dialect, warehouse, runtime } = run;
  // A full load reads the old files too, whose calls must keep their times.
  const from = run.options.full
    ? 0
    : files.reduce((first, { folder }) => Math.min(first, folderStart(folder)), Infinity);
  const until = files.reduce((last, file) => Math.max(last, arrivalOf(file)), 0);
  const sql = sqlTemplate(dialect);
  // A call from a backfill says that it was received long before its file came.
  const select = sql`
    SELECT "write_key_id", MIN("micros") AS "first_micros", MAX("micros") AS "last_micros"
    FROM (
      SELECT b."write_key_id", GREATEST(${dialect.epochMicros(sql`b."received_at"`)}, ${toMicros(from)}) AS "micros"
      FROM ${batch} AS b
    ) AS d
    GROUP BY "write_key_id", FLOOR("micros" / ${toMicros(HOUR_MS)})`;
  const millis = (micros: unknown): number => Math.min(Math.floor(Number(micros) / 1000), until + HOUR_MS);
  try {
    const periods = new Map<string, Period[]>();
    for (const [source, first, last] of await queryRows(warehouse, {
      step: "read_source_hours",
      sql: select,
    }))
      append(periods, String(source), [millis(first), millis(last)]);
    await recordSources(runtime.lake, periods, until);
  } catch (err) {
    if (endsTheRun(err) || run.options.signal?.aborted) throw err;
    runtime.logger.warn({ event: "watch_failed", err }, "the sources' arrivals were not recorded");
  }
}
