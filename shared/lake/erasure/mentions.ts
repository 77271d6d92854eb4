// Decides whether an undecodable message is an erased person's: by its own ids, or else by searching its bytes.

import { BadInput } from "../../base/errors.js";
import { JsonNode } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { parseIsoTime, toMicros } from "../../base/time.js";
import { itemsOf } from "../../model/calls/batch.js";
import { textField } from "../../model/calls/call-fields.js";
import { UUID_PATTERN } from "../../model/documents/values/uuid.js";
import type { DeadLetter } from "../dead-letters.js";
import type { ErasureList } from "./erasure-list.js";
import { matchesErasureList } from "./erasure-match.js";

// As a look-ahead, so that hex digits just before a UUID can't hide it.
const UUIDS = new RegExp(`(?=(${UUID_PATTERN}))`, "gi");
const LEADING_UUID = new RegExp(`^${UUID_PATTERN}`, "i");
const DOC_IDS = new RegExp(`"doc_id"\\s*:\\s*"(${UUID_PATTERN})?`, "gi");
const TRACKING_IDS = /"(user_?id|anonymous_?id|previous_?id)"\s*:\s*("(?:[^"\\\n]|\\.){1,1000}"|-?\d+)/gi;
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

function namesUserPoint(list: ErasureList, text: string): boolean {
  const [only, another] = text.matchAll(DOC_IDS);
  // A single doc_id decides whose message it is, even if its value names someone else.
  if (only?.[1] && !another && !mayBeLink(/"doc_type"\s*:\s*"(\w*)"/.exec(text)?.[1])) {
    return list.has("user_point", only[1].toLowerCase());
  }
  for (const [, uuid = ""] of text.matchAll(UUIDS))
    if (list.has("user_point", uuid.toLowerCase())) return true;
  return false;
}

function namesTrackedUser(list: ErasureList, text: string): boolean {
  for (const [, key = "", token = ""] of text.matchAll(TRACKING_IDS)) {
    if (matchesErasureList(list, { [/^u/i.test(key) ? "user_id" : "anonymous_id"]: unquote(token) }))
      return true;
  }
  return false;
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

export function mentionsErased(list: ErasureList, bytes: Buffer, opened = false): boolean {
  if (list.version === 0) return false;
  const owners = ownersOf(bytes);
  if (owners) return owners.some((owner) => matchesErasureList(list, owner));
  const text = bytes.toString();
  if (namesUserPoint(list, text) || namesTrackedUser(list, text)) return true;
  if (opened) return false;
  for (const [, data = ""] of text.matchAll(BASE64_DATA)) {
    if (mentionsErased(list, Buffer.from(data, "base64"), true)) return true;
  }
  return false;
}

export function deadLetterMentionsErased(list: ErasureList, { data }: DeadLetter): boolean {
  return list.version > 0 && mentionsErased(list, Buffer.from(data, "base64"));
}

/** Every user point in a dead letter that may be a user point merge. */
export function userPointsInLinks({ data, attributes }: DeadLetter): string[] {
  const outer = Buffer.from(data, "base64").toString();
  const inner = [...outer.matchAll(BASE64_DATA)].map(([, text = ""]) =>
    Buffer.from(text, "base64").toString(),
  );
  const text = [outer, ...inner].join("\n");
  if (!mayBeLink(attributes.doc_type ?? /"doc_type"\s*:\s*"(\w*)"/.exec(text)?.[1])) return [];
  return [...text.matchAll(UUIDS)].map(([, uuid = ""]) => uuid.toLowerCase());
}
