// A `views` section for the fields in the catalogue. It is a starting point: a sample can't show every value.

import { EVENT_COLUMN_DESCRIPTIONS } from "../../model/calls/descriptions.js";
import { findDocumentType } from "../../model/documents/registry.js";
import { MAX_COLUMNS, type ValueType } from "../../runtime/config/views.js";
import { type CatalogueField, type Group, isEventTable, valueTypesOf } from "../feeds/catalogue.js";
import { ANY, ITEMS } from "../feeds/paths.js";

// Whole in one sample, these have cents in the next, and an integer column would make those NULL.
const AMOUNT = /price|total|revenue|amount|value|cost|tax|discount|shipping|balance/i;
const MILLISECONDS = /[$_]ts$/;

export interface SuggestedView {
  readonly from: string;
  readonly events?: string[];
  readonly each?: string;
  readonly columns: Record<string, { path: string; type: ValueType }>;
}

/** Nothing for an object, whose members are columns of their own. */
function typeOf(field: CatalogueField): ValueType | undefined {
  const [[type] = []] = valueTypesOf(field).sort(([, a], [, b]) => b.count - a.count);
  if (type === "string") return field.text ? "string" : "timestamp";
  if (type === "array") return "json";
  if (type !== "number") return type === "boolean" ? type : undefined;
  if (field.floats) return "float";
  if (field.fractions || AMOUNT.test(field.path)) return "decimal";
  return MILLISECONDS.test(field.path) ? "timestamp" : "integer";
}

/** Makes a name of `words` that `taken` doesn't have, and adds it there. */
function freeName(words: string, taken: Set<string>, suffix = ""): string {
  const plain = words
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .slice(0, 100)
    .replace(/^[^a-z]+|_$/g, "");
  const stem = plain || "field";
  let name = stem + suffix;
  for (let number = 2; taken.has(name); number++) name = `${stem}_${number}${suffix}`;
  taken.add(name);
  return name;
}

function columnsOf({ table, fields }: Group, each: string | undefined): SuggestedView["columns"] {
  const source = isEventTable(table)
    ? Object.keys(EVENT_COLUMN_DESCRIPTIONS)
    : (findDocumentType(table)?.state ?? []).map(({ name }) => name);
  const taken = new Set([...source, "event_name", "partition_date", "valid_from", "valid_to"]);
  const prefix = each ? `${each}${ITEMS}.` : "";
  const usable = fields.flatMap((field) => {
    const [path, type] = [field.path.slice(prefix.length), typeOf(field)];
    // An SDK's context is the same for every event, and would crowd out what tells them apart.
    const isContext = isEventTable(table) && field.path.startsWith("context.");
    const isPlain = field.path.startsWith(prefix) && !path.includes(ANY) && !path.includes(ITEMS);
    return type && isPlain && !isContext ? [{ path, type, count: field.count }] : [];
  });
  const frequent = new Set(usable.toSorted((a, b) => b.count - a.count).slice(0, MAX_COLUMNS));
  return Object.fromEntries(
    usable
      .filter((column) => frequent.has(column))
      .map(({ path, type }) => {
        const short = path.replace(/^(?:\$?properties|traits)\./, "");
        const isTaken = taken.has(freeName(short, new Set()));
        return [
          freeName(isTaken ? `${each ? "item" : short === path ? "data" : ""} ${path}` : short, taken),
          { path, type },
        ];
      }),
  );
}

/** A view for each table and event name, and one for each of their arrays of objects. */
export function suggestViews(groups: readonly Group[]): Record<string, SuggestedView> {
  const names = new Set<string>();
  const views: Record<string, SuggestedView> = {};
  for (const group of groups.filter(({ event }) => event !== ANY)) {
    const { table, event, fields } = group;
    const arrays = fields.filter(
      ({ path, types }) => types.array && !path.includes(ANY) && !path.includes(ITEMS),
    );
    for (const each of [undefined, ...arrays.map(({ path }) => path)]) {
      const columns = columnsOf(group, each);
      // user_event shows those.
      if (Object.keys(columns).length === 0 || each === "$events") continue;
      const words = `${event ?? table.split(".").at(-1)} ${each?.split(".").at(-1) ?? ""}`.replace(
        /^\W*martsync/i,
        "",
      );
      views[freeName(words, names, "_typed")] = {
        from: table,
        ...(event ? { events: [event] } : {}),
        ...(each ? { each } : {}),
        columns,
      };
    }
  }
  return views;
}
