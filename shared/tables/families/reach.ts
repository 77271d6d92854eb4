// Whose UPDATEs a DELETE can reach. Nothing here pairs every DELETE with every id below it, which would be quadratic.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { USER_POINT } from "../memory/tables.js";
import { familyMembers, itselfAnd } from "./links.js";

type Source = Sql | TableRef;

// A merged-away id's DELETE is the merge's clean-up from this long before its link.
const CLEAN_UP_MICROS = 3_600_000_000;

/** Each merged-away id with an ancestor, and the time from which the ancestor's DELETEs reach it. */
export function ancestry(dialect: Dialect, links: Source): Sql {
  return sqlTemplate(dialect)`(SELECT * FROM ${links} WHERE "user_point_id" <> "ancestor_id")`;
}

/** A query for the DELETEs among a type's records. */
export function deletesAmong(dialect: Dialect, type: DocumentType, records: Source): Sql {
  const columns = columnList(dialect, undefined, [USER_POINT, ...type.key]);
  return sqlTemplate(dialect)`SELECT ${columns}, "ts" FROM ${records} WHERE "op" = 'DELETE'`;
}

/** Whether a UserPoint DELETE at the `ts` of `record` is clean-up. `member` is its id's row of the links, if any. */
export function isCleanUp(dialect: Dialect, record: string, member: string): Sql {
  const [ts, link] = [column(dialect, record, "ts"), column(dialect, member, "link_ts")];
  return fragment`(${link} IS NOT NULL AND ${dialect.epochMicros(ts)} >= ${dialect.epochMicros(link)} - ${CLEAN_UP_MICROS})`;
}

/** A query for the UserPoint DELETEs, without the clean-up after merges (rule 2). */
export function userPointDeletes(dialect: Dialect, links: Source, records: Source): Sql {
  return sqlTemplate(dialect)`
    SELECT d."user_point_id", d."ts"
    FROM ${records} AS d
    LEFT JOIN ${familyMembers(dialect, links)} AS own ON own."user_point_id" = d."user_point_id"
    WHERE d."op" = 'DELETE'
      AND NOT ${isCleanUp(dialect, "d", "own")}`;
}

/** A query for a type's `deletes`, each under its own id and under those that it reaches by one of `pairs`. */
function handedDown(dialect: Dialect, type: DocumentType, deletes: Sql, pairs: Sql): Sql {
  const sql = sqlTemplate(dialect);
  return sql`
    SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", ${columnList(dialect, "d", [...type.key, { name: "ts" }])}
    FROM (
      ${deletes}
    ) AS d
    ${itselfAnd(dialect, pairs, "r", "ancestor_id", sql`d."user_point_id"`)}
    WHERE side."itself" OR d."ts" >= r."since_ts"`;
}

/** A query for a type's `deletes`, copied to their relays. An id finds all that reach it there: under itself or a stored ancestor. */
export function relayed(dialect: Dialect, type: DocumentType, deletes: Sql, links: Source): Sql {
  return handedDown(dialect, type, deletes, sqlTemplate(dialect)`(SELECT * FROM ${links} WHERE "relay")`);
}

/** A query for the newest of a type's `deletes`, by user point and key. */
export function newestDeletes(dialect: Dialect, type: DocumentType, deletes: Sql): Sql {
  const key = columnList(dialect, undefined, [USER_POINT, ...type.key]);
  return sqlTemplate(dialect)`
    SELECT ${key}, MAX("ts") AS "ts" FROM (
      ${deletes}
    ) AS deletes
    GROUP BY ${key}`;
}

/** A query for each id that one of these UserPoint `deletes` reaches, with the newest that does. */
export function deletedUserPoints(dialect: Dialect, deletes: Sql, links: Source): Sql {
  const atRelays = newestDeletes(dialect, userPoint, relayed(dialect, userPoint, deletes, links));
  return newestDeletes(
    dialect,
    userPoint,
    handedDown(dialect, userPoint, atRelays, ancestry(dialect, links)),
  );
}

/** A query for the newest of a type's `deletes` that reaches each user point and key of `records`. */
export function deletedDocuments(
  dialect: Dialect,
  type: DocumentType,
  deletes: Sql,
  records: Source,
  links: Source,
): Sql {
  const sql = sqlTemplate(dialect);
  const key = columnList(dialect, "m", [USER_POINT, ...type.key]);
  const sameDocument = [
    sql`d."user_point_id" = r."ancestor_id"`,
    ...type.key.map((part) => sameKey(dialect, "d", "m", [part])),
  ];
  const fromAncestors = sql`
    SELECT ${key}, d."ts"
    FROM ${records} AS m
    JOIN ${ancestry(dialect, links)} AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      ${newestDeletes(dialect, type, relayed(dialect, type, deletes, links))}
    ) AS d ON ${joined(sameDocument, " AND ")}
    WHERE d."ts" >= r."since_ts"`;
  return newestDeletes(dialect, type, unionAll([deletes, fromAncestors]));
}
