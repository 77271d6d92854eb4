import type { Sql } from "../../../base/sql.js";
import type { RecordType } from "../../../model/documents/fields.js";
import { logTable } from "../dialect.js";
import type { Asker, LogSurvey } from "../log-loader.js";
import { sqlTemplate } from "../sql.js";

/** The query names every file that it has read, so one that the table's cached list lacks is never taken for clear. */
export async function surveyFiles(
  asker: Asker,
  type: RecordType,
  conditions: readonly Sql[],
): Promise<LogSurvey> {
  const sql = sqlTemplate(asker.dialect);
  const scans: Map<string, boolean>[] = [];
  const folders = new Set<string>();
  for (const condition of conditions) {
    const holds = new Map<string, boolean>();
    const select = sql`
      SELECT _FILE_NAME AS "file", COUNTIF(${condition}) > 0 AS "holds"
      FROM ${logTable(type)} GROUP BY "file"`;
    for (const [uri, found] of await asker.rows(select)) {
      const path = String(uri).split("/").slice(3);
      holds.set(path.join("/"), found === true);
      if (found === true) folders.add(path.slice(-5, -1).join("/"));
    }
    scans.push(holds);
  }
  return {
    folders: [...folders],
    verdictOn({ name }) {
      if (!scans.every((holds) => holds.has(name))) return "unread";
      return scans.some((holds) => holds.get(name)) ? "holds" : "clear";
    },
  };
}
