// Follows what names one person to their ids, across the platform's documents and the tracking calls.
import { digestOf, type HashedId, UNKNOWN_TAG } from "../../lake/erasure/person-id.js";
import type { Clue, Sought } from "../../lake/erasure/sought.js";
import type { ErasedIdentifier } from "../../lake/erasure/stored-list.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { userAccount } from "../../model/documents/types/user-account.js";
import { userEmail } from "../../model/documents/types/user-email.js";
import { isPlaceholder } from "../../model/identity.js";
import type { Call, Calls } from "./calls.js";
import { Decisions } from "./decisions.js";
import { findFamilies, type Lead, type Person } from "./find-people.js";
import { addressForms, LISTED, matcherOf, type Subject, soughtAs } from "./identifiers.js";
import type { PersonRecords } from "./person-records.js";
import { Tracking } from "./tracking.js";
import type { UserPoints } from "./user-points.js";

/** What all the people of a request are looked up in. */
export interface Sources {
  readonly personRecords: PersonRecords;
  readonly calls: Calls;
  readonly userPoints: UserPoints;
  /** Of earlier requests that took someone: the digests of their identifiers, and of the tracking ids that they left. */
  readonly earlier: ReadonlySet<string>;
}

function labelOf({ kind, value }: Sought): string {
  return value === undefined
    ? `the request's ${kind.replace("_", "-")}`
    : `${kind.replace("_", "-")} ${value}`;
}

function compartmentOf({ clues }: Sought): string | undefined {
  return clues[0]?.also?.compartment_id;
}

export class Resolution {
  readonly decisions = new Decisions();
  readonly leads: Lead[] = [];
  /** The identifiers that no document and no call has. */
  readonly fruitless: Set<Sought>;
  /** The addresses that are named, as calls have them. */
  readonly asked: ReadonlySet<string>;
  private readonly emails: Sought[];
  private readonly tracking: Tracking;
  private readonly compartment: string | undefined;
  private holders = new Map<Sought, Person[]>();

  constructor(
    private readonly sources: Sources,
    private readonly subject: Subject,
  ) {
    this.compartment = sources.personRecords.runtime.config.events.user_id_compartment;
    this.fruitless = new Set(subject.identifiers);
    this.emails = subject.identifiers.filter(({ kind }) => kind === "email");
    this.asked = new Set(this.emails.flatMap(({ in_calls }) => in_calls));
    this.tracking = new Tracking(sources.calls, this.decisions, this.asked, sources.earlier);
  }

  /** All the addresses that are known to be theirs. */
  get own(): ReadonlySet<string> {
    return this.tracking.own;
  }

  get erasedIdentifiers(): Omit<ErasedIdentifier, "until">[] {
    return (this.decisions.ids.length > 0 ? this.uncontested() : [])
      .filter(({ kind }) => kind !== "device")
      .map((identifier) => ({
        compartment: compartmentOf(identifier),
        values: [...new Set(identifier.clues.map(({ digest }) => digest))],
        holders: (this.holders.get(identifier) ?? [])
          .flatMap(({ user_points }) => user_points)
          .map((id) => digestOf({ kind: "user_point", id })),
      }));
  }

  async resolve(): Promise<this> {
    const { subject, decisions, tracking } = this;
    const { personRecords, calls, userPoints } = this.sources;
    for (const id of subject.ids) decisions.take(id, "it was named");
    const starts = await this.spelledOut(decisions.ofKind("user_point"));
    this.holders = await this.takeHolders(subject.identifiers, this.leads);
    for (const [identifier, holders] of this.holders)
      if (holders.length > 0) this.fruitless.delete(identifier);

    await this.followAddresses();
    const followUsers = (): Promise<void> => tracking.followUsers((users) => this.haveOtherAccounts(users));
    await followUsers();
    await this.takeHolders(this.accountsOf(this.takenUsers()));

    const { people } = await userPoints.familiesOf([
      ...starts,
      ...decisions.ofKind("user_point").flatMap(({ id }) => id ?? []),
    ]);
    for (const { survivor, user_points } of people)
      for (const id of user_points)
        decisions.take(
          { kind: "user_point", id },
          id === survivor ? "their user point was merged into it" : `it was merged into ${survivor}`,
        );
    for (const { email } of await userPoints.documentsOf(userEmail, people))
      for (const form of typeof email === "string" ? addressForms(personRecords.runtime, email) : [])
        tracking.own.add(form);
    await tracking.fromAccounts(await this.usersOfAccounts(people), this.compartment !== undefined);
    for (const account of this.fruitless)
      if (this.usersOf(account).some((user) => calls.ofUser(user).length > 0)) this.fruitless.delete(account);
    await followUsers();
    await tracking.weighDevices();
    return this;
  }

  private readonly isTaken = ({ survivor }: Person): boolean =>
    this.decisions.has({ kind: "user_point", id: survivor });

  /** The named identifiers, but for those that only doubtful user points have. */
  private uncontested(): Sought[] {
    return [...this.holders].flatMap(([identifier, holders]) =>
      holders.length === 0 || holders.some(this.isTaken) ? identifier : [],
    );
  }

  /** A request that is resumed has only hashes, and the links spell out those that have any. */
  private async spelledOut(userPoints: readonly HashedId[]): Promise<string[]> {
    const { warehouse, progress } = this.sources.personRecords;
    const unknown = userPoints.filter(({ id }) => id === undefined);
    const found = warehouse && progress && unknown.length > 0 ? await findFamilies(warehouse, unknown) : [];
    return [...userPoints, ...found].flatMap(({ id }) => id ?? []);
  }

