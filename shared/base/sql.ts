declare const SQL: unique symbol;

/**
 * Text that is safe to send as SQL. A plain string is not, so a value compiles only once a dialect has quoted it.
 * The few constants that every warehouse spells alike need no tag.
 */
export type Sql = (string & { readonly [SQL]: true }) | "" | "TRUE" | "FALSE" | "NULL";

/** A list is joined by commas. */
export type SqlPart = Sql | number | bigint | readonly Sql[];

/** Only for the functions that quote, and for SQL that a user wrote in order to run it. */
export function trustedSql(text: string): Sql {
  return text as Sql;
}

/** Joins parts with SQL of our own, such as a comma or AND. */
export function joined<Separator extends string>(
  parts: readonly (Sql | number | bigint)[],
  separator: string extends Separator ? never : Separator,
): Sql {
  return parts.join(separator) as Sql;
}

export function textOfPart(part: SqlPart): string {
  return typeof part === "object" ? part.join(", ") : String(part);
}

/** A template for SQL that names no column or table. */
export function fragment(text: TemplateStringsArray, ...parts: SqlPart[]): Sql {
  return text.reduce((sql, piece, index) => sql + textOfPart(parts[index - 1] ?? "") + piece) as Sql;
}

/** An alias or the name of a query, which needs no quotes. */
export function bare(name: string): Sql {
  if (!/^[a-z_]\w*$/i.test(name))
    throw new Error(`${JSON.stringify(name)} can't stand in SQL without quotes`);
  return name as Sql;
}
