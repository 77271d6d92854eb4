// From what a request names to the people whom it means. Files that wait for the merge count too.

import { hash } from "node:crypto";
import { inChunks } from "../../base/chunks.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import { formatMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type HashedId, hashed } from "../../lake/erasure/person-id.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { memoryTable } from "../../tables/memory/tables.js";
import { findFamilies, IDS_PER_STATEMENT, isOneOf } from "../erase/find-person.js";
import { mayBeOneOf } from "./address-sql.js";
import { lookUpRecords } from "./held-records.js";
import { type Holdings, recordOfRow, type Where } from "./holdings.js";
import { type Clue, cluesTo, type Identifier, LISTED, matcherOf } from "./identifiers.js";
import { Links } from "./links.js";

// With more, reading every list of identifiers is no slower than searching them.
const MAX_PATTERNS = 100;

export interface Person {
  readonly survivor: string;
  /** The survivor first, then every id that was merged into it. */
  readonly user_points: string[];
}

/** Where one of the things that a request names leads. */
export interface Lead {
  readonly kind: Identifier["kind"] | "user_point";
  readonly value: string;
  readonly survivors: string[];
}

export interface Who {
  /** Merged-away ids included. */
  readonly user_points: string[];
  readonly people: Person[];
  readonly merges: { readonly from: string; readonly into: string; readonly at: string }[];
  readonly leads: Lead[];
}

export interface Families {
  readonly people: Person[];
  readonly links: Links;
  /** Their user points, and any others that a link record ties to them, even one that doesn't hold. */
  readonly related: HashedId[];
}

export function userPointIds(ids: Iterable<string>): HashedId[] {
  return [...ids].map((id) => hashed({ kind: "user_point", id }));
}

/** A list is stored as JSON text, in which only letters and digits are sure to be spelled as they are. */
function whereListed(dialect: Dialect, clues: readonly Clue[], isText: boolean): Where {
  const longestWord = ({ value }: Clue): string =>
    (value.match(/[a-z\d]+/gi) ?? []).reduce((best, word) => (word.length > best.length ? word : best), "");
  if (clues.length > MAX_PATTERNS) return { sql: "TRUE" };
  // Only its end, so that the query history doesn't get a whole identifier.
  const patterns = clues.map((clue) =>
    dialect.string(`%${longestWord(clue).slice(1).slice(-6).toLowerCase()}%`),
  );
  const column = dialect.identifier(LISTED);
  const text = fragment`LOWER(${isText ? column : dialect.jsonText(column)})`;
  return {
    sql: joined(
      patterns.map((pattern) => fragment`${text} LIKE ${pattern}`),
      " OR ",
    ),
  };
}

function whereClues(dialect: Dialect, clues: readonly Clue[], listsAreText: boolean): Where[] {
  if (clues[0]?.field === LISTED) return [whereListed(dialect, clues, listsAreText)];
  const stored = ({ type, field, folded }: Clue): Sql => {
    const column = dialect.identifier(field);
    if (type.fields.some(({ name, type }) => name === field && type === "long")) return dialect.text(column);
    return folded && field !== "email" ? fragment`LOWER(TRIM(${column}))` : column;
  };
  return [...inChunks(clues, IDS_PER_STATEMENT)].map((some) => ({
    sql: joined(
      [...new Set(some.map(stored))].map((text) => {
        const values = some.filter((clue) => stored(clue) === text);
        if (values[0]?.field === "email")
          return mayBeOneOf(
            dialect,
            text,
            values.map(({ value }) => value),
          );
        const digests = values.map(({ value }) => dialect.string(hash("sha256", value)));
        return fragment`${dialect.sha256(text)} IN (${digests})`;
      }),
      " OR ",
    ),
  }));
}

