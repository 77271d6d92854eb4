// Activities and events are recomputed by activity key, which is all that rules 1, 3 and 4 concern, and only in
// the days that hold the key. What a user point's merge or DELETE does to its other rows is left to the overlay.
import type { Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { cteList, sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { type DayRange, dayOf, inDays, rangesOf } from "../memory/days.js";
import { everyKey } from "../memory/key-index.js";
import { inputsOf, memoryTable, NEW_IDS } from "../memory/tables.js";
import type { Run } from "../run/run.js";
import { familyMembers, LINKS } from "./links.js";
import { type Crossed, type News, passedOver } from "./news.js";
import { recordsName, type Scope } from "./scope.js";

/** A query for the keys of changed families that an overlay can't show. A key under two ids may come to compete with itself. */
function keysOfFamilies(dialect: Dialect, settled: number): Sql {
  const sql = sqlTemplate(dialect);
  return sql`
    SELECT v."key_hash" FROM every_key AS v
    JOIN (
      SELECT v."key_hash", MAX(CASE WHEN s."reread_batch" > ${settled} THEN 1 ELSE 0 END) AS "reread"
      FROM every_key AS v
      JOIN ${familyMembers(dialect)} AS s ON ${dialect.hash64(sql`s."user_point_id"`)} = v."user_hash"
      WHERE s."batch" > ${settled}
      GROUP BY v."key_hash"
    ) AS k ON k."key_hash" = v."key_hash"
    GROUP BY v."key_hash"
    HAVING MAX(k."reread") = 1 OR MIN(v."user_hash") <> MAX(v."user_hash")`;
}

function keysPassedOver(dialect: Dialect, { table, clock, retained }: Crossed): Sql[] {
  const sql = sqlTemplate(dialect);
  const days = retained && { from: retained.from && dayOf(retained.from), to: dayOf(retained.to) };
  return [
    ...passedOver(dialect, "expiration_ts", clock).map(
      (where) => sql`SELECT "key_hash" FROM ${table} WHERE ${where}`,
    ),
    ...passedOver(dialect, "day", days).map((where) => sql`SELECT "key_hash" FROM every_key WHERE ${where}`),
  ];
}

/** A query for the hash of each key to recompute, with each day that holds a version of it. */
function selectKeys(dialect: Dialect, news: readonly News[]): Sql {
  const sql = sqlTemplate(dialect);
  const settled = Math.min(...news.map(({ settled }) => settled));
  const changed = [
    sql`SELECT "key_hash" FROM ${NEW_IDS} WHERE "batch" > ${settled} AND "key_hash" IS NOT NULL`,
    ...news.flatMap(({ crossed }) => crossed.flatMap((one) => keysPassedOver(dialect, one))),
    ...(news.some(({ hasLinks }) => hasLinks) ? [keysOfFamilies(dialect, settled)] : []),
  ];
  return sql`
    WITH ${cteList([
      { name: "every_key", sql: everyKey(dialect) },
      { name: "changed", sql: unionAll(changed) },
    ])}
    SELECT DISTINCT "key_hash", "day" FROM every_key
    WHERE "key_hash" IN (SELECT "key_hash" FROM changed)`;
}

/** Every version of the stored keys. */
function byActivityKey(
  dialect: Dialect,
  type: DocumentType,
  keys: TableRef,
  days: readonly DayRange[],
): Scope {
  const sql = sqlTemplate(dialect);
  return {
    ctes: inputsOf(type).map((input) => ({
      name: recordsName(input),
      sql: sql`
        SELECT * FROM ${memoryTable(input)}
        WHERE ${inDays(dialect, sql`"day"`, days)}
          AND "key_hash" IN (SELECT "key_hash" FROM ${keys})`,
    })),
    sources: { records: recordsName, links: LINKS, areFew: true },
    decided: sql`c."activity_key" IN (SELECT "activity_key" FROM ${recordsName(type)})`,
    days,
  };
}

/** Stores the keys that have news in a work table. Returns each type's scope, or none if no key has. */
export async function storeChangedKeys(
  run: Run,
  news: readonly News[],
): Promise<(type: DocumentType) => Scope | undefined> {
  const { dialect, warehouse } = run;
  const sql = sqlTemplate(dialect);
  const keys = run.workTable("activity_keys");
  await run.execute(
    { step: "find_activity_keys", sql: dialect.createWorkTable(keys, selectKeys(dialect, news)) },
    news[0]?.type.table,
  );
  const found = await queryRows(warehouse, {
    step: "read_activity_days",
    sql: sql`SELECT DISTINCT ${dialect.epochMicros(sql`"day"`)} AS "micros" FROM ${keys}`,
  });
  const days = rangesOf(found.map(([day]) => BigInt(String(day))));
  return (type) => (days.length > 0 ? byActivityKey(dialect, type, keys, days) : undefined);
}
