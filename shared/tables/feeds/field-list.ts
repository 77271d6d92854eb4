// The catalogue as users see it.
import { UsageError } from "../../base/errors.js";
import { findDocumentType } from "../../model/documents/registry.js";
import type { Runtime } from "../../runtime/runtime.js";
import { dateOf, daysSeen, type Group, storedCatalogue, typesOf } from "./catalogue.js";
import { type Drift, driftOf } from "./drift.js";
import type { JsonType } from "./paths.js";

export interface FieldLine {
  readonly table: string;
  readonly event: string | null;
  readonly path: string;
  /** How many of the sampled records have it as each type. */
  readonly types: Partial<Record<JsonType, number>>;
  /** Of the sampled records, from 0 to 1. */
  readonly share: number;
  /** The days on which such records arrived, in UTC. */
  readonly first_seen: string;
  readonly last_seen: string;
}

export interface FieldList {
  readonly fields: FieldLine[];
  readonly drift: Drift[];
}

/** An event table may be named without its schema. */
export async function readGroups({ lake }: Runtime, table?: string): Promise<Group[]> {
  const { groups = [] } = (await storedCatalogue(lake).read()) ?? {};
  const nameOf = (group: Group): string => `${group.table} ${group.event ?? ""}`;
  groups.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  for (const { fields } of groups) fields.sort((a, b) => (a.path < b.path ? -1 : 1));
  if (table === undefined) return groups;
  const type = findDocumentType(table);
  const wanted = type?.table ?? table.toLowerCase();
  const found = groups.filter((group) => `.${group.table.toLowerCase()}`.endsWith(`.${wanted}`));
  if (found.length > 0 || type) return found;
  const known = [...new Set(groups.map((group) => group.table))].join(", ") || "none yet";
  throw new UsageError(`no table named ${table} has been sampled; the catalogue has ${known}`);
}

export async function listFields(runtime: Runtime, table?: string): Promise<FieldList> {
  const groups = await readGroups(runtime, table);
  return {
    fields: groups.flatMap(({ table, event, records, fields }) =>
      fields.map((field) => ({
        table,
        event,
        path: field.path,
        types: Object.fromEntries(typesOf(field).map(([type, { count }]) => [type, count])),
        share: Number((field.count / records).toPrecision(3)),
        first_seen: dateOf(daysSeen(field).first),
        last_seen: dateOf(daysSeen(field).last),
      })),
    ),
    drift: groups.flatMap((group) => driftOf(group, runtime.clock())),
  };
}
