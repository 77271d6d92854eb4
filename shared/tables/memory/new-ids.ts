// Types that are kept by day aren't listed: their new records lie in a few partitions of memory.
import type { Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { normalizedRecords } from "./statements.js";
import { NEW_IDS } from "./tables.js";

/** It must run before the same records go into memory, so that the list never lacks any. */
export function listNewIds(dialect: Dialect, type: DocumentType, log: Sql, batch: number): Statement {
  return {
    step: `list_new_${type.table}`,
    sql: sqlTemplate(dialect)`
      INSERT INTO ${NEW_IDS} ("table_name", "user_point_id", "batch")
      SELECT DISTINCT ${dialect.string(type.table)} AS "table_name", "user_point_id", CAST(${batch} AS BIGINT) AS "batch"
      FROM (${normalizedRecords(dialect, type, log)}) AS r`,
  };
}

/** A query for the ids that have records of this type in a batch after `settled`. */
export function selectNewIds(dialect: Dialect, { table }: DocumentType, settled: number): Sql {
  return sqlTemplate(dialect)`
    SELECT "user_point_id" FROM ${NEW_IDS} WHERE "batch" > ${settled} AND "table_name" = ${dialect.string(table)}`;
}

export function clearNewIds(dialect: Dialect): Statement {
  return { step: "clear_new_ids", sql: sqlTemplate(dialect)`DELETE FROM ${NEW_IDS} WHERE TRUE` };
}
