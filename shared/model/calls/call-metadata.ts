import { BadInput } from "../../base/errors.js";
import { formatMicros, parseIsoTime } from "../../base/time.js";
import type { Attributes, Message } from "../messages/message.js";
import { isTimeZone } from "./time-zone.js";

/**
 * What the server records about a call on arrival. It travels in the message's attributes, which a caller
 * can't set, so that a redelivery or a replay makes the same row.
 */
export interface CallMetadata {
  /** `log` is a call that was rebuilt from its record. */
  readonly via: "http" | "file" | "log";
  readonly receivedAt: bigint;
  /** Used if the call has none. */
  readonly messageId: string;
  readonly sender?: Sender;
  /** The type that the route names. */
  readonly type?: string;
  readonly serverIp?: string;
  /** Whether the call's own `timestamp` is shifted by the sender's clock skew. */
  readonly correctsSkew?: boolean;
  /** Of a file's times that have none. */
  readonly timeZone?: string;
  /** The version of the stored sources and rules under which `collect` took it. */
  readonly streamsVersion?: number;
  /** Under that version, its source may not send its type. */
  readonly forbidden?: boolean;
}

export interface Sender {
  readonly workspaceId: string;
  readonly id: string;
  readonly name: string;
}

export function attributesOfMetadata(metadata: CallMetadata): Attributes {
  const all = {
    event_via: metadata.via,
    event_received_at: formatMicros(metadata.receivedAt),
    event_message_id: metadata.messageId,
    event_workspace_id: metadata.sender?.workspaceId,
    event_source_id: metadata.sender?.id,
    event_source_name: metadata.sender?.name,
    event_type: metadata.type,
    event_server_ip: metadata.serverIp,
    event_corrects_skew: metadata.correctsSkew ? "true" : undefined,
    event_time_zone: metadata.timeZone,
    event_streams_version: metadata.streamsVersion ? String(metadata.streamsVersion) : undefined,
    event_forbidden: metadata.forbidden ? "true" : undefined,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)) as Attributes;
}

export function isTrackingMessage({ attributes }: Pick<Message, "attributes">): boolean {
  return attributes.event_via !== undefined;
}

export function readCallMetadata(attributes: Attributes): CallMetadata {
  const { event_via: via, event_message_id: messageId, event_time_zone: timeZone } = attributes;
  const { event_workspace_id: workspaceId, event_source_id: id, event_source_name: name } = attributes;
  const receivedAt = parseIsoTime(attributes.event_received_at ?? "");
  const isVia = via === "http" || via === "file" || via === "log";
  if (!isVia || receivedAt === undefined || !messageId || (timeZone !== undefined && !isTimeZone(timeZone))) {
    throw new BadInput("bad_envelope", "its event_ attributes are not as martsync writes them");
  }
  const sender = workspaceId && id && name ? { workspaceId, id, name } : undefined;
  return {
    via,
    receivedAt,
    messageId,
    sender,
    type: attributes.event_type,
    serverIp: attributes.event_server_ip,
    correctsSkew: attributes.event_corrects_skew === "true",
    timeZone,
    streamsVersion: Number(attributes.event_streams_version ?? 0),
    forbidden: attributes.event_forbidden === "true",
  };
}

export function asForbidden(attributes: Attributes): Attributes {
  return { ...attributes, event_forbidden: "true" };
}
