import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import { columnList } from "../../connectors/warehouse/columns.js";
import type { Cte, Dialect } from "../../connectors/warehouse/dialect.js";
import type { LogLoader } from "../../connectors/warehouse/log-loader.js";
import { cteList, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Runtime } from "../../runtime/runtime.js";
import { familyMembers, LINKS } from "../families/links.js";
import { deletedUserPoints, userPointDeletes } from "../families/reach.js";
import { cutoffsAt } from "../memory/cutoffs.js";
import { normalizedRecords } from "../memory/statements.js";
import { inputsOf, memoryTable, recordColumns } from "../memory/tables.js";
import { isNotErased } from "../run/erased-rows.js";
import { MERGED_FILES } from "../run/tables.js";
import { wantedRows } from "../state/statements.js";
import { stateTable } from "../state/tables.js";
import type { Bounds } from "../state/winners.js";
import { selectClock } from "./table-clocks.js";

export interface LiveLog {
  readonly loader: Pick<LogLoader, "selectUnmerged">;
  /** The types that have a log table. BigQuery can't make one before the first file. */
  readonly types: readonly DocumentType[];
  /** Memory has every file that was in the bucket by then. */
  readonly mergedAt: number;
}

/** `all_<table>`: what memory would hold after a merge. */
function allRecords(dialect: Dialect, type: DocumentType, log: LiveLog): Cte {
  const sql = sqlTemplate(dialect);
  const folders = sql`
    SELECT "folder", SUM("file_count") AS "files" FROM ${MERGED_FILES}
    WHERE "record_name" = ${dialect.string(type.recordName)} GROUP BY "folder"`;
  const parts = [
    sql`SELECT ${columnList(dialect, undefined, recordColumns(type))} FROM ${memoryTable(type)}`,
  ];
  if (log.types.includes(type))
    parts.push(
      normalizedRecords(dialect, type, log.loader.selectUnmerged(type, { folders, at: log.mergedAt })),
    );
  return { name: `all_${type.table}`, sql: joined(parts, "\nUNION ALL\n") };
}

/** The rows of `links`, with every UserPoint DELETE that has arrived. */
function liveMembers(dialect: Dialect, log: LiveLog): Cte {
  const sql = sqlTemplate(dialect);
  const ctes = [
    allRecords(dialect, userPoint, log),
    allRecords(dialect, userPointParent, log),
    {
      // A link says which DELETEs are clean-up before it is applied. One that closes a cycle was cut.
      name: "own_links",
      sql: sql`
        SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
        FROM (
          SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
          FROM all_user_point_parent AS p
          WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
        ) AS o
        LEFT JOIN ${familyMembers(dialect)} AS s ON s."user_point_id" = o."parent_user_point_id"
        WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"`,
    },
    {
      name: "deleted_user_point",
      sql: deletedUserPoints(
        dialect,
        userPointDeletes(dialect, bare("own_links"), bare("all_user_point")),
        LINKS,
      ),
    },
  ];
  const survivor = sql`COALESCE(s."survivor_id", x."user_point_id")`;
  return {
    name: "live_members",
    sql: sql`
      WITH ${cteList(ctes)}
      SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
        ${survivor} AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
      FROM ${familyMembers(dialect)} AS s
      FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"`,
  };
}

function selectColumns(dialect: Dialect, type: DocumentType): Sql {
  const extra = dialect.extraStateColumns.map(
    ({ name, sql }) => fragment`${sql(dialect.identifier("ts"))} AS ${dialect.identifier(name)}`,
  );
  return fragment`SELECT ${[columnList(dialect, undefined, type.state), ...extra]}`;
}

/** The last merge's cut-offs, as distances from its clock. */
function boundsOf(dialect: Dialect, { config }: Runtime, type: DocumentType): Bounds {
  const { clock, retained } = cutoffsAt(config.merge, type, 0);
  const [expiry, retention] = [clock, retained].map((offset) =>
    offset === undefined
      ? offset
      : dialect.fromMicros(fragment`COALESCE(${selectClock(dialect, type)}, 0) - ${-offset}`),
  );
  return { clock: expiry, retained: retention };
}

export function selectLive(dialect: Dialect, runtime: Runtime, type: DocumentType, log: LiveLog): Sql {
  const options = { cutoffs: boundsOf(dialect, runtime, type), prefixes: runtime.prefixes };
  const records = ({ table }: DocumentType): Sql => bare(`all_${table}`);
  const scope = {
    ctes: [liveMembers(dialect, log), ...inputsOf(type).map((input) => allRecords(dialect, input, log))],
    sources: { records, links: LINKS, members: bare("live_members") },
  };
  const ctes = wantedRows(dialect, type, scope, options);
  return fragment`WITH ${cteList(ctes)}\n${selectColumns(dialect, type)} FROM wanted\nWHERE ${isNotErased(dialect, type.state)}`;
}

/** What stands in for it while neither memory nor the log table is whole. */
export function selectState(dialect: Dialect, type: DocumentType): Sql {
  return fragment`${selectColumns(dialect, type)} FROM ${dialect.table(stateTable(type))}`;
}
