// What a privacy request names a person by. Unlike an id, an identifier only leads to ids.
import { hash } from "node:crypto";
import type { PersonId } from "../../lake/erasure/person-id.js";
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
import { normalAddress } from "../../model/identity.js";

export interface Identifier {
  readonly kind: "email" | "email_hash" | "account" | "device";
  /** An address is in its normal form, and an account is `COMPARTMENT:ID`. */
  readonly value: string;
  /** An address as it was given, since a hash of it may be of that spelling. */
  readonly typed?: string;
}

/** Whom a request names. */
export interface Named {
  readonly ids: readonly PersonId[];
  readonly identifiers: readonly Identifier[];
}

/** One way in which a type's records can hold an identifier. */
export interface Clue {
  readonly identifier: Identifier;
  readonly type: DocumentType;
  /** A field, or `user_identifiers` for the `value` of an item in that list. */
  readonly field: string;
  readonly value: string;
  /** The stored text is put in its normal form before it is compared. */
  readonly folded?: boolean;
  /** Other fields of the record or item, as text. */
  readonly also?: Readonly<Record<string, string>>;
}

type Place = Omit<Clue, "identifier">;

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

function ofAddress(value: string, typed = value): Place[] {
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

/** Throws `BadInput` for a technical id that can't be one. */
export function cluesTo(identifier: Identifier, prefixes: TechnicalIdPrefixes): Clue[] {
  const places = {
    email: (value: string) => ofAddress(value, identifier.typed),
    email_hash: ofHash,
    account: ofAccount,
    device: ofDevice,
  };
  return places[identifier.kind](identifier.value, prefixes).map((place) => ({ ...place, identifier }));
}

/** Tells which of these clues, all of one type, a record bears out. */
export function matcherOf(clues: readonly Clue[]): (record: LogRecord) => Clue[] {
  const byValue = new Map<string, Clue[]>();
  for (const clue of clues) byValue.set(clue.value, [...(byValue.get(clue.value) ?? []), clue]);
  const fields = [...new Set(clues.map(({ field }) => field))];

  function within(holder: LogRecord, field: string, stored: unknown): Clue[] {
    if (stored === null) return [];
    const folded = byValue.get(normalAddress(String(stored)))?.filter((clue) => clue.folded) ?? [];
    return [...(byValue.get(String(stored)) ?? []), ...folded].filter(
      (clue) =>
        clue.field === field &&
        Object.entries(clue.also ?? {}).every(([name, text]) => String(holder[name]) === text),
    );
  }

  return (record) =>
    fields.flatMap((field) =>
      field === LISTED
        ? (record[LISTED] as readonly LogRecord[]).flatMap((item) => within(item, field, item.value))
        : within(record, field, record[field]),
    );
}
