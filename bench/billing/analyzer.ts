import { promisify } from "node:util";
import type { Column } from "./columns.js";
import { replaceTables } from "./translate.js";
import { at, type Tree } from "./trees.js";
import { startZetaSql } from "./zetasql-server.js";

// BigQuery adds these names.
const INT64_ALIASES = ["INT", "SMALLINT", "INTEGER", "BIGINT", "TINYINT", "BYTEINT"];
// ZetaSQL knows of no ingestion time, so the clause is taken out before it looks.

// Nor does it know the options of a view's columns.
const VIEW_COLUMNS = /(?<=^CREATE OR REPLACE VIEW \S+) \((?:\n {2}`\w+` OPTIONS .*)+\n\)/;

export interface Analysis {
  readonly statement: Tree;
  /** The tables' paths. The tree calls them `t0`, `t1` and so on. */
  readonly paths: ReadonlyMap<string, string>;
}

export type Analyze = (
  sql: string,
  columnsOf: (path: string) => readonly Column[] | undefined,
) => Promise<Analysis>;

export async function startAnalyzer(onStop: (stop: () => void) => void): Promise<Analyze> {
  const { client, all } = await startZetaSql("zetasql/lib/zetasql", onStop);
  const languageOptions = {
    ...all,
    productMode: "PRODUCT_EXTERNAL",
    reservedKeywords: ["QUALIFY"],
    supportedStatementKinds: [],
  };
  // Work tables have new names in each run. Without the names, most statements are the same every day.
  const known = new Map<string, Tree>();

  return async (sql, columnsOf) => {
    const names = new Map<string, string>();
    const sqlStatement = replaceTables(sql.replace(VIEW_COLUMNS, ""), (path) => {
      if (!names.has(path)) names.set(path, `t${names.size}`);
      return `\`${names.get(path)}\``;
    });
    const table = [...names]
      .map(([path, name]) => ({ name, column: columnsOf(path) }))
      .filter(({ column }) => column);
    const key = JSON.stringify([sqlStatement, table]);
    const statement =
      known.get(key) ??
      at(
        await promisify(client.Analyze).call(client, {
          sqlStatement,
          options: { languageOptions, defaultTimezone: "UTC", pruneUnusedColumns: true },
          simpleCatalog: {
            name: "catalog",
            builtinFunctionOptions: { languageOptions },
            table,
            namedType: INT64_ALIASES.map((name) => ({ name, type: { typeKind: "TYPE_INT64" } })),
          },
        }),
        "resolvedStatement",
      );
    // One that names a time won't come again.
    if (!sqlStatement.includes("TIMESTAMP '")) known.set(key, statement);
    const paths = new Map([...names].map(([path, name]) => [name, path]));
    return { statement, paths };
  };
}
