// A file of requests as a spreadsheet or a ticket system saves it: a header, and a row for each person.
import { CsvError, type Info, parse } from "csv-parse/sync";
import { UsageError } from "../base/errors.js";

/** By a header's letters. Each is the flag of that name. */
const LABELS = new Map(
  Object.entries({
    "user-point": ["userpoint", "userpointid"],
    "user-id": ["userid"],
    "anonymous-id": ["anonymousid"],
    email: ["email", "emailaddress", "mail"],
    "email-hash": ["emailhash"],
    account: ["account", "useraccount"],
    device: ["device", "deviceid"],
  }).flatMap(([label, names]) => names.map((name) => [name, label] as const)),
);

const DELIMITERS = [",", ";", "\t"];

const MAX_TITLE_LINES = 10;
/** What a line of a list has: an address, a UUID, or a label and its id. Such a line is never passed over. */
const MAY_NAME_SOMEONE =
  /^(?!#).*(?:@|[\da-f]{8}-[\da-f]{4}-)|^\W?(?:user[-_]|anonymous[-_]|e-?mail|account|device)/i;

export type OnIgnored = (file: string, columns: readonly string[]) => void;

/** What one cell, line or flag says. `label` is the flag's name. */
export interface Given {
  readonly label: string;
  readonly text: string;
  readonly where: string;
}

interface Row {
  readonly record: string[];
  readonly info: Info;
}

function labelOf(header: string): string | undefined {
  return LABELS.get(header.toLowerCase().replace(/[\s_-]/g, ""));
}

function rowsOf(content: string, delimiter: string, to?: number): Row[] {
  const options = {
    bom: true,
    info: true,
    trim: true,
    relax_column_count: true,
    skip_records_with_empty_values: true,
  };
  const rows: unknown = parse(content, { ...options, delimiter, to });
  return rows as Row[];
}

function headerOf(content: string, delimiter: string): string[] {
  try {
    return rowsOf(content, delimiter, 1)[0]?.record ?? [];
  } catch (error) {
    // Its quotes belong to another delimiter, or it is no table.
    if (error instanceof CsvError) return [];
    throw error;
  }
}

/** A first line such as `email,ann@example.com` is a label and an id, and one such as `Email,Name` a header. */
function isHeader(cells: readonly string[], rest: () => readonly Row[]): boolean {
  if (!cells.some(labelOf) || cells[0]?.startsWith("#")) return false;
  const [first = "", second = ""] = cells;
  if (!labelOf(first) || second === "" || labelOf(second)) return true;
  // Every other line of a list begins with a label too, or is one value.
  return !/[@\d]/.test(second) && rest().some(({ record }) => record.length > 1 && !labelOf(record[0] ?? ""));
}

/** Nothing unless its first row is a header. */
function tableOf(path: string, content: string, onIgnored: OnIgnored): Given[][] | undefined {
  function body(delimiter: string): Row[] {
    try {
      return rowsOf(content, delimiter).slice(1);
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      // The library's own message quotes the cell, which may be someone's address.
      throw new UsageError(`${path}:${error.lines}: a quote is misplaced or never closed`);
    }
  }
  const readings = DELIMITERS.map((delimiter) => ({ delimiter, header: headerOf(content, delimiter) }))
    .filter(({ delimiter, header }) => isHeader(header, () => body(delimiter)))
    .filter(({ header }, index) => header.length > 1 || index === 0);
  const [reading, other] = readings;
  if (!reading) return undefined;
  if (other)
    throw new UsageError(
      `${path}: its header can be read with more than one separator; use only commas, or only semicolons`,
    );

  const { delimiter, header } = reading;
  const ignored = header.filter((name) => name !== "" && !labelOf(name));
  if (ignored.length > 0) onIgnored(path, ignored);
  return body(delimiter).map(({ record, info }) => {
    const where = `${path}:${info.lines}`;
    if (record.slice(header.length).some(Boolean))
      throw new UsageError(
        `${where}: the row has more cells than the header; put a value that holds the separator in double quotes`,
      );
    const cells = header.flatMap((name, index) => {
      const [label, text] = [labelOf(name), record[index]];
      return label && text ? { label, text, where } : [];
    });
    if (cells.length === 0)
      throw new UsageError(`${where}: the row names nobody in ${header.filter(labelOf).join(" or ")}`);
    return cells;
  });
}

/** Each row's cells that name someone. Nothing if the file has no header, and so is a list. A title may come first. */
export function readRequestTable(path: string, content: string, onIgnored: OnIgnored): Given[][] | undefined {
  const lines = content.split(/\r\n?|\n/);
  for (const [index, line] of lines.slice(0, MAX_TITLE_LINES + 1).entries()) {
    const table = tableOf(path, lines.join("\n"), onIgnored);
    if (table || MAY_NAME_SOMEONE.test(line.trim())) return table;
    // Emptied, so that the other lines keep their numbers.
    lines[index] = "";
  }
  return undefined;
}
