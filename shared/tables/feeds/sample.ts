// Samples the files that are new since the last merge, within a fixed budget, and adds them to the catalogue.
import { DAY_MS } from "../../base/time.js";
import type { LogFile } from "../../lake/layout.js";
import { isCompacted } from "../../lake/log/file-names.js";
import { type EventRecord, trackingEvent } from "../../model/calls/record.js";
import { type Rule, rulesOf, tableNameFor, takes, whyLeftOut } from "../../model/calls/rules.js";
import { hasField } from "../../model/documents/declaration.js";
import type { LogRecord, RecordType } from "../../model/documents/fields.js";
import { readStreams } from "../../runtime/live-streams.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  addSample,
  type Catalogue,
  forgetOldGroups,
  groupFor,
  isEventTable,
  storedCatalogue,
} from "./catalogue.js";
import { beginDay, noticeDrift } from "./drift.js";
import { NewestRecords } from "./newest-records.js";
import { ANY, FEWEST_PEOPLE, mayBeName } from "./paths.js";
import { arrivalOf, recentFiles } from "./recent-files.js";

// The budget of one type, for each day's new files.
const RECORDS = 300;
const MAX_FILES = 400;
/** Records that are looked at to find those, among DELETEs and other tables' calls. */
const MAX_SEEN = 20_000;
/** Of one table, over all its event names. */
const MAX_TAKEN = 1000;
const MAX_DAYS = 15;

const CALL_COLUMNS = ["properties", "traits", "context"];

/** How one type's log records belong to the tables that users read. */
interface Reading {
  readonly type: RecordType;
  /** The field that has a record's event name. */
  readonly eventField?: string;
  tablesOf(record: LogRecord): string[];
  personOf(record: LogRecord): unknown;
  valueOf(record: LogRecord): unknown;
}

/** Another writer's text may be no JSON. State has NULL for it. */
function parsed(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return null;
  }
}

function readingOfDocuments(type: RecordType): Reading {
  return {
    type,
    eventField: hasField(type, "event_name") ? "event_name" : undefined,
    tablesOf: ({ op, data }) => (op === "UPDATE" && data !== null ? [type.table] : []),
    personOf: (record) => record.user_point_id,
    valueOf: (record) => parsed(record.data),
  };
}

function readingOfCalls(rules: readonly Rule[]): Reading {
  return {
    type: trackingEvent,
    eventField: "event",
    tablesOf(record) {
      const call = record as EventRecord;
      if (!mayBeName(call.table_stem)) return [];
      const taking = rules.filter(
        (rule) => takes(rule, call.write_key_id) && !whyLeftOut(rule, call, undefined),
      );
      return [
        ...new Set(taking.map((rule) => `${rule.schema}.${tableNameFor(rules, rule, call.table_stem)}`)),
      ];
    },
    personOf: (record) => record.user_id ?? record.anonymous_id,
    valueOf: (record) =>
      Object.fromEntries(
        CALL_COLUMNS.flatMap((name) => (record[name] ? [[name, parsed(record[name])]] : [])),
      ),
  };
}

/** By table and event name, newest first. */
type Picked = Map<string, Map<string | null, LogRecord[]>>;

async function pick(
  blocks: AsyncIterable<LogRecord[]>,
  { type, eventField, tablesOf }: Reading,
): Promise<Picked> {
  const picked: Picked = new Map();
  const taken = new Map<string, number>();
  let seen = 0;
  for await (const records of blocks) {
    for (const record of records)
      for (const table of tablesOf(record)) {
        const count = taken.get(table) ?? 0;
        if (count >= MAX_TAKEN) continue;
        const name = (eventField && (record[eventField] as string | null)) || null;
        // Some sites build an event's name from an address or an id. Others write "cart.viewed".
        const event = name === null || mayBeName(name.replace(/[.:/]/g, " ")) ? name : ANY;
        const byEvent = picked.get(table) ?? new Map<string | null, LogRecord[]>();
        const sample = byEvent.get(event) ?? [];
        if (sample.length >= RECORDS) continue;
        sample.push(record);
        picked.set(table, byEvent.set(event, sample));
        taken.set(table, count + 1);
      }
    seen += records.length;
    const isFull = type !== trackingEvent && taken.get(type.table) === (eventField ? MAX_TAKEN : RECORDS);
    if (isFull || seen >= MAX_SEEN) break;
  }
  return picked;
}

