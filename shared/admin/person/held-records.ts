// A person's log records. The log tables serve those that they can vouch for, the bucket the rest, and memory what
// is left of expired ones.

import { hash } from "node:crypto";
import { append } from "../../base/lists.js";
import type { Sql } from "../../base/sql.js";
import { type Dialect, logTable, type TableRef } from "../../connectors/warehouse/dialect.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../lake/erasure/erasure-match.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import type { LogFile } from "../../lake/layout.js";
import { following } from "../../lake/log/follow.js";
import { slices } from "../../lake/log/slices.js";
import { runOfFolder } from "../../lake/reconcile-runs.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field, LogRecord, RecordType } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { CALLS_IN_GRACE } from "../../tables/events/grace-tables.js";
import { versionsTable } from "../../tables/history/tables.js";
import { retentionDays } from "../../tables/memory/cutoffs.js";
import { retentionOf } from "../../tables/memory/retention.js";
import { memoryTable, rememberedFields } from "../../tables/memory/tables.js";
import { idsIn } from "./id-sql.js";
import type { LocatedFile } from "./locate.js";
import { type PersonRecords, recordOfRow, type Where, whereTheirs } from "./person-records.js";
import { type FileSearch, readFiles } from "./read-files.js";

export interface HeldRecord {
  readonly record: LogRecord;
  /** Absent when it comes from the warehouse. */
  readonly file?: LogFile;
  readonly merged: boolean;
  /** Set on a DELETE that `reconcile` wrote. */
  readonly reconcileRun?: number;
  /** Set on a row of memory: its list of identifiers, as the warehouse spells it for the digest. */
  readonly listText?: string;
}

export interface Search extends FileSearch {
  /** At least the wanted rows. */
  readonly where: (dialect: Dialect, listsAreText: boolean) => readonly Where[];
}

function documentType(type: RecordType): DocumentType | undefined {
  return DOCUMENT_TYPES.find((candidate) => candidate === type);
}

/** The fields that every place keeps. */
function keptFields(type: RecordType): readonly Field[] {
  const document = documentType(type);
  return document ? [...type.fields.slice(0, 3), ...rememberedFields(document)] : type.fields;
}

/** Equal for one record, wherever it was read. */
export function fingerprinter(type: RecordType): (record: LogRecord) => string {
  const fields = keptFields(type);
  const spell = (_: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);
  return (record) =>
    hash(
      "md5",
      JSON.stringify(
        fields.map(({ name }) => record[name]),
        spell,
      ),
    );
}

/** The search for these people's records of a type. It has no texts if the type can't hold them. */
export function searchByIds(type: RecordType, everyone: readonly HashedId[]): Search {
  const ids = idsIn(type.fields, everyone);
  // Most types have no record of theirs to ask about.
  let list: ErasureList | undefined;
  return {
    type,
    texts: ids.map(({ id }) => id),
    where: (dialect) => whereTheirs(dialect, type.fields, ids),
    wants: ({ user_point_id, user_id, anonymous_id }) => {
      list ??= ErasureList.EMPTY.with(ids);
      return matchesErasureList(list, { user_point_id, user_id, anonymous_id });
    },
  };
}

async function* inFiles(
  personRecords: PersonRecords,
  search: Search,
  files: readonly LocatedFile[],
): AsyncGenerator<HeldRecord & LocatedFile> {
  const uuids = search.type.fields.filter((field) => field.type === "uuid");
  for await (const [located, found] of readFiles(personRecords, search, files)) {
    // Other writers may spell a UUID in capitals.
    const record = { ...found };
    for (const { name } of uuids) record[name] = (record[name] as string | null)?.toLowerCase() ?? null;
    yield { ...located, record, reconcileRun: runOfFolder(located.file.folder) };
  }
}

/** The files that may hold a search's records: those to open, and those whose records the warehouse serves. */
async function locate(
  personRecords: PersonRecords,
  { type, where }: Search,
  openAll: boolean,
): Promise<{ opened: LocatedFile[]; served: LogFile[] }> {
  const located = await personRecords.files(type, (dialect) => where(dialect, false));
  // A row doesn't say that `reconcile` wrote it.
  const isServed = ({ file, verdict }: LocatedFile): boolean =>
    !openAll && verdict === "holds" && runOfFolder(file.folder) === undefined;
  return {
    opened: located.filter((one) => !isServed(one)),
    served: located.filter(isServed).map(({ file }) => file),
  };
}

interface Store {
  readonly table: TableRef & { readonly select?: Sql };
  readonly fields: readonly Field[];
  readonly isMemory?: boolean;
  readonly isLog?: boolean;
}

/** The tables that keep a type's records, the fullest first. */
export function storesOf(personRecords: PersonRecords, type: RecordType): Store[] {
  const document = personRecords.progress && documentType(type);
  const fields = keptFields(type);
  const memory = document
    ? [
        { table: memoryTable(document), fields, isMemory: true },
        { table: versionsTable(document), fields },
      ]
    : [];
  const copy = personRecords.logCopy(type);
  return [
    ...(copy ? [{ table: copy, fields: type.fields, isLog: true }] : []),
    ...(type === trackingEvent && personRecords.has(CALLS_IN_GRACE)
      ? [{ table: CALLS_IN_GRACE, fields }]
      : []),
    ...memory.filter(({ table }) => personRecords.has(table)),
  ];
}

