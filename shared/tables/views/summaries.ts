// The views that only rearrange state and history.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { constantRows, sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userAccount } from "../../model/documents/types/user-account.js";
import { userAgent } from "../../model/documents/types/user-agent.js";
import { userDeviceTechnicalId } from "../../model/documents/types/user-device-technical-id.js";
import { userEmail } from "../../model/documents/types/user-email.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { userSegment } from "../../model/documents/types/user-segment.js";
import { historyTable } from "../history/tables.js";
import { stateTable } from "../state/tables.js";
import { selectClock } from "./table-clocks.js";

const DAY = toMicros(DAY_MS);

/** Days since 1970, by arithmetic that no session's time zone or rounding can change. */
function dayNumber(micros: Sql): Sql {
  return fragment`CAST((${micros} - MOD(MOD(${micros}, ${DAY}) + ${DAY}, ${DAY})) / ${DAY} AS BIGINT)`;
}

/** From each segment's first member to the day of the last merge, and at most 100,000 days. */
export function selectSegmentDays(dialect: Dialect): Sql {
  const sql = sqlTemplate(dialect);
  const history = historyTable(userSegment);
  const dayOf = (name: string): Sql => dayNumber(dialect.epochMicros(dialect.identifier(name)));
  const digits = constantRows(
    dialect,
    ["n"],
    Array.from({ length: 10 }, (_, digit) => [fragment`${digit}`]),
  );
  return sql`
    WITH moves AS (
      SELECT "segment_id", "n", SUM("entered") AS "entered", SUM("exited") AS "exited" FROM (
        SELECT "segment_id", ${dayOf("valid_from")} AS "n", 1 AS "entered", 0 AS "exited" FROM ${history}
        UNION ALL
        SELECT "segment_id", ${dayOf("valid_to")}, 0, 1 FROM ${history} WHERE "valid_to" IS NOT NULL
      ) AS ends
      GROUP BY "segment_id", "n"
    ), today AS (
      SELECT ${dayNumber(sql`"micros"`)} AS "n" FROM (SELECT ${selectClock(dialect, userSegment)} AS "micros") AS c
    ), digits AS (
      ${digits}
    ), calendar AS (
      SELECT "n" FROM (
        SELECT t."n" - (a."n" + 10 * b."n" + 100 * c."n" + 1000 * d."n" + 10000 * e."n") AS "n"
        FROM today AS t
        CROSS JOIN digits AS a CROSS JOIN digits AS b CROSS JOIN digits AS c CROSS JOIN digits AS d CROSS JOIN digits AS e
      ) AS every_day
      WHERE "n" >= (SELECT MIN("n") FROM moves)
    ), counted AS (
      SELECT "segment_id", "n", SUM("entered") AS "entered", SUM("exited") AS "exited" FROM (
        SELECT "segment_id", "n", "entered", "exited" FROM moves WHERE "n" <= (SELECT "n" FROM today)
        UNION ALL
        SELECT s."segment_id", c."n", 0, 0
        FROM (SELECT "segment_id", MIN("n") AS "n" FROM moves GROUP BY "segment_id") AS s
        CROSS JOIN calendar AS c
        WHERE c."n" >= s."n"
      ) AS filled
      GROUP BY "segment_id", "n"
    )
    SELECT ${dialect.fromDays(sql`"n"`)} AS "day", "segment_id",
      CAST(SUM("entered" - "exited") OVER (PARTITION BY "segment_id" ORDER BY "n") AS BIGINT) AS "members",
      CAST("entered" AS BIGINT) AS "entered", CAST("exited" AS BIGINT) AS "exited"
    FROM counted`;
}

export function selectIdentities(dialect: Dialect, selected: readonly DocumentType[]): Sql {
  const sql = sqlTemplate(dialect);
  const { identifier: name } = dialect;
  const [own, none] = [name("user_point_id"), dialect.text("NULL")];
  const kinds = new Map<DocumentType, Sql[]>([
    [userAccount, [own, fragment`'account'`, dialect.text(name("compartment_id")), name("user_account_id")]],
    [userEmail, [own, fragment`'email_hash'`, none, name("email_hash")]],
    [
      userDeviceTechnicalId,
      [own, fragment`'device'`, name("registry_type"), name("user_device_technical_id")],
    ],
    [userAgent, [own, fragment`'device'`, fragment`'USER_AGENT'`, name("vector_id")]],
    [userPointParent, [name("parent_user_point_id"), fragment`'merged_user_point'`, none, own]],
  ]);
  const select = (values: Sql[]): Sql =>
    constantRows(dialect, ["user_point_id", "kind", "namespace", "value"], [values]);
  const parts = [...kinds]
    .filter(([type]) => selected.includes(type))
    .map(([type, values]) => sql`${select(values)} FROM ${stateTable(type)}`);
  if (parts.length === 0)
    return fragment`SELECT * FROM (${select([none, none, none, none])}) AS ids WHERE FALSE`;
  // One technical id can be on two of a person's devices.
  return sql`
    SELECT DISTINCT * FROM (
      ${joined(parts, "\nUNION ALL ")}
    ) AS ids`;
}

export function selectFreshness(dialect: Dialect, selected: readonly DocumentType[]): Sql {
  const lines = selected.map(
    (type) => sqlTemplate(dialect)`
      SELECT ${dialect.string(type.table)} AS "table_name", ${dialect.fromMicros(selectClock(dialect, type))} AS "merged_at",
        (SELECT MAX("ts") FROM ${stateTable(type)}) AS "newest_ts"`,
  );
  return joined(lines, "\nUNION ALL\n");
}
