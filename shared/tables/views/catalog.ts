// Every table and view that analysts get, with what the warehouse and dbt say of it.
import type { Sql } from "../../base/sql.js";
import type { Described, Dialect, KeyColumn, TableRef } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { describeColumn, describeRow } from "../../model/documents/descriptions.js";
import { userSegment } from "../../model/documents/types/user-segment.js";
import type { Runtime } from "../../runtime/runtime.js";
import { describeHistoryColumns } from "../history/descriptions.js";
import { historyTable, periodKey } from "../history/tables.js";
import { isKeptByDay } from "../memory/tables.js";
import { selectOverlaid } from "../state/overlay.js";
import { stateKey } from "../state/tables.js";
import { CHANGES } from "./changes.js";
import { type LiveLog, selectLive, selectState } from "./live.js";
import { selectNames } from "./names.js";
import { selectFreshness, selectIdentities, selectSegmentDays } from "./summaries.js";

export interface Published extends Described {
  /** The columns that identify a row, if any do. */
  readonly key: readonly KeyColumn[];
  /** The type, if this is its state table. */
  readonly stateOf?: DocumentType;
  /** Present for a view. Without `log`, memory can't be trusted. */
  readonly select?: (dialect: Dialect, log: LiveLog | undefined) => Sql;
}

function entry(name: string, description: string, columns: Record<string, string>, key: string[]): Published {
  return { area: "public", name, description, columns, key: key.map((name) => ({ name })) };
}

function columnsOf(type: DocumentType, columns: readonly { name: string }[]): Record<string, string> {
  return Object.fromEntries(columns.map(({ name }) => [name, describeColumn(type, name)]));
}

function stateAndLive(runtime: Runtime, type: DocumentType): Published[] {
  const columns = columnsOf(type, type.state);
  const shared = { area: "public", columns, key: stateKey(type) } as const;
  const row = describeRow(type);
  return [
    {
      ...shared,
      name: type.table,
      description: `${row}, as of the last merge.`,
      stateOf: type,
      select: isKeptByDay(type) ? (dialect) => selectOverlaid(dialect, type) : undefined,
    },
    {
      ...shared,
      name: `${type.table}_live`,
      description: `${row}, with what has arrived since the last merge. Each read works it out anew.`,
      select: (dialect, log) => (log ? selectLive(dialect, runtime, type, log) : selectState(dialect, type)),
    },
  ];
}

function history(type: DocumentType): Published {
  return {
    area: "public",
    name: historyTable(type).name,
    description: `${describeRow(type)}, for each period in which it stayed the same.`,
    columns: describeHistoryColumns(type),
    key: periodKey(type),
  };
}

const SEGMENT_DAILY = entry(
  "user_segment_daily",
  "The size of a segment on a day, from its first member to the last merge.",
  {
    day: "The day, in UTC.",
    segment_id: describeColumn(userSegment, "segment_id"),
    members: "Its members at the end of the day.",
    entered: "The memberships that began that day.",
    exited: "The memberships that ended that day.",
  },
  ["day", "segment_id"],
);

const IDENTITY = entry(
  "user_identity",
  "An identifier that leads to a user point, as of the last merge.",
  {
    user_point_id: describeColumn(userSegment, "user_point_id"),
    kind: "account, email_hash, device or merged_user_point.",
    namespace: "The compartment of an account, or the registry type of a device. Otherwise NULL.",
    value: "The identifier. That of a device has its prefix.",
  },
  [],
);

const CHANGE_FEED = entry(
  CHANGES.name,
  "A user point whose rows in a state table a merge may have changed. Kept for 30 days.",
  {
    table_name: "The state table.",
    user_point_id: "The user point, which may have been merged away or deleted.",
    merged_at: "The clock of the merge, in UTC.",
  },
  [],
);

const FRESHNESS = entry(
  "martsync_freshness",
  "How recent a state table is.",
  {
    table_name: "The state table.",
    merged_at: "The clock of the last merge that brought it up to date, in UTC.",
    newest_ts: "The greatest ts among its rows.",
  },
  ["table_name"],
);

const NAMES = entry(
  "martsync_names",
  "The name of an id, as given to martsync names.",
  { kind: "segment, channel or compartment.", id: "The id, as text.", name: "Its name." },
  ["kind", "id"],
);

export const FRESHNESS_VIEW: TableRef = FRESHNESS;

/** Each comes after those that it reads. `withHistory` are the types that have a history table. */
export function publishedTables(runtime: Runtime, withHistory: readonly DocumentType[]): Published[] {
  const { selected } = runtime.selection;
  return [
    ...selected.flatMap((type) => stateAndLive(runtime, type)),
    ...withHistory.map(history),
    ...(withHistory.includes(userSegment) ? [{ ...SEGMENT_DAILY, select: selectSegmentDays }] : []),
    { ...IDENTITY, select: (dialect) => selectIdentities(dialect, selected) },
    CHANGE_FEED,
    { ...NAMES, select: selectNames },
    ...(selected.length > 0
      ? [{ ...FRESHNESS, select: (dialect: Dialect) => selectFreshness(dialect, selected) }]
      : []),
  ];
}
