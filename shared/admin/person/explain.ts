// Lists a person's records in time order, each with what the last merge made of it.
import { append } from "../../base/lists.js";
import { formatMicros } from "../../base/time.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { mergeIsUnfinished, settledCutoffs } from "../../tables/memory/watermarks.js";
import { explanationOf } from "./explanations.js";
import { type Fate, type Judged, RecordOutcomes } from "./fates.js";
import { everyRecord, fingerprinter, type HeldRecord, searchByIds } from "./held-records.js";
import type { Subject } from "./identifiers.js";
import { type Found, Traces } from "./look-up.js";
import { type PersonRecords, whereTheirs } from "./person-records.js";
import { resolvePlan } from "./plan.js";

export interface ExplainedRecord {
  /** Its place in the list, from 1. */
  readonly number: number;
  readonly ts: string;
  readonly table: string;
  /** UPDATE or DELETE, or a tracking call's type. */
  readonly op: string;
  /** The id that it came under. Null for a tracking call. */
  readonly user_point_id: string | null;
  readonly key: Record<string, string | null>;
  readonly fate: Fate;
  /** The number of the record that superseded or deleted it. */
  readonly by?: number;
  /** Of the state rules. */
  readonly rule?: number;
  /** The merge that took its user point into another, and where that ends. */
  readonly moved?: { readonly into: string; readonly at: string; readonly survivor: string };
  /** On a DELETE that `reconcile` wrote, and on what that deleted. */
  readonly reconcile_run?: number;
  /** The event tables that hold a tracking call. */
  readonly event_tables?: string[];
  /** Null once the file has expired. */
  readonly file: string | null;
  readonly explanation: string;
}

export interface Explanation extends Found {
  readonly records: ExplainedRecord[];
  /** The last merge stopped short, so state may not show all of this yet. */
  readonly merge_unfinished: boolean;
}

type Call = HeldRecord & { readonly type?: undefined };

async function readRecords(
  personRecords: PersonRecords,
  type: DocumentType,
  ids: readonly HashedId[],
): Promise<Judged[]> {
  const fingerprint = fingerprinter(type);
  const remembered = new Map<string, HeldRecord>();
  const remember = (held: HeldRecord): unknown => remembered.set(fingerprint(held.record), held);
  const records: [string, HeldRecord][] = [];
  for await (const held of everyRecord(personRecords, searchByIds(type, ids), {
    withFiles: true,
    onRemembered: remember,
  }))
    records.push([fingerprint(held.record), held]);
  const merged = new Set(records.flatMap(([print, held]) => (held.merged ? print : [])));
  return records.map(([print, held]) => {
    const copy = remembered.get(print);
    // A waiting file may hold a merged record: one that compaction joined, or that came again after its file expired.
    const standsForIt = copy !== undefined && !merged.has(print);
    merged.add(print);
    return { ...held, type, merged: held.merged || standsForIt, listText: copy?.listText };
  });
}

/** The event tables that hold each of their calls, by the call's id. */
async function findEventRows(
  personRecords: PersonRecords,
  ids: readonly HashedId[],
  traces: Traces,
): Promise<Map<string, string[]>> {
  const tables = new Map<string, string[]>();
  const columns = ["id", "user_id", "anonymous_id"].map((name) => ({ name }));
  for (const { part, label, table } of await personRecords.shownTables(ids)) {
    if (part !== "events") continue;
    const rows = personRecords.rows(table, columns, (dialect) => whereTheirs(dialect, columns, ids), {
      distinct: true,
    });
    for await (const row of rows) {
      traces.note(row);
      append(tables, String(row.id), label);
    }
  }
  return tables;
}

function inTimeOrder({ record: a }: HeldRecord, { record: b }: HeldRecord): number {
  // A DELETE wins a tie, so it comes after what it kills.
  return Number((a.ts as bigint) - (b.ts as bigint)) || Number(a.op === "DELETE") - Number(b.op === "DELETE");
}

function keyOf({ type, record }: Judged | Call): ExplainedRecord["key"] {
  const names =
    type === userPointParent
      ? ["parent_user_point_id"]
      : (type?.key.map(({ name }) => name) ?? ["event", "id"]);
  return Object.fromEntries(names.map((name) => [name, record[name] === null ? null : String(record[name])]));
}

export async function explainPerson(
  personRecords: PersonRecords,
  subjects: readonly Subject[],
): Promise<Explanation> {
  const { checkpoints, runtime } = personRecords;
  personRecords.requireMigrated();
  const plan = await resolvePlan(personRecords, subjects);
  const traces = new Traces(plan);
  // A link that waits for the merge can part a family, so state may still depend on ids that aren't theirs.
  const byType: Judged[][] = [];
  for (const type of DOCUMENT_TYPES) byType.push(await readRecords(personRecords, type, plan.related));
  const documents = byType.flat().sort(inTimeOrder);
  const merged = documents.filter((held) => held.merged);
  const fates = new RecordOutcomes(merged, (type) => settledCutoffs(checkpoints, type));
  const verdicts = new Map(merged.map((held) => [held, fates.of(held)]));

  const calls: Call[] = [];
  for await (const held of everyRecord(personRecords, searchByIds(trackingEvent, plan.ids), {
    withFiles: true,
  }))
    calls.push(held);
  const eventRows = await findEventRows(personRecords, plan.ids, traces);
  const theirs = new Set(plan.who.user_points);
  const listed = [...documents.filter(({ record }) => theirs.has(String(record.user_point_id))), ...calls];
  const numbers = new Map(listed.sort(inTimeOrder).map((held, index) => [held, index + 1]));

  function fateOfCall({ record, merged }: Call): Pick<ExplainedRecord, "fate" | "event_tables"> {
    const event_tables = eventRows.get(String(record.id));
    return event_tables
      ? { fate: "event_row", event_tables }
      : { fate: merged ? "no_event_row" : "not_merged" };
  }

  function fateOf(held: Judged): Pick<ExplainedRecord, "fate" | "by" | "rule" | "moved" | "reconcile_run"> {
    const { fate, by, rule } = verdicts.get(held) ?? { fate: "not_merged" };
    const link =
      held.merged && held.type !== userPointParent && fates.links.of(String(held.record.user_point_id));
    const hasNoTable = fate === "state" && !runtime.selection.selected.includes(held.type);
    return {
      fate: hasNoTable ? "not_selected" : fate,
      by: by && numbers.get(by),
      rule,
      moved: link ? { into: link.into, at: formatMicros(link.ts), survivor: fates.ownerOf(held) } : undefined,
      reconcile_run: held.reconcileRun ?? by?.reconcileRun,
    };
  }

  const records = listed.map((held, index) => {
    const { type, record, file } = held;
    traces.note(record);
    const facts = {
      number: index + 1,
      ts: formatMicros(record.ts as bigint),
      table: (type ?? trackingEvent).table,
      op: String(record.op ?? record.type),
      user_point_id: type ? String(record.user_point_id) : null,
      key: keyOf(held),
      ...(held.type ? fateOf(held) : fateOfCall(held)),
      file: file?.name ?? null,
    };
    return { ...facts, explanation: explanationOf(facts, record) };
  });
  await traces.searchRejected(personRecords);
  return { ...traces.found, records, merge_unfinished: mergeIsUnfinished(checkpoints, runtime.selection) };
}