/** Every user point that ever had each identifier. */
export async function findHolders(
  holdings: Holdings,
  identifiers: readonly Identifier[],
): Promise<Map<Identifier, Set<string>>> {
  const holders = new Map(identifiers.map((identifier) => [identifier, new Set<string>()]));
  // Without log tables that are copies, only memory has what expired files held.
  if (identifiers.length > 0 && !holdings.warehouse?.logs.copyOf) holdings.requireMigrated();
  const all = identifiers.flatMap((identifier) => cluesTo(identifier, holdings.runtime.prefixes));
  for (const type of DOCUMENT_TYPES) {
    const clues = all.filter((clue) => clue.type === type);
    const match = matcherOf(clues);
    const search = {
      type,
      // A number isn't stored as its digits, and an address may be spelled in many ways.
      texts: clues.map(({ field, value, folded }) =>
        field === "user_device_point_id" || (folded && field === "email") ? undefined : value,
      ),
      where: (dialect: Dialect, listsAreText: boolean) => whereClues(dialect, clues, listsAreText),
      wants: (record: LogRecord) => match(record).length > 0,
    };
    const names = [
      "user_point_id",
      ...clues.flatMap(({ field, also }) => [field, ...Object.keys(also ?? {})]),
    ];
    // Memory may have let go of an older version. Activities' files are too many to download for that.
    const payload = clues.some(
      ({ field }) => field === "email" || (field === LISTED && holdings.logCopy(type)),
    );
    for await (const { record } of lookUpRecords(holdings, search, names, { payload }))
      for (const { identifier } of match(record)) holders.get(identifier)?.add(String(record.user_point_id));
  }
  return holders;
}

/** The link records that the merge has yet to take in, by each of their two ids. */
async function waitingLinks(holdings: Holdings): Promise<Map<string, LogRecord[]>> {
  const byId = new Map<string, LogRecord[]>();
  const search = {
    type: userPointParent,
    texts: [undefined],
    where: (): Where[] => (holdings.progress ? [] : [{ sql: "TRUE" }]),
    wants: ({ op }: LogRecord) => op === "UPDATE",
  };
  const names = userPointParent.fields.map(({ name }) => name);
  for await (const { record } of lookUpRecords(holdings, search, names)) {
    for (const id of [record.user_point_id, record.parent_user_point_id])
      if (id !== null && !byId.get(String(id))?.push(record)) byId.set(String(id), [record]);
  }
  return byId;
}

async function rememberedLinks(holdings: Holdings, ids: readonly HashedId[]): Promise<LogRecord[]> {
  const [memory, { fields }] = [memoryTable(userPointParent), userPointParent];
  if (!holdings.progress || !holdings.has(memory)) return [];
  const where = (dialect: Dialect): Where[] =>
    [...inChunks(ids, IDS_PER_STATEMENT)].map((some) => ({
      sql: joined(
        ["user_point_id", "parent_user_point_id"].map((name) => isOneOf(dialect, name, some)),
        " OR ",
      ),
    }));
  const records: LogRecord[] = [];
  for await (const row of holdings.rows(memory, fields, where)) records.push(recordOfRow(fields, row));
  return records;
}

/** The survivors of these user points, and all that was merged into them. */
export async function familiesOf(holdings: Holdings, userPoints: readonly string[]): Promise<Families> {
  const { warehouse, progress } = holdings;
  const waiting = userPoints.length > 0 ? await waitingLinks(holdings) : new Map<string, LogRecord[]>();
  const related = new Set<string>();
  const records: LogRecord[] = [];
  for (let added = userPointIds(new Set(userPoints)); added.length > 0; ) {
    // One statement for a whole family, where following the records would take one for each link.
    if (warehouse && progress) added = await findFamilies(warehouse, added);
    const ids = added.map(({ id }) => String(id));
    for (const id of ids) related.add(id);
    const found = [
      ...(await rememberedLinks(holdings, added)),
      ...ids.flatMap((id) => waiting.get(id) ?? []),
    ];
    for (const record of found) records.push(record);
    const ends = found.flatMap(({ user_point_id, parent_user_point_id }) => [
      user_point_id,
      parent_user_point_id,
    ]);
    added = userPointIds(
      new Set(ends.filter((id) => typeof id === "string").filter((id) => !related.has(id))),
    );
  }
  const links = new Links(records);
  const survivors = [...new Set(userPoints.map((id) => links.survivorOf(id)))].sort();
  const members = new Map(survivors.map((survivor) => [survivor, [survivor]]));
  for (const id of [...related].sort()) if (links.of(id)) members.get(links.survivorOf(id))?.push(id);
  const people = [...members].map(([survivor, user_points]) => ({ survivor, user_points }));
  return { people, links, related: userPointIds(related) };
}

export function describeFamilies({ people, links }: Omit<Families, "related">, leads: Lead[] = []): Who {
  const user_points = people.flatMap((person) => person.user_points);
  const merges = user_points
    .flatMap((id) => links.of(id) ?? [])
    .sort((a, b) => Number(a.ts - b.ts))
    .map(({ from, into, ts }) => ({ from, into, at: formatMicros(ts) }));
  return { user_points, people, merges, leads };
}
