import type { Sql } from "../../base/sql.js";
import { parseIsoTime } from "../../base/time.js";
import { columnList } from "../../connectors/warehouse/columns.js";
import { logTable, type TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { type Cell, queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field, FieldValue, LogRecord, Op } from "../../model/documents/fields.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { MERGE } from "../../tables/memory/checkpoints.js";
import { type Cutoffs, cutoffsAt } from "../../tables/memory/cutoffs.js";
import { mergeIsUnfinished } from "../../tables/memory/watermarks.js";
import { MERGE_JOB } from "../../tables/merge/merge.js";
import { migrate } from "../../tables/migrations/migrate.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { prepareRun } from "../../tables/run/job.js";
import type { MergeOptions, Run } from "../../tables/run/run.js";
import { isInPart, type Part, planParts, SLOT } from "../parts.js";
import {
  addActivitiesOfTheSameTime,
  FIRST_UPDATE_SLOT,
  namingFields,
  type Source,
  selectDeletes,
  selectEventCounts,
  selectOperations,
  sentFields,
} from "./statements.js";
import type { SyncProgress } from "./sync-record.js";

export interface SnapshotPart extends Part {
  readonly type: DocumentType;
  readonly op: Op;
  readonly table: TableRef;
}

function toValue({ type }: Field, cell: Cell): FieldValue {
  if (cell === null || typeof cell === "boolean") return cell;
  if (type === "timestamp") return parseIsoTime(String(cell)) as bigint;
  return type === "long" ? BigInt(String(cell)) : String(cell);
}

/** The operations that the last merge left in memory, set aside in work tables. It needs the merge's lease. */
export class Snapshot {
  /** In the order to send them. An owner's type comes before what it owns. */
  readonly parts: SnapshotPart[] = [];
  /** The types whose UPDATEs are sent. */
  readonly updated: DocumentType[];
  mergedAt = "";
  /** Current events that no activity carries. */
  eventsLeftOut = 0;

  constructor(private readonly run: Run) {
    const { logged, selected } = run.runtime.selection;
    // Links always go, so that the other side knows where later operations on merged-away ids belong.
    const isSent = (type: DocumentType): boolean =>
      selected.includes(type) ||
      type === userPointParent ||
      (type === userActivity && selected.includes(userEvent));
    this.updated = logged.filter((type) => type.fromOperation && isSent(type));
  }

  /** With `after`, only what an interrupted sync has not sent. */
  async take(onProgress: MergeOptions["onProgress"], after?: SyncProgress): Promise<void> {
    const { run } = this;
    const { dialect, runtime, warehouse } = run;
    const sql = sqlTemplate(dialect);
    await this.requireFinishedMerge();
    const { logged, selected } = runtime.selection;
    const cutoffs = (type: DocumentType): Cutoffs =>
      cutoffsAt(runtime.config.merge, type, Date.parse(this.mergedAt));
    const events = selected.includes(userEvent)
      ? await this.store("events", selectEventCounts({ dialect, cutoffs }))
      : undefined;
    if (events) {
      const count = sql`SELECT SUM("other_events") AS "total" FROM ${events}`;
      this.eventsLeftOut = Number(
        (await queryRows(warehouse, { step: "sync_count", sql: count }))[0]?.[0] ?? 0,
      );
    }

    const types = logged.filter((type) => type.fromOperation);
    const left = types.slice(
      Math.max(
        0,
        types.findIndex(({ table }) => table === after?.table),
      ),
    );
    for (const [index, type] of left.entries()) {
      onProgress?.(`counting ${type.table}`, index, left.length);
      const table = await this.storeOperations({ dialect, cutoffs, events }, type);
      const from = type.table === after?.table ? after.slot : 0;
      for (const part of await planParts(warehouse, table, { from, size: sql`"data_size"` }))
        this.parts.push({ ...part, type, table, op: part.from < FIRST_UPDATE_SLOT ? "DELETE" : "UPDATE" });
    }
  }

  async *read(part: SnapshotPart): AsyncGenerator<LogRecord[]> {
    const { dialect, warehouse } = this.run;
    const { type, op, table } = part;
    const fields = (op === "DELETE" ? namingFields : sentFields)(type);
    const sql = sqlTemplate(dialect)`
      SELECT ${columnList(dialect, undefined, fields)} FROM ${table} WHERE ${isInPart(dialect, part)}`;
    let count = 0;
    for await (const { rows } of warehouse.query({ step: `sync_read_${type.table}`, sql })) {
      count += rows.length;
      yield rows.map((row) =>
        Object.fromEntries([
          ["op", op],
          ...fields.map((field, i) => [field.name, toValue(field, row[i] ?? null)]),
        ]),
      );
    }
    if (count !== part.rows)
      throw new Error(`a part of ${table.name} has ${part.rows} rows, and ${count} were read`);
  }

  /** Of a type that is logged only for its DELETEs, only those. */
  private async storeOperations(source: Source, type: DocumentType): Promise<TableRef> {
    const { run } = this;
    const select = this.updated.includes(type)
      ? selectOperations(source, type)
      : selectDeletes(run.dialect, type);
    const table = await this.store(type.table, select, SLOT);
    // BigQuery's log table comes with the first file.
    if (
      type === userActivity &&
      source.events &&
      (await run.warehouse.listTables("public")).includes(logTable(type).name)
    )
      await run.execute({ step: "sync_same_time", sql: addActivitiesOfTheSameTime(run.dialect, table) });
    return table;
  }

  /** Halfway through a merge, memory may have an UPDATE and lack its DELETE. */
  private async requireFinishedMerge(): Promise<void> {
    const { run } = this;
    run.checkpoints = await readCheckpoints(run.warehouse);
    this.mergedAt = run.checkpoints.get(MERGE).finished_at ?? "";
    if (!this.mergedAt) throw new Error('no merge has finished yet; run "martsync merge" first');
    await prepareRun(run, MERGE_JOB);
    await migrate(run);
    if (mergeIsUnfinished(run.checkpoints, run.runtime.selection)) {
      throw new Error('the last merge did not finish; run "martsync merge" first');
    }
  }

  private async store(name: string, select: Sql, clusterBy?: string): Promise<TableRef> {
    const { run } = this;
    const table = run.workTable(`sync_${name}`);
    await run.execute({ step: `sync_${name}`, sql: run.dialect.createWorkTable(table, select, clusterBy) });
    return table;
  }
}
