// Ids are looked up by their hashes: a request holds nothing else, and they stay out of the query history.

import { inChunks } from "../../base/chunks.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import type { HashedId, IdKind } from "../../lake/erasure/person-id.js";
import { digestsOf, USER_POINT_COLUMNS } from "../../tables/run/erased-rows.js";
import { normalIdSql } from "./normal-sql.js";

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

/** `ids` are of one kind. A tracking id may have the digest of its own spelling, or of its normal form. */
export function isOneOf(dialect: Dialect, column: string, ids: readonly HashedId[]): Sql {
  const digests = ids.map(({ digest }) => dialect.string(digest));
  const [kind, stored] = [ids[0]?.kind, dialect.identifier(column)];
  const forms = kind === "user_point" ? [fragment`LOWER(${stored})`] : [stored, normalIdSql(dialect, stored)];
  const exact = joined(
    forms.map(
      (id) => fragment`${dialect.sha256(fragment`${dialect.string(`${kind}:`)} || ${id}`)} IN (${digests})`,
    ),
    " OR ",
  );
  const likely = startsLikeOneOf(dialect, [column], ids);
  return likely ? fragment`CASE WHEN ${likely} THEN ${exact} ELSE FALSE END` : exact;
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
  return [...inChunks(idsIn(columns, people), IDS_PER_STATEMENT)].map((some) => {
    const list = some.map(({ digest }) => dialect.string(digest));
    const exact = joined(
      digestsOf(dialect, columns).map((digest) => fragment`${digest} IN (${list})`),
      " OR ",
    );
    const likely = startsLikeOneOf(dialect, names, some);
    return likely ? fragment`CASE WHEN ${likely} THEN ${exact} ELSE FALSE END` : exact;
  });
}