async function* inStore(
  personRecords: PersonRecords,
  { where, wants }: Search,
  { table, fields, isMemory, isLog }: Store,
  distinct = false,
): AsyncGenerator<HeldRecord> {
  // Only a log table has lists as such.
  const columns = isLog ? fields : fields.map(({ name }) => ({ name }));
  const conditions = (dialect: Dialect): readonly Where[] => where(dialect, !isLog);
  const extra = isLog || table === CALLS_IN_GRACE ? [] : [{ name: "reconcile_run" }];
  for await (const row of personRecords.rows(table, [...columns, ...extra], conditions, {
    distinct,
    orderBy: isLog && !distinct ? ["ts"] : [],
  })) {
    const record = recordOfRow(fields, row);
    if (!wants(record)) continue;
    const { reconcile_run: run = null, user_identifiers: list } = row;
    yield {
      record,
      merged: true,
      reconcileRun: run === null ? undefined : Number(run),
      listText: isMemory && typeof list === "string" ? list : undefined,
    };
  }
}

/** Where the log table is no copy, the warehouse reads just these files. */
async function* inServedFiles(
  personRecords: PersonRecords,
  search: Search,
  served: readonly LogFile[],
  fields: readonly Field[],
  distinct = false,
): AsyncGenerator<HeldRecord> {
  const { logs } = personRecords.warehouse ?? {};
  if (!logs || logs.copyOf) return;
  const folders = served.map((file) => ({ folder: file.folder, files: [file], fresh: [] }));
  const options = { maxBytes: Infinity, byFile: true, maxNamed: logs.maxNamedFiles, reread: true };
  const read = async (files: readonly LogFile[]): Promise<HeldRecord[]> => {
    const table = { ...logTable(search.type), select: logs.select(search.type, files) };
    const records: HeldRecord[] = [];
    for await (const held of inStore(personRecords, search, { table, fields, isLog: true }, distinct))
      records.push(held);
    return records;
  };
  for await (const { files } of slices(folders, options))
    yield* await following(
      personRecords.runtime.lake,
      files,
      read,
      (error) => logs.blamesFiles?.(error) === true,
    );
}

export interface RecordOptions {
  /** Open every file that holds one, so that each record names its file. */
  readonly withFiles?: boolean;
  /** Hears of each row of memory, given already or not. */
  readonly onRemembered?: (held: HeldRecord) => void;
}

/** Each record as often as it arrived. */
export async function* everyRecord(
  personRecords: PersonRecords,
  search: Search,
  { withFiles = false, onRemembered }: RecordOptions = {},
): AsyncGenerator<HeldRecord> {
  if (search.texts.length === 0) return;
  const fingerprint = fingerprinter(search.type);
  const inBucket = new Map<string, number>();
  const given = new Set<string>();
  const isNew = (print: string, { reconcileRun }: HeldRecord): boolean =>
    given.size < given.add(`${print}${reconcileRun ?? ""}`).size;
  const { opened, served } = await locate(personRecords, search, withFiles);
  for await (const held of inServedFiles(personRecords, search, served, search.type.fields)) {
    isNew(fingerprint(held.record), held);
    yield held;
  }
  for await (const { verdict, ...held } of inFiles(personRecords, search, opened)) {
    const print = fingerprint(held.record);
    if (verdict !== "unread") inBucket.set(print, (inBucket.get(print) ?? 0) + 1);
    isNew(print, held);
    yield held;
  }

  // A log table has whole records, but only memory knows which DELETEs `reconcile` wrote.
  const deletes = new Map<string, HeldRecord[]>();
  for (const store of storesOf(personRecords, search.type)) {
    for await (const held of inStore(personRecords, search, store)) {
      const print = fingerprint(held.record);
      if (store.isMemory) onRemembered?.(held);
      if (store.isLog) {
        const left = inBucket.get(print) ?? 0;
        if (left > 0) inBucket.set(print, left - 1);
        else if (held.record.op === "DELETE") append(deletes, print, held);
        else {
          isNew(print, held);
          yield held;
        }
      } else if (isNew(print, held))
        yield { ...held, record: deletes.get(print)?.pop()?.record ?? held.record };
    }
  }
  for (const rest of deletes.values()) yield* rest;
}

/**
 * For questions about keys: some fields of the records, in any order and with repeats. Memory has every key that a
 * user point ever had, so the log is asked only where it can't answer.
 */
export async function* lookUpRecords(
  personRecords: PersonRecords,
  search: Search,
  names: readonly string[],
  { payload = false } = {},
): AsyncGenerator<HeldRecord> {
  const { type, texts } = search;
  if (texts.length === 0) return;
  const document = documentType(type);
  const { settled, restore } = document ? retentionOf(personRecords.checkpoints, document) : {};
  const forgets =
    payload ||
    !document ||
    settled !== undefined ||
    restore !== undefined ||
    retentionDays(personRecords.runtime.config.merge, document) !== undefined;
  const stores = storesOf(personRecords, type);
  const memory = stores.filter(({ isMemory }) => isMemory);
  const suffices = !forgets && memory.length > 0;
  const { opened, served } = suffices
    ? { opened: await personRecords.files(type), served: [] }
    : await locate(personRecords, search, false);
  yield* inFiles(personRecords, search, opened);
  yield* inServedFiles(
    personRecords,
    search,
    served,
    type.fields.filter(({ name }) => names.includes(name)),
    true,
  );
  for (const store of suffices ? memory : stores) {
    const fields = store.fields.filter(({ name }) => names.includes(name));
    yield* inStore(personRecords, search, { ...store, fields }, true);
  }
}
