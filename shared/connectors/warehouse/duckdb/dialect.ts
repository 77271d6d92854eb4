import { bare, fragment, joined, type Sql, trustedSql } from "../../../base/sql.js";
import { formatMicros } from "../../../base/time.js";
import {
  type Area,
  type ColumnType,
  type Described,
  type Dialect,
  eachDescribed,
  type TableDefinition,
  type TableRef,
} from "../dialect.js";
import type { Statement } from "../sql.js";
import { standardWinningRows } from "../standard-sql.js";
import { addRows, isAmong, latestRows, syncRows, winningRows } from "./row-statements.js";

export const TYPES: Record<ColumnType, Sql> = {
  string: fragment`VARCHAR`,
  long: fragment`BIGINT`,
  timestamp: fragment`TIMESTAMP`,
  boolean: fragment`BOOLEAN`,
  json: fragment`JSON`,
};

export function schemaOf(area: Area): string {
  if (typeof area === "object") return area.schema;
  return area === "public" ? "main" : "martsync_internal";
}

function identifier(name: string): Sql {
  return trustedSql(`"${name.replaceAll('"', '""')}"`);
}

// A file's database is named after it, up to the first dot. So no file can have this name.
const WORK = fragment`"martsync.work"`;

/** Work tables are kept in memory, where every connection sees them. */
export const ATTACH_WORK: Statement = {
  step: "attach_work_tables",
  sql: fragment`ATTACH IF NOT EXISTS ':memory:' AS ${WORK}`,
};

function table({ area, name, transient }: TableRef): Sql {
  if (transient) return fragment`${WORK}.main.${identifier(name)}`;
  return fragment`${identifier(schemaOf(area))}.${identifier(name)}`;
}

function string(value: string): Sql {
  const quoted = `'${value.replaceAll("'", "''")}'`;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a literal may hold neither
  const spelled = quoted.replace(/[\x00\n]/g, (character) => `' || chr(${character.charCodeAt(0)}) || '`);
  return trustedSql(spelled === quoted ? quoted : `(${spelled})`);
}

export function createSchema(area: Area): Sql {
  return area === "public" ? "" : fragment`CREATE SCHEMA IF NOT EXISTS ${identifier(schemaOf(area))};\n`;
}

function comments(kind: "TABLE" | "VIEW", ref: Described): Sql[] {
  return [
    fragment`COMMENT ON ${bare(kind)} ${table(ref)} IS ${string(ref.description)}`,
    ...eachDescribed(
      { identifier, string },
      ref,
      (name, text) => fragment`COMMENT ON COLUMN ${table(ref)}.${name} IS ${text}`,
    ),
  ];
}

/** It takes a third of the room of DuckDB's own choice, and less time. But reading one value unpacks its 2,048 neighbours. */
export const ZSTD = fragment` USING COMPRESSION zstd`;

function createTable(definition: TableDefinition, compression: Sql): Sql {
  const columns = definition.columns.map(({ name, type, isJsonText }) => {
    // A merge picks rows from all over the other tables.
    const packed = definition.partitionBy !== undefined && (type === "json" || isJsonText);
    return fragment`  ${identifier(name)} ${TYPES[type]}${packed ? compression : ""}`;
  });
  return fragment`${createSchema(definition.area)}CREATE TABLE IF NOT EXISTS ${table(definition)} (\n${joined(columns, ",\n")}\n)`;
}

export const duckdbDialect: Dialect = {
  name: "duckdb",
  extraStateColumns: [],
  runsScripts: true,
  identifier,
  table,
  string,
  timestamp: (micros) =>
    fragment`TIMESTAMP ${string(formatMicros(micros).replace("T", " ").replace("Z", ""))}`,
  text: (sql) => fragment`CAST(${sql} AS VARCHAR)`,
  epochMicros: (sql) => fragment`epoch_us(${sql})`,
  fromMicros: (sql) => fragment`make_timestamp(${sql})`,
  fromDays: (sql) => fragment`(DATE '1970-01-01' + CAST(${sql} AS INTEGER))`,
  // DuckDB's own hash() may change with its version.
  hash64: (sql) => fragment`CAST(md5_number_lower(${sql}) >> 1 AS BIGINT)`,
  md5: (sql) => fragment`md5(${sql})`,
  sha256: (sql) => fragment`sha256(${sql})`,
  parseJson: (sql) => fragment`TRY_CAST(${sql} AS JSON)`,
  jsonText: (sql) => fragment`CAST(CAST(${sql} AS JSON) AS VARCHAR)`,
  sortedJsonText: (sql) => fragment`CAST(json_normalize(${sql}) AS VARCHAR)`,

  isAmong: (text, values) => isAmong(duckdbDialect, text, values),
  latestRows: (rows, key) => latestRows(duckdbDialect, rows, key),
  winningRows: (rows, key, order, areFew) =>
    (areFew ? standardWinningRows : winningRows)(duckdbDialect, rows, key, order),
  addRows: (target, rows) => addRows(duckdbDialect, target, rows),
  syncRows: (sync) => syncRows(duckdbDialect, sync),

  createTable: (definition) => createTable(definition, ZSTD),

  replaceTable: (definition, select) => fragment`CREATE OR REPLACE TABLE ${table(definition)} AS\n${select}`,

  createWorkTable: (ref, select) => fragment`CREATE OR REPLACE TABLE ${table(ref)} AS\n${select}`,

  defineView: (view, select) => [
    fragment`CREATE OR REPLACE VIEW ${table(view)} AS\n${select}`,
    ...comments("VIEW", view),
  ],

  describeTable: (ref) => comments("TABLE", ref),
};

/** For a file in the format of DuckDB before 1.2, which later versions still wrote by default. */
export const dialectWithoutZstd: Dialect = {
  ...duckdbDialect,
  createTable: (definition) => createTable(definition, ""),
};
