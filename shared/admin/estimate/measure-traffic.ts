// A replication's own rate and sizes. Its files' names and sizes are all listed, but only a few are opened.

import { BadInput, UsageError } from "../../base/errors.js";
import { sum } from "../../base/numbers.js";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import { readLogFile } from "../../lake/log-reader.js";
import { ObjectNotFound } from "../../lake/storage/storage.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { LogRecord, RecordType } from "../../model/documents/fields.js";
import { toVersion1 } from "../../model/messages/version-1.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type Arrival, listLastDay } from "../status/arrivals.js";
import { recordMessages } from "../sync/record-message.js";
import type { Traffic } from "./quantities.js";

// A whole week, since weekends differ.
const DAYS = 7;
const FILES_OPENED = 8;
const RECORDS_SIZED = 200;

export interface MeasuredTraffic extends Traffic {
  /** From the week's first file until now, and at least one. */
  readonly hours: number;
  readonly files: number;
}

interface Counted {
  readonly messages: number;
  readonly messageBytes: number;
}

async function listWeek({ lake }: Runtime, type: RecordType, now: number): Promise<Arrival[]> {
  const days: Arrival[][] = [];
  for (let end = now; end > now - DAYS * DAY_MS; end -= DAY_MS)
    days.push((await listLastDay(lake, lake.layout.logPrefix(type), end)).filter(({ at }) => at <= end));
  return days.flat();
}

/** Files at even steps through the bytes, so that a compacted one counts for its size. Each has the bytes that it stands for. */
function sampleOf(files: readonly Arrival[]): { file: Arrival; bytes: number }[] {
  if (files.length <= FILES_OPENED) return files.map((file) => ({ file, bytes: file.size }));
  const step = sum(files.map(({ size }) => size)) / FILES_OPENED;
  let end = 0;
  return files.flatMap((file) => {
    const before = Math.round(end / step);
    end += file.size;
    const steps = Math.round(end / step) - before;
    return steps > 0 ? [{ file, bytes: steps * step }] : [];
  });
}

/** How to tell the size of a record's message. Nothing for events, which come inside their activity's. */
function messageSizer(
  { selection, prefixes }: Runtime,
  type: RecordType,
): ((record: LogRecord) => number) | undefined {
  const document = selection.logged.find((each) => each === type);
  if (!document) return (record) => Buffer.byteLength(Object.values(record).join());
  if (!document.fromOperation) return undefined;
  const toMessage = recordMessages(prefixes);
  return (record) => toVersion1(toMessage(document, record).fields).length;
}

async function countMessages(
  runtime: Runtime,
  type: RecordType,
  files: readonly Arrival[],
): Promise<Counted> {
  const sizeOf = messageSizer(runtime, type);
  let [messages, messageBytes, bytesRead] = [0, 0, 0];
  if (!sizeOf || files.length === 0) return { messages, messageBytes };
  for (const { file, bytes } of sampleOf(files)) {
    const sizes: number[] = [];
    let records = 0;
    try {
      for await (const some of readLogFile(runtime.lake.storage, type, file.name)) {
        records += some.length;
        sizes.push(...some.slice(0, RECORDS_SIZED - sizes.length).map(sizeOf));
      }
    } catch (error) {
      // Just compacted, or waiting for its quarantine. The other files stand in for it.
      if (error instanceof ObjectNotFound || error instanceof BadInput) continue;
      throw error;
    }
    const scaled = (records * bytes) / file.size;
    messages += scaled;
    messageBytes += (scaled * sum(sizes)) / Math.max(1, sizes.length);
    bytesRead += bytes;
  }
  if (bytesRead === 0)
    throw new Error(
      `none of the sampled files of ${type.table} could be read; run "martsync merge", and try again`,
    );
  const scale = sum(files.map(({ size }) => size)) / bytesRead;
  return { messages: messages * scale, messageBytes: messageBytes * scale };
}

export async function measureTraffic(runtime: Runtime, signal?: AbortSignal): Promise<MeasuredTraffic> {
  const now = runtime.clock();
  const tables: (Counted & { files: Arrival[] })[] = [];
  for (const type of [...runtime.selection.logged, trackingEvent]) {
    signal?.throwIfAborted();
    const files = await listWeek(runtime, type, now);
    if (files.length > 0) tables.push({ files, ...(await countMessages(runtime, type, files)) });
  }
  const messages = sum(tables.map((table) => table.messages));
  if (messages === 0) {
    throw new UsageError(
      `no message has reached ${runtime.lake.storage.location} in the last ${DAYS} days; give --messages-per-second, or a deployment's --config`,
    );
  }
  const files = tables.flatMap((table) => table.files);
  const first = files.reduce((earliest, { at }) => Math.min(earliest, at), now - HOUR_MS);
  return {
    messages_per_second: Number((messages / ((now - first) / 1000)).toPrecision(3)),
    message_bytes: Math.round(sum(tables.map((table) => table.messageBytes)) / messages),
    stored_bytes: Math.ceil(sum(files.map(({ size }) => size)) / messages),
    tables: tables.length,
    hours: Math.round((now - first) / HOUR_MS),
    files: files.length,
  };
}
