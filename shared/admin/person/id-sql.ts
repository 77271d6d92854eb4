// Ids are looked up by their hashes: a request holds nothing else, and they stay out of the query history.

import { inChunks } from "../../base/chunks.js";
import { append } from "../../base/lists.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import type { HashedId, IdKind } from "../../lake/erasure/person-id.js";
import { digestsOf, USER_POINT_COLUMNS } from "../../tables/run/erased-rows.js";
import { normalIdSql } from "./normal-sql.js";

export const IDS_PER_STATEMENT = 2000;

/** A statement's worth each. User points that start alike go together, so that a row is hashed for only one of them. */
export function perStatement(ids: readonly HashedId[]): HashedId[][] {
  const byStart = new Map<string | undefined, HashedId[]>();
  for (const one of ids) append(byStart, one.kind === "user_point" ? one.id?.slice(0, 2) : undefined, one);
  return [...inChunks([...byStart.values()].flat(), IDS_PER_STATEMENT)];
}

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
  const starts = joined(
    [...new Set(ids.map(({ id = "" }) => id.slice(0, 2)))].map((start) => dialect.string(start)),
    ", ",
  );
  return joined(
    columns.map((name) => fragment`LOWER(SUBSTR(${dialect.identifier(name)}, 1, 2)) IN (${starts})`),
    " OR ",
  );
}

/** For tracking ids of one kind. Each may have the digest of its own spelling, or of its normal form. */
export function isOneOf(dialect: Dialect, column: string, ids: readonly HashedId[]): Sql {
  const digests = ids.map(({ digest }) => digest);
  const [prefix, stored] = [dialect.string(`${ids[0]?.kind}:`), dialect.identifier(column)];
  return joined(
    [stored, normalIdSql(dialect, stored)].map((id) =>
      dialect.isAmong(dialect.sha256(fragment`${prefix} || ${id}`), digests),
    ),
    " OR ",
  );
}

type Columns = readonly { name: string }[];

/** Those of the ids that a table or a record with these columns can hold. */
export function idsIn(columns: Columns, ids: readonly HashedId[]): HashedId[] {
  const isTracked = columns.some(({ name }) => name === "anonymous_id");
  return ids.filter(({ kind }) => (kind !== "user_point") === isTracked);
}

/** The conditions for the rows that erasing these people removes, a statement's worth each. */
export function whereErased(dialect: Dialect, columns: Columns, people: readonly HashedId[]): Sql[] {
  const names = columns.map(({ name }) => name).filter((name) => USER_POINT_COLUMNS.includes(name));
  return perStatement(idsIn(columns, people)).map((some) => {
    const list = some.map(({ digest }) => digest);
    const exact = joined(
      digestsOf(dialect, columns).map((digest) => dialect.isAmong(digest, list)),
      " OR ",
    );
    const likely = startsLikeOneOf(dialect, names, some);
    // DuckDB makes a join of a long list, and spares a row only by a filter before it. The others go by the CASE.
    return likely ? fragment`(${likely}) AND CASE WHEN ${likely} THEN ${exact} ELSE FALSE END` : exact;
  });
}
