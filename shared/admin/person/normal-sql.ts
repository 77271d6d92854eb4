// The normal forms of model/identity.ts, in SQL. The statements hold only hashes.
import type { Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { jsonPaths } from "../../connectors/warehouse/json-paths.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";

const PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@.-_+";
const UUID = [8, 4, 4, 4, 12].map((digits) => `[0-9a-fA-F]{${digits}}`).join("-");

/** Equal to `normalId`. */
export function normalIdSql(dialect: Dialect, text: Sql): Sql {
  const { matches, extract } = jsonPaths(dialect);
  return sqlTemplate(dialect)`
    CASE WHEN ${matches(text, UUID)} THEN LOWER(${text})
    WHEN ${matches(text, "-?[0-9]+[.]0+")} THEN ${extract(text, "^(-?[0-9]+)")} ELSE ${text} END`;
}

/**
 * True at least where `normalAddress` of the text has one of these digests. SQL can't equal it: Snowflake and
 * Databricks have no NFC, and each warehouse lower-cases by its own Unicode tables. So SQL settles plain ASCII, on
 * which all agree, and hands every other text to `normalAddress`.
 */
export function mayBeOneOf(dialect: Dialect, text: Sql, digests: readonly string[]): Sql {
  const sql = sqlTemplate(dialect);
  return sql`(${dialect.isAmong(dialect.sha256(sql`LOWER(${text})`), digests)} OR TRANSLATE(${text}, ${dialect.string(PLAIN)}, '') <> '')`;
}
