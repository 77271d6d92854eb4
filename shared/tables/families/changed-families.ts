// The families that have news, worked out once for all tables.

import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Run } from "../run/run.js";
import { familiesOf, LINKS } from "./links.js";
import { type News, touchedIds } from "./news.js";
import type { Families } from "./scope.js";

/** Stores them in work tables. Returns those of each type. */
export async function storeChangedFamilies(
  run: Run,
  news: readonly News[],
): Promise<(type: DocumentType) => Families> {
  const { dialect } = run;
  const sql = sqlTemplate(dialect);
  const [families, links] = [run.workTable("families"), run.workTable("family_links")];
  await run.execute({
    step: "find_changed_families",
    sql: dialect.createWorkTable(
      families,
      familiesOf(dialect, touchedIds(dialect, news), [{ name: "table_name" }]),
    ),
  });
  await run.execute({
    step: "find_family_links",
    sql: dialect.createWorkTable(
      links,
      sql`SELECT * FROM ${LINKS} WHERE "user_point_id" IN (SELECT "user_point_id" FROM ${families})`,
    ),
  });
  return ({ table }) => ({
    members: sql`SELECT "user_point_id" FROM ${families} WHERE "table_name" = ${dialect.string(table)}`,
    links,
  });
}
