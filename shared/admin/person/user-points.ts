// What the platform's documents say of who is who. Each question is asked once.
import { append } from "../../base/lists.js";
import type { Clue, Sought } from "../../lake/erasure/sought.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { type Families, familiesOf, findHolders, type Person } from "./find-people.js";
import { Links } from "./links.js";
import { livingRecords } from "./living-records.js";
import type { PersonRecords } from "./person-records.js";

function keyOf({ table, field, digest, also }: Clue): string {
  return JSON.stringify([table, field, digest, also]);
}

export class UserPoints {
  private known: Families = { people: [], links: new Links([]), related: [] };
  private bySurvivor = new Map<string, Person>();
  private readonly holders = new Map<string, ReadonlySet<string>>();
  /** By table and survivor. */
  private readonly living = new Map<string, LogRecord[]>();

  constructor(private readonly personRecords: PersonRecords) {}

  async familiesOf(ids: readonly string[]): Promise<Families> {
    if (ids.some((id) => !this.bySurvivor.has(this.known.links.survivorOf(id)))) {
      this.known = await familiesOf(this.personRecords, [...this.bySurvivor.keys(), ...ids]);
      this.bySurvivor = new Map(this.known.people.map((person) => [person.survivor, person]));
    }
    return { ...this.known, people: this.peopleOf(ids) };
  }

  /** For each identifier, everyone who ever had it. */
  async holdersOf(identifiers: readonly Sought[]): Promise<Map<Sought, Person[]>> {
    const unread = identifiers.flatMap(({ clues }) => clues).filter((clue) => !this.holders.has(keyOf(clue)));
    for (const [clue, ids] of await findHolders(this.personRecords, unread))
      this.holders.set(keyOf(clue), ids);
    const idsOf = ({ clues }: Sought): string[] =>
      clues.flatMap((clue) => [...(this.holders.get(keyOf(clue)) ?? [])]);
    await this.familiesOf(identifiers.flatMap(idsOf));
    return new Map(identifiers.map((identifier) => [identifier, this.peopleOf(idsOf(identifier))]));
  }

  /** The documents of a type that these people have now, each under its survivor. */
  async documentsOf(type: DocumentType, people: readonly Person[]): Promise<LogRecord[]> {
    const key = (survivor: unknown): string => `${type.table} ${survivor}`;
    const unread = people.filter(
      ({ survivor }) => !this.living.has(key(survivor)) && this.living.set(key(survivor), []),
    );
    for (const record of await livingRecords(this.personRecords, type, { ...this.known, people: unread }))
      append(this.living, key(record.user_point_id), record);
    return people.flatMap(({ survivor }) => this.living.get(key(survivor)) ?? []);
  }

  private peopleOf(ids: readonly string[]): Person[] {
    const survivors = new Set(ids.map((id) => this.known.links.survivorOf(id)));
    return [...survivors].sort().flatMap((survivor) => this.bySurvivor.get(survivor) ?? []);
  }
}
