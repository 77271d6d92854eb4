// The analyzer of ZetaSQL's Snowflake fork, with a catalog that follows the statements that it is given.
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { type Proto, startZetaSql } from "../zetasql-server.js";

function scalar(name: string, result: string, ...kinds: string[]) {
  const typed = (kind: string) => ({
    kind: "ARG_TYPE_FIXED",
    type: { typeKind: `TYPE_${kind}` },
    numOccurrences: 1,
  });
  const signature = { argument: kinds.map(typed), returnType: typed(result), contextId: 0 };
  return { namePath: [name], group: "snowflake", mode: "SCALAR", signature: [signature] };
}

/** As Snowflake's reference declares them. The fork lacks three, and its MD5 gives bytes. */
const FUNCTIONS = [
  scalar("md5_hex", "STRING", "STRING"),
  scalar("md5_number_lower64", "INT64", "STRING"),
  scalar("sha2", "STRING", "STRING", "INT64"),
  scalar("split_part", "STRING", "STRING", "STRING", "INT64"),
];

/** Takes out what the fork doesn't know, and which is therefore not checked. */
function withinReach(sql: string) {
  return (
    sql
      .replace(/^CREATE OR REPLACE VIEW .*? AS\n/s, "")
      .replace("TRANSIENT TABLE", "TABLE")
      .replace(/(" |::)ARRAY\b/g, "$1VARIANT")
      .replaceAll(", 'd')", ")")
      .replaceAll(", 1, 1, 'e', 1)", ")")
      .replace(/\['[^']*'\]/g, "")
      .replace(/, f\.VALUE AS(.*?), LATERAL FLATTEN\(INPUT => (\S+), MODE => 'ARRAY'\) AS f/s, ", $2 AS$1")
      // One type on Snowflake, and two in the fork.
      .replaceAll(" BIGINT", " NUMBER")
      .replaceAll("MD5(", "MD5_HEX(")
      // The catalog is flat, so a table's three names are given as one.
      .replace(/"(\w+)"\."(\w+)"\."(\w+)"/g, '"$1_$2_$3"')
  );
}

export async function startAnalyzer() {
  const { client, all } = await startZetaSql("zetasql-snowflake/lib/snowflake", onTestFinished);
  const languageOptions = { ...all, supportedStatementKinds: [] };
  const tables = new Map<string, Proto[]>();

  return async function analyze(sql: string) {
    const sqlStatement = withinReach(sql);
    const { resolvedStatement } = await promisify(client.Analyze).call(client, {
      sqlStatement,
      options: { languageOptions },
      simpleCatalog: {
        name: "catalog",
        builtinFunctionOptions: { languageOptions },
        customFunction: FUNCTIONS,
        table: [...tables]
          .filter(([name]) => sqlStatement.includes(`"${name}"`))
          .map(([name, column]) => ({ name, column })),
      },
    });
    const view = /^CREATE OR REPLACE VIEW "(\w+)"\."(\w+)"\."(\w+)"/.exec(sql)?.slice(1).join("_");
    if (view)
      tables.set(
        view,
        resolvedStatement.resolvedQueryStmtNode.outputColumnList.map(({ name, column }) => ({
          name,
          type: column.type,
        })),
      );
    const base = resolvedStatement.resolvedCreateStatementNode?.resolvedCreateTableStmtBaseNode;
    const created = (base?.resolvedCreateTableStmtNode ?? base?.resolvedCreateTableAsSelectStmtNode)?.parent;
    if (created)
      tables.set(
        created.parent.namePath[0],
        created.columnDefinitionList.map(({ name, type }) => ({ name, type })),
      );
  };
}
