import { cellJson, rowJson } from "../../shared/api/formats.js";
import type { Cell, ResultPage } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { fitTable } from "./fit-table.js";
import { formatTable } from "./table.js";
import { note, plain, print, printJsonArray, write } from "./text.js";

const TABLE_ROWS = 1000;
const TABLE_CHARACTERS = 4_000_000;

function toText(cell: Cell): string {
  return typeof cell === "string" ? cell : cellJson(cell);
}

export function printAsJson(pages: AsyncIterable<ResultPage>): Promise<void> {
  return printJsonArray(
    (async function* () {
      for await (const { columns, rows } of pages) for (const row of rows) yield rowJson(columns, row);
    })(),
  );
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. A signed number is none. */
function escapeFormula(text: string): string {
  return /^(?:[\t\r]|\s*[=+\-@])/.test(text) && !/^[+-](?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(text)
    ? `'${text}`
    : text;
}

export async function printAsCsv(pages: AsyncIterable<ResultPage>): Promise<void> {
  const { stringify } = await import("csv-stringify/sync");
  const shown = (text: string): string => escapeFormula(process.stdout.isTTY ? plain(text) : text);
  let first = true;
  for await (const { columns, rows } of pages) {
    const lines = [...(first ? [columns] : []), ...rows].map((row) =>
      row.map((cell) => (cell === null ? null : shown(toText(cell)))),
    );
    // Quotes tell an empty string from NULL.
    await write(stringify(lines, { quoted_match: /^$|\r/ }));
    first = false;
  }
}

export async function printAsTable(pages: AsyncIterable<ResultPage>): Promise<void> {
  let header: readonly string[] = [];
  const shown: string[][] = [];
  let [total, size] = [0, 0];
  for await (const { columns, rows } of pages) {
    header = columns;
    total += rows.length;
    for (const row of rows) {
      if (shown.length === TABLE_ROWS || size > TABLE_CHARACTERS) break;
      const cells = row.map((cell) => (cell === null ? "NULL" : toText(cell)));
      size += cells.reduce((sum, cell) => sum + cell.length, 0);
      shown.push(cells);
    }
  }
  const { isTTY, columns } = process.stdout;
  await print(isTTY ? fitTable(header, shown, columns || Infinity) : formatTable(header, shown));
  if (total > shown.length)
    note(`The first ${number(shown.length)} of ${counted(total, "row")}; --csv and --json give all.`);
  else note(counted(total, "row"));
}
