import { hash } from "node:crypto";
import { BadInput, excerpt, UsageError } from "../../base/errors.js";
import { JsonNode, Kind } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { RedactedProblem } from "../../model/calls/bad-call.js";
import { itemsOf } from "../../model/calls/batch.js";
import { hashValue, redactIp, redactJson } from "../../model/calls/redaction.js";
import type { EventsSettings, Source } from "../../model/calls/settings.js";
import type { Attributes, Message } from "../../model/messages/message.js";

const NO_BYTES = Buffer.alloc(0);
const WHY_NO_BYTES = "its bytes are not kept, since they can't be redacted";

export class NoHashSecret extends UsageError {}

export function redacts({ redact }: Source): boolean {
  return redact !== undefined && (redact.drop.length + redact.hash.length > 0 || redact.ip !== "keep");
}

export function hashSecret({ hash_secret_env: name }: EventsSettings, source: Source): string {
  const secret = name && process.env[name];
  if (secret) return secret;
  const fix = name ? `set the environment variable ${name}` : "name its variable in events.hash_secret_env";
  throw new NoHashSecret(`the source ${excerpt(source.id)} hashes fields, which needs a secret; ${fix}`);
}

/** The problem, for a dead letter that keeps no bytes. */
export function withoutBytes(problem: BadInput, attributes: Attributes): RedactedProblem {
  const explained = new BadInput(problem.code, `${problem.message}; ${WHY_NO_BYTES}`);
  return new RedactedProblem(explained, { data: NO_BYTES, attributes, truncated: true });
}

/** Throws for a message that `redactMessage` has emptied. */
export function requireBytes({ attributes }: Message): void {
  const reason = attributes.event_unreadable;
  if (reason !== undefined) throw withoutBytes(new BadInput("bad_json", reason), attributes);
}

function readCalls({
  data,
  json = scanWholeJson(data),
}: Pick<Message, "data"> & { json?: ReturnType<typeof scanWholeJson> }): JsonNode | string {
  if (!(json instanceof JsonNode)) return `the call is not valid JSON: ${json.reason}`;
  // A string may hold a whole call, encoded twice.
  const calls = (!json.get("type") && itemsOf(json, Infinity)) || [json];
  return calls.every(({ kind }) => kind === Kind.Object) ? json : "a call must be a JSON object";
}

function tagOf(path: string): string {
  return hash("sha256", path, "base64url").slice(0, 7);
}

/**
 * The message as its source may store it. Its attributes say which paths are hashed, so doing this again,
 * further on or in a replay, changes nothing.
 */
export function redactMessage(settings: EventsSettings, source: Source, message: Message): Message {
  const { redact } = source;
  // A call that was rebuilt from its record has been through this.
  if (!redact || !redacts(source) || message.attributes.event_via === "log") return message;
  const { event_server_ip, event_hashed, ...others } = message.attributes;
  const attributes: Record<string, string> = others;
  const serverIp = redactIp(event_server_ip, redact.ip);
  if (serverIp) attributes.event_server_ip = serverIp;
  const { place } = message;
  const body = attributes.event_unreadable ?? readCalls(message);
  if (typeof body === "string")
    return { data: NO_BYTES, attributes: { ...attributes, event_unreadable: body }, place };

  const done = new Set(event_hashed?.split(","));
  const tags = new Set([...done, ...redact.hash.map((path) => tagOf(path.normalize()))]);
  // Without the secret nothing is taken, whether or not this call has a field to hash.
  if (tags.size > done.size) hashSecret(settings, source);
  const text = redactJson(body, redact, {
    type: attributes.event_type,
    isHashed: (path) => done.has(tagOf(path)),
    hash(value, path) {
      // A copy is listed only if the call has it, since the attribute has no room for them all.
      tags.add(tagOf(path));
      return hashValue(value, hashSecret(settings, source));
    },
  });
  if (tags.size > 0) attributes.event_hashed = [...tags].join(",");
  return { data: Buffer.from(text), attributes, place };
}

/** Whether a file's item that is no message and no call may be a broken call of a source that redacts. */
export function mayNeedRedacting(
  { sources }: EventsSettings,
  { place, json, problem, data }: Message,
): boolean {
  if (place.line === undefined || !(json ?? problem) || !sources.some(redacts)) return false;
  const text = data.toString("latin1");
  return !/"doc_(?:type|id)"/.test(text) || /"(?:userId|anonymousId|messageId|batch)"/.test(text);
}
