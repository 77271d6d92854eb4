// Proves on throw-away tables that BigQuery writes to past partitions, and reads only those that are named.

import { fragment, type Sql } from "../../base/sql.js";
import { toMicros } from "../../base/time.js";
import { type Meter, openProbes } from "../../connectors/warehouse/bigquery/probes.js";
import type { BigQuerySettings } from "../../connectors/warehouse/bigquery/settings.js";
import { dropTable } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { inDays } from "../../tables/memory/days.js";
import { type Checklist, failed, passed, skipped } from "./checklist.js";
import { AS_OPERATOR } from "./replication.js";
import type { Outcome } from "./report.js";

export const PARTITION_CHECKS = ["state's partitions", "memory's partitions"] as const;

const DAY = fragment`TIMESTAMP '2020-01-02 00:00:00+00'`;
const NEXT_DAY = fragment`TIMESTAMP '2020-01-03 00:00:00+00'`;
// The next day holds this much payload, which each statement refers to. One that processes less has not read it.
const BALLAST_BYTES = 100_000;
const COLUMNS = fragment`(id INT64, ts TIMESTAMP, payload STRING)`;
const EXPIRY = fragment`OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 1 DAY))`;
const ROWS = fragment`SELECT 1 AS id, ${DAY} AS ts, 'old' AS payload UNION ALL SELECT 2, ${NEXT_DAY}, REPEAT('x', ${BALLAST_BYTES})`;

// The first day and an empty one, since the merge's filters are ranges joined by OR.
const RANGES = [2, 5].map((day) => ({
  from: toMicros(Date.UTC(2020, 0, day)),
  until: toMicros(Date.UTC(2020, 0, day + 1)),
}));

type Filter = (column: Sql) => Sql;

interface Trial {
  readonly setUp: readonly Sql[];
  /** Statements that leave out the second day. The last is a query, which must give `rows`. */
  readonly pruned: readonly Sql[];
  readonly rows: readonly string[][];
}

/** As the merge changes a base, and as a query reads it through its view. */
function stateTrial(table: Sql, filter: Filter): Trial {
  const overlaid = fragment`SELECT b.* FROM (SELECT * FROM ${table} UNION ALL SELECT 4, ${NEXT_DAY}, '') AS b
LEFT JOIN (SELECT 2 AS id, ${DAY} AS deleted_ts) AS o ON o.id = b.id WHERE o.deleted_ts IS NULL OR b.ts > o.deleted_ts`;
  return {
    setUp: memoryTrial(table, filter).setUp,
    pruned: [
      fragment`MERGE INTO ${table} AS t USING (SELECT 1 AS id, ${DAY} AS ts UNION ALL SELECT 3, ${DAY}) AS s
ON t.id = s.id AND ${filter(fragment`t.ts`)}
WHEN MATCHED AND t.payload = 'old' THEN UPDATE SET payload = 'changed'
WHEN NOT MATCHED THEN INSERT (id, ts, payload) VALUES (s.id, s.ts, 'new')`,
      fragment`SELECT id, payload FROM (${overlaid}) WHERE ${filter(fragment`ts`)} ORDER BY id`,
    ],
    rows: [
      ["1", "changed"],
      ["3", "new"],
    ],
  };
}

function memoryTrial(table: Sql, filter: Filter): Trial {
  return {
    setUp: [
      fragment`CREATE TABLE ${table} ${COLUMNS} PARTITION BY DATE(ts) ${EXPIRY}`,
      fragment`INSERT INTO ${table} (id, ts, payload) ${ROWS}`,
    ],
    pruned: [fragment`SELECT id, payload FROM ${table} WHERE ${filter(fragment`ts`)} ORDER BY id`],
    rows: [["1", "old"]],
  };
}

async function tryOut(warehouse: Warehouse, meter: Meter, { setUp, pruned, rows }: Trial): Promise<Outcome> {
  const step = "doctor";
  for (const sql of setUp) await warehouse.execute({ step, sql });
  const processed: number[] = [];
  for (const sql of pruned) processed.push(await meter({ step, sql }));
  const found = JSON.stringify(await queryRows(warehouse, { step, sql: pruned.at(-1) ?? "" }));
  if (found !== JSON.stringify(rows)) {
    return failed(
      `the partition of 2020-01-02 should hold ${JSON.stringify(rows)}, and holds ${found.slice(0, 200)}`,
      'remove the datasets\' default partition expiration, with "bq update --default_partition_expiration 0"',
    );
  }
  const most = Math.max(...processed);
  if (Number.isNaN(most))
    return skipped(
      "BigQuery didn't say how many bytes it processed",
      "compare a quiet day's bytes_billed with the table's size",
    );
  if (most < BALLAST_BYTES)
    return passed(`a statement for one past day processed ${most} bytes at most, of over ${BALLAST_BYTES}`);
  return failed(
    `a ${pruned[processed.indexOf(most)]?.split(" ")[0]} for one day processed ${most} bytes, so it read the other day too, and merges would cost more than they should`,
    "set bigquery.max_bytes_billed to bound the cost, and report it as a bug",
  );
}

/** `name` is unique to this run. */
export function checkPartitions(
  list: Checklist,
  runtime: Runtime,
  settings: BigQuerySettings,
  name: string,
): Promise<void> {
  const context = {
    logger: runtime.logger,
    statementTimeoutSeconds: runtime.config.merge.statement_timeout_seconds,
  };
  const { meter } = openProbes(settings, context);
  const advice = {
    fix: "the merge sends such statements too: report it as a bug, and don't activate",
    right: AS_OPERATOR,
  };
  return withWarehouse(runtime, async (warehouse) => {
    const filter: Filter = (column) => inDays(warehouse.dialect, column, RANGES);
    const [state, memory] = PARTITION_CHECKS;
    for (const [check, suffix, trial] of [
      [state, "state", stateTrial],
      [memory, "memory", memoryTrial],
    ] as const) {
      const own = `${name}_${suffix}`;
      const table = warehouse.dialect.table({ area: "internal", name: own });
      await list.run(check, advice, () => tryOut(warehouse, meter, trial(table, filter)));
      await list.cleanUp(`${table}, or let it expire tomorrow`, async () => {
        if ((await warehouse.listTables("internal")).includes(own))
          await warehouse.execute(dropTable(warehouse.dialect, { area: "internal", name: own }));
      });
    }
  });
}
