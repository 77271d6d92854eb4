// ZetaSQL's analyzer and reference evaluator. The package's own client hides the evaluator.
import { promisify } from "node:util";
import { JobError } from "../../connectors/warehouse/bigquery/server.js";
import { perFile } from "../per-file.js";
import { type Proto, startZetaSql } from "../zetasql-server.js";

export type { Proto };

const MORE_FEATURES = [
  "FEATURE_CREATE_EXTERNAL_TABLE_WITH_TABLE_ELEMENT_LIST",
  "FEATURE_CREATE_EXTERNAL_TABLE_WITH_PARTITION_COLUMNS",
  "FEATURE_CREATE_EXTERNAL_TABLE_WITH_CONNECTION",
  "FEATURE_INTERVAL_TYPE",
];

// BigQuery adds these names.
const INT64_ALIASES = ["INT", "SMALLINT", "INTEGER", "BIGINT", "TINYINT", "BYTEINT"];

export interface Relation {
  readonly columns: { name: string; type: Proto; isPseudoColumn?: boolean }[];
  rows: Proto[][];
}

/** A hidden column that numbers each table's rows. */
export const ROW = "_row_number";

const server = perFile(async (onStop) => {
  const { client, all } = await startZetaSql("zetasql/lib/zetasql", onStop);
  const languageOptions = {
    ...all,
    productMode: "PRODUCT_EXTERNAL",
    reservedKeywords: ["QUALIFY"],
    supportedStatementKinds: [],
    enabledLanguageFeatures: [...all.enabledLanguageFeatures, ...MORE_FEATURES],
  };
  return { client, languageOptions };
});

async function call(method: string, request: (languageOptions: Proto) => object): Promise<Proto> {
  const { client, languageOptions } = await server();
  try {
    return await promisify(client[method]).call(client, request(languageOptions));
  } catch (error) {
    throw new JobError("invalidQuery", error.details ?? error.message);
  }
}

function environment(languageOptions: Proto, tables: Map<string, Relation>, connections: string[] = []) {
  const rowNumber = { name: ROW, type: { typeKind: "TYPE_INT64" }, isPseudoColumn: true };
  return {
    options: {
      languageOptions,
      defaultTimezone: "UTC",
    },
    simpleCatalog: {
      name: "catalog",
      builtinFunctionOptions: { languageOptions },
      table: [...tables].map(([name, { columns }]) => ({ name, column: [...columns, rowNumber] })),
      namedType: INT64_ALIASES.map((name) => ({ name, type: { typeKind: "TYPE_INT64" } })),
      connection: connections.map((name) => ({ name })),
    },
  };
}

export async function parse(sqlStatement: string) {
  return (await call("Parse", (options) => ({ sqlStatement, options }))).parsedStatement;
}

export async function analyze(sqlStatement: string, tables: Map<string, Relation>, connections: string[]) {
  const request = (options: Proto) => ({ sqlStatement, ...environment(options, tables, connections) });
  return (await call("Analyze", request)).resolvedStatement;
}

export async function evaluate(sql: string, tables = new Map<string, Relation>()): Promise<Relation> {
  const tableContent = Object.fromEntries(
    [...tables].map(([name, { rows }]) => [
      name,
      { tableData: { row: rows.map((cells, index) => ({ cell: [...cells, { int64Value: index }] })) } },
    ]),
  );
  const { prepared, content } = await call("EvaluateQuery", (options) => ({
    sql,
    tableContent,
    ...environment(options, tables),
  }));
  return {
    columns: prepared.columns.map(({ name, type }) => ({ name, type })),
    rows: (content?.tableData?.row ?? []).map(({ cell }) => cell),
  };
}
