import { fragment, joined, type Sql } from "../../../base/sql.js";
import { keysOf } from "../../../lake/log/follow.js";
import type { Field, RecordType } from "../../../model/documents/fields.js";
import { logTable, type TableRef } from "../dialect.js";
import { type Asker, type LogLoader, type LogSurvey, unmergedFolders } from "../log-loader.js";
import type { Connection } from "../warehouse.js";
import { createSchema, duckdbDialect, TYPES, ZSTD } from "./dialect.js";

const { identifier, string, table } = duckdbDialect;

/** Which file each row of a log came from. A file has a row here for each of its keys. The log tables are views that leave this out. */
export const LOG_FILES: TableRef = { area: "internal", name: "log_files" };

export function recordsTable(type: RecordType): TableRef {
  return { area: "internal", name: `records_${type.table}` };
}

function logColumn(field: Field): Sql {
  const { type, items = [] } = field;
  const name = identifier(field.name);
  if (type === "list") return fragment`${name} STRUCT(${items.map(logColumn)})[]`;
  return fragment`${name} ${type === "long" || type === "timestamp" || type === "boolean" ? TYPES[type] : TYPES.string}`;
}

function createLogTable(type: RecordType, zstd: boolean): Sql {
  const fields = type.fields.map(
    (field) => fragment`${logColumn(field)}${zstd && field.type === "json" ? ZSTD : ""}`,
  );
  const columns = joined([...fields, fragment`file_id BIGINT`], ",\n  ");
  const records = table(recordsTable(type));
  return joined(
    [
      fragment`${createSchema("internal")}CREATE TABLE IF NOT EXISTS ${table(LOG_FILES)} (id BIGINT, name VARCHAR, identity VARCHAR)`,
      fragment`CREATE TABLE IF NOT EXISTS ${records} (\n  ${columns}\n)`,
      fragment`CREATE VIEW IF NOT EXISTS ${table(logTable(type))} AS SELECT * EXCLUDE (file_id) FROM ${records}`,
    ],
    ";\n",
  );
}

/** A query for the `id`, `identity` and `folder` of a type's loads. */
function loadedFiles(type: RecordType): Sql {
  return fragment`SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM ${table(LOG_FILES)} WHERE starts_with(identity, ${string(`${type.recordName}/`)})`;
}

async function survey(asker: Asker, type: RecordType, conditions: readonly Sql[]): Promise<LogSurvey> {
  const [read, holding, folders] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const condition of conditions) {
    // A row for each folder, since there may be a great many files.
    const sql = fragment`SELECT folder, string_agg(identity, ' '), string_agg(identity, ' ') FILTER (WHERE holds)
FROM (${loadedFiles(type)})
JOIN (SELECT file_id, bool_or(${condition}) AS holds FROM ${table(recordsTable(type))} GROUP BY file_id) ON file_id = id
GROUP BY folder`;
    for (const [folder, all, some] of await asker.rows(sql)) {
      for (const key of String(all).split(" ")) read.add(key);
      if (some === null) continue;
      folders.add(String(folder));
      for (const key of String(some).split(" ")) holding.add(key);
    }
  }
  return {
    folders: [...folders],
    verdictOn(file) {
      const keys = keysOf(file);
      if (!keys.every((key) => read.has(key))) return keys.some((key) => read.has(key)) ? "unsure" : "unread";
      return keys.some((key) => holding.has(key)) ? "holds" : "clear";
    },
  };
}

/** DuckDB can't read Avro, so `append` decodes the files and hands it their rows. */
export function duckdbLogLoader(
  connection: Pick<Connection, "execute">,
  append: LogLoader["load"],
  { zstd = true, isKnown }: { zstd?: boolean; isKnown?: (table: TableRef) => Promise<boolean> } = {},
): LogLoader {
  return {
    readsByFile: true,

    async load(type, files, options) {
      const known = await Promise.all(
        [LOG_FILES, recordsTable(type), logTable(type)].map((one) => isKnown?.(one)),
      );
      if (!known.every(Boolean))
        await connection.execute({ step: `create_${logTable(type).name}`, sql: createLogTable(type, zstd) });
      return append(type, files, options);
    },

    select(type, files) {
      const isAsked = duckdbDialect.isAmong(fragment`identity`, files.flatMap(keysOf));
      return fragment`SELECT * FROM ${table(recordsTable(type))}\nWHERE file_id IN (SELECT id FROM ${table(LOG_FILES)} WHERE ${isAsked})`;
    },

    selectUnmerged(type, merged) {
      const files = loadedFiles(type);
      const folders = unmergedFolders(duckdbDialect, files, merged);
      return fragment`SELECT * FROM ${table(recordsTable(type))}\nWHERE file_id IN (SELECT id FROM (${files}) WHERE folder IN (\n${folders}\n))`;
    },

    survey,

    copyOf: recordsTable,

    dropFolders(type, folders) {
      const ids = fragment`SELECT id FROM (${loadedFiles(type)}) WHERE folder IN (${folders.map((folder) => string(folder))})`;
      return [
        fragment`DELETE FROM ${table(recordsTable(type))} WHERE file_id IN (${ids})`,
        fragment`DELETE FROM ${table(LOG_FILES)} WHERE id IN (${ids})`,
      ];
    },

    forgetLoads: (type) =>
      fragment`DELETE FROM ${table(LOG_FILES)} WHERE contains(name, ${string(`type=${type.recordName}/`)})`,
  };
}
