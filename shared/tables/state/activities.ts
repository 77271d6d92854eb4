// Activities and events are recomputed by activity key, which is all that rules 1, 3 and 4 concern, and only in
// the days that hold the key. What a user point's merge or DELETE does to its other rows is done in place.
import { bare, fragment, joined } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { type Cte, cteList, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { LINKS, standings } from "../families/links.js";
import { type DayRange, dayOf, inDays, stateInDays } from "../memory/days.js";
import { inputsOf, KEY_INDEX, memoryTable } from "../memory/tables.js";
import type { Pending } from "../memory/watermarks.js";
import { crossed, type Scope } from "./scope.js";
import { stateTable } from "./tables.js";

/** The families that changed after a batch. */
export interface FamilyChanges {
  readonly settled: number;
}

/** Ends in `family_keys`: the keys that can't follow in place. A key under two ids may come to compete with itself. */
function familyKeys(dialect: Dialect, { settled }: FamilyChanges): Cte[] {
  const sql = sqlTemplate(dialect);
  return [
    {
      name: "their_keys",
      sql: sql`
        SELECT v."key_hash", MAX(CASE WHEN s."reread_batch" > ${settled} THEN 1 ELSE 0 END) AS "reread"
        FROM ${KEY_INDEX} AS v
        JOIN ${standings(dialect)} AS s ON ${dialect.hash64(sql`s."user_point_id"`)} = v."user_hash"
        WHERE s."batch" > ${settled}
        GROUP BY v."key_hash"`,
    },
    {
      name: "family_keys",
      sql: sql`
        SELECT v."key_hash" FROM ${KEY_INDEX} AS v
        JOIN their_keys AS k ON k."key_hash" = v."key_hash"
        GROUP BY v."key_hash"
        HAVING (MAX(k."reread") = 1 OR MIN(v."user_hash") <> MAX(v."user_hash"))`,
    },
  ];
}

/** Stores the hash of each key to recompute, with each day that holds a version of it. */
export function findKeys(
  dialect: Dialect,
  tables: readonly (readonly [DocumentType, Pending])[],
  families: FamilyChanges | undefined,
  keys: TableRef,
): Statement {
  const sql = sqlTemplate(dialect);
  const settled = Math.min(...tables.map(([, pending]) => pending.settled));
  const retainedDays = tables.flatMap(([, { retained }]) =>
    crossed(
      dialect,
      "day",
      retained && { from: retained.from && dayOf(retained.from), to: dayOf(retained.to) },
    ),
  );
  const changed = [
    sql`SELECT "key_hash" FROM ${KEY_INDEX} WHERE ${joined([sql`"batch" > ${settled}`, ...retainedDays], " OR ")}`,
    ...tables.flatMap(([type, { clock }]) =>
      crossed(dialect, "expiration_ts", clock).map(
        (condition) => sql`SELECT "key_hash" FROM ${memoryTable(type)} WHERE ${condition}`,
      ),
    ),
  ];
  const ctes = [
    ...(families ? familyKeys(dialect, families) : []),
    {
      name: "changed",
      sql: joined(
        [...changed, ...(families ? [sql`SELECT "key_hash" FROM family_keys`] : [])],
        "\nUNION ALL ",
      ),
    },
  ];
  const select = sql`
    WITH ${cteList(ctes)}
    SELECT DISTINCT "key_hash", "day" FROM ${KEY_INDEX} AS v
    WHERE "key_hash" IN (SELECT "key_hash" FROM changed)`;
  return { step: "find_activity_keys", sql: dialect.createWorkTable(keys, select) };
}

export function selectDays(dialect: Dialect, keys: TableRef): Statement {
  const sql = sqlTemplate(dialect);
  return {
    step: "read_activity_days",
    sql: sql`SELECT DISTINCT ${dialect.epochMicros(sql`"day"`)} AS "micros" FROM ${keys}`,
  };
}

/** Every version of the keys that `findKeys` stored. */
export function byActivityKey(
  dialect: Dialect,
  type: DocumentType,
  keys: TableRef,
  days: readonly DayRange[],
): Scope {
  const sql = sqlTemplate(dialect);
  return {
    ctes: inputsOf(type).map((input) => ({
      name: `records_${input.table}`,
      sql: sql`
        SELECT * FROM ${memoryTable(input)}
        WHERE ${inDays(dialect, sql`"day"`, days)}
          AND "key_hash" IN (SELECT "key_hash" FROM ${keys})`,
    })),
    sources: { records: ({ table }) => fragment`records_${bare(table)}`, links: LINKS },
    shown: sql`
      ${stateInDays(dialect, "c", days)}
      AND c."activity_key" IN (SELECT "activity_key" FROM records_${bare(type.table)})`,
    days,
  };
}

/** Moves rows to their survivor, and deletes those of deleted families. It reads ids and times, and no payload. */
export function followFamilies(dialect: Dialect, type: DocumentType, { settled }: FamilyChanges): Statement {
  return {
    step: `follow_${type.table}`,
    sql: sqlTemplate(dialect)`
      MERGE INTO ${stateTable(type)} AS t
      USING (
        SELECT "user_point_id", "survivor_id", "family_deleted_ts" FROM ${standings(dialect)} AS l WHERE "batch" > ${settled}
      ) AS s
      ON t."user_point_id" = s."user_point_id"
      WHEN MATCHED AND t."ts" <= s."family_deleted_ts" THEN DELETE
      WHEN MATCHED AND t."user_point_id" <> s."survivor_id" THEN UPDATE SET "user_point_id" = s."survivor_id"`,
  };
}
