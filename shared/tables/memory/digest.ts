import { fragment, joined, type Sql } from "../../base/sql.js";
import { column } from "../../connectors/warehouse/columns.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field } from "../../model/documents/fields.js";
import { precedence, rememberedFields } from "./tables.js";

/**
 * The tie-break of last resort. It covers all that can differ in state between two records of one key.
 * Lists are hashed apart and last, because their text is the one thing that differs between warehouses.
 */
export function digest(dialect: Dialect, type: DocumentType, alias: string): Sql {
  const hash = (fields: Field[]): Sql[] => {
    const parts = fields.map((field) => {
      const value = column(dialect, alias, field.name);
      // The same text, with one copy fewer of what may be megabytes.
      if (field.type === "json")
        return fragment`CASE WHEN ${value} IS NULL THEN '-' ELSE '=' END || COALESCE(${value}, '')`;
      const text = field.type === "timestamp" ? dialect.text(dialect.epochMicros(value)) : value;
      return fragment`COALESCE('=' || ${field.type === "long" ? dialect.text(value) : text}, '-')`;
    });
    return parts.length > 0 ? [dialect.md5(joined(parts, " || '|' || "))] : [];
  };
  const fields = rememberedFields(type).filter((field) => !type.key.includes(field));
  const lists = fields.filter((field) => field.type === "list");
  return joined([...hash(fields.filter((field) => !lists.includes(field))), ...hash(lists)], " || ");
}

/** For ORDER BY: the winner among the records of one key comes first. */
export function winnerFirst(dialect: Dialect, type: DocumentType, alias: string): Sql {
  const terms = [
    ...precedence(type).map((name) => column(dialect, alias, name)),
    digest(dialect, type, alias),
  ];
  return joined(
    terms.flatMap((term) => (term ? [fragment`${term} DESC`] : [])),
    ", ",
  );
}
