// Decides whether an undecodable message is an erased person's: by its own ids, or else by searching its bytes.

import { BadInput } from "../../base/errors.js";
import { JsonNode } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { parseIsoTime, toMicros } from "../../base/time.js";
import { itemsOf } from "../../model/calls/batch.js";
import { textField } from "../../model/calls/call-fields.js";
import { UUID_PATTERN } from "../../model/documents/values/uuid.js";
import { isPlaceholder } from "../../model/identity.js";
import type { DeadLetter } from "../dead-letters.js";
import type { ErasureList } from "./erasure-list.js";
import { matchesErasureList } from "./erasure-match.js";
import { MERGED_WITH_ERASED } from "./sieve.js";

// As a look-ahead, so that hex digits just before a UUID can't hide it.
const UUIDS = new RegExp(`(?=(${UUID_PATTERN}))`, "gi");
const LEADING_UUID = new RegExp(`^${UUID_PATTERN}`, "i");
const DOC_IDS = new RegExp(`"doc_id"\\s*:\\s*"(${UUID_PATTERN})?`, "gi");
const TRACKING_IDS = /"(user_?id|anonymous_?id|previous_?id)"\s*:\s*("(?:[^"\\\n]|\\.){1,1000}"|-?\d+)/gi;
const DOC_TYPE = /"doc_type"\s*:\s*"(\w*)"/;
const CALL_TYPES = /"type"\s*:\s*"(?:track|identify|page|screen|group|alias)"/gi;
const BASE64_DATA = /"data"\s*:\s*"([\w+/-]+)/g;

function unquote(token: string): string {
  try {
    return token.startsWith('"') ? JSON.parse(token) : token;
  } catch {
    // A broken escape: the text between the quotes is the best guess.
    return token.slice(1, -1);
  }
}

/** A user point merge concerns both its ids, and a message without a type may be one. */
function mayBeLink(docType: string | undefined): boolean {
  return docType === undefined || /parent/i.test(docType);
}

function userPointsIn(text: string): Owner[] {
  const [only, another] = text.matchAll(DOC_IDS);
  // A single doc_id decides whose message it is, even if its value names someone else.
  const decides = only?.[1] && !another && !mayBeLink(DOC_TYPE.exec(text)?.[1]);
  return uuidsIn(text, decides ? DOC_IDS : UUIDS).map((user_point_id) => ({ user_point_id }));
}

function trackedIn(text: string): Owner[] {
  return [...text.matchAll(TRACKING_IDS)].map(([, key = "", token = ""]) => ({
    [/^u/i.test(key) ? "user_id" : "anonymous_id"]: unquote(token),
  }));
}

function innerMessages(text: string): Buffer[] {
  return [...text.matchAll(BASE64_DATA)].map(([, data = ""]) => Buffer.from(data, "base64"));
}

type Owner = Readonly<Record<string, string | bigint | undefined>>;

/** Epoch milliseconds or ISO 8601. Without a time, a message of someone who was allowed again counts as an old one. */
function timeOf(node: JsonNode | undefined): bigint | undefined {
  const text = node?.scalar() ?? "";
  return /^\d{1,13}$/.test(text) ? toMicros(Number(text)) : parseIsoTime(text);
}

function ownersOfCall(call: JsonNode): Owner[] | undefined {
  try {
    const [user_id, anonymous_id] = [textField(call, "userId"), textField(call, "anonymousId")];
    if (!user_id && !anonymous_id) return undefined;
    const ts = timeOf(call.get("timestamp") ?? call.get("originalTimestamp"));
    return [
      { user_id, anonymous_id, ts },
      { user_id, anonymous_id: textField(call, "previousId"), ts },
    ];
  } catch (error) {
    if (error instanceof BadInput) return undefined;
    throw error;
  }
}

