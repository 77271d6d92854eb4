import { hash } from "node:crypto";
import type { Long } from "../../base/int64.js";
import { append } from "../../base/lists.js";
import type { Lake } from "../lake.js";
import {
  digestOf,
  type HashedId,
  hashed,
  type IdKind,
  type PersonId,
  tagOf,
  UNKNOWN_TAG,
} from "./person-id.js";
import {
  dropMarkersBefore,
  type ErasedIdentifier,
  ErasureListLost,
  findListObjects,
  LIST_FORMAT,
  listName,
  markVersion,
  parseList,
  type StoredList,
} from "./stored-list.js";

export type { IdKind, PersonId };

export interface ListEntry {
  readonly digest: string;
  readonly tag: number;
  /** The last time that is erased, in epoch milliseconds. Infinite, unless the id was allowed again. */
  readonly until: number;
}

/** Who has been erased, as hashes. No id ever leaves it, and each change raises its version. */
export class ErasureList {
  static readonly EMPTY = ErasureList.of(0, []);
  /** When the last of its addresses and accounts was erased. */
  readonly identifiersUntil: number = -Infinity;
  private readonly tags: ReadonlySet<number>;
  private readonly byValue = new Map<string, ErasedIdentifier[]>();
  private readonly onMatch?: (digest: string) => void;

  constructor(
    private readonly stored: StoredList,
    readonly generation?: string,
  ) {
    this.tags = new Set(Object.values(stored.ids));
    for (const identifier of this.identifiers) {
      this.identifiersUntil = Math.max(this.identifiersUntil, identifier.until);
      for (const value of identifier.values) append(this.byValue, value, identifier);
    }
  }

  /** Of two entries with one digest, the later counts. */
  static of(
    version: number,
    entries: readonly ListEntry[],
    identifiers: ErasedIdentifier[] = [],
  ): ErasureList {
    const all = [...new Map(entries.map((entry) => [entry.digest, entry])).values()];
    const ids = Object.fromEntries(all.map(({ digest, tag }) => [digest, tag]));
    const allowed = all.filter(({ until }) => until < Infinity).map(({ digest, until }) => [digest, until]);
    return new ErasureList({
      format: LIST_FORMAT,
      version,
      ids,
      allowed: Object.fromEntries(allowed),
      identifiers: identifiers.length > 0 ? identifiers : undefined,
    });
  }

  get version(): number {
    return this.stored.version;
  }

  get entries(): ListEntry[] {
    const { ids, allowed } = this.stored;
    return Object.entries(ids).map(([digest, tag]) => ({
      digest,
      tag,
      until: allowed?.[digest] ?? Infinity,
    }));
  }

  get identifiers(): ErasedIdentifier[] {
    return this.stored.identifiers ?? [];
  }

  /** The erased addresses or accounts that have a value with this digest. */
  identifiersWith(digest: string): readonly ErasedIdentifier[] {
    return this.byValue.get(digest) ?? [];
  }

  /** The same for lists that erase the same. */
  get stamp(): string {
    const parts = this.entries.map(({ digest, until }) => (until < Infinity ? `${digest}@${until}` : digest));
    return hash("md5", parts.sort().join(""));
  }

  /** The last time that is erased for this id, or undefined if it never was. */
  until(digest: string): number | undefined {
    return digest in this.stored.ids ? (this.stored.allowed?.[digest] ?? Infinity) : undefined;
  }

  /** Whether what this id did at that time is erased. Without a time, whether anything of it is. */
  has(kind: IdKind, id: string, micros?: Long): boolean {
    if (!this.tags.has(tagOf(id)) && !this.tags.has(UNKNOWN_TAG)) return false;
    const digest = digestOf({ kind, id });
    const until = this.until(digest);
    if (until === undefined || (micros !== undefined && micros > until * 1000)) return false;
    this.onMatch?.(digest);
    return true;
  }

  /** The same list, which also tells the digest of each id that matches. Nothing is copied. */
  watched(onMatch: (digest: string) => void): ErasureList {
    const tell = (digest: string): void => {
      this.onMatch?.(digest);
      onMatch(digest);
    };
    return Object.assign(Object.create(this), { onMatch: tell });
  }

  /** The digests of the ids that match while `search` uses the list. */
  matchesOf(search: (list: ErasureList) => unknown): string[] {
    const digests: string[] = [];
    search(this.watched((digest) => digests.push(digest)));
    return digests;
  }

