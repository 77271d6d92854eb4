// Resolves a request, once. Showing, exporting, counting and erasing all go by what this returns.
import { createHmac } from "node:crypto";
import { distinctIds, type HashedId, type PersonId } from "../../lake/erasure/person-id.js";
import { identifierDigest, listReceipts, openRequests } from "../../lake/erasure/requests.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { userAccount } from "../../model/documents/types/user-account.js";
import { userEmail } from "../../model/documents/types/user-email.js";
import { isPlaceholder, normalAddress, spellingsOf } from "../../model/identity.js";
import { Run } from "../../tables/run/run.js";
import { findFamilies, ofKind } from "../erase/find-person.js";
import { Calls } from "./calls.js";
import { Decisions, type Doubtful, type TakenId } from "./decisions.js";
import {
  describeFamilies,
  type Families,
  familiesOf,
  findHolders,
  type Lead,
  type Who,
} from "./find-people.js";
import type { Holdings } from "./holdings.js";
import { cluesTo, type Identifier, LISTED, matcherOf } from "./identifiers.js";
import { findLetters } from "./letters.js";
import { livingRecords } from "./living-records.js";
import { Tracking } from "./tracking.js";

export interface Plan extends Families {
  readonly who: Who;
  /** All that an erasure puts on the list. */
  readonly ids: HashedId[];
  /** The same, with the reasons. */
  readonly taken: TakenId[];
  readonly doubtful: Doubtful[];
  /** The digests of dead letters that hold their address, and none of their ids. */
  readonly letters: string[];
  /** The identifiers of which nothing at all is held. */
  readonly led_to_nobody: string[];
}

export interface Request {
  readonly ids: readonly (PersonId | HashedId)[];
  readonly identifiers: readonly Identifier[];
}

function labelOf({ kind, value }: Identifier): string {
  return `${kind.replace("_", "-")} ${value}`;
}

class Resolution {
  private readonly decisions = new Decisions();
  private readonly leads: Lead[] = [];
  private readonly fruitful = new Set<string>();
  private readonly compartment: string | undefined;

  constructor(
    private readonly holdings: Holdings,
    private readonly request: Request,
    private readonly calls: Calls,
  ) {
    this.compartment = holdings.runtime.config.events.user_id_compartment;
  }

  async plan(): Promise<Plan> {
    const { holdings, request, decisions, calls } = this;
    const named = distinctIds(request.ids);
    for (const id of named) decisions.take(id, "it was named");
    const starts = await this.spelledOut(ofKind(named, "user_point"));
    await this.takeHolders(request.identifiers, true);

    const emails = request.identifiers.filter(({ kind }) => kind === "email");
    const forms = new Map(
      emails.map((identifier) => [identifier, this.formsOf([identifier.typed, identifier.value])]),
    );
    const tracking = new Tracking(calls, decisions, new Set([...forms.values()].flat()));
    const found = await calls.withAddresses([...forms.values()].flat());
    await calls.readUsers([...found.values()].flat().flatMap(({ user }) => user ?? []));
    for (const [identifier, texts] of forms) {
      const theirs = texts.flatMap((text) => found.get(text) ?? []);
      if (theirs.length > 0) this.fruitful.add(identifier.value);
      await tracking.fromAddress(labelOf(identifier), theirs, (users) =>
        this.holdOtherAddresses(users, emails),
      );
    }
    const followUsers = (): Promise<void> => tracking.followUsers((users) => this.haveOtherAccounts(users));
    await followUsers();
    const users = decisions.ofKind("user").flatMap((user) => user.id ?? calls.ofUser(user)[0]?.user ?? []);
    await this.takeHolders(this.accountsOf(users), false);

    const families = await familiesOf(holdings, [
      ...starts,
      ...decisions.ofKind("user_point").flatMap(({ id }) => id ?? []),
    ]);
    for (const { survivor, user_points } of families.people)
      for (const id of user_points)
        decisions.take(
          { kind: "user_point", id },
          id === survivor ? "their user point was merged into it" : `it was merged into ${survivor}`,
        );
    for (const { email } of await livingRecords(holdings, userEmail, families))
      for (const form of typeof email === "string" ? this.formsOf([email]) : []) tracking.own.add(form);
    await tracking.fromAccounts(await this.accountIds(families), this.compartment !== undefined);
    await followUsers();
    await tracking.weighDevices();

    const letters = await findLetters(
      holdings,
      new Set(emails.map(({ value }) => value)),
      tracking.own,
      decisions.ids,
    );
    const leads = [
      ...ofKind(named, "user_point").flatMap(({ id }): Lead[] =>
        id ? [{ kind: "user_point", value: id, survivors: [families.links.survivorOf(id)] }] : [],
      ),
      ...this.leads,
    ];
    const reached = (identifier: Identifier): boolean =>
      this.fruitful.has(identifier.value) ||
      letters.addresses.has(identifier.value) ||
      (identifier.kind === "account" && calls.ofUser(identifier.value.replace(/^.*?:/, "")).length > 0);
    return {
      ...families,
      who: describeFamilies(families, leads),
      ids: decisions.ids,
      taken: decisions.taken,
      doubtful: [...decisions.doubtful, ...letters.doubtful],
      letters: letters.taken,
      led_to_nobody: request.identifiers
        .filter((identifier) => !reached(identifier))
        .map(({ value }) => value),
    };
  }

