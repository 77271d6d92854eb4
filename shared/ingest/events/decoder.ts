import { BadInput, excerpt } from "../../base/errors.js";
import { parseJson } from "../../base/json/scan.js";
import type { Entry } from "../../lake/entries.js";
import { RedactedProblem } from "../../model/calls/bad-call.js";
import { callOf } from "../../model/calls/batch.js";
import { type Call, recordOf } from "../../model/calls/call.js";
import { type CallMetadata, readCallMetadata } from "../../model/calls/call-metadata.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { Source } from "../../model/calls/settings.js";
import { allowsType, senderOf, sourceOfFileCall } from "../../model/calls/sources.js";
import type { Streams } from "../../model/calls/streams.js";
import type { Message } from "../../model/messages/message.js";
import type { Decoder } from "../operations/decoder.js";
import { redactMessage, redacts, requireBytes, withoutBytes } from "./redact-message.js";

function callIn(message: Message, { type }: CallMetadata): Call {
  if (message.problem) throw message.problem;
  requireBytes(message);
  return callOf(message.json ?? parseJson(message.data, "the call"), type);
}

function findSource(streams: Streams, message: Message, metadata: CallMetadata): Source {
  try {
    const source = sourceOfFileCall(streams, callIn(message, metadata));
    if (source) return source;
    const reason = "the call has no writeKey of a configured source; name one with --source";
    throw new BadInput("unknown_source", reason);
  } catch (error) {
    // It may be any source's.
    const isNew = error instanceof BadInput && !(error instanceof RedactedProblem);
    throw isNew && streams.sources.some(redacts) ? withoutBytes(error, message.attributes) : error;
  }
}

function decodeCall(
  streams: Streams,
  source: Source | undefined,
  message: Message,
  given: CallMetadata,
): Entry[] {
  const sender = given.sender ?? (source && senderOf(streams, source));
  if (!sender) throw new Error("a call without a sender must have a source");
  // `collect` may know of a change that this process hasn't read yet. Then its word stands.
  const isBehind = (given.streamsVersion ?? 0) > (streams.stored?.version ?? 0);
  const correctsSkew =
    given.via !== "log" && (given.correctsSkew || (!isBehind && source?.correct_clock_skew));
  const record = recordOf(callIn(message, given), { ...given, correctsSkew }, sender);
  // Removing a source allows nothing that it forbade.
  const isForbidden =
    isBehind || !source ? given.forbidden : given.via === "http" && !allowsType(source, record.type);
  if (isForbidden) {
    const reason = `the type ${excerpt(record.type)} is not among the allowed_types of the source ${excerpt(sender.id)}`;
    throw new BadInput("type_not_allowed", reason);
  }
  return [{ type: trackingEvent, record }];
}

/** Decodes messages that carry call metadata. Rules play no part: one that is added later finds the call in the log. */
export function createEventDecoder(streams: Streams): Decoder {
  return (message) => {
    const metadata = readCallMetadata(message.attributes);
    const { sender } = metadata;
    const source = sender
      ? streams.sources.find(({ id }) => id === sender.id)
      : findSource(streams, message, metadata);
    const redacted = source ? redactMessage(streams, source, message) : message;
    if (redacted === message) return decodeCall(streams, source, message, metadata);
    try {
      return decodeCall(streams, source, redacted, readCallMetadata(redacted.attributes));
    } catch (error) {
      const isNew = error instanceof BadInput && !(error instanceof RedactedProblem);
      throw isNew ? new RedactedProblem(error, redacted) : error;
    }
  };
}
