import { UsageError } from "../base/errors.js";
import { trustedSql } from "../base/sql.js";
import { type Cell, JsonText, type ResultPage } from "../connectors/warehouse/warehouse.js";
import type { Runtime } from "../runtime/runtime.js";
import { requireWarehouse } from "./local-data.js";

/** 64-bit integers and decimals are strings, times are ISO 8601 in UTC, and JSON columns are parsed. */
export type Value = null | boolean | number | string | Value[] | { [name: string]: Value };
export type Row = Record<string, Value>;

function toValue(cell: Cell): Value {
  if (cell instanceof JsonText) return JSON.parse(cell.text) as Value;
  if (typeof cell !== "object" || cell === null) return cell;
  return Array.isArray(cell) ? cell.map(toValue) : toRow(Object.keys(cell), Object.values(cell));
}

export function toRow(names: readonly string[], cells: readonly Cell[]): Row {
  return Object.fromEntries(names.map((name, index) => [name, toValue(cells[index] ?? null)]));
}

export async function* readPages(runtime: Runtime, sql: string): AsyncGenerator<ResultPage, void> {
  if (sql.trim() === "") throw new UsageError("the query is empty");
  requireWarehouse(runtime);
  const warehouse = await runtime.openWarehouse();
  try {
    yield* warehouse.query({ step: "query", sql: trustedSql(sql) });
  } finally {
    await warehouse.close();
  }
}

export async function* readRows(
  runtime: Runtime,
  sql: string,
  signal?: AbortSignal,
): AsyncGenerator<Row, void> {
  // DuckDB serves one call at a time. Its result is read whole first, or a call inside the loop would wait forever.
  const readAhead = runtime.config.warehouse.type === "duckdb";
  const held: ResultPage[] = [];
  for await (const page of readPages(runtime, sql)) {
    signal?.throwIfAborted();
    if (readAhead) held.push(page);
    else for (const row of page.rows) yield toRow(page.columns, row);
  }
  for (const { columns, rows } of held) for (const row of rows) yield toRow(columns, row);
}
