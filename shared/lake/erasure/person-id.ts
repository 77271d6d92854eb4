import { hash } from "node:crypto";
import { normalId } from "../../model/identity.js";

/** `device` is an anonymous id that is erased only where it comes without a user id. */
export const ID_KINDS = ["user_point", "user", "anonymous", "device"] as const;
export type IdKind = (typeof ID_KINDS)[number];

export interface PersonId {
  readonly kind: IdKind;
  readonly id: string;
}

/** An id as it is stored. `id` is there only while the process that was told it lives. */
export interface HashedId {
  readonly kind: IdKind;
  readonly digest: string;
  readonly tag: number;
  readonly id?: string;
  /** The digest of its normal form, while a request has yet to look for its other spellings. */
  readonly normal?: string;
}

const TAG_MASK = 0xfffff;

/** Stands for the tag of an id of which only the digest is left. */
export const UNKNOWN_TAG = -1;

/** A cheap prefilter, 20 bits of FNV-1a, so that nearly every lookup skips SHA-256. */
export function tagOf(id: string): number {
  let tag = 0x811c9dc5;
  for (let i = 0; i < id.length; i++) tag = Math.imul(tag ^ id.charCodeAt(i), 0x01000193);
  return (tag >>> 12) & TAG_MASK;
}

export function digestOf({ kind, id }: PersonId): string {
  return hash("sha256", `${kind}:${id}`);
}

export function hashed(person: PersonId | HashedId): HashedId {
  return "digest" in person ? person : { ...person, digest: digestOf(person), tag: tagOf(person.id) };
}

export function normalDigest({ kind, id }: PersonId): string {
  return digestOf({ kind, id: normalId(id) });
}

/** Each id once, as it first comes. */
export function distinctIds(ids: readonly (PersonId | HashedId)[]): HashedId[] {
  const byDigest = new Map<string, HashedId>();
  for (const id of ids.map(hashed)) if (!byDigest.has(id.digest)) byDigest.set(id.digest, id);
  return [...byDigest.values()];
}
