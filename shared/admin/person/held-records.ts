// A person's log records. The bucket has them whole, and the warehouse those whose files have expired.

import { hash } from "node:crypto";
import { inChunks } from "../../base/chunks.js";
import { allFinished } from "../../base/concurrency.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../lake/erasure/erasure-match.js";
import { searchFor } from "../../lake/erasure/file-search.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import type { LogFile } from "../../lake/layout.js";
import { runOfFolder } from "../../lake/reconcile-runs.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field, LogRecord, RecordType } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { versionsTable } from "../../tables/history/tables.js";
import { retentionDays } from "../../tables/memory/cutoffs.js";
import { memoryTable, rememberedFields } from "../../tables/memory/tables.js";
import { ofKind } from "../erase/find-person.js";
import { FILES_AT_ONCE, visitRecords } from "../erase/search-log.js";
import { type Holdings, recordOfRow, type Where, whereTheirs } from "./holdings.js";

export interface HeldRecord {
  readonly record: LogRecord;
  /** Absent when only the warehouse still has it. */
  readonly file?: LogFile;
  readonly merged: boolean;
  /** Set on a DELETE that `reconcile` wrote. */
  readonly reconcileRun?: number;
  /** Set on a row of memory: its list of identifiers, as the warehouse spells it for the digest. */
  readonly listText?: string;
}

export interface Search {
  readonly type: RecordType;
  /** Each wanted record holds one of these texts. An undefined one may be anywhere. */
  readonly texts: readonly (string | undefined)[];
  /** At least the wanted rows. */
  readonly where: (dialect: Dialect, listsAreText: boolean) => readonly Where[];
  readonly wants: (record: LogRecord) => boolean;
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
  const ids =
    type === trackingEvent ? ofKind(everyone, "user", "anonymous", "device") : ofKind(everyone, "user_point");
  const list = ErasureList.EMPTY.with(ids);
  return {
    type,
    texts: ids.map(({ id }) => id),
    where: (dialect) => whereTheirs(dialect, type.fields, ids),
    wants: ({ user_point_id, user_id, anonymous_id }) =>
      matchesErasureList(list, { user_point_id, user_id, anonymous_id }),
  };
}

async function* inFiles(holdings: Holdings, search: Search, all: boolean): AsyncGenerator<HeldRecord> {
  const { lake } = holdings.runtime;
  const { type } = search;
  const uuids = type.fields.filter((field) => field.type === "uuid");
  const mayHold = searchFor(search.texts);
  const files = await holdings.files(type, all);
  let done = 0;
  for (const some of inChunks(files, FILES_AT_ONCE)) {
    await holdings.onStep(`searching the files of ${type.table}`, done, files.length);
    const reading = some.map(async ({ file, merged }) => {
      const held: HeldRecord[] = [];
      const keep = (found: LogRecord): void => {
        if (!search.wants(found)) return;
        // Other writers may spell a UUID in capitals.
        const record = { ...found };
        for (const { name } of uuids) record[name] = (record[name] as string | null)?.toLowerCase() ?? null;
        held.push({ record, file, merged, reconcileRun: runOfFolder(file.folder) });
      };
      await visitRecords(lake, type, file, mayHold, keep, (damaged) => holdings.noteDamage(damaged));
      return held;
    });
    for (const held of await allFinished(reading)) yield* held;
    done += some.length;
  }
}

interface Store {
  readonly table: TableRef;
  readonly fields: readonly Field[];
  readonly isMemory?: boolean;
  readonly isLog?: boolean;
}

/** The tables that keep a type's records, the fullest first. */
export function storesOf(holdings: Holdings, type: RecordType): Store[] {
  const document = holdings.progress && documentType(type);
  const fields = keptFields(type);
  const memory = document
    ? [
        { table: memoryTable(document), fields, isMemory: true },
        { table: versionsTable(document), fields },
      ]
    : [];
  const copy = holdings.logCopy(type);
  return [
    ...(copy ? [{ table: copy, fields: type.fields, isLog: true }] : []),
    ...memory.filter(({ table }) => holdings.has(table)),
  ];
}

async function* inStore(
  holdings: Holdings,
  { where, wants }: Search,
  { table, fields, isMemory, isLog }: Store,
  distinct = false,
): AsyncGenerator<HeldRecord> {
  // Only a log table has lists as such.
  const columns = isLog ? fields : fields.map(({ name }) => ({ name }));
  const conditions = (dialect: Dialect): readonly Where[] => where(dialect, !isLog);
  const extra = isLog ? [] : [{ name: "reconcile_run" }];
  for await (const row of holdings.rows(table, [...columns, ...extra], conditions, { distinct })) {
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

/** Each record as often as it arrived. `onRemembered` hears of each row of memory, given already or not. */
export async function* everyRecord(
  holdings: Holdings,
  search: Search,
  onRemembered?: (held: HeldRecord) => void,
): AsyncGenerator<HeldRecord> {
  if (search.texts.length === 0) return;
  const fingerprint = fingerprinter(search.type);
  const inBucket = new Map<string, number>();
  const given = new Set<string>();
  const isNew = (print: string, { reconcileRun }: HeldRecord): boolean =>
    given.size < given.add(`${print}${reconcileRun ?? ""}`).size;
  for await (const held of inFiles(holdings, search, true)) {
    const print = fingerprint(held.record);
    inBucket.set(print, (inBucket.get(print) ?? 0) + 1);
    isNew(print, held);
    yield held;
  }

  // A log table has whole records, but only memory knows which DELETEs `reconcile` wrote.
  const deletes = new Map<string, HeldRecord[]>();
  for (const store of storesOf(holdings, search.type)) {
    for await (const held of inStore(holdings, search, store)) {
      const print = fingerprint(held.record);
      if (store.isMemory) onRemembered?.(held);
      if (store.isLog) {
        const left = inBucket.get(print) ?? 0;
        if (left > 0) inBucket.set(print, left - 1);
        else if (held.record.op === "DELETE") deletes.set(print, [...(deletes.get(print) ?? []), held]);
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
 * user point ever had, so merged files are read only where it can't answer and no log table has a copy.
 */
export async function* lookUpRecords(
  holdings: Holdings,
  search: Search,
  names: readonly string[],
  { payload = false } = {},
): AsyncGenerator<HeldRecord> {
  const { type, texts } = search;
  if (texts.length === 0) return;
  const document = documentType(type);
  const forgets =
    payload || !document || retentionDays(holdings.runtime.config.merge, document) !== undefined;
  const stores = storesOf(holdings, type);
  const memory = stores.filter(({ isMemory }) => isMemory);
  const suffices = !forgets && memory.length > 0;
  yield* inFiles(holdings, search, !suffices && !holdings.logCopy(type));
  for (const store of suffices ? memory : stores) {
    const fields = store.fields.filter(({ name }) => names.includes(name));
    yield* inStore(holdings, search, { ...store, fields }, true);
  }
}
