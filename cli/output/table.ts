import widthOf from "fast-string-width";
import { plain } from "./text.js";

const NUMERIC = /^(?:-?[\d,.]+|NULL|)$/;
// One huge cell would otherwise be paid for in every row.
const MAX_PADDED_WIDTH = 1000;

/** Lays rows out in columns, with numbers to the right. Cells longer than `maxWidth` are cut. */
export function formatTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  maxWidth = Infinity,
): string {
  const cut = (text: string): string =>
    text.length > maxWidth ? `${text.slice(0, maxWidth - 1).toWellFormed()}…` : text;
  const lines = [header, ...rows].map((row) => row.map((cell) => cut(plain(cell))));
  const columns = header.map((_, index) => ({
    width: Math.min(
      MAX_PADDED_WIDTH,
      lines.reduce((width, row) => Math.max(width, widthOf(row[index] ?? "")), 0),
    ),
    right: rows.length > 0 && rows.every((row) => NUMERIC.test(row[index] ?? "")),
  }));
  lines.splice(
    1,
    0,
    columns.map(({ width }) => "-".repeat(width)),
  );
  const layOut = (row: string[]): string =>
    columns
      .map(({ width, right }, index) => {
        const cell = row[index] ?? "";
        const padding = " ".repeat(Math.max(0, width - widthOf(cell)));
        return right ? padding + cell : cell + padding;
      })
      .join("  ");
  return lines.map((row) => layOut(row).trimEnd()).join("\n");
}
