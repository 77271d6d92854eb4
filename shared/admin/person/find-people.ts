// From what a request names to the people whom it means. Files that wait for the merge count too.

import { inChunks } from "../../base/chunks.js";
import { append } from "../../base/lists.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import { formatMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { distinctIds, type HashedId, hashed } from "../../lake/erasure/person-id.js";
import type { Clue } from "../../lake/erasure/sought.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { survivors } from "../../tables/families/links.js";
import { memoryTable } from "../../tables/memory/tables.js";
import { lookUpRecords } from "./held-records.js";
import { IDS_PER_STATEMENT, ofKind, perStatement, whereErased } from "./id-sql.js";
import { type Identifier, LISTED, matcherOf } from "./identifiers.js";
import { Links } from "./links.js";
import { mayBeOneOf, normalIdSql } from "./normal-sql.js";
import { type PersonRecords, recordOfRow, type Where } from "./person-records.js";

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

function whereListed(dialect: Dialect, clues: readonly Clue[], isText: boolean): Where {
  if (clues.length > MAX_PATTERNS) return { sql: "TRUE" };
  const patterns = clues.map(({ hint = "" }) => dialect.string(`%${hint}%`));
  const column = dialect.identifier(LISTED);
  const text = fragment`LOWER(${isText ? column : dialect.jsonText(column)})`;
  return {
    sql: joined(
      patterns.map((pattern) => fragment`${text} LIKE ${pattern}`),
      " OR ",
    ),
  };
}

function whereClues(
  dialect: Dialect,
  type: DocumentType,
  clues: readonly Clue[],
  listsAreText: boolean,
): Where[] {
  if (clues[0]?.field === LISTED) return [whereListed(dialect, clues, listsAreText)];
  const stored = ({ field, folded }: Clue): Sql => {
    const column = dialect.identifier(field);
    if (type.fields.some(({ name, type }) => name === field && type === "long")) return dialect.text(column);
    return folded ? column : normalIdSql(dialect, column);
  };
  return [...inChunks(clues, IDS_PER_STATEMENT)].map((some) => {
    const byText = new Map<Sql, Clue[]>();
    for (const clue of some) append(byText, stored(clue), clue);
    const conditions = [...byText].map(([text, alike]) => {
      const digests = alike.map(({ digest }) => digest);
      if (alike[0]?.field === "email") return mayBeOneOf(dialect, text, digests);
      const normal = alike[0]?.folded ? fragment`LOWER(TRIM(${text}))` : text;
      return dialect.isAmong(dialect.sha256(normal), digests);
    });
    return { sql: joined(conditions, " OR ") };
  });
}

/** Every user point that ever bore out each clue. */
export async function findHolders(
  personRecords: PersonRecords,
  all: readonly Clue[],
): Promise<Map<Clue, Set<string>>> {
  const holders = new Map(all.map((clue) => [clue, new Set<string>()]));
  // Without log tables that are copies, only memory has what expired files held.
  if (all.length > 0 && !personRecords.warehouse?.logs.copyOf) personRecords.requireMigrated();
  for (const type of DOCUMENT_TYPES) {
    const clues = all.filter(({ table }) => table === type.table);
    const match = matcherOf(clues);
    const search = {
      type,
      // A number isn't stored as its digits, and an address may be spelled in many ways.
      texts: clues.map(({ field, text }) =>
        field === "user_device_point_id" || field === "email" ? undefined : text,
      ),
      where: (dialect: Dialect, listsAreText: boolean) => whereClues(dialect, type, clues, listsAreText),
      wants: (record: LogRecord) => match(record).length > 0,
    };
    const names = [
      "user_point_id",
      ...clues.flatMap(({ field, also }) => [field, ...Object.keys(also ?? {})]),
    ];
    // Memory may have let go of an older version. Activities' files are too many to download for that.
    const payload = clues.some(
      ({ field }) => field === "email" || (field === LISTED && personRecords.logCopy(type)),
    );
    for await (const { record } of lookUpRecords(personRecords, search, names, { payload }))
      for (const clue of match(record)) holders.get(clue)?.add(String(record.user_point_id));
  }
  return holders;
}

/** The link records that the merge has yet to take in, by each of their two ids. */
async function waitingLinks(personRecords: PersonRecords): Promise<Map<string, LogRecord[]>> {
  const byId = new Map<string, LogRecord[]>();
  const search = {
    type: userPointParent,
    texts: [undefined],
    where: (): Where[] => (personRecords.progress ? [] : [{ sql: "TRUE" }]),
    wants: ({ op }: LogRecord) => op === "UPDATE",
  };
  const names = userPointParent.fields.map(({ name }) => name);
  for await (const { record } of lookUpRecords(personRecords, search, names)) {
    for (const id of [record.user_point_id, record.parent_user_point_id])
      if (id !== null) append(byId, String(id), record);
  }
  return byId;
}

async function rememberedLinks(personRecords: PersonRecords, ids: readonly HashedId[]): Promise<LogRecord[]> {
  const [memory, { fields }] = [memoryTable(userPointParent), userPointParent];
  if (!personRecords.progress || !personRecords.has(memory)) return [];
  const where = (dialect: Dialect): Where[] => whereErased(dialect, fields, ids).map((sql) => ({ sql }));
  const records: LogRecord[] = [];
  for await (const row of personRecords.rows(memory, fields, where)) records.push(recordOfRow(fields, row));
  return records;
}

/** `ids` fit one statement. */
function selectFamilies(dialect: Dialect, ids: readonly HashedId[]): Statement {
  return {
    step: "find_user_points",
    sql: sqlTemplate(dialect)`
      SELECT "user_point_id", "survivor_id" FROM ${survivors(dialect)} AS everyone
      WHERE "survivor_id" IN (
        SELECT "survivor_id" FROM ${survivors(dialect)} AS named
        WHERE ${whereErased(dialect, [{ name: "user_point_id" }, { name: "survivor_id" }], ids)}
      )`,
  };
}

/** The user points among `given`, with every one that shares a survivor with one of them. */
export async function findFamilies(warehouse: Warehouse, given: readonly HashedId[]): Promise<HashedId[]> {
  const named = ofKind(given, "user_point");
  const found = new Map<string, HashedId>();
  for (const some of perStatement(named)) {
    // A large family would otherwise come back whole from every statement.
    const ids = some.filter(({ digest }) => !found.has(digest));
    const rows = ids.length > 0 ? await queryRows(warehouse, selectFamilies(warehouse.dialect, ids)) : [];
    for (const id of userPointIds(new Set(rows.flat().map(String)))) found.set(id.digest, id);
  }
  return distinctIds([...found.values(), ...named]);
}

/** The survivors of these user points, and all that was merged into them. */
export async function familiesOf(
  personRecords: PersonRecords,
  userPoints: readonly string[],
): Promise<Families> {
  const { warehouse, progress } = personRecords;
  const waiting = userPoints.length > 0 ? await waitingLinks(personRecords) : new Map<string, LogRecord[]>();
  const related = new Set<string>();
  const records: LogRecord[] = [];
  for (let added = userPointIds(new Set(userPoints)); added.length > 0; ) {
    // One statement for a whole family, where following the records would take one for each link.
    if (warehouse && progress) added = await findFamilies(warehouse, added);
    const ids = added.map(({ id }) => String(id));
    for (const id of ids) related.add(id);
    const found = [
      ...(await rememberedLinks(personRecords, added)),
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
  const tops = [...new Set(userPoints.map((id) => links.survivorOf(id)))].sort();
  const members = new Map(tops.map((survivor) => [survivor, [survivor]]));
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