  /** A request that is resumed has only hashes, and the links spell out those that have any. */
  private async spelledOut(userPoints: readonly HashedId[]): Promise<string[]> {
    const { warehouse, progress } = this.holdings;
    const unknown = userPoints.filter(({ id }) => id === undefined);
    const found = warehouse && progress && unknown.length > 0 ? await findFamilies(warehouse, unknown) : [];
    return [...userPoints, ...found].flatMap(({ id }) => id ?? []);
  }

  /** How calls may have these addresses: in their normal form, or hashed by `redact` as they are spelled. */
  private formsOf(spellings: readonly (string | undefined)[]): string[] {
    const secret = process.env[this.holdings.runtime.config.events.hash_secret_env ?? ""];
    const texts = spellings.flatMap((text) => (text ? [text, normalAddress(text)] : []));
    const hashes = secret ? texts.map((text) => createHmac("sha256", secret).update(text).digest("hex")) : [];
    return [...new Set([...texts.map(normalAddress), ...hashes])];
  }

  private accountsOf(users: readonly string[]): Identifier[] {
    const ids = this.compartment === undefined ? [] : [...new Set(users.flatMap(spellingsOf))];
    return ids.map((id) => ({ kind: "account", value: `${this.compartment}:${id}` }));
  }

  /** Of the accounts that they have, and of those that are named and that nobody else may have. */
  private async accountIds(families: Families): Promise<string[]> {
    const held = (await livingRecords(this.holdings, userAccount, families)).map(
      (record) => `${record.compartment_id}:${record.user_account_id}`,
    );
    const named = this.request.identifiers.filter(
      ({ kind, value }) =>
        kind === "account" &&
        (!this.fruitful.has(value) ||
          this.leads.some((lead) => lead.value === value && lead.survivors.length > 0)),
    );
    return [...held, ...named.map(({ value }) => value)]
      .filter((account) => this.compartment === undefined || account.startsWith(`${this.compartment}:`))
      .map((account) => account.slice(account.indexOf(":") + 1))
      .filter((id) => !isPlaceholder(id));
  }

  /** Each identifier's holders, as their survivors. */
  private async survivorsOf(
    identifiers: readonly Identifier[],
  ): Promise<{ families: Families; of: Map<Identifier, string[]> }> {
    const holders = await findHolders(this.holdings, identifiers);
    const families = await familiesOf(
      this.holdings,
      [...holders.values()].flatMap((ids) => [...ids]),
    );
    const survivors = (ids: ReadonlySet<string>): string[] =>
      [...new Set([...ids].map((id) => families.links.survivorOf(id)))].sort();
    return { families, of: new Map([...holders].map(([identifier, ids]) => [identifier, survivors(ids)])) };
  }

  /** For each identifier, the survivors that have it now. */
  private async presentHolders(
    identifiers: readonly Identifier[],
    families: Families,
  ): Promise<Map<Identifier, Set<string>>> {
    const present = new Map(identifiers.map((identifier) => [identifier, new Set<string>()]));
    // An activity says only who had it at the time.
    const clues = identifiers
      .flatMap((one) => cluesTo(one, this.holdings.runtime.prefixes))
      .filter(({ field }) => field !== LISTED);
    for (const type of new Set(clues.map((clue) => clue.type))) {
      const match = matcherOf(clues.filter((clue) => clue.type === type));
      for (const record of await livingRecords(this.holdings, type, families))
        for (const { identifier } of match(record))
          present.get(identifier)?.add(String(record.user_point_id));
    }
    return present;
  }