/** The owner ids of a well-formed operation, call or batch. Undefined if they can't be read. */
function ownersOf(bytes: Buffer): Owner[] | undefined {
  const json = scanWholeJson(bytes);
  if (!(json instanceof JsonNode)) return undefined;
  const docId = json.get("doc_id");
  if (docId) {
    const [user_point_id] = LEADING_UUID.exec(docId.scalar() ?? "") ?? [];
    if (!user_point_id || mayBeLink(json.get("doc_type")?.scalar())) return undefined;
    return [{ user_point_id, ts: timeOf(json.get("ts")) }, ...(ownersOfCall(json) ?? [])];
  }
  const owners = ((!json.get("type") && itemsOf(json, Infinity)) || [json]).map(ownersOfCall);
  return owners.length > 0 && owners.every((owner) => owner !== undefined) ? owners.flat() : undefined;
}

function mentionedIn(bytes: Buffer, isInner = false): Owner[] {
  const owners = ownersOf(bytes);
  if (owners) return owners;
  const text = bytes.toString();
  const inner = isInner ? [] : innerMessages(text).flatMap((message) => mentionedIn(message, true));
  return [...userPointsIn(text), ...trackedIn(text), ...inner];
}

/** Each id is looked up even after a match, so that a watched list hears of all. */
export function mentionsErased(list: ErasureList, bytes: Buffer): boolean {
  return (
    list.version > 0 && mentionedIn(bytes).filter((owner) => matchesErasureList(list, owner, true)).length > 0
  );
}

export function deadLetterMentionsErased(list: ErasureList, { data }: DeadLetter): boolean {
  return list.version > 0 && mentionsErased(list, Buffer.from(data, "base64"));
}

/** A letter's text with that of any message inside, and the type that it gives. */
function opened({ data, attributes }: DeadLetter): { text: string; docType: string | undefined } {
  const outer = Buffer.from(data, "base64").toString();
  const text = [outer, ...innerMessages(outer)].join("\n");
  return { text, docType: attributes.doc_type ?? DOC_TYPE.exec(text)?.[1] };
}

function uuidsIn(text: string, pattern = UUIDS): string[] {
  return [...text.matchAll(pattern)].flatMap(([, uuid]) => uuid?.toLowerCase() ?? []);
}

/** Whom the bytes of a broken message seem to be about. An activity's key or a call's own id is a UUID too. */
function likelyOwners(letter: DeadLetter): Owner[] {
  const { text, docType } = opened(letter);
  const isLink = mayBeLink(docType);
  const all = trackedIn(text);
  const users = all.filter(({ user_id }) => user_id !== undefined);
  // Beside a user id, an anonymous id says nothing of whose call it is.
  const tracked = users.length >= Math.max(1, [...text.matchAll(CALL_TYPES)].length) ? users : all;
  const docIds = uuidsIn(text, DOC_IDS);
  if (docIds.length === 0 && tracked.length > 0 && isLink) return tracked;
  // In Avro's bytes, an operation's user point comes first.
  const userPoints = isLink ? uuidsIn(text) : docIds.length > 0 ? docIds : uuidsIn(text).slice(0, 1);
  return [...userPoints.map((user_point_id) => ({ user_point_id })), ...(isLink ? tracked : [])];
}

/** Whether a letter is also about someone who is not on the list. */
export function namesSomeoneElse(list: ErasureList, letter: DeadLetter): boolean {
  const owners = ownersOf(Buffer.from(letter.data, "base64")) ?? likelyOwners(letter);
  return owners.some(({ ts: _, ...owner }) => {
    const id = owner.user_point_id ?? owner.user_id ?? owner.anonymous_id;
    return typeof id === "string" && !isPlaceholder(id) && !matchesErasureList(list, owner, true);
  });
}

/** Of a letter that says it is a user point merge, the ids that are not on the list. */
export function othersInLink(list: ErasureList, letter: DeadLetter): string[] {
  const { text, docType } = opened(letter);
  return docType && mayBeLink(docType) ? uuidsIn(text).filter((id) => !list.has("user_point", id)) : [];
}

/** Every user point in a dead letter that may be a user point merge which has yet to be read. */
export function userPointsInLinks(letter: DeadLetter): string[] {
  const { text, docType } = opened(letter);
  return mayBeLink(docType) && letter.code !== MERGED_WITH_ERASED ? uuidsIn(text) : [];
}
