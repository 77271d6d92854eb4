import { hash } from "node:crypto";
import type { Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";

const PLAIN = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@.-_+"';

/**
 * True at least where the normal form of `text` is one of these. Warehouses differ on case and have no common NFC,
 * so SQL settles only plain ASCII, and hands every other text to `normalAddress`. The statement holds only hashes.
 */
export function mayBeOneOf(dialect: Dialect, text: Sql, normal: readonly string[]): Sql {
  const sql = sqlTemplate(dialect);
  const digests = normal.map((value) => dialect.string(hash("sha256", value)));
  return sql`(${dialect.sha256(sql`LOWER(${text})`)} IN (${digests}) OR TRANSLATE(${text}, ${dialect.string(PLAIN)}, '') <> '')`;
}
