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

function fromCsv(text: string, kind: string): Entry[] {
  // Excel can begin a file with its delimiter.
  const table = text.replace(/^"?sep=."?$/im, "");
  const header = /^.*\p{L}.*$/mu.exec(table)?.[0] ?? "";
  const delimiter = DELIMITERS.reduce((best, other) =>
    header.split(other).length > header.split(best).length ? other : best,
  );
  const rows = (
    parse(table, { delimiter, trim: true, relax_column_count: true, relax_quotes: true }) as string[][]
  )
    .map((cells, index) => ({ cells, where: `row ${index + 1}` }))
    .filter(({ cells }) => cells.some((cell) => cell !== ""));
  const titles = rows.shift()?.cells.map((title) => title.toLowerCase().replace(/[\s_-]/g, "")) ?? [];
  const [id = -1, name = -1] = ["id", "name"].map((title) =>
    titles.indexOf(titles.includes(kind + title) ? kind + title : title),
  );
  if (id < 0 || name < 0)
    throw new Error(`its first row must name an id and a name column, but is ${excerpt(header)}`);
  return rows.map(({ cells, where }) => {
    if (cells.slice(titles.length).some((cell) => cell !== ""))
      throw new Error(`${where} has more cells than the first; put a name with "${delimiter}" in quotes`);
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
