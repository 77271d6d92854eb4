// The state rules once more, straight from the log. Nothing here reads what the merge remembers.

import { fragment, joined, type Sql } from "../../base/sql.js";
import { columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { type DocumentType, hasField } from "../../model/documents/declaration.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Cutoffs } from "../../tables/memory/cutoffs.js";
import { USER_POINT } from "../../tables/memory/tables.js";
import { countedDeletes, type Sources } from "./expected-links.js";
import { winnerFirst } from "./fingerprints.js";

/** Each merged-away id's survivor: the one of its ancestors that has no link. */
export function survivorsFrom(dialect: Dialect, { links, walks }: Sources): Sql {
  return sqlTemplate(dialect)`
    (SELECT w."user_point_id", w."ancestor_id" AS "survivor_id" FROM ${walks} AS w
     LEFT JOIN ${links} AS l ON l."user_point_id" = w."ancestor_id" WHERE l."user_point_id" IS NULL)`;
}

/** A query for each of a type's DELETEs, under every user point that it reaches. */
export function deletesByUserPoint(dialect: Dialect, type: DocumentType, sources: Sources): Sql {
  const deletes = countedDeletes(dialect, type, sources);
  const rest = columnList(dialect, "d", [...type.key, { name: "ts" }]);
  return sqlTemplate(dialect)`
    SELECT d."user_point_id", ${rest} FROM (${deletes}) AS d
    UNION ALL
    SELECT w."user_point_id", ${rest} FROM (${deletes}) AS d
    JOIN ${sources.walks} AS w ON w."ancestor_id" = d."user_point_id"
    WHERE d."ts" >= w."since_ts"`;
}

/** The latest of a type's DELETEs that reaches each user point, by key. */
function latestDeletes(dialect: Dialect, type: DocumentType, sources: Sources): Sql {
  const key = columnList(dialect, undefined, [USER_POINT, ...type.key]);
  return sqlTemplate(dialect)`
    (SELECT ${key}, MAX("ts") AS "ts" FROM (
      ${deletesByUserPoint(dialect, type, sources)}
    ) AS reached GROUP BY ${key})`;
}

/** `records`, each with its `survivor_id`, and whether it is `killed` by a DELETE of these types. */
function judged(dialect: Dialect, records: Sql, killers: readonly DocumentType[], sources: Sources): Sql {
  const sql = sqlTemplate(dialect);
  const joins = killers.map(
    (type, n) =>
      fragment`LEFT JOIN ${latestDeletes(dialect, type, sources)} AS k${n} ON ${sameKey(dialect, `k${n}`, "u", [USER_POINT, ...type.key])}`,
  );
  return sql`
    SELECT u.*, COALESCE(s."survivor_id", u."user_point_id") AS "survivor_id",
      (${joined(
        killers.map((_, n) => sql`COALESCE(k${n}."ts" >= u."ts", FALSE)`),
        " OR ",
      )}) AS "killed"
    FROM (${records}) AS u
    LEFT JOIN ${survivorsFrom(dialect, sources)} AS s ON s."user_point_id" = u."user_point_id"
    ${joined(joins, "\n")}`;
}

/** Gives each event the newest times among its activity's events: of those that martsync derived, and of the others. */
function withNewestOfEachKind(dialect: Dialect, events: Sql): Sql {
  return sqlTemplate(dialect)`
    SELECT j.*,
      MAX(CASE WHEN SUBSTR("event_id", 15, 1) = '5' THEN "ts" END) OVER (PARTITION BY "survivor_id", "activity_key") AS "derived_ts",
      MAX(CASE WHEN SUBSTR("event_id", 15, 1) <> '5' THEN "ts" END) OVER (PARTITION BY "survivor_id", "activity_key") AS "other_ts"
    FROM (${events}) AS j`;
}

function latestUpdates(dialect: Dialect, type: DocumentType, sources: Sources): Sql {
  const sql = sqlTemplate(dialect);
  const killers = [...new Set([userPoint, type, type.owner ?? type])];
  const updates = judged(
    dialect,
    sql`SELECT * FROM ${sources.log(type)} WHERE "op" = 'UPDATE'`,
    killers,
    sources,
  );
  return sql`
    SELECT * FROM (
      SELECT alive.*, ROW_NUMBER() OVER (
        PARTITION BY ${columnList(dialect, undefined, [{ name: "survivor_id" }, ...type.key])}
        ORDER BY ${winnerFirst(dialect, type, "alive")}
      ) AS "place"
      FROM (${type === userEvent ? withNewestOfEachKind(dialect, updates) : updates}) AS alive WHERE NOT "killed"
    ) AS numbered WHERE "place" = 1`;
}

/** A query for the records that a state table should show, each with the `survivor_id` that it belongs under. */
export function expectedRecords(
  dialect: Dialect,
  type: DocumentType,
  sources: Sources,
  { clock, retained }: Cutoffs,
): Sql {
  const sql = sqlTemplate(dialect);
  if (type === userPointParent) {
    return sql`
      SELECT v."user_point_id" AS "survivor_id", v."survivor_id" AS "parent_user_point_id", v."ts"
      FROM (${judged(dialect, sql`SELECT * FROM ${sources.links}`, [userPoint], sources)}) AS v WHERE NOT v."killed"`;
  }
  const unexpired =
    clock !== undefined && hasField(type, "expiration_ts")
      ? sql`COALESCE(e."expiration_ts" > ${dialect.timestamp(clock)}, TRUE)`
      : "TRUE";
  const current =
    retained === undefined ? unexpired : sql`${unexpired} AND e."ts" >= ${dialect.timestamp(retained)}`;
  if (type !== userEvent)
    return fragment`SELECT e.* FROM (${latestUpdates(dialect, type, sources)}) AS e WHERE ${current}`;
  // A derived event shows if it is as new as its activity and the other events. Those show if no derived one does.
  const isNewest = (ts: Sql): Sql =>
    sql`COALESCE(${ts} >= COALESCE(a."ts", ${ts}) AND ${ts} >= COALESCE(e."other_ts", ${ts}), FALSE)`;
  return sql`
    SELECT e.* FROM (${latestUpdates(dialect, type, sources)}) AS e
    LEFT JOIN (${latestUpdates(dialect, userActivity, sources)}) AS a
      ON a."survivor_id" = e."survivor_id" AND a."activity_key" = e."activity_key"
    WHERE ${current} AND CASE WHEN SUBSTR(e."event_id", 15, 1) = '5' THEN ${isNewest(sql`e."ts"`)}
      ELSE NOT ${isNewest(sql`e."derived_ts"`)} END`;
}
