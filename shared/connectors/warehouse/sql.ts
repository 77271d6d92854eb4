import { bare, fragment, joined, type Sql, type SqlPart, textOfPart, trustedSql } from "../../base/sql.js";
import type { Cte, Dialect, TableRef } from "./dialect.js";

export type SqlTemplate = (text: TemplateStringsArray, ...parts: (SqlPart | TableRef)[]) => Sql;

/** One statement to run. */
export interface Statement {
  /** Says what it does, in letters and underscores, for logs and job ids. */
  readonly step: string;
  readonly sql: Sql;
}

/**
 * Indents the text's later lines as far as the line that it continues. That is safe only because dialects never put a
 * line break inside a literal or a name.
 */
function continuing(before: string, text: string): string {
  if (!text.includes("\n")) return text;
  return text.replaceAll("\n", `\n${/^ */.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0]}`);
}

/** A template for SQL that reads as SQL. Names written "like_this" get the dialect's quoting, as do tables. */
export function sqlTemplate(dialect: Pick<Dialect, "identifier" | "table">): SqlTemplate {
  return (text, ...parts) => {
    const margin = /^\n( *)/.exec(text[0] ?? "")?.[1] ?? "";
    let result = "";
    text.forEach((piece, index) => {
      result += piece
        .replaceAll(`\n${margin}`, "\n")
        .replace(/"(\w+)"/g, (_, name) => dialect.identifier(name));
      const part = parts[index];
      if (typeof part === "object" && "area" in part) result += dialect.table(part);
      else if (part !== undefined) result += continuing(result, textOfPart(part));
    });
    return trustedSql(result.trim());
  };
}

/** Rows of constants, in the one form that every warehouse takes in a subquery. */
export function constantRows(dialect: Dialect, names: readonly string[], rows: readonly Sql[][]): Sql {
  const select = (row: Sql[]): Sql =>
    fragment`SELECT ${row.map((sql, index) => fragment`${sql} AS ${dialect.identifier(names[index] ?? "")}`)}`;
  return joined(rows.map(select), "\nUNION ALL ");
}

export function dropTable(dialect: Dialect, table: TableRef): Statement {
  return { step: "drop_work_table", sql: fragment`DROP TABLE IF EXISTS ${dialect.table(table)}` };
}

/** What follows WITH. */
export function cteList(ctes: readonly Cte[]): Sql {
  const indented = (sql: Sql): Sql => trustedSql(sql.replaceAll("\n", "\n  "));
  return fragment`${ctes.map(({ name, sql }) => fragment`${bare(name)} AS (\n  ${indented(sql)}\n)`)}`;
}

export function unionAll(selects: readonly Sql[]): Sql {
  return joined(selects, "\nUNION ALL ");
}
