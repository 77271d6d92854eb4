import { joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { asMemoryRows, normalizedRecords } from "./statements.js";
import { KEY_INDEX, memoryTable } from "./tables.js";

function entriesOf(dialect: Dialect, memoryRows: Sql): Sql {
  const sql = sqlTemplate(dialect);
  return sql`
    SELECT "key_hash", ${dialect.hash64(sql`"user_point_id"`)} AS "user_hash", "day", MAX("batch") AS "batch"
    FROM (
      ${memoryRows}
    ) AS m
    GROUP BY "key_hash", "user_point_id", "day"`;
}

/** It must run before the same records go into memory, so that the index never lacks any. */
export function indexRecords(dialect: Dialect, type: DocumentType, log: Sql, batch: number): Statement {
  return {
    step: `index_${type.table}`,
    sql: sqlTemplate(dialect)`
      INSERT INTO ${KEY_INDEX} ("key_hash", "user_hash", "day", "batch")
      ${entriesOf(dialect, asMemoryRows(dialect, type, normalizedRecords(dialect, type, log), batch))}`,
  };
}

/** How many rows the index has, and how many are not repeats. */
export function countIndex(dialect: Dialect): Statement {
  return {
    step: "count_key_index",
    sql: sqlTemplate(dialect)`
      SELECT COALESCE(SUM("repeats"), 0) AS "all_rows", COUNT(*) AS "needed_rows"
      FROM (SELECT COUNT(*) AS "repeats" FROM ${KEY_INDEX} GROUP BY "key_hash", "user_hash", "day") AS entries`,
  };
}

/** Makes it anew from these types' memory. */
export function rebuildIndex(dialect: Dialect, types: readonly DocumentType[]): Statement {
  const rows = types.map(
    (type) =>
      sqlTemplate(dialect)`SELECT "key_hash", "user_point_id", "day", "batch" FROM ${memoryTable(type)}`,
  );
  return {
    step: "fold_key_index",
    sql: dialect.replaceTable(KEY_INDEX, entriesOf(dialect, joined(rows, "\nUNION ALL "))),
  };
}
