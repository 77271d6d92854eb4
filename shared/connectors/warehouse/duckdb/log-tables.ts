import { fragment, joined, type Sql } from "../../../base/sql.js";
import { originalKeys } from "../../../lake/layout.js";
import type { Field, RecordType } from "../../../model/documents/fields.js";
import { logTable, type TableRef } from "../dialect.js";
import { type LogLoader, unmergedFolders } from "../log-loader.js";
import type { Connection } from "../warehouse.js";
import { createSchema, duckdbDialect, TYPES, ZSTD } from "./dialect.js";

const { identifier, string, table } = duckdbDialect;

/** Which file each row of a log came from. A joined file's members share its id. The log tables are views that leave this out. */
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

/** DuckDB can't read Avro, so `append` decodes the files and hands it their rows. */
export function duckdbLogLoader(
  connection: Pick<Connection, "execute">,
  append: LogLoader["load"],
  zstd = true,
): LogLoader {
  return {
    readsByFile: true,

    async load(type, files, options) {
      await connection.execute({ step: `create_${logTable(type).name}`, sql: createLogTable(type, zstd) });
      return append(type, files, options);
    },

    select(type, files) {
      const keys = joined(
        files.flatMap(originalKeys).map((key) => string(key)),
        ", ",
      );
      return fragment`SELECT * FROM ${table(recordsTable(type))}\nWHERE file_id IN (SELECT id FROM ${table(LOG_FILES)} WHERE identity IN (${keys}))`;
    },

    selectUnmerged(type, merged) {
      const files = fragment`SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM ${table(LOG_FILES)} WHERE starts_with(identity, ${string(`${type.recordName}/`)})`;
      const folders = unmergedFolders(duckdbDialect, files, merged);
      return fragment`SELECT * FROM ${table(recordsTable(type))}\nWHERE file_id IN (SELECT id FROM (${files}) WHERE folder IN (\n${folders}\n))`;
    },

    copyOf: recordsTable,
    forgetLoads: (type) =>
      fragment`DELETE FROM ${table(LOG_FILES)} WHERE contains(name, ${string(`type=${type.recordName}/`)})`,
  };
}
