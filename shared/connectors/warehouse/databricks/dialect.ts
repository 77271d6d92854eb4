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
import { backslashLiteral, checkName } from "../remote/literals.js";
import { withStandardSql } from "../standard-sql.js";
import type { DatabricksSettings } from "./settings.js";

export type DatabricksNames = Pick<DatabricksSettings, "catalog" | "schema" | "internal_schema">;

export const PLACEHOLDER_NAMES: DatabricksNames = {
  catalog: "my_catalog",
  schema: "martsync",
  internal_schema: "martsync_internal",
};

export interface DatabricksDialect extends Dialect {
  /** One of the views of information_schema. */
  catalogView(name: string): Sql;
  /** The name of an area's schema as those views have it. */
  storedSchema(area: Area): Sql;
}

const TYPES: Record<ColumnType, Sql> = {
  string: fragment`STRING`,
  long: fragment`BIGINT`,
  timestamp: fragment`TIMESTAMP`,
  boolean: fragment`BOOLEAN`,
  json: fragment`VARIANT`,
};

function identifier(name: string): Sql {
  return trustedSql(`\`${checkName(name).replaceAll("`", "``")}\``);
}

function clusteringOf({ partitionBy, clusterBy }: TableDefinition): Sql {
  const list = joined(
    [partitionBy, clusterBy].flatMap((key) => (key ? [identifier(key)] : [])),
    ", ",
  );
  return list && fragment`\nCLUSTER BY (${list})`;
}

export function databricksDialect(names: DatabricksNames): DatabricksDialect {
  const catalog = identifier(names.catalog);
  const schemaOf = (area: Area): string =>
    typeof area === "object" ? area.schema : area === "public" ? names.schema : names.internal_schema;
  const table = ({ area, name }: TableRef): Sql =>
    fragment`${catalog}.${identifier(schemaOf(area))}.${identifier(name)}`;
  const comments = (ref: Described): Sql =>
    joined(
      eachDescribed(dialect, ref, (name, text) => fragment`${name} COMMENT ${text}`),
      ",\n  ",
    );

  const dialect: DatabricksDialect = withStandardSql<Omit<DatabricksDialect, keyof Dialect>>({
    name: "databricks",
    extraStateColumns: [],
    identifier,
    table,
    // Spark fills in variables like ${name} even inside a literal.
    string: (value) => backslashLiteral(value, /\$(?=\{)/g),
    timestamp: (micros) => fragment`TIMESTAMP ${dialect.string(formatMicros(micros))}`,
    text: (sql) => fragment`CAST(${sql} AS STRING)`,
    epochMicros: (sql) => fragment`unix_micros(${sql})`,
    fromMicros: (sql) => fragment`timestamp_micros(${sql})`,
    fromDays: (sql) => fragment`(DATE '1970-01-01' + CAST(${sql} AS INT))`,
    hash64: (sql) => fragment`xxhash64(${sql})`,
    md5: (sql) => fragment`md5(${sql})`,
    sha256: (sql) => fragment`sha2(${sql}, 256)`,
    // A VARIANT object can't repeat a key, so such JSON is kept as a string.
    parseJson: (sql) =>
      fragment`coalesce(try_parse_json(${sql}), try_cast(get_json_object(${sql}, '$') AS VARIANT))`,
    jsonText: (sql) => fragment`to_json(${sql}, map('ignoreNullFields', 'false'))`,
    // A VARIANT keeps an object's keys sorted.
    sortedJsonText: (sql) => dialect.jsonText(sql),

    createTable(definition) {
      const columns = definition.columns.map(
        ({ name, type }) => fragment`  ${identifier(name)} ${TYPES[type]}`,
      );
      return fragment`CREATE TABLE IF NOT EXISTS ${table(definition)} (\n${joined(columns, ",\n")}\n)\nUSING DELTA${clusteringOf(definition)}`;
    },

    replaceTable: (definition, select) =>
      fragment`CREATE OR REPLACE TABLE ${table(definition)} USING DELTA${clusteringOf(definition)} AS\n${select}`,

    // Delta skips files by each column's least and greatest value, so sorting is enough.
    createWorkTable: (ref, select, clusterBy) =>
      fragment`CREATE OR REPLACE TABLE ${table(ref)} USING DELTA AS\n${clusterBy ? fragment`SELECT * FROM (${select}) AS unsorted ORDER BY ${dialect.identifier(clusterBy)}` : select}`,

    // CREATE OR REPLACE would drop the view's grants. ALTER keeps them, and drops the columns' comments.
    defineView: (view, select, exists) =>
      exists
        ? [
            fragment`ALTER VIEW ${table(view)} AS\n${select}`,
            fragment`COMMENT ON TABLE ${table(view)} IS ${dialect.string(view.description)}`,
            ...eachDescribed(
              dialect,
              view,
              (name, text) => fragment`COMMENT ON COLUMN ${table(view)}.${name} IS ${text}`,
            ),
          ]
        : [
            fragment`CREATE VIEW ${table(view)} (\n  ${comments(view)}\n)\nCOMMENT ${dialect.string(view.description)} AS\n${select}`,
          ],

    describeTable: (ref) => [
      fragment`COMMENT ON TABLE ${table(ref)} IS ${dialect.string(ref.description)}`,
      fragment`ALTER TABLE ${table(ref)} ALTER COLUMN\n  ${comments(ref)}`,
    ],

    // Unity Catalog stores names in lower case.
    storedSchema: (area) => dialect.string(schemaOf(area).toLowerCase()),
    catalogView: (name) => fragment`${catalog}.information_schema.${bare(name)}`,
  });
  return dialect;
}
