// The catalogue of fields: which JSON paths each table's sampled records have had. It is one object in the bucket.
import * as z from "zod";
import { DAY_MS } from "../../base/time.js";
import { ControlObject } from "../../lake/control.js";
import type { Lake } from "../../lake/lake.js";
import { ANY, findPaths, JSON_TYPES, type JsonType, type Sampled } from "./paths.js";

const MAX_GROUPS = 2000;
const MAX_EVENTS = 100;
const MAX_PATHS = 1000;
const MAX_PATHS_IN_ALL = 20_000;
const KEPT_DAYS = 90;

const jsonType = z.enum(JSON_TYPES);
/** Days count from 1970-01-01, and are those on which the records arrived. */
const day = z.int();

const fieldShape = z.object({
  path: z.string(),
  /** `latest` numbers the last of the table's sampled records that had the type. */
  types: z.partialRecord(
    jsonType,
    z.object({ count: z.int(), today: z.int(), latest: z.int(), first_day: day, last_day: day }),
  ),
  /** The records that have it. One may have several types, in an array. */
  count: z.int(),
  fractions: z.boolean(),
  floats: z.boolean(),
  text: z.boolean(),
  /** The days on which half of the records had it. */
  usual_days: z.int(),
  /** Once it is common: the types that it had until then, the most frequent first. */
  usual: z.array(jsonType).optional(),
  absent_since: day.optional(),
  drift: z.object({ now_as: z.array(jsonType), since: day, noticed_at: z.number() }).optional(),
});

const groupShape = z.object({
  table: z.string(),
  event: z.string().nullable(),
  records: z.int(),
  /** The latest day, and its records. */
  day,
  today: z.int(),
  maps: z.array(z.string()),
  fields: z.array(fieldShape),
});

const catalogueShape = z.object({
  /** By the log's table: when the newest sampled file was written, and when it arrived. */
  sampled: z.record(z.string(), z.object({ written: z.number(), arrived: z.number() })),
  groups: z.array(groupShape),
});

export type CatalogueField = z.infer<typeof fieldShape>;
/** The records of one table that have one event name. */
export type Group = z.infer<typeof groupShape>;
export type Catalogue = z.infer<typeof catalogueShape>;
type TypeCount = NonNullable<CatalogueField["types"][JsonType]>;

export function storedCatalogue(lake: Lake): ControlObject<Catalogue> {
  return new ControlObject(lake, "fields.json", catalogueShape);
}

export function typesOf({ types }: CatalogueField): [JsonType, TypeCount][] {
  return Object.entries(types) as [JsonType, TypeCount][];
}

/** Without null, which says that there is no value. */
export function valueTypesOf(field: CatalogueField): [JsonType, TypeCount][] {
  return typesOf(field).filter(([type]) => type !== "null");
}

export function daysSeen(field: CatalogueField): { first: number; last: number } {
  const counts = typesOf(field).map(([, count]) => count);
  return {
    first: Math.min(...counts.map(({ first_day }) => first_day)),
    last: Math.max(...counts.map(({ last_day }) => last_day)),
  };
}

export function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

export function isEventTable(table: string): boolean {
  return table.includes(".");
}

/** Callers choose event names and types of call. Past the limits, further names share one group, or get none. */
export function groupFor(
  catalogue: Catalogue,
  table: string,
  event: string | null,
  day: number,
): Group | undefined {
  const ofTable = catalogue.groups.filter((group) => group.table === table);
  const known = ofTable.find((group) => group.event === event);
  if (known) return known;
  if (ofTable.length >= MAX_EVENTS && event !== ANY) return groupFor(catalogue, table, ANY, day);
  if (catalogue.groups.length >= MAX_GROUPS && isEventTable(table)) return undefined;
  const group = { table, event, records: 0, day, today: 0, maps: [], fields: [] };
  catalogue.groups.push(group);
  return group;
}

/** Adds records that arrived on the group's `day`, oldest first. */
export function addSample(
  catalogue: Catalogue,
  group: Group,
  sample: readonly Sampled[],
  columns: boolean,
): void {
  const { day } = group;
  const maps = new Set(group.maps);
  const known = new Set(group.fields.map(({ path }) => path));
  const sightings = findPaths(sample, { has: (path) => known.has(path), maps }, columns);
  group.maps = [...maps].slice(0, MAX_PATHS);
  // Keys that were taken for names go, once their object proves to be a map.
  const isInMap = (path: string): boolean =>
    group.maps.some((map) => path.startsWith(`${map}.`) && !path.startsWith(`${map}.${ANY}`));
  const fields = new Map(
    group.fields
      .filter((field) => !isInMap(field.path) && daysSeen(field).last > day - KEPT_DAYS)
      .map((field) => [field.path, field]),
  );
  const inAll = catalogue.groups.reduce((sum, { fields }) => sum + fields.length, 0);
  const limit = Math.min(MAX_PATHS, fields.size + MAX_PATHS_IN_ALL - inAll);
  for (const [path, { records, fractions, floats, text }] of sightings) {
    if (!fields.has(path) && fields.size >= limit) continue;
    const field = fields.get(path) ?? { path, types: {}, count: 0, fractions, floats, text, usual_days: 0 };
    fields.set(path, field);
    field.count += new Set([...records.values()].flat()).size;
    field.fractions ||= fractions;
    field.floats ||= floats;
    field.text ||= text;
    for (const [type, places] of records) {
      const { count = 0, today = 0, first_day = day } = field.types[type] ?? {};
      const latest = group.records + (places.at(-1) ?? 0) + 1;
      field.types[type] = {
        count: count + places.length,
        today: today + places.length,
        latest,
        first_day,
        last_day: day,
      };
    }
  }
  group.fields = [...fields.values()];
  group.records += sample.length;
  group.today += sample.length;
}

/** Makes room: event names that are no longer sent go. */
export function forgetOldGroups(catalogue: Catalogue, today: number): void {
  catalogue.groups = catalogue.groups.filter(
    ({ table, event, day }) => (event === null && !isEventTable(table)) || day > today - KEPT_DAYS,
  );
}
