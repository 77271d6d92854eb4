import type { Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { KEY_INDEX, memoryTable, NEW_IDS } from "./tables.js";

function entriesOf(dialect: Dialect, tables: readonly TableRef[]): Sql {
  const sql = sqlTemplate(dialect);
  const rows = tables.map((table) => sql`SELECT "key_hash", "user_point_id", "day" FROM ${table}`);
  return sql`
    SELECT DISTINCT "key_hash", ${dialect.hash64(sql`"user_point_id"`)} AS "user_hash", "day"
    FROM (
      ${unionAll(rows)}
    ) AS m
    WHERE "key_hash" IS NOT NULL`;
}

/** A query for the index, with the keys that are still only among the new ids. */
export function everyKey(dialect: Dialect): Sql {
  return unionAll([
    sqlTemplate(dialect)`SELECT "key_hash", "user_hash", "day" FROM ${KEY_INDEX}`,
    entriesOf(dialect, [NEW_IDS]),
  ]);
}

/** It must run before the new ids are cleared. */
export function indexNewKeys(dialect: Dialect): Statement {
  return { step: "index_new_keys", sql: dialect.addRows(KEY_INDEX, entriesOf(dialect, [NEW_IDS])) };
}

/** Makes it anew from these types' memory. */
export function rebuildIndex(dialect: Dialect, types: readonly DocumentType[]): Statement {
  const entries = entriesOf(dialect, types.map(memoryTable));
  return { step: "fold_key_index", sql: dialect.replaceTable(KEY_INDEX, entries) };
}
