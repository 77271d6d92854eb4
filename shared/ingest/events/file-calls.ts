import { BadInput } from "../../base/errors.js";
import type { JsonNode } from "../../base/json/node.js";
import { parseJson } from "../../base/json/scan.js";
import { type Clock, toMicros } from "../../base/time.js";
import { batchOfOne, batchOpening, itemsOf } from "../../model/calls/batch.js";
import { member } from "../../model/calls/call-fields.js";
import { attributesOfMetadata, type Sender } from "../../model/calls/call-metadata.js";
import type { Source } from "../../model/calls/settings.js";
import type { Message } from "../../model/messages/message.js";
import type { FileCallIds } from "./file-call-ids.js";

export interface FileCallOptions {
  readonly clock: Clock;
  /** Without one, each call's write key decides. */
  readonly sender?: Sender;
  /** Of the times that have none. */
  readonly timeZone?: string;
  /** Asked for only when a call needs an id. */
  sources?(): readonly Source[];
}

const CALL_FIELDS = ["type", "userId", "anonymousId"];
const MAX_CALLS = 250_000;
const MAX_REPEATED_BYTES = 256 * 1024 * 1024;

/** The messages that a file's item stands for, if it is a tracking call or a batch of them. */
export function fileCalls(
  item: Message,
  json: JsonNode,
  { clock, sender, timeZone }: FileCallOptions,
  ids: FileCallIds,
): Iterable<Message> | undefined {
  // A CloudEvent has a type too.
  if (json.get("specversion")) return undefined;
  const attributes = (call: JsonNode, body: () => JsonNode): Message["attributes"] => {
    // A call's own id may be too long for an attribute.
    const messageId = member(call, "messageId")?.scalar() ? "-" : ids.next(body());
    return attributesOfMetadata({ via: "file", receivedAt: toMicros(clock()), messageId, sender, timeZone });
  };
  const calls = itemsOf(json, MAX_CALLS);
  if (!calls) {
    return CALL_FIELDS.some((name) => member(json, name))
      ? [{ ...item, attributes: attributes(json, () => json) }]
      : undefined;
  }
  const opening = batchOpening(json, ["context", "sentAt", "writeKey"]);
  if (calls.length > MAX_CALLS || opening.length * calls.length > MAX_REPEATED_BYTES) {
    const reason =
      "the batch has over 250,000 calls, or its context repeated for each is over 256 MB; split it";
    return [{ ...item, problem: new BadInput("too_large", reason) }];
  }
  return (function* () {
    for (const call of calls) {
      const data = batchOfOne(opening, Buffer.from(call.text()));
      yield { data, attributes: attributes(call, () => parseJson(data, "the call")), place: item.place };
    }
  })();
}
