// Verify only asks whether JSON is equal. It keeps a hash of each value, so that its rows stay narrow.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { column } from "../../connectors/warehouse/columns.js";
import type { Column, Dialect, TableDefinition } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { digest } from "../../tables/memory/digest.js";
import { precedence, recordColumns } from "../../tables/memory/tables.js";

function fingerprint(dialect: Dialect, json: Sql): Sql {
  return dialect.md5(dialect.sortedJsonText(json));
}

/** For SELECT: the record under the alias `r`, with its JSON hashed as state would show it, and its `digest`. */
export function narrowRecord(dialect: Dialect, type: DocumentType): Sql {
  const values = recordColumns(type).map(({ name, isJsonText }) => {
    const value = column(dialect, "r", name);
    return isJsonText
      ? fragment`${fingerprint(dialect, dialect.parseJson(value))} AS ${dialect.identifier(name)}`
      : value;
  });
  return sqlTemplate(dialect)`${values}, ${digest(dialect, type, "r") || fragment`''`} AS "digest"`;
}

/** For ORDER BY: the winner among the narrow records of one key comes first. */
export function winnerFirst(dialect: Dialect, type: DocumentType, alias: string): Sql {
  return joined(
    [...precedence(type), "digest"].map((name) => fragment`${column(dialect, alias, name)} DESC`),
    ", ",
  );
}

/** A query for a table's rows, with their JSON hashed. */
export function narrowRows(dialect: Dialect, table: TableDefinition): Sql {
  const values = table.columns.map(({ name, type }) => {
    const value = column(dialect, "t", name);
    return type === "json" ? fragment`${fingerprint(dialect, value)} AS ${dialect.identifier(name)}` : value;
  });
  return sqlTemplate(dialect)`SELECT ${values} FROM ${table} AS t`;
}

function asText(dialect: Dialect, { name, type }: Column): Sql {
  const value = dialect.identifier(name);
  const text = type === "timestamp" ? dialect.text(dialect.epochMicros(value)) : value;
  return fragment`COALESCE('=' || ${type === "long" ? dialect.text(value) : text}, '-')`;
}

/** A hash of these columns of a narrow row, which is equal where they are. */
export function hashOf(dialect: Dialect, columns: readonly Column[]): Sql {
  return dialect.md5(
    joined(
      columns.map((part) => asText(dialect, part)),
      " || '|' || ",
    ),
  );
}
