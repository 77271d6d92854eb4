// Reads ids and names from the platform's API answer, or from a spreadsheet's CSV.
import { parse } from "csv-parse/sync";
import * as z from "zod";
import { excerpt, messageOf, UsageError } from "../../base/errors.js";
import type { NamedId } from "../../tables/views/names.js";

const MAX_NAME_LENGTH = 500;
const DELIMITERS = [",", ";", "\t"];

interface Entry {
  readonly where: string;
  readonly id: string;
  readonly name: string;
}

const listed = z.object({ id: z.union([z.string(), z.int()]), name: z.string().nullish() });

function fromJson(text: string): Entry[] {
  const answer: unknown = JSON.parse(text);
  const items = [z.object({ data: z.unknown() }).safeParse(answer).data?.data ?? answer].flat();
  return items.map((item, index) => {
    const where = `item ${index + 1}`;
    const { data } = listed.safeParse(item);
    if (!data)
      throw new Error(
        `${where} has no id and name; give the API's answer, like {"data": [{"id": "1", "name": "…"}]}`,
      );
    return { where, id: String(data.id), name: data.name ?? "" };
  });
}

/** Where a row has the titles of the id's and the name's column, if it has both. */
function columnsOf(cells: readonly string[], kind: string): [id: number, name: number] | undefined {
  const titles = cells.map((title) => title.toLowerCase().replace(/[\s_"-]/g, ""));
  const [id = -1, name = -1] = ["id", "name"].map((title) =>
    titles.indexOf(titles.includes(kind + title) ? kind + title : title),
  );
  return id < 0 || name < 0 ? undefined : [id, name];
}

function fromCsv(text: string, kind: string): Entry[] {
  // An export may have a title or notes above its header, and Excel a line that names the delimiter.
  const lines = text.split("\n");
  const delimiterOf = (line = ""): string | undefined =>
    DELIMITERS.find((delimiter) => columnsOf(line.split(delimiter), kind));
  const above = lines.findIndex((line) => delimiterOf(line));
  const delimiter = delimiterOf(lines[above]);
  const options = { delimiter, trim: true, relax_column_count: true, relax_quotes: true };
  const [titles = [], ...body] = delimiter
    ? parse("\n".repeat(above) + lines.slice(above).join("\n"), options).slice(above)
    : [];
  const [id, name] = columnsOf(titles, kind) ?? [];
  if (id === undefined || name === undefined)
    throw new Error(`its header must name an id and a name column, but it begins ${excerpt(text.trim())}`);
  const rows = body
    .map((cells, index) => ({ cells, where: `row ${above + index + 2}` }))
    .filter(({ cells }) => cells.some((cell) => cell !== ""));
  return rows.map(({ cells, where }) => {
    if (cells.slice(titles.length).some((cell) => cell !== ""))
      throw new Error(`${where} has more cells than the header; put a name with "${delimiter}" in quotes`);
    return { where, id: cells[id] ?? "", name: cells[name] ?? "" };
  });
}

function idOf({ where, id }: Entry, kind: NamedId["kind"]): string {
  // A spreadsheet may add ".0", and shows a long number rounded.
  const [, digits] = /^(-?\d+)(?:[.,]0{1,2})?$/.exec(id) ?? [];
  if (digits) return kind === "channel" ? digits : String(BigInt(digits));
  if (kind === "channel" && /^[\w:-]+$/.test(id)) return id;
  throw new Error(`${where}: ${excerpt(id)} is no ${kind} id; in a spreadsheet, format that column as text`);
}

/** By id. A name may be empty. Anything doubtful refuses the whole file. */
export function readNames(text: string, kind: NamedId["kind"], file: string): Map<string, string> {
  try {
    const names = new Map<string, string>();
    for (const entry of /^\s*[[{]/.test(text) ? fromJson(text) : fromCsv(text, kind)) {
      const [id, name] = [idOf({ ...entry, id: entry.id.trim() }, kind), entry.name.trim()];
      if (name.length > MAX_NAME_LENGTH)
        throw new Error(`${entry.where}: the name is over ${MAX_NAME_LENGTH} characters`);
      const earlier = names.get(id);
      if (earlier && name && earlier !== name)
        throw new Error(
          `${entry.where} calls ${id} ${excerpt(name)}, and an earlier one ${excerpt(earlier)}`,
        );
      names.set(id, earlier || name);
    }
    if (![...names.values()].some(Boolean)) throw new Error("it holds no names");
    return names;
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  }
}
