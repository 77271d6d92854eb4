// What BigQuery refuses, or runs very slowly, although ZetaSQL accepts it.
import { JobError } from "../../connectors/warehouse/bigquery/server.js";
import { field, findAll, unwrap } from "./trees.js";
import type { Proto } from "./zetasql.js";

const TABLE_OPTIONS = { expiration_timestamp: "TIMESTAMP", description: "STRING" };
const AVRO_TABLE_OPTIONS = {
  ...TABLE_OPTIONS,
  format: "STRING",
  uris: "ARRAY",
  hive_partition_uri_prefix: "STRING",
  reference_file_schema_uri: "STRING",
  require_hive_partition_filter: "BOOL",
  enable_logical_types: "BOOL",
  metadata_cache_mode: "STRING",
  max_staleness: "INTERVAL",
};

export function demand(condition: unknown, message: string) {
  if (!condition) throw new JobError("invalidQuery", message);
}

const functionOf = (expression: Proto) => field(expression, "function")?.name.replace("ZetaSQL:", "");
const columnsIn = (tree: Proto) => findAll(tree, "columnId");
const readsTable = (tree: Proto) =>
  findAll(tree, "resolvedTableScanNode").length + findAll(tree, "resolvedWithRefScanNode").length > 0;
const tableSubqueries = (tree: Proto) => findAll(tree, "resolvedSubqueryExprNode").filter(readsTable);

export function functionsIn(statement: Proto): string[] {
  return findAll(statement, "function").map(({ name }) => name.replace("ZetaSQL:", ""));
}

/** With each named query written out at each reference, as BigQuery plans it. */
export function countScans(statement: Proto): number {
  const named = new Map<string, number>();
  function count(tree: Proto): number {
    if (typeof tree !== "object" || tree === null) return 0;
    if (tree.withSubquery) {
      named.set(tree.withQueryName, count(tree.withSubquery));
      return 0;
    }
    if (tree.withQueryName) return named.get(tree.withQueryName);
    const { withEntryList, signature: _, ...rest } = tree;
    const own = tree.resolvedTableScanNode || tree.tableScan ? 1 : 0;
    return [withEntryList, ...Object.values(rest)].reduce((sum, part) => sum + count(part), own);
  }
  return count(statement);
}

function conjuncts(expression: Proto): Proto[] {
  return functionOf(expression) === "$and"
    ? field(expression, "argumentList").flatMap(conjuncts)
    : [expression];
}

function checkJoin(left: Proto, condition: Proto) {
  const leftColumns = new Set(columnsIn(left));
  const sideOf = (expression: Proto) =>
    [...new Set(columnsIn(expression).map((id) => leftColumns.has(id)))].join();
  const joinsSides = (term: Proto) =>
    functionOf(term) === "$equal" &&
    field(term, "argumentList").map(sideOf).sort().join("=") === "false=true";
  demand(conjuncts(condition).some(joinsSides), "a join needs an equality of fields from both sides");
  demand(tableSubqueries(condition).length === 0, "Unsupported subquery with table in join predicate");
}

/** BigQuery runs a correlated subquery only if it can make a join of it. EXISTS on equalities is sure to be one. */
function checkSubquery({ parameterList, subqueryType, subquery }: Proto) {
  if (!parameterList) return;
  const correlations = (tree: Proto) => findAll(tree, "isCorrelated").filter(Boolean).length;
  const terms = findAll(subquery, "filterExpr").flatMap(conjuncts);
  const inEqualities = correlations(terms.filter((term) => functionOf(term) === "$equal"));
  demand(
    subqueryType === "EXISTS" && inEqualities === correlations(subquery),
    "Correlated subqueries that reference other tables are not supported",
  );
}

function checkTable(create: Proto, known: Record<string, string>) {
  for (const { name, value } of field(create, "optionList") ?? []) {
    demand(name in known, `Unknown option: ${name}`);
    demand(field(value, "type").typeKind === `TYPE_${known[name]}`, `Option ${name} must be ${known[name]}`);
  }
  const { partitionByList = [], clusterByList = [] } = unwrap(create);
  const byTime = (key: Proto) =>
    ["date", "timestamp_trunc"].includes(functionOf(key)) &&
    field(key, "argumentList")[0].resolvedColumnRefNode;
  demand(
    partitionByList.length <= 1 && partitionByList.every(byTime),
    "PARTITION BY expression is not supported",
  );
  demand(
    clusterByList.length <= 4 && clusterByList.every((key) => key.resolvedColumnRefNode),
    "CLUSTER BY takes up to four columns",
  );
}

export function checkRules(statement: Proto) {
  for (const { leftScan, joinExpr } of findAll(statement, "resolvedJoinScanNode"))
    if (joinExpr) checkJoin(leftScan, joinExpr);
  for (const subquery of tableSubqueries(statement)) checkSubquery(subquery);
  const merge = statement.resolvedMergeStmtNode;
  if (merge) {
    checkJoin(merge.tableScan, merge.mergeExpr);
    const correlated = tableSubqueries(merge.whenClauseList).some(({ parameterList }) => parameterList);
    demand(!correlated, "Correlated subqueries are not supported in a WHEN clause");
  }
  for (const create of findAll(statement, "resolvedCreateTableStmtBaseNode"))
    checkTable(create, create.resolvedCreateExternalTableStmtNode ? AVRO_TABLE_OPTIONS : TABLE_OPTIONS);
}