/** A name such as "Wrote to Ann Lee" has the form of any other. What tells it is that few people send it. */
function poolRareNames(
  byEvent: Map<string | null, LogRecord[]>,
  isKnown: (event: string) => boolean,
  { personOf }: Reading,
): Map<string | null, LogRecord[]> {
  const pooled = new Map<string | null, LogRecord[]>();
  for (const [event, records] of byEvent) {
    const isName =
      event === null ||
      event.startsWith("$") ||
      isKnown(event) ||
      new Set(records.map(personOf)).size >= FEWEST_PEOPLE;
    const name = isName ? event : ANY;
    pooled.set(name, [...(pooled.get(name) ?? []), ...records]);
  }
  return pooled;
}

/** The files that came since the last sample, by day. The days are in order, and each one's newest file is first. */
async function newFiles(
  runtime: Runtime,
  catalogue: Catalogue,
  type: RecordType,
): Promise<[number, LogFile[]][]> {
  const now = runtime.clock();
  const { written = 0, arrived = 0 } = catalogue.sampled[type.table] ?? {};
  const newest = (files: LogFile[]): LogFile[] =>
    files.sort((a, b) => arrivalOf(b) - arrivalOf(a) || b.createdAt - a.createdAt).slice(0, MAX_FILES);
  const days = new Map<number, LogFile[]>();
  const since = Math.max(Math.min(arrived, now), now - MAX_DAYS * DAY_MS);
  for await (const file of recentFiles(runtime.lake, type, since, now)) {
    const at = arrivalOf(file);
    // Compaction writes old records again.
    if (at <= arrived && (file.createdAt <= written || isCompacted(file.identity))) continue;
    const day = Math.floor(at / DAY_MS);
    const files = days.get(day) ?? [];
    days.set(day, files.push(file) > 4 * MAX_FILES ? newest(files) : files);
  }
  const latest = [...days].sort(([a], [b]) => a - b).slice(-MAX_DAYS);
  return latest.map(([day, files]) => [day, newest(files)]);
}

async function sampleType(
  runtime: Runtime,
  catalogue: Catalogue,
  reading: Reading,
  mayGoOn: () => boolean,
): Promise<void> {
  const { type } = reading;
  const reader = new NewestRecords(runtime.lake.storage, type);
  for (const [day, files] of await newFiles(runtime, catalogue, type)) {
    if (!mayGoOn()) return;
    // First, so that a file which can't be read is not tried at every merge.
    const { written = 0, arrived = 0 } = catalogue.sampled[type.table] ?? {};
    catalogue.sampled[type.table] = {
      written: Math.max(written, ...files.map(({ createdAt }) => createdAt)),
      arrived: Math.max(arrived, ...files.map(arrivalOf)),
    };
    forgetOldGroups(catalogue, Math.min(day, runtime.wallClock() / DAY_MS));
    for (const [table, byEvent] of await pick(reader.read(files), reading)) {
      const isKnown = (event: string): boolean =>
        catalogue.groups.some((group) => group.table === table && group.event === event);
      for (const [event, records] of poolRareNames(byEvent, isKnown, reading)) {
        const group = groupFor(catalogue, table, event, day);
        // An erasure writes old files again, and they don't show what is sent now.
        if (!group || day < group.day) continue;
        const sample = records
          .reverse()
          .map((record) => ({ person: String(reading.personOf(record)), value: reading.valueOf(record) }));
        beginDay(group, day);
        addSample(catalogue, group, sample, isEventTable(table));
        noticeDrift(group, sample.length, runtime.clock());
      }
    }
  }
}

/** One type's failure goes to `warn`, and the others are still sampled. */
export async function sampleFields(
  runtime: Runtime,
  mayGoOn: () => boolean,
  warn: (error: unknown) => void,
): Promise<void> {
  const readings = [
    ...runtime.selection.selected.filter((type) => hasField(type, "data")).map(readingOfDocuments),
    readingOfCalls(rulesOf(await readStreams(runtime))),
  ];
  await storedCatalogue(runtime.lake).update(async (stored) => {
    const catalogue = stored ?? { sampled: {}, groups: [] };
    for (const reading of readings) await sampleType(runtime, catalogue, reading, mayGoOn).catch(warn);
    return Object.keys(catalogue.sampled).length > 0 ? catalogue : undefined;
  });
}
