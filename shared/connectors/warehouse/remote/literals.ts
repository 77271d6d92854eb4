import { type Sql, trustedSql } from "../../../base/sql.js";

/** A string literal for warehouses that read backslash escapes. It holds no control character. */
export function backslashLiteral(value: string, alsoEscape?: RegExp): Sql {
  const spell = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = value
    .toWellFormed()
    .replace(/['\\]/g, "\\$&")
    .replaceAll("\n", "\\n")
    .replace(/[\p{Cc}\u2028\u2029]/gu, spell);
  return trustedSql(`'${alsoEscape ? text.replace(alsoEscape, spell) : text}'`);
}

/** Neither warehouse has an escape for a line break in a name. */
export function checkName(name: string): string {
  if (/\p{Cc}/u.test(name)) throw new Error(`the name ${JSON.stringify(name)} holds a control character`);
  return name;
}
