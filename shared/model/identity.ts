// When two texts name the same person, and when one names nobody.
import { hash } from "node:crypto";
import { UUID_PATTERN } from "./documents/values/uuid.js";

const UUID = new RegExp(`^${UUID_PATTERN}$`, "i");
const WHOLE_NUMBER = /^(-?\d+)(?:\.0+)?$/;

// What programs send in place of an id that they don't have.
const WORDS = new Set([
  ...["undefined", "null", "(null)", "<null>", "nil", "none", "nan", "n/a", "false", "true"],
  ...["anonymous", "unknown", "guest", "(not set)", "[object object]", "{}", "[]", "-1"],
  ...["md5", "sha1", "sha256"].map((algorithm) => hash(algorithm, "")),
]);

/** Trimmed, in NFC, and without case or invisible marks. */
export function normalAddress(text: string): string {
  const lower = text
    .replace(/[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, "")
    .trim()
    .normalize("NFC")
    .toLowerCase();
  // Lower-casing leaves İ its dot, and spells a sigma by its place in the word.
  return lower.replaceAll("i\u0307", "i").replaceAll("ς", "σ").normalize("NFC");
}

export function isPlaceholder(id: string): boolean {
  const text = id.trim().toLowerCase();
  return /^[0-]*$/.test(text) || WORDS.has(text);
}

/** A UUID in lower case, and `48213.0` as `48213`. Any other id is as it is. */
export function normalId(id: string): string {
  return WHOLE_NUMBER.exec(id)?.[1] ?? (UUID.test(id) ? id.toLowerCase() : id);
}

/** The usual spellings of an id, for where only their hashes can be compared. Its own comes first. */
export function spellingsOf(id: string): string[] {
  const normal = normalId(id);
  const other = WHOLE_NUMBER.test(id) ? `${normal}.0` : UUID.test(id) ? id.toUpperCase() : id;
  return [...new Set([id, normal, other])];
}
