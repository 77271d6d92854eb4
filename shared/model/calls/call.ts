import { BadInput } from "../../base/errors.js";
import { type JsonNode, Kind } from "../../base/json/node.js";
import { BadField } from "./bad-call.js";
import { member, membersOf, objectText, optionalText, textField } from "./call-fields.js";
import type { CallMetadata, Sender } from "./call-metadata.js";
import { readTimes } from "./call-times.js";
import { readConsent } from "./consent.js";
import { STANDARD_TYPES, tableStem } from "./names.js";
import type { EventRecord } from "./record.js";

const MAX_EVENT_BYTES = 32 * 1024;

/** The member of `context` that keeps a timestamp which was replaced. */
export const ORIGINAL_TIMESTAMP = "original_timestamp";

/** One call, and the batch that it came in, if any. */
export interface Call {
  readonly json: JsonNode;
  readonly batch?: JsonNode;
}

function typeOf({ json }: Call, metadata: Pick<CallMetadata, "type">): string {
  const type = metadata.type ?? textField(json, "type");
  if (!type) throw new BadField("bad_field", "type", "a call needs a type, such as track or identify");
  return STANDARD_TYPES.includes(type.toLowerCase()) ? type.toLowerCase() : type;
}

function contextOf(node: JsonNode | undefined): JsonNode | undefined {
  const context = node?.get("context");
  if (!context || context.kind === Kind.Object) return context;
  // PHP writes an empty object as an empty list.
  if (context.kind === Kind.Array && context.items().next().done) return undefined;
  throw new BadField("bad_field", "context", "context must be an object");
}

/** Merges the members of `under`, `own` and `over`; later ones win. A lone object keeps its original text. */
function mergeObjects(
  under: JsonNode | undefined,
  own: JsonNode | undefined,
  over: [string, string] | undefined,
): string | null {
  if (!over && !(under && own)) return (own ?? under)?.text() ?? null;
  return objectText([...membersOf(under), ...membersOf(own), ...(over ? [over] : [])]);
}

function propertiesOf(json: JsonNode, type: string): string | null {
  const properties = json.get("properties");
  // An alias's previousId goes into properties, since it has no column and the alias is useless without it.
  const previous = type === "alias" ? textField(json, "previousId") : undefined;
  return mergeObjects(
    undefined,
    properties,
    previous ? ["previous_id", JSON.stringify(previous)] : undefined,
  );
}

function largestField(json: JsonNode, sharedContext: JsonNode | undefined): string {
  const members: [string, string][] = [...membersOf(json), ["context", sharedContext?.text() ?? ""]];
  return members.reduce((a, b) => (b[1].length > a[1].length ? b : a))[0];
}

/** Makes a call's record. Throws `BadInput` if it can't be stored. */
export function recordOf(call: Call, metadata: CallMetadata, sender: Sender): EventRecord {
  const { json, batch } = call;
  if (json.kind !== Kind.Object) throw new BadInput("bad_field", "a call must be a JSON object");
  const [shared, own] = [contextOf(batch), contextOf(json)];
  const size = Buffer.byteLength(json.text()) + Buffer.byteLength(shared?.text() ?? "");
  if (size > MAX_EVENT_BYTES && metadata.via !== "log") {
    throw new BadField(
      "too_large",
      largestField(json, shared),
      `the event has ${size} bytes; the limit is 32 KB`,
    );
  }
  const type = typeOf(call, metadata);
  const [userId, anonymousId] = [textField(json, "userId"), textField(json, "anonymousId")];
  if (!userId && !anonymousId)
    throw new BadField("bad_id", "userId", "a call needs a userId or an anonymousId");

  const { replaced, ...times } = readTimes(json, batch, metadata);
  const inContext = (name: string): JsonNode | undefined => member(own, name) ?? member(shared, name);
  const view = type === "page" || type === "screen" ? json.get("properties") : undefined;
  // RudderStack sends an identify's traits in its context.
  const traits = json.get("traits") ?? (type === "identify" ? inContext("traits") : undefined);
  // A call that was rebuilt from its record has lost its batch, so its consent can't be settled again.
  const settled = metadata.via === "log" ? json.get("consent_categories") : undefined;
  return {
    ...times,
    type,
    table_stem: tableStem(type),
    id: textField(json, "messageId") ?? metadata.messageId,
    workspace_id: sender.workspaceId,
    write_key_id: sender.id,
    write_key_name: sender.name,
    user_id: userId ?? null,
    anonymous_id: anonymousId ?? null,
    event: textField(json, "event") ?? (STANDARD_TYPES.includes(type) ? null : type),
    properties: propertiesOf(json, type),
    traits: traits?.text() ?? null,
    context: mergeObjects(shared, own, replaced && [ORIGINAL_TIMESTAMP, replaced.text()]),
    group_id: textField(json, "groupId") ?? null,
    name: textField(json, "name") ?? optionalText(view, "name") ?? null,
    category: textField(json, "category") ?? optionalText(view, "category") ?? null,
    server_ip: metadata.serverIp ?? null,
    ...readConsent(json, own, shared),
    ...(settled && { consent_categories: settled.text() }),
  };
}