  private async followAddresses(): Promise<void> {
    const { calls } = this.sources;
    await calls.readAddresses([...this.asked]);
    const callsOf = ({ in_calls }: Sought): Call[] => in_calls.flatMap((form) => calls.ofAddress(form));
    const users = [...new Set(this.emails.flatMap(callsOf).flatMap(({ user }) => user ?? []))];
    await calls.readUsers(users);
    const contradicted = await this.holdOtherAddresses(users);
    for (const email of this.emails) {
      if (callsOf(email).length > 0) this.fruitless.delete(email);
      this.tracking.fromAddress(labelOf(email), callsOf(email), contradicted);
    }
  }

  private takenUsers(): string[] {
    return this.decisions.ofKind("user").flatMap(({ id }) => id ?? []);
  }

  /** One for each user id, or none without `user_id_compartment`. */
  private accountsOf(users: readonly string[]): Sought[] {
    const { compartment, sources } = this;
    return (compartment === undefined ? [] : users).map((id) =>
      soughtAs({ kind: "account", value: `${compartment}:${id}` }, sources.personRecords.runtime),
    );
  }

  private mayBeUserId(compartment: unknown): boolean {
    return this.compartment === undefined || this.compartment === String(compartment);
  }

  private usersOf(identifier: Sought): HashedId[] {
    return identifier.kind === "account" && this.mayBeUserId(compartmentOf(identifier))
      ? identifier.in_calls.map((digest) => ({ kind: "user", digest, tag: UNKNOWN_TAG }))
      : [];
  }

  /** The user ids that equal an account which they have, or one that is named. */
  private async usersOfAccounts(people: readonly Person[]): Promise<(string | HashedId)[]> {
    const held = (await this.sources.userPoints.documentsOf(userAccount, people))
      .filter(({ compartment_id }) => this.mayBeUserId(compartment_id))
      .map(({ user_account_id }) => String(user_account_id))
      .filter((id) => !isPlaceholder(id));
    return [...held, ...this.uncontested().flatMap((identifier) => this.usersOf(identifier))];
  }

  /** For each identifier, the survivors that have it now. */
  private async presentHolders(contested: ReadonlyMap<Sought, Person[]>): Promise<Map<Sought, Set<string>>> {
    const present = new Map([...contested.keys()].map((identifier) => [identifier, new Set<string>()]));
    for (const type of DOCUMENT_TYPES) {
      // An activity says only who had it at the time.
      const isOfType = ({ table, field }: Clue): boolean => table === type.table && field !== LISTED;
      const concerned = [...contested].filter(([{ clues }]) => clues.some(isOfType));
      await this.sources.userPoints.documentsOf(
        type,
        concerned.flatMap(([, holders]) => holders),
      );
      for (const [identifier, holders] of concerned) {
        const match = matcherOf(identifier.clues.filter(isOfType));
        for (const record of await this.sources.userPoints.documentsOf(type, holders))
          if (match(record).length > 0) present.get(identifier)?.add(String(record.user_point_id));
      }
    }
    return present;
  }

  /** Returns all the holders, taken or not. */
  private async takeHolders(identifiers: readonly Sought[], leads?: Lead[]): Promise<Map<Sought, Person[]>> {
    const all = await this.sources.userPoints.holdersOf(identifiers);
    const present = await this.presentHolders(
      new Map(
        [...all].filter(([{ digest }, holders]) => holders.length > 1 || this.sources.earlier.has(digest)),
      ),
    );
    for (const [identifier, holders] of all) {
      const now = present.get(identifier);
      const doubtOf = (id: string): string | undefined => {
        if (!now?.has(id)) return now && "someone else has had it too";
        return now.size > 1 ? `${now.size} people whom the platform has not merged have it` : undefined;
      };
      for (const { survivor: id } of holders)
        this.decisions.weigh(
          { kind: "user_point", id },
          `it ${now?.has(id) === false ? "once had" : "has"} ${labelOf(identifier)}`,
          doubtOf(id),
        );
      const { kind, value = "" } = identifier;
      leads?.push({
        kind,
        value,
        survivors: holders.map(({ survivor }) => survivor).filter((id) => !doubtOf(id)),
      });
    }
    return all;
  }

  /** For each user id, the holders of its account. */
  private async accountHolders(users: readonly string[]): Promise<Person[][]> {
    return [...(await this.sources.userPoints.holdersOf(this.accountsOf(users))).values()];
  }

  /** The user ids whose accounts' user points have addresses, and none of those that are named. */
  private async holdOtherAddresses(users: readonly string[]): Promise<Set<string>> {
    const { userPoints } = this.sources;
    const match = matcherOf(
      this.emails.flatMap(({ clues }) => clues).filter(({ table }) => table === userEmail.table),
    );
    const holders = await this.accountHolders(users);
    await userPoints.documentsOf(userEmail, holders.flat());
    const contradicted = new Set<string>();
    for (const [index, user] of users.entries()) {
      const held = await userPoints.documentsOf(userEmail, holders[index] ?? []);
      if (held.length > 0 && held.every((record) => match(record).length === 0)) contradicted.add(user);
    }
    return contradicted;
  }

  /** The user ids whose accounts belong to another user point than the person's do. */
  private async haveOtherAccounts(users: readonly string[]): Promise<Set<string>> {
    if (users.length === 0) return new Set();
    const theirs = new Set(
      (await this.accountHolders(this.takenUsers())).flat().map(({ survivor }) => survivor),
    );
    const holders = await this.accountHolders(users);
    const isOther = (person: Person): boolean => !theirs.has(person.survivor) && !this.isTaken(person);
    return new Set(users.filter((_, index) => holders[index]?.some(isOther)));
  }
}
