import { number } from "../../shared/base/numbers.js";
import { formatTable } from "./table.js";
import { plain } from "./text.js";

const CELL_WIDTH = 60;

function asRecord(header: readonly string[], row: readonly string[], index: number): string {
  const names = header.map(plain);
  const width = Math.max(...names.map((name) => name.length));
  const lines = names.map((name, column) => `${name.padEnd(width)}  ${plain(row[column] ?? "")}`.trimEnd());
  return [`-- row ${number(index + 1)}`, ...lines].join("\n");
}

/** A table that wraps can't be read, so one that is wider than the terminal becomes a block for each row. */
export function fitTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  columns: number,
): string {
  const table = formatTable(header, rows, CELL_WIDTH);
  const [, rule = ""] = table.split("\n", 2);
  if (rule.length <= columns || rows.length === 0) return table;
  return rows.map((row, index) => asRecord(header, row, index)).join("\n");
}
