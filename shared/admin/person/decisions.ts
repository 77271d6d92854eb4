import { type HashedId, hashed, type IdKind, type PersonId } from "../../lake/erasure/person-id.js";

/** An id that belongs to the person. A `device` is an anonymous id, for its calls that have no user id. */
export interface TakenId extends PersonId {
  readonly reason: string;
}

/** Something that may be the person's or someone else's. It is neither erased nor exported. */
export interface Doubtful {
  readonly kind: IdKind | "dead_letter";
  readonly id: string;
  readonly reason: string;
  /** The flag that names it directly, and so takes it. Null for a dead letter. */
  readonly flag: string | null;
  /** Of a dead letter, whose `id` is its file. */
  readonly code?: string;
}

const FLAGS = {
  user_point: "--user-point",
  user: "--user-id",
  anonymous: "--anonymous-id",
  device: "--anonymous-id",
};

/** What has been decided of each id so far. The first reason stands, and taking ends any doubt. */
export class Decisions {
  private readonly takenIds = new Map<string, HashedId & { reason: string }>();
  private readonly doubts = new Map<string, Doubtful & PersonId>();

  take(person: PersonId | HashedId, reason: string): void {
    const id = hashed(person);
    const known = this.takenIds.get(id.digest);
    // A request that was resumed has only hashes, until something spells them out.
    if (known ? known.id === undefined : !this.has(id))
      this.takenIds.set(id.digest, { ...id, reason: known?.reason ?? reason });
  }

  adopt(other: Decisions): void {
    for (const { reason, ...id } of other.takenIds.values()) this.take(id, reason);
    for (const { kind, id, reason } of other.doubts.values()) this.doubt({ kind, id }, reason);
  }

  doubt(person: PersonId, reason: string): void {
    const { digest } = hashed(person);
    if (!this.doubts.has(digest)) this.doubts.set(digest, { ...person, reason, flag: FLAGS[person.kind] });
  }

  /** Takes it unless there is a reason to doubt it. */
  weigh(person: PersonId, reason: string, doubt: string | false | undefined): void {
    if (doubt) this.doubt(person, `${reason}, but ${doubt}`);
    else this.take(person, reason);
  }

  has(person: PersonId | HashedId): boolean {
    const { kind, id, digest } = hashed(person);
    return (
      this.takenIds.has(digest) ||
      (kind === "device" && id !== undefined && this.has({ kind: "anonymous", id }))
    );
  }

  ofKind(wanted: IdKind): HashedId[] {
    return this.ids.filter(({ kind }) => kind === wanted);
  }

  get ids(): HashedId[] {
    return [...this.takenIds.values()].map(({ reason: _, ...id }) => id);
  }

  /** Without those of which only the hash is known. */
  get taken(): TakenId[] {
    return [...this.takenIds.values()].flatMap(({ kind, id, reason }) =>
      id === undefined ? [] : { kind, id, reason },
    );
  }

  get doubtful(): Doubtful[] {
    return [...this.doubts.values()].filter(({ kind, id }) => !this.has({ kind, id }));
  }
}
