import type { Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { isKeptByDay, NEW_IDS } from "./tables.js";

/** `rows` is a query with memory's columns. List records before they go into memory, so that the list never lacks any. */
export function listNewIds(dialect: Dialect, type: DocumentType, rows: Sql): Statement {
  const sql = sqlTemplate(dialect);
  const columns = sql`"user_point_id", "batch"${isKeptByDay(type) ? sql`, "key_hash", "day"` : ""}`;
  return {
    step: `list_new_${type.table}`,
    sql: sql`
      INSERT INTO ${NEW_IDS} ("table_name", ${columns})
      SELECT DISTINCT ${dialect.string(type.table)} AS "table_name", ${columns}
      FROM (
        ${rows}
      ) AS m`,
  };
}

export function clearNewIds(dialect: Dialect): Statement {
  return { step: "clear_new_ids", sql: sqlTemplate(dialect)`DELETE FROM ${NEW_IDS} WHERE TRUE` };
}