  private async takeHolders(identifiers: readonly Identifier[], areNamed: boolean): Promise<void> {
    if (identifiers.length === 0) return;
    const { lake } = this.holdings.runtime;
    const { families, of } = await this.survivorsOf(identifiers);
    // Requests first, since one is deleted only once it has its receipt.
    const earlier = [...(await openRequests(lake)), ...(await listReceipts(lake))].filter(
      ({ ids }) => ids.length > 0,
    );
    const served = new Set(
      earlier.flatMap(({ identifiers = [] }) => identifiers.map(({ digest }) => digest)),
    );
    const isContested = (identifier: Identifier): boolean =>
      (of.get(identifier)?.length ?? 0) > 1 || served.has(identifierDigest(identifier));
    const present = await this.presentHolders(identifiers.filter(isContested), families);
    for (const [identifier, survivors] of of) {
      const [now, label] = [present.get(identifier), labelOf(identifier)];
      const doubtOf = (id: string): string | undefined => {
        if (!now?.has(id)) return now && "someone else has had it too";
        return now.size > 1 ? `${now.size} people whom the platform has not merged have it` : undefined;
      };
      for (const id of survivors)
        this.decisions.weigh(
          { kind: "user_point", id },
          `it ${now?.has(id) === false ? "once had" : "has"} ${label}`,
          doubtOf(id),
        );
      if (survivors.length > 0) this.fruitful.add(identifier.value);
      const { kind, value } = identifier;
      if (areNamed) this.leads.push({ kind, value, survivors: survivors.filter((id) => !doubtOf(id)) });
    }
  }

  /** The user ids whose accounts' user points have addresses, and none of these. */
  private async holdOtherAddresses(
    users: readonly string[],
    emails: readonly Identifier[],
  ): Promise<Set<string>> {
    if (this.compartment === undefined || users.length === 0) return new Set();
    const match = matcherOf(
      emails
        .flatMap((one) => cluesTo(one, this.holdings.runtime.prefixes))
        .filter(({ type }) => type === userEmail),
    );
    const { families, of } = await this.survivorsOf(this.accountsOf(users));
    const records = await livingRecords(this.holdings, userEmail, families);
    return this.usersWhose(users, of, (survivors) => {
      const held = records.filter((record: LogRecord) => survivors.includes(String(record.user_point_id)));
      return held.length > 0 && held.every((record) => match(record).length === 0);
    });
  }

  /** The user ids whose accounts belong to another user point than the person's do. */
  private async haveOtherAccounts(users: readonly string[]): Promise<Set<string>> {
    if (this.compartment === undefined || users.length === 0) return new Set();
    const own = await this.survivorsOf(
      this.accountsOf(this.decisions.ofKind("user").flatMap(({ id }) => id ?? [])),
    );
    const theirs = new Set([...own.of.values()].flat());
    const isOther = (id: string): boolean =>
      !theirs.has(id) && !this.decisions.has({ kind: "user_point", id });
    return this.usersWhose(users, (await this.survivorsOf(this.accountsOf(users))).of, (survivors) =>
      survivors.some(isOther),
    );
  }

  private usersWhose(
    users: readonly string[],
    holders: ReadonlyMap<Identifier, string[]>,
    test: (survivors: string[]) => boolean,
  ): Set<string> {
    const byAccount = new Map([...holders].map(([{ value }, survivors]) => [value, survivors]));
    return new Set(
      users.filter((user) =>
        test(this.accountsOf([user]).flatMap(({ value }) => byAccount.get(value) ?? [])),
      ),
    );
  }
}

/** An event table that can't be searched goes into `run`'s report. Without `run`, it is thrown. */
export async function resolvePlan(holdings: Holdings, request: Request, run?: Run): Promise<Plan> {
  const { runtime, warehouse, options } = holdings;
  const reporting = run ?? (warehouse && new Run(runtime, warehouse, options));
  const plan = await new Resolution(holdings, request, new Calls(holdings, reporting)).plan();
  const [failure] = run ? [] : (reporting?.report.failures ?? []);
  if (failure) throw new Error(`${failure.table} could not be searched: ${failure.error}`);
  return plan;
}

/** A fresh plan, held to the ids that someone was shown and agreed to. */
export function asConfirmed(plan: Plan, confirmed: readonly PersonId[]): Plan {
  const decisions = new Decisions();
  const reasons = new Map(plan.taken.map(({ kind, id, reason }) => [`${kind}:${id}`, reason]));
  for (const { kind, id } of confirmed)
    decisions.take({ kind, id }, reasons.get(`${kind}:${id}`) ?? "it was confirmed");
  for (const { kind, id, reason } of plan.taken)
    decisions.doubt({ kind, id }, `${reason}, but it was not confirmed`);
  const earlier = plan.doubtful.filter(
    ({ kind, id }) => kind === "dead_letter" || !decisions.has({ kind, id }),
  );
  return {
    ...plan,
    ids: decisions.ids,
    taken: decisions.taken,
    doubtful: [...decisions.doubtful, ...earlier],
  };
}
