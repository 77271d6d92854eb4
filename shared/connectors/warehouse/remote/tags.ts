import type { TrackedStatement } from "../warehouse.js";

export function tagComment(tag: string): string {
  return `/* ${tag} */`;
}

/** The text to send. The tag follows the first word, since a query history may drop a leading comment and cut the end. */
export function taggedText({ sql, tracking }: TrackedStatement): string {
  return tracking ? sql.replace(/\w+/, `$& ${tagComment(tracking.tag)}`) : sql;
}
