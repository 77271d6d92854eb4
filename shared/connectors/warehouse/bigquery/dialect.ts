import { fragment, joined, type Sql } from "../../../base/sql.js";
import { formatMicros } from "../../../base/time.js";
import {
  type ColumnType,
  type Described,
  type Dialect,
  eachDescribed,
  type TableDefinition,
  type TableRef,
} from "../dialect.js";
import { withStandardSql } from "../standard-sql.js";
import { identifier, string, tablePath } from "./quoting.js";
import type { BigQuerySettings } from "./settings.js";

const TYPES: Record<ColumnType, Sql> = {
  string: fragment`STRING`,
  long: fragment`INT64`,
  timestamp: fragment`TIMESTAMP`,
  boolean: fragment`BOOL`,
  json: fragment`JSON`,
};

/** For SQL that is printed without a BigQuery configuration. */
export const PLACEHOLDER_SETTINGS: BigQuerySettings = {
  type: "bigquery",
  project_id: "my-project",
  location: "EU",
  dataset: "martsync",
  internal_dataset: "martsync_internal",
  connection: "my-project.eu.martsync",
  metadata_cache: true,
};

// Work tables hold payloads, so those of a run that died must not wait for another run.
const WORK_TABLE_EXPIRY = fragment`TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)`;

function layoutOf({ partitionBy, clusterBy }: TableDefinition): Sql {
  const clustering = clusterBy ? fragment`\nCLUSTER BY ${identifier(clusterBy)}` : "";
  return partitionBy ? fragment`\nPARTITION BY DATE(${identifier(partitionBy)})${clustering}` : clustering;
}

function describedColumns(table: Described, write: (name: Sql, options: Sql) => Sql): Sql {
  return joined(
    eachDescribed({ identifier, string }, table, (name, text) =>
      write(name, fragment`OPTIONS (description = ${text})`),
    ),
    ",\n  ",
  );
}

export function bigqueryDialect(settings: BigQuerySettings): Dialect {
  const table = (ref: TableRef): Sql => identifier(tablePath(settings, ref));
  return withStandardSql<unknown>({
    name: "bigquery",
    extraStateColumns: [],
    limitsPartitions: true,
    billsColumns: true,
    runsScripts: true,
    identifier,
    table,
    string,
    timestamp: (micros) =>
      fragment`TIMESTAMP ${string(formatMicros(micros).replace("T", " ").replace("Z", "+00"))}`,
    text: (sql) => fragment`CAST(${sql} AS STRING)`,
    epochMicros: (sql) => fragment`UNIX_MICROS(${sql})`,
    fromMicros: (sql) => fragment`TIMESTAMP_MICROS(${sql})`,
    fromDays: (sql) => fragment`DATE_FROM_UNIX_DATE(${sql})`,
    hash64: (sql) => fragment`FARM_FINGERPRINT(${sql})`,
    md5: (sql) => fragment`TO_HEX(MD5(${sql}))`,
    sha256: (sql) => fragment`TO_HEX(SHA256(${sql}))`,
    parseJson: (sql) => fragment`SAFE.PARSE_JSON(${sql}, wide_number_mode => 'round')`,
    jsonText: (sql) => fragment`TO_JSON_STRING(${sql})`,
    // Its JSON keeps no order of keys.
    sortedJsonText: (sql) => fragment`TO_JSON_STRING(${sql})`,

    createTable(definition) {
      const columns = definition.columns.map(
        ({ name, type }) => fragment`  ${identifier(name)} ${TYPES[type]}`,
      );
      return fragment`CREATE TABLE IF NOT EXISTS ${table(definition)} (\n${joined(columns, ",\n")}\n)${layoutOf(definition)}`;
    },

    replaceTable: (definition, select) =>
      fragment`CREATE OR REPLACE TABLE ${table(definition)}${layoutOf(definition)} AS\n${select}`,

    createWorkTable: (ref, select, clusterBy) =>
      fragment`CREATE OR REPLACE TABLE ${table(ref)}${clusterBy ? fragment`\nCLUSTER BY ${identifier(clusterBy)}` : ""}\nOPTIONS (expiration_timestamp = ${WORK_TABLE_EXPIRY}) AS\n${select}`,

    defineView(view, select) {
      const columns = describedColumns(view, (name, options) => fragment`${name} ${options}`);
      return [
        fragment`CREATE OR REPLACE VIEW ${table(view)} (\n  ${columns}\n)\nOPTIONS (description = ${string(view.description)}) AS\n${select}`,
      ];
    },

    describeTable: (ref) => [
      fragment`ALTER TABLE ${table(ref)} SET OPTIONS (description = ${string(ref.description)})`,
      fragment`ALTER TABLE ${table(ref)}\n  ${describedColumns(ref, (name, options) => fragment`ALTER COLUMN ${name} SET ${options}`)}`,
    ],
  });
}
