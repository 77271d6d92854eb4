// A user point's merge or DELETE touches its activities and events in nearly every partition, and a warehouse bills
// each partition that it rewrites. So those rows stay as they are, and the view applies the change as it reads them.
import type { Sql } from "../../base/sql.js";
import { columnList } from "../../connectors/warehouse/columns.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { familyMembers } from "../families/links.js";
import { USER_POINT } from "../memory/tables.js";
import { baseTables, overlayTable } from "./tables.js";

/** The query of a type's view. A filter on `ts` passes through it to the base. */
export function selectOverlaid(dialect: Dialect, type: DocumentType): Sql {
  const sql = sqlTemplate(dialect);
  const columns = [...type.state, ...dialect.extraStateColumns];
  const bases = baseTables(dialect, type).map(
    (base) => sql`SELECT ${columnList(dialect, undefined, columns)} FROM ${base}`,
  );
  return sql`
    SELECT COALESCE(o."survivor_id", b."user_point_id") AS "user_point_id", ${columnList(dialect, "b", columns.slice(1))}
    FROM (
      ${unionAll(bases)}
    ) AS b
    LEFT JOIN ${overlayTable(type)} AS o ON o."user_point_id" = b."user_point_id"
    WHERE o."family_deleted_ts" IS NULL OR b."ts" > o."family_deleted_ts"`;
}

/** Run it after the base has changed: two ids that it joins could otherwise show one key twice. */
export function syncOverlay(dialect: Dialect, type: DocumentType): Statement {
  const table = overlayTable(type);
  const wanted = sqlTemplate(dialect)`
    SELECT ${columnList(dialect, undefined, table.columns)} FROM ${familyMembers(dialect)} AS s
    WHERE "user_point_id" <> "survivor_id" OR "family_deleted_ts" IS NOT NULL`;
  return {
    step: `overlay_${type.table}`,
    sql: dialect.syncRows({
      table,
      key: [USER_POINT],
      ctes: [{ name: "wanted", sql: wanted }],
      decided: "TRUE",
    }),
  };
}
