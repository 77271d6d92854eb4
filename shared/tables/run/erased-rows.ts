// What makes a row an erased person's. lake/erasure/erasure-match.ts says the same of records.

import { inChunks } from "../../base/chunks.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import { MIN_MICROS, toMicros } from "../../base/time.js";
import type { Dialect, TableDefinition } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { ErasureList } from "../../lake/erasure/erasure-list.js";

type Columns = readonly { name: string }[];

/** The warehouse's copy of the erasure list. `erased_until` is in epoch microseconds. */
export const ERASED: TableDefinition = {
  area: "internal",
  name: "erasure_list",
  columns: [
    { name: "digest", type: "string" },
    { name: "tag", type: "long" },
    { name: "erased_until", type: "long" },
  ],
};

/** The `erased_until` of an id that was not allowed again. It is later than any timestamp. */
export const FOR_EVER = 10n ** 18n;

export const USER_POINT_COLUMNS = ["user_point_id", "parent_user_point_id", "ancestor_id", "survivor_id"];
const ALLOWANCES_PER_STATEMENT = 500;
const TIME_COLUMNS = ["ts", "timestamp", "link_ts", "valid_from"];

/** SQL for each hash that would make a row with these columns an erased person's. None is ever NULL. */
export function digestsOf(dialect: Dialect, columns: Columns): Sql[] {
  const sql = sqlTemplate(dialect);
  const texts = columns.flatMap(({ name }) => {
    if (USER_POINT_COLUMNS.includes(name))
      return [fragment`'user_point:' || LOWER(${dialect.identifier(name)})`];
    if (name === "user_id") return [sql`'user:' || "user_id"`];
    if (name !== "anonymous_id") return [];
    return [
      sql`'anonymous:' || "anonymous_id"`,
      sql`CASE WHEN "user_id" IS NULL THEN 'device:' || "anonymous_id" END`,
    ];
  });
  return texts.map((text) => dialect.sha256(fragment`COALESCE(${text}, '')`));
}

function outright(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`(SELECT "digest" FROM ${ERASED} WHERE "erased_until" = ${FOR_EVER})`;
}

/** This and its opposite leave out the ids that were allowed again, which `predatesAllowance` covers. */
export function isErased(dialect: Dialect, columns: Columns): Sql {
  return joined(
    digestsOf(dialect, columns).map((digest) => fragment`${digest} IN ${outright(dialect)}`),
    "\n  OR ",
  );
}

export function isNotErased(dialect: Dialect, columns: Columns): Sql {
  return joined(
    digestsOf(dialect, columns).map((digest) => fragment`${digest} NOT IN ${outright(dialect)}`),
    "\n  AND ",
  );
}

/**
 * Conditions, a statement's worth each, for the rows that an id had before it was allowed again. There are none
 * for a table without times. The times are constants, since BigQuery may refuse a correlated subquery.
 */
export function predatesAllowance(dialect: Dialect, columns: Columns, list: ErasureList): Sql[] {
  const time = TIME_COLUMNS.find((name) => columns.some((column) => column.name === name));
  if (!time) return [];
  const micros = fragment`COALESCE(${dialect.epochMicros(dialect.identifier(time))}, ${MIN_MICROS})`;
  const allowed = list.entries.filter(({ until }) => until < Infinity);
  return [...inChunks(allowed, ALLOWANCES_PER_STATEMENT)].map((some) => {
    const ids = some.map(({ digest }) => dialect.string(digest));
    const times = joined(
      some.map(({ digest, until }) => fragment`WHEN ${dialect.string(digest)} THEN ${toMicros(until)}`),
      " ",
    );
    return joined(
      digestsOf(dialect, columns).map(
        (digest) => fragment`(${digest} IN (${ids}) AND ${micros} <= CASE ${digest} ${times} END)`,
      ),
      "\n  OR ",
    );
  });
}
