import { fragment, joined, type Sql } from "../../../base/sql.js";
import {
  type Area,
  type ColumnType,
  type Described,
  type Dialect,
  eachDescribed,
  type TableDefinition,
  type TableRef,
} from "../dialect.js";
import { backslashLiteral } from "../remote/literals.js";
import { withStandardSql } from "../standard-sql.js";
import { identifier, quoted, storedName } from "./names.js";
import type { SnowflakeSettings } from "./settings.js";

export type SnowflakeNames = Pick<
  SnowflakeSettings,
  "database" | "schema" | "internal_schema" | "storage_integration"
>;

export const PLACEHOLDER_NAMES: SnowflakeNames = {
  database: "my_database",
  schema: "martsync",
  internal_schema: "martsync_internal",
  storage_integration: "my_integration",
};

export interface SnowflakeDialect extends Dialect {
  selectTables(area: Area): Sql;
}

const TYPES: Record<ColumnType, Sql> = {
  string: fragment`STRING`,
  long: fragment`BIGINT`,
  // What plain TIMESTAMP means, unless the account says otherwise.
  timestamp: fragment`TIMESTAMP_NTZ`,
  boolean: fragment`BOOLEAN`,
  json: fragment`VARIANT`,
};

const PARTITION_DATE = {
  name: "partition_date",
  type: fragment`DATE`,
  sql: (ts: Sql) => fragment`CAST(${ts} AS DATE)`,
};

function clusteringOf({ area, partitionBy, isState, clusterBy }: TableDefinition): Sql {
  // Reclustering is billed. It would never end on memory's random ids, nor on state's exact times.
  const keys = [
    isState && partitionBy ? PARTITION_DATE.name : partitionBy,
    area === "internal" && !isState ? undefined : clusterBy,
  ];
  const list = joined(
    keys.flatMap((key) => (key ? [identifier(key)] : [])),
    ", ",
  );
  return list && fragment`\nCLUSTER BY (${list})`;
}

function layoutOf(definition: TableDefinition): Sql {
  const columns = [
    ...definition.columns.map(({ name, type }) => ({ name, type: TYPES[type] })),
    ...(definition.isState ? [PARTITION_DATE] : []),
  ];
  const lines = columns.map(({ name, type }) => fragment`  ${identifier(name)} ${type}`);
  return fragment`(\n${joined(lines, ",\n")}\n)${clusteringOf(definition)}`;
}

export function snowflakeDialect(names: SnowflakeNames): SnowflakeDialect {
  const database = quoted(storedName(names.database));
  const schemaOf = (area: Area): string =>
    storedName(
      typeof area === "object" ? area.schema : area === "public" ? names.schema : names.internal_schema,
    );
  const table = ({ area, name }: TableRef): Sql =>
    fragment`${database}.${quoted(schemaOf(area))}.${identifier(name)}`;
  const comments = (ref: Described, prefix: Sql = ""): Sql =>
    joined(
      eachDescribed(dialect, ref, (name, text) => fragment`${prefix}${name} COMMENT ${text}`),
      ",\n  ",
    );

  const dialect: SnowflakeDialect = withStandardSql<Omit<SnowflakeDialect, keyof Dialect>>({
    name: "snowflake",
    extraStateColumns: [PARTITION_DATE],
    identifier,
    table,
    string: (value) => backslashLiteral(value),
    // Text would be read by the account's TIMESTAMP_INPUT_FORMAT.
    timestamp: (micros) => fragment`TO_TIMESTAMP_NTZ(${micros}, 6)`,
    text: (sql) => fragment`CAST(${sql} AS STRING)`,
    epochMicros: (sql) => fragment`DATE_PART(EPOCH_MICROSECOND, ${sql})`,
    fromMicros: (sql) => fragment`TO_TIMESTAMP_NTZ(${sql}, 6)`,
    fromDays: (sql) => fragment`CAST(TO_TIMESTAMP_NTZ(${sql} * 86400000000, 6) AS DATE)`,
    hash64: (sql) => fragment`MD5_NUMBER_LOWER64(${sql})`,
    md5: (sql) => fragment`MD5(${sql})`,
    sha256: (sql) => fragment`SHA2(${sql}, 256)`,
    // Without 'd', a repeated key would make the whole value NULL.
    parseJson: (sql) => fragment`TRY_PARSE_JSON(${sql}, 'd')`,
    jsonText: (sql) => fragment`TO_JSON(CAST(${sql} AS VARIANT))`,
    // An object in a VARIANT keeps no order of keys.
    sortedJsonText: (sql) => dialect.jsonText(sql),

    createTable: (definition) =>
      fragment`CREATE TABLE IF NOT EXISTS ${table(definition)} ${layoutOf(definition)}`,

    // With clustering keys, CREATE TABLE AS needs its columns listed.
    replaceTable: (definition, select) =>
      fragment`CREATE OR REPLACE TABLE ${table(definition)} ${layoutOf(definition)} AS\n${select}`,

    // Each request is a session of its own, which a temporary table wouldn't outlive.
    // Sorted, since a clustering key would have Snowflake recluster it, and bill for that.
    createWorkTable: (ref, select, clusterBy) =>
      fragment`CREATE OR REPLACE TRANSIENT TABLE ${table(ref)} AS\n${clusterBy ? fragment`SELECT * FROM (${select}) AS unsorted ORDER BY ${dialect.identifier(clusterBy)}` : select}`,

    defineView: (view, select) => [
      fragment`CREATE OR REPLACE VIEW ${table(view)} (\n  ${comments(view)}\n)\nCOPY GRANTS COMMENT = ${dialect.string(view.description)} AS\n${select}`,
    ],

    describeTable: (ref) => [
      fragment`COMMENT ON TABLE ${table(ref)} IS ${dialect.string(ref.description)}`,
      fragment`ALTER TABLE ${table(ref)} ALTER\n  ${comments(ref, fragment`COLUMN `)}`,
    ],

    selectTables: (area) =>
      fragment`SELECT TABLE_NAME FROM ${database}.INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ${dialect.string(schemaOf(area))}`,
  });
  return dialect;
}
