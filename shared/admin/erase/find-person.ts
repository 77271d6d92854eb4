// Ids are looked up by their hashes: a request holds nothing else, and they stay out of the query history.

import { inChunks } from "../../base/chunks.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { distinctIds, type HashedId, type IdKind } from "../../lake/erasure/person-id.js";
import { survivors } from "../../tables/families/links.js";

export const IDS_PER_STATEMENT = 2000;

export function ofKind(ids: readonly HashedId[], ...kinds: IdKind[]): HashedId[] {
  return ids.filter(({ kind }) => kinds.includes(kind));
}

/**
 * A cheap test that spares most rows their hash, and tells the query history two digits of each user point.
 * There is none for other kinds, or once only the hashes are known.
 */
export function startsLikeOneOf(
  dialect: Dialect,
  columns: readonly string[],
  ids: readonly HashedId[],
): Sql | undefined {
  if (ids.some(({ kind, id }) => kind !== "user_point" || id === undefined)) return undefined;
  const starts = joined([...new Set(ids.map(({ id = "" }) => dialect.string(id.slice(0, 2))))], ", ");
  return joined(
    columns.map((name) => fragment`LOWER(SUBSTR(${dialect.identifier(name)}, 1, 2)) IN (${starts})`),
    " OR ",
  );
}

/** `ids` are of one kind. */
export function isOneOf(dialect: Dialect, column: string, ids: readonly HashedId[]): Sql {
  const digests = ids.map(({ digest }) => dialect.string(digest));
  const kind = ids[0]?.kind;
  const id =
    kind === "user_point" ? fragment`LOWER(${dialect.identifier(column)})` : dialect.identifier(column);
  const exact = fragment`${dialect.sha256(fragment`${dialect.string(`${kind}:`)} || ${id}`)} IN (${digests})`;
  const likely = startsLikeOneOf(dialect, [column], ids);
  return likely ? fragment`CASE WHEN ${likely} THEN ${exact} ELSE FALSE END` : exact;
}

function selectFamilies(dialect: Dialect, ids: readonly HashedId[]): Statement {
  return {
    step: "find_user_points",
    sql: sqlTemplate(dialect)`
      SELECT "user_point_id", "survivor_id" FROM ${survivors(dialect)} AS everyone
      WHERE "survivor_id" IN (
        SELECT "survivor_id" FROM ${survivors(dialect)} AS named
        WHERE ${isOneOf(dialect, "user_point_id", ids)} OR ${isOneOf(dialect, "survivor_id", ids)}
      )`,
  };
}

/** The user points among `given`, with every one that shares a survivor with one of them. */
export async function findFamilies(warehouse: Warehouse, given: readonly HashedId[]): Promise<HashedId[]> {
  const named = ofKind(given, "user_point");
  const found: string[][] = [];
  for (const ids of inChunks(named, IDS_PER_STATEMENT))
    found.push((await queryRows(warehouse, selectFamilies(warehouse.dialect, ids))).flat().map(String));
  return distinctIds([...found.flat().map((id) => ({ kind: "user_point" as const, id })), ...named]);
}
