import { messageOf } from "../../../base/errors.js";
import { fragment } from "../../../base/sql.js";
import { lostTrack } from "../remote/failures.js";
import { tagComment } from "../remote/tags.js";
import { type Connection, type LeftStatement, queryRows } from "../warehouse.js";
import { quoted, storedName } from "./names.js";
import type { SnowflakeSettings } from "./settings.js";
import { queryTag } from "./sql-api.js";

const MAX_LISTED = 10_000;

/** The query id of a tagged statement. Unlike the account's, this history has no delay. */
export async function findStatement(
  connection: Connection,
  { database }: SnowflakeSettings,
  statement: LeftStatement,
): Promise<string | undefined> {
  const { string } = connection.dialect;
  const isIt = fragment`QUERY_TAG = ${string(queryTag(statement.step))} AND CONTAINS(QUERY_TEXT, ${string(tagComment(statement.tag))})`;
  const sql = fragment`SELECT MAX(CASE WHEN ${isIt} THEN QUERY_ID END) AS ID, COUNT(*) AS LISTED
FROM TABLE(${quoted(storedName(database))}.INFORMATION_SCHEMA.QUERY_HISTORY(
  END_TIME_RANGE_START => TO_TIMESTAMP_LTZ(${statement.notBefore}, 3), RESULT_LIMIT => ${MAX_LISTED}))`;
  const [id, listed] = await queryRows(connection, { step: "find_statement", sql }).then(
    (rows) => rows.flat(),
    (error: unknown) => Promise.reject(lostTrack("Snowflake", statement, messageOf(error))),
  );
  if (id) return String(id);
  if (Number(listed) < MAX_LISTED) return undefined;
  throw lostTrack("Snowflake", statement, `it is not among the last ${MAX_LISTED} statements`);
}
