import type { WriterSchema } from "../../base/avro/schema.js";
import { BadInput } from "../../base/errors.js";
import type { HubEvent } from "../../connectors/event-hubs/producer.js";
import { mentionsErased } from "../../lake/erasure/mentions.js";
import type { Sieve } from "../../lake/erasure/sieve.js";
import { isTrackingMessage } from "../../model/calls/call-metadata.js";
import { findDocumentType } from "../../model/documents/registry.js";
import type { Message } from "../../model/messages/message.js";
import { readWireFields } from "../../model/messages/wire-format.js";
import type { Runtime } from "../../runtime/runtime.js";
import { createDecoder } from "../operations/decoder.js";
import type { OpEvidence } from "../operations/op-evidence.js";
import { toHubEvent } from "./hub-event.js";

/** The event to send, or nothing if the message is filtered. Throws `BadInput` for a dead letter. */
export type Screen = (message: Message, erased: Sieve) => HubEvent | undefined;

export function createScreen(
  runtime: Runtime,
  schema: WriterSchema | undefined,
  evidence: OpEvidence,
): Screen {
  const { config, selection, prefixes, clock } = runtime;
  const decode = createDecoder({ logged: selection.logged, prefixes, schema, clock, evidence });

  function isSelected(docType: string): boolean {
    const type = findDocumentType(docType);
    return type ? selection.logged.includes(type) : config.replication.documents === undefined;
  }

  function isErased(message: Message, event: HubEvent, erased: Sieve): boolean {
    try {
      return decode(message).some(({ record }) => erased.drops(record));
    } catch (error) {
      // What a wrong schema garbled must not go. Any other flaw is for the hub's readers to judge.
      if (!(error instanceof BadInput) || error.code === "schema_mismatch") throw error;
      return mentionsErased(erased.list, event.data);
    }
  }

  return (message, erased) => {
    if (isTrackingMessage(message)) return undefined;
    if (message.problem) throw message.problem;
    const fields = readWireFields(message, message.schema ?? schema);
    if (!isSelected(fields.docType)) {
      // Throws if a wrong schema made up the type.
      if (fields.ctxId !== undefined) decode(message);
      return undefined;
    }
    const event = toHubEvent(fields);
    return isErased(message, event, erased) ? undefined : event;
  };
}
