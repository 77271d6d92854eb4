// What a privacy request names a person by. Unlike an id, an identifier only leads to ids.
import { createHmac, hash } from "node:crypto";
import { append } from "../../base/lists.js";
import { digestOf, type HashedId, type PersonId } from "../../lake/erasure/person-id.js";
import { type Clue, type Sought, valueDigest } from "../../lake/erasure/sought.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { userAccount } from "../../model/documents/types/user-account.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userAgent } from "../../model/documents/types/user-agent.js";
import { userDevicePoint } from "../../model/documents/types/user-device-point.js";
import { userDeviceTechnicalId } from "../../model/documents/types/user-device-technical-id.js";
import { userEmail } from "../../model/documents/types/user-email.js";
import { userProfile } from "../../model/documents/types/user-profile.js";
import {
  parseTechnicalId,
  prefixOf,
  type TechnicalIdPrefixes,
} from "../../model/documents/values/technical-ids.js";
import { normalAddress, normalId } from "../../model/identity.js";
import type { Runtime } from "../../runtime/runtime.js";

export interface Identifier {
  readonly kind: Sought["kind"];
  /** An address is in its normal form, and an account is `COMPARTMENT:ID`. */
  readonly value: string;
  /** An address as it was given, since a hash of it may be of that spelling. */
  readonly typed?: string;
}

/** What a request says of one person. */
export interface Subject<Id = PersonId | HashedId> {
  readonly ids: readonly Id[];
  readonly identifiers: readonly Sought[];
}

interface Place extends Pick<Clue, "field" | "also"> {
  readonly type: DocumentType;
  readonly value: string;
  readonly folded?: boolean;
}

export const LISTED = "user_identifiers";

function listed(type: string, value: string, also: Place["also"] = {}, folded = false): Place {
  return { type: userActivity, field: LISTED, value, folded, also: { ...also, type } };
}

function ofHash(text: string): Place[] {
  // Hexadecimal comes in either case. In base64, case matters.
  const folded = /^[\da-f]+$/i.test(text);
  const value = folded ? text.toLowerCase() : text;
  return [{ type: userEmail, field: "email_hash", value, folded }, listed("EMAIL_HASH", value, {}, folded)];
}

function ofAddress(value: string, typed: string): Place[] {
  const texts = [...new Set([value, typed.toLowerCase()])];
  const hashes = ["sha256", "sha1", "md5"].flatMap((algorithm) => texts.map((text) => hash(algorithm, text)));
  return [{ type: userEmail, field: "email", value, folded: true }, ...hashes.flatMap(ofHash)];
}

function ofAccount(text: string): Place[] {
  const also = { compartment_id: prefixOf(text) };
  const value = text.slice(also.compartment_id.length + 1);
  return [
    ...[userAccount, userProfile].map((type) => ({ type, field: "user_account_id", value, also })),
    listed("USER_ACCOUNT_ID", value, also),
  ];
}

function ofDevice(text: string, prefixes: TechnicalIdPrefixes): Place[] {
  const [, point] = /^udp:(-?\d+)$/.exec(text) ?? [];
  if (point) {
    const types = [userDevicePoint, userDeviceTechnicalId];
    return types.map((type) => ({ type, field: "user_device_point_id", value: point }));
  }
  // Without a prefix it is a value, in whichever registry.
  const id = prefixes.has(prefixOf(text)) ? parseTechnicalId(text, prefixes) : undefined;
  const value = id?.value ?? text;
  const also = id && { registry_type: id.registryType, registry_id: String(id.registryId) };
  const vectors = !id || id.registryType === "MUM_ID" ? [text, value, `vec:${value}`] : [text];
  return [
    { type: userDeviceTechnicalId, field: "user_device_technical_id_value", value, also },
    ...vectors.map((vector) => ({ type: userAgent, field: "vector_id", value: vector })),
    listed("USER_DEVICE_TECHNICAL_ID", value, also),
  ];
}

/**
 * A list is stored as JSON text, in which only letters and digits are sure to be spelled as they are. The hint is the
 * end of the longest word, so that neither the query history nor a request gets a whole identifier.
 */
function hintOf(text: string): string {
  const longest = (text.match(/[a-z\d]+/gi) ?? []).reduce(
    (best, word) => (word.length > best.length ? word : best),
    "",
  );
  return longest.slice(1).slice(-6).toLowerCase();
}

function clueAt({ type, field, value, folded = false, also }: Place): Clue {
  const text = folded ? value : normalId(value);
  const hint = field === LISTED ? hintOf(text) : undefined;
  return { table: type.table, field, digest: valueDigest(text), folded, also, hint, text };
}

/** The digests of how calls may have an address: in its normal form, or hashed by `redact` as it is spelled. */
export function addressForms({ config }: Runtime, spelled: string): string[] {
  const [normal, secret] = [normalAddress(spelled), process.env[config.events.hash_secret_env ?? ""]];
  const hashes = secret
    ? [spelled, normal].map((text) => createHmac("sha256", secret).update(text).digest("hex"))
    : [];
  return [...new Set([normal, ...hashes])].map(valueDigest);
}

/** Throws `BadInput` for a technical id that can't be one. */
export function soughtAs({ kind, value, typed = value }: Identifier, runtime: Runtime): Sought {
  const places = {
    email: () => ofAddress(value, typed),
    email_hash: ofHash,
    account: ofAccount,
    device: ofDevice,
  };
  const clues = places[kind](value, runtime.prefixes).map(clueAt);
  const asUser = kind === "account" ? [digestOf({ kind: "user", id: String(clues[0]?.text) })] : [];
  const in_calls = kind === "email" ? addressForms(runtime, typed) : asUser;
  const normal = kind === "account" ? `${prefixOf(value)}:${clues[0]?.text}` : value;
  return { kind, value, digest: valueDigest(`${kind}:${normal}`), clues, in_calls };
}

/** Tells which of these clues, all of one type, a record bears out. */
export function matcherOf(clues: readonly Clue[]): (record: LogRecord) => Clue[] {
  const byDigest = new Map<string, Clue[]>();
  for (const clue of clues) append(byDigest, clue.digest, clue);
  const fields = [...new Set(clues.map(({ field }) => field))];

  function within(holder: LogRecord, field: string, stored: unknown): Clue[] {
    if (stored === null) return [];
    return [normalId, normalAddress].flatMap((normal) =>
      (byDigest.get(valueDigest(normal(String(stored)))) ?? []).filter(
        (clue) =>
          clue.field === field &&
          clue.folded === (normal === normalAddress) &&
          Object.entries(clue.also ?? {}).every(([name, text]) => String(holder[name]) === text),
      ),
    );
  }

  return (record) =>
    fields.flatMap((field) =>
      field === LISTED
        ? (record[LISTED] as readonly LogRecord[]).flatMap((item) => within(item, field, item.value))
        : within(record, field, record[field]),
    );
}
