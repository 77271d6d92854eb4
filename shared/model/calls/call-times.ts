import { excerpt } from "../../base/errors.js";
import type { JsonNode } from "../../base/json/node.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import { BadField } from "./bad-call.js";
import { member } from "./call-fields.js";
import type { CallMetadata } from "./call-metadata.js";
import type { EventRecord } from "./record.js";
import { readSentTime, type SentTime } from "./sdk-times.js";
import { instantIn } from "./time-zone.js";

const MAX_AHEAD = toMicros(DAY_MS);
// Anyone can send a live call, so it may open only so many partitions.
const MAX_LIVE_AGE = toMicros(3653 * DAY_MS);
// 25 years of days leave room under the 10,000 partitions that a BigQuery table may have.
const MAX_FILE_AGE = toMicros(9131 * DAY_MS);
// Copies are looked for within a day. A batch that is sent again later than that has moved by more
// than this, even from a clock that is 14 hours ahead of UTC.
const FAR = toMicros(10 * 3_600_000);

interface CallTimes extends Pick<EventRecord, "ts" | "received_at" | "sent_at" | "undated"> {
  /** The caller's timestamp, if `received_at` replaced it or it was moved far. */
  readonly replaced: JsonNode | undefined;
}

function instant(time: SentTime | undefined): bigint | undefined {
  return time?.hasZone ? time.micros : undefined;
}

function readTime(node: JsonNode | undefined, { timeZone }: CallMetadata): SentTime | undefined {
  const time = readSentTime(node);
  return time && !time.hasZone && timeZone
    ? { micros: instantIn(timeZone, time.micros), hasZone: true }
    : time;
}

function inRange(
  time: bigint | undefined,
  { via, receivedAt }: CallMetadata,
  latest = receivedAt,
): bigint | undefined {
  const oldest = receivedAt - (via === "http" ? MAX_LIVE_AGE : MAX_FILE_AGE);
  return time !== undefined && time >= oldest && time <= latest + MAX_AHEAD ? time : undefined;
}

/** A file's call is refused for a time that can't be used, since the day of ingesting would be a wrong one. */
function badFileTime(field: string, node: JsonNode, metadata: CallMetadata): BadField {
  const time = readTime(node, metadata);
  const fault = !time
    ? "is no time; write it like 2015-03-04T10:00:00Z"
    : time.hasZone
      ? "is over 25 years old or over a day ahead; a number counts milliseconds"
      : "has no zone; ingest the file again with --time-zone, such as UTC or Europe/Paris";
  return new BadField("bad_time", field, `${field} ${excerpt(node.scalar() ?? node.text())} ${fault}`);
}

/** When a file says that its call was first received. */
function recordedArrival(call: JsonNode, metadata: CallMetadata): bigint | undefined {
  const node = member(call, "receivedAt");
  const time = readTime(node, metadata);
  if (node && time?.hasZone === false) throw badFileTime("receivedAt", node, metadata);
  return inRange(time?.micros, metadata);
}

/** For a file's call that has no timestamp and no usable `receivedAt`. Nothing if it tells no time at all. */
function timeOfSending(
  call: JsonNode,
  batch: JsonNode | undefined,
  metadata: CallMetadata,
): bigint | undefined {
  const [sentAt, receivedAt] = [
    member(batch, "sentAt") ?? member(call, "sentAt"),
    member(call, "receivedAt"),
  ];
  const sent = inRange(instant(readTime(sentAt, metadata)), metadata);
  if (sent === undefined && sentAt) throw badFileTime("sentAt", sentAt, metadata);
  if (sent === undefined && receivedAt) throw badFileTime("receivedAt", receivedAt, metadata);
  return sent;
}

export function readTimes(call: JsonNode, batch: JsonNode | undefined, metadata: CallMetadata): CallTimes {
  const fromFile = metadata.via === "file";
  const recorded = fromFile ? recordedArrival(call, metadata) : undefined;
  const receivedAt = recorded ?? metadata.receivedAt;
  const undated = fromFile && recorded === undefined;
  const usable = (time: bigint | undefined): bigint | undefined => inRange(time, metadata, receivedAt);

  // The batch's sentAt comes first: it is set at sending, while a call's own may be older.
  const sentTimes = [batch, call].flatMap((node) => readTime(member(node, "sentAt"), metadata) ?? []);
  const given = member(call, "timestamp");
  const written = given ?? member(call, "originalTimestamp");
  const claimed = readTime(written, metadata);
  // No skew is corrected for a file without receivedAt: its age would be mistaken for clock skew.
  const sent = undated ? undefined : sentTimes.find(({ hasZone }) => hasZone === claimed?.hasZone);
  const isOriginal = !given && claimed?.hasZone === true;
  const shifts = isOriginal || !claimed?.hasZone || metadata.correctsSkew;
  const skew = shifts && sent ? receivedAt - sent.micros : undefined;
  const shifted = claimed && skew !== undefined ? usable(claimed.micros + skew) : undefined;
  const ts = isOriginal && sent ? shifted : (shifted ?? usable(instant(claimed)));
  if (ts === undefined && written && (undated || (fromFile && claimed?.hasZone === false)))
    throw badFileTime(given ? "timestamp" : "originalTimestamp", written, metadata);
  const movedFar = !isOriginal && shifted !== undefined && skew !== undefined && (skew > FAR || skew < -FAR);
  return {
    ts: ts ?? (undated ? timeOfSending(call, batch, metadata) : undefined) ?? receivedAt,
    received_at: receivedAt,
    sent_at: usable(instant(sentTimes.find(({ hasZone }) => hasZone))) ?? null,
    undated: undated || movedFar,
    replaced: ts === undefined || movedFar ? written : undefined,
  };
}