  /** A list that also erases these ids, for all time. Like the next two, it returns `this` if nothing changes. */
  with(ids: readonly (PersonId | HashedId)[], identifiers?: readonly ErasedIdentifier[]): ErasureList {
    return this.joined(
      ids.map(hashed).map(({ digest, tag }) => ({ digest, tag, until: Infinity })),
      identifiers,
    );
  }

  /** A list that erases whatever this one does, or these entries do. */
  joined(entries: readonly ListEntry[], identifiers: readonly ErasedIdentifier[] = []): ErasureList {
    const isListed = (one: ErasedIdentifier): boolean =>
      this.identifiersWith(one.values[0] ?? "").some(
        (other) => other.compartment === one.compartment && other.until >= one.until,
      );
    return this.changed(
      entries.filter(({ digest, until }) => until > (this.until(digest) ?? -Infinity)),
      identifiers.filter((one) => !isListed(one)),
    );
  }

  /** A list that lets in what these ids do after `millis`. One that is allowed already keeps its time. */
  allowing(ids: readonly HashedId[], millis: number): ErasureList {
    const blocked = ids.filter(({ digest }) => this.until(digest) === Infinity);
    return this.changed(blocked.map(({ digest, tag }) => ({ digest, tag, until: millis })));
  }

  toBytes(): Buffer {
    return Buffer.from(JSON.stringify(this.stored));
  }

  private changed(entries: readonly ListEntry[], identifiers: readonly ErasedIdentifier[] = []): ErasureList {
    if (entries.length + identifiers.length === 0) return this;
    return ErasureList.of(
      this.version + 1,
      [...this.entries, ...entries],
      [...this.identifiers, ...identifiers],
    );
  }
}

/** The bucket's erasure list, as last seen. Every look throws `ErasureListLost` unless it is whole. */
export class Erasures {
  current = ErasureList.EMPTY;
  /** When `current` was written, by the bucket's clock. */
  changedAt = 0;
  private checkedAt = -Infinity;

  constructor(private readonly lake: Lake) {}

  /** Changes nothing. Costs one listing, and a read only when the list has changed. */
  async read(): Promise<ErasureList> {
    await this.look();
    return this.current;
  }

  /** For whoever acts on the list: its version is marked in the bucket before any file can bear it. */
  async refresh(maxAgeMs = 0): Promise<ErasureList> {
    const started = performance.now();
    if (started - this.checkedAt < maxAgeMs) return this.current;
    const marked = await this.look();
    const list = this.current;
    if (marked < list.version) await markVersion(this.lake, list.version);
    this.checkedAt = started;
    return list;
  }

  add(
    ids: readonly (PersonId | HashedId)[],
    identifiers?: readonly ErasedIdentifier[],
  ): Promise<ErasureList> {
    return this.change((list) => list.with(ids, identifiers));
  }

  async change(edit: (list: ErasureList) => ErasureList): Promise<ErasureList> {
    const before = await this.refresh();
    const after = edit(before);
    return after === before ? before : this.write(after, before.generation);
  }

  /** Puts a list in the place of the object at `generation`, or of none. */
  async write(list: ErasureList, generation: string | undefined): Promise<ErasureList> {
    const { storage } = this.lake;
    const [name, bytes] = [listName(this.lake), list.toBytes()];
    if (!(await (generation ? storage.replace(name, bytes, generation) : storage.create(name, bytes))))
      throw new Error(`${name} was changed meanwhile by another erasure; run this one again`);
    const written = await this.refresh();
    await dropMarkersBefore(this.lake, list.version);
    return written;
  }

  /** Returns the newest version that is marked. */
  private async look(): Promise<number> {
    const known = this.current;
    const { list: object, versions } = await findListObjects(this.lake);
    const marked = Math.max(0, ...versions);
    if (object?.generation === known.generation && marked <= known.version) return marked;

    const name = listName(this.lake);
    const where = `the erasure list, ${name} in ${this.lake.storage.location},`;
    const read = await this.lake.storage.read(name);
    if (!read) throw new ErasureListLost(`${where} is missing`);
    const stored = parseList(name, read.bytes.toString());
    if (!stored) throw new ErasureListLost(`${where} is damaged`);
    const reached = Math.max(marked, known.version);
    if (stored.version < reached)
      throw new ErasureListLost(`${where} is at version ${stored.version}, but had reached ${reached}`);
    // Overlapping looks may finish in any order.
    if (stored.version >= this.current.version) {
      this.current = new ErasureList(stored, read.generation);
      this.changedAt = object?.createdAt ?? 0;
    }
    return marked;
  }
}
