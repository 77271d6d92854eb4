// Finds the rows of state that nothing has confirmed, and the DELETEs that remove them.
import { bare, fragment, joined, type Sql } from "../../base/sql.js";
import { column, columnList, sameKey } from "../../connectors/warehouse/columns.js";
import type { Cte, Dialect, KeyColumn, TableRef } from "../../connectors/warehouse/dialect.js";
import { cteList, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { familyMembers } from "../../tables/families/links.js";
import { isCleanUp } from "../../tables/families/reach.js";
import { WHOLE_MEMORY } from "../../tables/families/scope.js";
import { normalizedRecords } from "../../tables/memory/statements.js";
import { memoryTable, USER_POINT } from "../../tables/memory/tables.js";
import { stateKey, stateTable } from "../../tables/state/tables.js";
import { winners } from "../../tables/state/winners.js";
import { isInPart, type Part, SLOT, slotOf } from "../parts.js";

const SURVIVOR: KeyColumn = { name: "survivor_id" };
const EXAMPLES = 5;

/** A work table for each of some types. */
export type TablesByType = ReadonlyMap<DocumentType, TableRef>;

/** Whether a DELETE of `owner` also kills the UPDATEs of `type` (rules 2 and 3). */
export function owns(owner: DocumentType, type: DocumentType): boolean {
  return owner !== type && (owner === userPoint || type.owner === owner);
}

function arrivalColumns(dialect: Dialect, type: DocumentType): Sql {
  return columnList(dialect, undefined, [USER_POINT, ...type.key, { name: "op" }]);
}

export function createArrivals(dialect: Dialect, type: DocumentType, arrivals: TableRef): Statement {
  // An empty table with memory's columns.
  const empty = sqlTemplate(
    dialect,
  )`SELECT ${arrivalColumns(dialect, type)} FROM ${memoryTable(type)} WHERE FALSE`;
  return { step: `reconcile_arrivals_${type.table}`, sql: dialect.createWorkTable(arrivals, empty) };
}

export function addArrivals(dialect: Dialect, type: DocumentType, log: Sql, arrivals: TableRef): Statement {
  const columns = arrivalColumns(dialect, type);
  return {
    step: `reconcile_arrivals_${type.table}`,
    sql: sqlTemplate(dialect)`
      INSERT INTO ${arrivals} (${columns})
      SELECT DISTINCT ${columns} FROM (${normalizedRecords(dialect, type, log)}) AS r`,
  };
}

/** A row with the table's name for each type of which an UPDATE has arrived. */
export function selectUpdatedTypes(dialect: Dialect, arrivals: TablesByType): Statement {
  const selects = [...arrivals].map(
    ([type, table]) =>
      sqlTemplate(
        dialect,
      )`SELECT DISTINCT ${dialect.string(type.table)} AS "name" FROM ${table} WHERE "op" = 'UPDATE'`,
  );
  return { step: "reconcile_updated_types", sql: joined(selects, "\nUNION ALL ") };
}

export function countUpdatedKeys(dialect: Dialect, type: DocumentType, arrivals: TableRef): Statement {
  return {
    step: `reconcile_keys_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT COUNT(*) AS "updated_keys" FROM (
        SELECT DISTINCT ${columnList(dialect, undefined, [USER_POINT, ...type.key])} FROM ${arrivals} WHERE "op" = 'UPDATE'
      ) AS updated`,
  };
}

/** `state_rows`: each row's survivor, `ts`, and key under the record's names. */
function stateRows(dialect: Dialect, type: DocumentType): Cte {
  const sql = sqlTemplate(dialect);
  const key = type.state
    .filter(({ field, compute }) => !compute && type.key.includes(field))
    .map(({ name, field }) => fragment`${dialect.identifier(name)} AS ${dialect.identifier(field.name)}`);
  return {
    name: "state_rows",
    sql: sql`SELECT ${[sql`"user_point_id" AS "survivor_id"`, ...key]}, "ts" FROM ${stateTable(type)}`,
  };
}

/** `confirmed`: the survivors and keys that have had an UPDATE. For an owner, any record of it or under it counts. */
function confirmed(dialect: Dialect, type: DocumentType, arrivals: TablesByType): Cte {
  const sql = sqlTemplate(dialect);
  const witnesses = [...arrivals].filter(([other]) => other === type || owns(type, other));
  const selects = witnesses.map(
    ([, table]) => sql`
      SELECT ${columnList(dialect, undefined, [USER_POINT, ...type.key])} FROM ${table}
      WHERE ${witnesses.length > 1 ? "TRUE" : sql`"op" = 'UPDATE'`}`,
  );
  const survivor = sql`COALESCE(s."survivor_id", a."user_point_id") AS "survivor_id"`;
  return {
    name: "confirmed",
    sql: sql`
      SELECT DISTINCT ${[survivor, ...type.key.map(({ name }) => column(dialect, "a", name))]}
      FROM (
        ${joined(selects, "\nUNION ALL\n")}
      ) AS a
      LEFT JOIN ${familyMembers(dialect)} AS s ON s."user_point_id" = a."user_point_id"`,
  };
}

/**
 * `versions`: the living UPDATEs of the stale rows. A merged-away id's UserPoint DELETE may count as clean-up and
 * remove nothing, so that UPDATE is put under the survivor, at a time from which the survivor's DELETE reaches it.
 */
function versions(dialect: Dialect, type: DocumentType): Cte {
  const sql = sqlTemplate(dialect);
  const key = [SURVIVOR, ...type.key];
  const living = sql`living_${bare(type.table)} AS l JOIN stale AS x ON ${sameKey(dialect, "x", "l", key)}`;
  if (type !== userPoint) return { name: "versions", sql: fragment`SELECT l.* FROM ${living}` };
  const cleanUp = isCleanUp(dialect, "l", "own");
  return {
    name: "versions",
    sql: sql`
      SELECT l."survivor_id",
        CASE WHEN ${cleanUp} THEN l."survivor_id" ELSE l."user_point_id" END AS "user_point_id",
        CASE WHEN ${cleanUp} THEN GREATEST(l."ts", own."since_ts") ELSE l."ts" END AS "ts"
      FROM ${living}
      LEFT JOIN ${familyMembers(dialect)} AS own ON own."user_point_id" = l."user_point_id"`,
  };
}

/** One DELETE for each original id that has a living UPDATE of a stale row, at that id's newest `ts`. */
export function planDeletes(
  dialect: Dialect,
  type: DocumentType,
  arrivals: TablesByType,
  deletes: TableRef,
): Statement {
  const sql = sqlTemplate(dialect);
  const key = [SURVIVOR, ...type.key];
  const stale = {
    name: "stale",
    sql: sql`
      SELECT r.* FROM state_rows AS r
      LEFT JOIN confirmed AS c ON ${sameKey(dialect, "c", "r", key)}
      WHERE c."survivor_id" IS NULL`,
  };
  const ctes = [
    ...winners(dialect, type, WHOLE_MEMORY, {}),
    stateRows(dialect, type),
    confirmed(dialect, type, arrivals),
    stale,
    versions(dialect, type),
  ];
  const columns = columnList(dialect, undefined, [USER_POINT, ...key]);
  const select = sql`
    WITH ${cteList(ctes)}
    SELECT d.*, ${slotOf(dialect, sql`d."user_point_id"`)} AS "slot"
    FROM (SELECT ${columns}, MAX("ts") AS "ts" FROM versions GROUP BY ${columns}) AS d`;
  return { step: `reconcile_plan_${type.table}`, sql: dialect.createWorkTable(deletes, select, SLOT) };
}

/** How many of the stale rows these other arrivals would confirm. */
export function countConfirmedDeletes(
  dialect: Dialect,
  type: DocumentType,
  arrivals: TablesByType,
  deletes: TableRef,
): Statement {
  const key = [SURVIVOR, ...type.key];
  return {
    step: `reconcile_earlier_${type.table}`,
    sql: sqlTemplate(dialect)`
      WITH ${cteList([confirmed(dialect, type, arrivals)])}
      SELECT COUNT(*) AS "confirmed_rows"
      FROM (SELECT DISTINCT ${columnList(dialect, undefined, key)} FROM ${deletes}) AS d
      JOIN confirmed AS c ON ${sameKey(dialect, "c", "d", key)}`,
  };
}

/** A table's rows, its stale ones, their DELETEs, and the other rows that are no newer than an owner's DELETE. */
export function countRows(dialect: Dialect, type: DocumentType, deletes: TablesByType): Statement {
  const sql = sqlTemplate(dialect);
  const killers = [...deletes].filter(([other]) => other === type || owns(other, type));
  const joins = killers.map(([killer, table]) => {
    const key = [SURVIVOR, ...killer.key];
    const columns = columnList(dialect, undefined, key);
    return sql`
      LEFT JOIN (SELECT ${columns}, MAX("ts") AS "ts", COUNT(*) AS "deletes" FROM ${table} GROUP BY ${columns}) AS by_${bare(killer.table)}
        ON ${sameKey(dialect, `by_${killer.table}`, "r", key)}`;
  });
  const own = deletes.has(type) ? sql`COALESCE(by_${bare(type.table)}."deletes", 0)` : fragment`0`;
  const owned = killers
    .filter(([other]) => other !== type)
    .map(([{ table }]) => sql`r."ts" <= by_${bare(table)}."ts"`);
  return {
    step: `reconcile_count_${type.table}`,
    sql: sql`
      WITH ${cteList([stateRows(dialect, type)])}
      SELECT COUNT(*) AS "all_rows", COUNT(CASE WHEN ${own} > 0 THEN 1 END) AS "stale", COALESCE(SUM(${own}), 0) AS "deletes",
        COUNT(CASE WHEN ${own} = 0 AND (${joined(owned, " OR ") || "FALSE"}) THEN 1 END) AS "with_owner"
      FROM state_rows AS r
      ${joined(joins, "\n")}`,
  };
}

/** A few stale rows, in the columns of `stateKey`. */
export function selectExamples(dialect: Dialect, type: DocumentType, deletes: TableRef): Statement {
  const fields = stateKey(type).map(({ name }) =>
    name === USER_POINT.name
      ? SURVIVOR
      : (type.state.find((shown) => shown.name === name)?.field ?? { name }),
  );
  const columns = columnList(dialect, undefined, fields);
  return {
    step: `reconcile_examples_${type.table}`,
    sql: sqlTemplate(
      dialect,
    )`SELECT DISTINCT ${columns} FROM ${deletes} ORDER BY ${columns} LIMIT ${EXAMPLES}`,
  };
}

/** `ts` in microseconds, the user point, and the key. */
export function selectDeletes(
  dialect: Dialect,
  type: DocumentType,
  deletes: TableRef,
  part: Part,
): Statement {
  const micros = dialect.text(dialect.epochMicros(dialect.identifier("ts")));
  return {
    step: `reconcile_deletes_${type.table}`,
    sql: sqlTemplate(dialect)`
      SELECT ${micros} AS "micros", ${columnList(dialect, undefined, [USER_POINT, ...type.key])} FROM ${deletes}
      WHERE ${isInPart(dialect, part)}`,
  };
}
