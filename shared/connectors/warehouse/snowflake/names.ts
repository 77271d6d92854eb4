import { type Sql, trustedSql } from "../../../base/sql.js";
import { checkName } from "../remote/literals.js";

const PLAIN = /^[A-Za-z_][\w$]*$/;

/** The stored form of a name that a user wrote: as in Snowflake's SQL, a plain one is upper case. */
export function storedName(name: string): string {
  return PLAIN.test(name) ? name.toUpperCase() : (/^"(.+)"$/.exec(name)?.[1] ?? name);
}

/** Lower case, unless someone quoted the name to give it a case of its own. */
export function shownName(stored: string): string {
  return stored === stored.toUpperCase() ? stored.toLowerCase() : stored;
}

export function quoted(stored: string): Sql {
  return trustedSql(`"${checkName(stored).replaceAll('"', '""')}"`);
}

/** Our own names are stored in upper case, so that users can write them unquoted. */
export function identifier(name: string): Sql {
  return quoted(name.toUpperCase());
}

/** The account without the region and cloud that follow a locator. */
export function accountName(account: string): string {
  return account.replace(/\..*/, "").toUpperCase();
}
