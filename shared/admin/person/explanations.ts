import { formatMicros } from "../../base/time.js";
import type { LogRecord } from "../../model/documents/fields.js";
import type { Fate } from "./fates.js";

interface Facts {
  readonly table: string;
  readonly fate: Fate;
  readonly by?: number;
  readonly rule?: number;
  readonly moved?: { readonly into: string; readonly at: string; readonly survivor: string };
  readonly reconcile_run?: number;
  readonly event_tables?: readonly string[];
}

const DELETED_WITH = ["", "of the same key", "of the user point", "of its owner"];

function loss({ by, rule, reconcile_run, table }: Facts): string {
  const other = by === undefined ? "a record of another user point" : `record ${by}`;
  if (rule === undefined) return `superseded by ${other}`;
  if (rule === 4) return `superseded by ${other}, which has its activity's current events (rule 4)`;
  const whose = reconcile_run === undefined ? "a DELETE" : `reconcile run ${reconcile_run}'s DELETE`;
  const holds = table === "user_point_parent" ? "; the merge still holds" : "";
  return `deleted by ${other}, ${whose} ${DELETED_WITH[rule]} (rule ${rule})${holds}`;
}

const SENTENCES: Record<Fate, (facts: Facts, record: LogRecord) => string> = {
  state: () => "the state row",
  superseded: loss,
  deleted: loss,
  expired: (_, { expiration_ts }) => `expired at ${formatMicros(expiration_ts as bigint)} (rule 5)`,
  past_retention: () => "older than merge.retention_days (rule 6)",
  not_merged: () => "not merged yet",
  not_selected: () => "current, but its type has no state table",
  applied: ({ reconcile_run }) =>
    `${reconcile_run === undefined ? "the platform's DELETE" : `written by reconcile run ${reconcile_run}`}; it removes what it reaches, up to its time`,
  clean_up: () => "the clean-up after its user point's merge, which removes nothing",
  ignored: (_, { op }) =>
    op === "DELETE"
      ? "ignored, since merges are permanent"
      : "ignored, since the user point has an older link, or this one would close a cycle",
  event_row: ({ event_tables = [] }) => `a row of ${event_tables.join(", ")}`,
  no_event_row: () => "in no event table: no rule takes it, or it is past their retention",
};

/** A record's fate in words. */
export function explanationOf(facts: Facts, record: LogRecord): string {
  const { moved, fate } = facts;
  const sentence = SENTENCES[fate](facts, record);
  if (!moved || record.op === "DELETE") return sentence;
  const onwards = moved.into === moved.survivor ? "" : `, and on to ${moved.survivor}`;
  return `${sentence}; moved to ${moved.into} by the merge of ${moved.at}${onwards}`;
}
