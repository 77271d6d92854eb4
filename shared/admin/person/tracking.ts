// Follows tracking ids. Write keys are public, so a call can claim anything, and each step looks for what speaks against it.
import { type HashedId, normalDigest, type PersonId } from "../../lake/erasure/person-id.js";
import { normalId } from "../../model/identity.js";
import type { Call, Calls } from "./calls.js";
import type { Decisions } from "./decisions.js";

function distinct(values: readonly (string | undefined)[]): string[] {
  return [...new Set(values.filter((value) => value !== undefined))].sort();
}

function givesOther(calls: readonly Call[], own: ReadonlySet<string>): boolean {
  return calls.some(({ addresses }) => addresses.some((address) => !own.has(address)));
}

/** How these calls spell an id, as a device or as what an alias came from. */
function spellingsIn(calls: readonly Call[], id: string): string[] {
  const all = distinct(calls.flatMap(({ device, previous }) => [device, previous]));
  return all.filter((other) => normalId(other) === normalId(id));
}

/** Of some user ids, those whose account's user point speaks against them. */
export type AccountCheck = (users: readonly string[]) => Promise<ReadonlySet<string>>;

export class Tracking {
  /** The addresses that are known to be the person's, as calls have them. */
  readonly own: Set<string>;
  private readonly followed = new Set<string>();
  /** With the reason for each. They are weighed last, when all the person's user ids are known. */
  private readonly devices = new Map<string, string>();

  /** `asked` are the addresses that the request names, and `earlier` has the ids that earlier erasures left. */
  constructor(
    private readonly calls: Calls,
    private readonly decisions: Decisions,
    private readonly asked: ReadonlySet<string>,
    private readonly earlier: ReadonlySet<string>,
  ) {
    this.own = new Set(asked);
  }

  /** `found` are the calls that have one address. Their users have been read, and `contradicted` by their accounts. */
  fromAddress(label: string, found: readonly Call[], contradicted: ReadonlySet<string>): void {
    const { calls, decisions, asked } = this;
    const users = distinct(found.map(({ user }) => user));
    const stillHas = (user: string): boolean => {
      const last = calls
        .ofUser(user)
        .filter(({ addresses }) => addresses.length > 0)
        .sort((a, b) => Number(a.ts - b.ts))
        .at(-1);
      return last?.addresses.some((address) => asked.has(address)) ?? true;
    };
    const present = new Set(users.filter(stillHas).map(normalId));
    for (const user of users) {
      const doubt =
        (givesOther(calls.ofUser(user), asked) && "it has given another address too") ||
        (contradicted.has(user) && "its account's user point holds only other addresses") ||
        (present.size > 1 && `${present.size} user ids have that address`);
      decisions.weigh({ kind: "user", id: user }, `its calls give ${label}`, doubt);
    }
    for (const device of distinct(found.map(({ user, device }) => (user ? undefined : device))))
      this.devices.set(device, `its calls give ${label}`);
  }

  /** For user ids that equal an account of the person's. Without `linked`, nothing says that the two are the same. */
  async fromAccounts(accounts: readonly (string | HashedId)[], linked: boolean): Promise<void> {
    await this.calls.readUsers(accounts);
    for (const id of distinct(
      accounts.flatMap((account) => this.calls.ofUser(account)).map(({ user }) => user),
    )) {
      const given = new Set(this.calls.ofUser(id).flatMap(({ addresses }) => addresses));
      const hasOther = this.own.size > 0 ? givesOther(this.calls.ofUser(id), this.own) : given.size > 1;
      const doubt = linked
        ? hasOther && "it has given another address"
        : "events.user_id_compartment is not set";
      this.decisions.weigh({ kind: "user", id }, "it equals their account", doubt);
    }
  }

  /** From the user ids that are taken to their other spellings and earlier ids, and on from those. */
  async followUsers(haveOtherAccounts: AccountCheck): Promise<void> {
    const { calls, decisions, followed } = this;
    for (let users = this.unfollowed(); users.length > 0; users = this.unfollowed()) {
      for (const { digest } of users) followed.add(digest);
      await calls.readUsers(users);
      const theirs = users.flatMap((user) => calls.ofUser(user));
      const spellings = distinct(theirs.map(({ user }) => user));
      await calls.readUsers(spellings);
      for (const id of distinct(spellings.flatMap((user) => calls.ofUser(user)).map(({ user }) => user)))
        decisions.take({ kind: "user", id }, "it is another spelling of their user id");
      for (const { addresses, device, previous, user } of theirs) {
        for (const address of addresses) this.own.add(address);
        for (const id of distinct([device, previous]))
          if (!this.devices.has(id)) this.devices.set(id, `it was seen with the user id ${user}`);
      }
      await this.weighEarlierIds(distinct(theirs.map(({ previous }) => previous)), haveOtherAccounts);
    }
  }

  async weighDevices(): Promise<void> {
    const { calls, decisions } = this;
    const named = decisions.ofKind("anonymous");
    await calls.readDevices([...named, ...this.devices.keys()]);
    for (const anonymous of named) {
      const seen = calls.ofDevice(anonymous);
      const isNamed = (id: string): boolean => calls.ofDevice(id) === seen;
      for (const id of distinct(seen.map(({ device }) => device)).filter(isNamed))
        decisions.take({ kind: "anonymous", id }, "it is another spelling of a named id");
    }
    for (const [device, reason] of [...this.devices].sort()) {
      const seen = calls.ofDevice(device);
      const spellings = spellingsIn(seen, device);
      // An earlier user id is a device only if it was also used as one.
      if (calls.ofUser(device).length > 0 && !seen.some((call) => spellings.includes(call.device ?? "")))
        continue;
      const doubt =
        (seen.some(({ user }) => user && !decisions.has({ kind: "user", id: user })) &&
          "it was seen with another user") ||
        this.wasShared({ kind: "device", id: device }) ||
        (givesOther(seen, this.own) && "it has given another address");
      for (const id of spellings) decisions.weigh({ kind: "device", id }, reason, doubt);
    }
  }

  private wasShared(id: PersonId): string | false {
    return this.earlier.has(normalDigest(id)) && "it was shared with someone who has been erased";
  }

  private unfollowed(): HashedId[] {
    return this.decisions.ofKind("user").filter(({ digest }) => !this.followed.has(digest));
  }

  private async weighEarlierIds(previous: readonly string[], haveOtherAccounts: AccountCheck): Promise<void> {
    const { calls, decisions } = this;
    await calls.readUsers(previous);
    const users = distinct(previous.flatMap((id) => calls.ofUser(id)).map(({ user }) => user)).filter(
      (id) => !decisions.has({ kind: "user", id }),
    );
    await calls.readDevices(users);
    const contradicted = await haveOtherAccounts(users);
    for (const id of users) {
      const aliases = calls.ofDevice(id).filter(({ previous = "" }) => normalId(previous) === normalId(id));
      const [first] = aliases.toSorted((a, b) => Number(a.ts - b.ts));
      const doubt =
        (aliases.some(({ user }) => user && !decisions.has({ kind: "user", id: user })) &&
          "it was aliased to another user too") ||
        this.wasShared({ kind: "user", id }) ||
        (givesOther(calls.ofUser(id), this.own) && "it has given another address") ||
        (contradicted.has(id) && "it has another account") ||
        (calls.ofUser(id).some(({ ts }) => first && ts > first.ts) && "it made calls after the alias");
      decisions.weigh({ kind: "user", id }, "it was aliased to their user id", doubt);
    }
  }
}
