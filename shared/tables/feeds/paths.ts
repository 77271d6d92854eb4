// Turns sampled JSON into paths and types. No value comes out, and no key that may be someone's data.

import { append } from "../../base/lists.js";
export const JSON_TYPES = ["string", "number", "boolean", "object", "array", "null"] as const;
export type JsonType = (typeof JSON_TYPES)[number];

/** Stands for keys, or event names, that are data. */
export const ANY = "*";
/** Follows an array's path, for its items. */
export const ITEMS = "[]";

const MAX_DEPTH = 8;
const MAX_ITEMS = 20;
const MAX_KEYS = 500;
/** A household or a few friends can share a key that is data. So a field's name takes this many people's records. */
const PEOPLE_FOR_A_NAME = 10;
/** Or half of the people in a small sample, but never fewer than this. */
export const FEWEST_PEOPLE = 3;
/** An object with this many keys, none of them usual, is a map. */
const KEYS_OF_A_MAP = 12;

const WORDS = /^[$_\p{L}][\p{L}\p{M}\d_$ -]{0,63}$/u;
// Four digits, or a run of hexadecimal ones, make an id, a date or a phone number.
const LIKE_AN_ID = /(?:\d\D*){4}|[\da-f]{12}/i;
const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

export interface Sampled {
  /** Tells one person's records from another's. It is not kept. */
  readonly person: string;
  readonly value: unknown;
}

/** What one sample has at a path. */
export interface Sighting {
  /** For each type, the places in the sample of the records that have it, in order. */
  readonly records: Map<JsonType, number[]>;
  /** Whether a number had a fraction, and whether one had too many digits for a decimal column. */
  fractions: boolean;
  floats: boolean;
  /** Whether a string was anything but a time. */
  text: boolean;
}

export interface KnownPaths {
  has(path: string): boolean;
  /** The objects whose keys are data. `findPaths` adds to them. */
  readonly maps: Set<string>;
}

interface Found extends Sampled {
  readonly place: number;
}

export function mayBeName(key: string): boolean {
  return WORDS.test(key) && !LIKE_AN_ID.test(key);
}

function typeOf(value: unknown): JsonType {
  return value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as JsonType);
}

function fitsDecimal(value: number): boolean {
  return Number.isInteger(value)
    ? Math.abs(value) < 2 ** 63
    : Number(Number(value.toFixed(9)).toPrecision(15)) === value;
}

function childPath(path: string, key: string): string {
  return path === "" ? key : `${path}.${key}`;
}

function membersOf(objects: readonly Found[]): Map<string, Found[]> {
  const members = new Map<string, Found[]>();
  for (const { person, place, value: object } of objects)
    for (const key of Object.keys(object as object).slice(0, MAX_KEYS)) {
      const value = (object as Record<string, unknown>)[key];
      append(members, key, { person, place, value });
    }
  return members;
}

function isMap(members: ReadonlyMap<string, readonly Found[]>, objects: number): boolean {
  const hasUsualName = [...members].some(([key, found]) => mayBeName(key) && found.length >= objects / 2);
  if (hasUsualName) return false;
  const types = new Set([...members.values()].map(([first]) => typeOf(first?.value)));
  const ids = [...members.keys()].filter((key) => !mayBeName(key)).length;
  return ids > members.size / 2 || (members.size >= KEYS_OF_A_MAP && types.size === 1);
}

/** `columns` says that the keys at the top are a table's columns. */
export function findPaths(
  sample: readonly Sampled[],
  known: KnownPaths,
  columns: boolean,
): Map<string, Sighting> {
  const sightings = new Map<string, Sighting>();
  const peopleIn = (found: readonly Sampled[]): number => new Set(found.map(({ person }) => person)).size;
  const needed = Math.max(FEWEST_PEOPLE, Math.min(PEOPLE_FOR_A_NAME, peopleIn(sample) / 2));

  function note(path: string, found: readonly Found[]): void {
    const sighting: Sighting = { records: new Map(), fractions: false, floats: false, text: false };
    for (const { place, value } of found) {
      const type = typeOf(value);
      const places = sighting.records.get(type);
      if (!places) sighting.records.set(type, [place]);
      else if (places.at(-1) !== place) places.push(place);
      sighting.fractions ||= type === "number" && !Number.isInteger(value);
      sighting.floats ||= typeof value === "number" && !fitsDecimal(value);
      sighting.text ||= typeof value === "string" && !ISO_TIME.test(value);
    }
    sightings.set(path, sighting);
  }

  function visit(path: string, found: readonly Found[], depth: number): void {
    if (found.length === 0 || depth > MAX_DEPTH) return;
    if (depth > 0) note(path, found);
    const [items, objects]: [Found[], Found[]] = [[], []];
    for (const one of found) {
      const { person, place, value } = one;
      if (Array.isArray(value))
        for (const item of value.slice(0, MAX_ITEMS)) items.push({ person, place, value: item });
      else if (typeof value === "object" && value !== null) objects.push(one);
    }
    visit(path + ITEMS, items, depth + 1);
    if (objects.length === 0) return;
    const members = membersOf(objects);
    if (depth > Number(columns) && isMap(members, objects.length)) known.maps.add(path);
    const unnamed: Found[][] = [];
    for (const [key, values] of members) {
      const child = childPath(path, key);
      // The vendor's own properties start with $.
      const isCertain = (columns && depth === 0) || key.startsWith("$") || known.has(child);
      if (!known.maps.has(path) && mayBeName(key) && (isCertain || peopleIn(values) >= needed))
        visit(child, values, depth + 1);
      else unnamed.push(values);
    }
    visit(
      childPath(path, ANY),
      unnamed.flat().sort((a, b) => a.place - b.place),
      depth + 1,
    );
  }

  visit(
    "",
    sample.map(({ person, value }, place) => ({ person, place, value })),
    0,
  );
  return sightings;
}
