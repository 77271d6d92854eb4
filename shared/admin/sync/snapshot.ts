import { fragment, joined, type Sql } from "../../base/sql.js";
import { parseIsoTime } from "../../base/time.js";
import { logTable, type TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { type Cell, queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Field, FieldValue, LogRecord } from "../../model/documents/fields.js";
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
import { selectCarriers, selectDocuments, selectEventCounts, sentFields } from "./current-documents.js";

export interface SnapshotPart {
  readonly type: DocumentType;
  readonly table: TableRef;
  readonly count: number;
}

function toValue({ type }: Field, cell: Cell): FieldValue {
  if (cell === null || typeof cell === "boolean") return cell;
  if (type === "timestamp") return parseIsoTime(String(cell)) as bigint;
  return type === "long" ? BigInt(String(cell)) : String(cell);
}

/** The documents that the last merge left in state, set aside in work tables. It needs the merge's lease. */
export class Snapshot {
  readonly parts: SnapshotPart[] = [];
  mergedAt = "";
  /** Current events that no activity carries. */
  eventsLeftOut = 0;

  constructor(private readonly run: Run) {}

  async take(onProgress: MergeOptions["onProgress"]): Promise<void> {
    const { dialect, runtime } = this.run;
    await this.requireFinishedMerge();
    const { selected } = runtime.selection;
    const withEvents = selected.includes(userEvent);
    // Links always go, so that the other side knows where later operations on merged-away ids belong.
    const scopes = runtime.selection.logged.filter(
      (type) => selected.includes(type) || type === userPointParent || (type === userActivity && withEvents),
    );
    const cutoffs = (type: DocumentType): Cutoffs =>
      cutoffsAt(runtime.config.merge, type, Date.parse(this.mergedAt));
    const source = { dialect, cutoffs };
    const events = withEvents ? await this.store("events", selectEventCounts(source)) : undefined;
    if (events)
      this.eventsLeftOut = await this.total(fragment`SUM(${dialect.identifier("other_events")})`, events);

    const logged = (await this.run.warehouse.listTables("public")).includes(logTable(userActivity).name);
    const sent = scopes.filter((type) => type.fromOperation);
    for (const [index, type] of sent.entries()) {
      onProgress?.(`counting ${type.table}`, index, sent.length);
      const select =
        type === userActivity && events
          ? selectCarriers(source, { events, selected: selected.includes(type), logged })
          : selectDocuments(source, type);
      const table = await this.store(type.table, select);
      this.parts.push({ type, table, count: await this.total(fragment`COUNT(*)`, table) });
    }
  }

  async *read({ type, table }: SnapshotPart): AsyncGenerator<LogRecord[]> {
    const { dialect, warehouse } = this.run;
    const fields = sentFields(type);
    const names = joined(
      fields.map(({ name }) => dialect.identifier(name)),
      ", ",
    );
    const sql = sqlTemplate(dialect)`SELECT ${names} FROM ${table}`;
    for await (const { rows } of warehouse.query({ step: `sync_read_${type.table}`, sql })) {
      yield rows.map((row) =>
        Object.fromEntries(fields.map((field, i) => [field.name, toValue(field, row[i] ?? null)])),
      );
    }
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

  private async store(name: string, select: Sql): Promise<TableRef> {
    const table = this.run.workTable(`sync_${name}`);
    await this.run.execute({ step: `sync_${name}`, sql: this.run.dialect.createWorkTable(table, select) });
    return table;
  }

  private async total(aggregate: Sql, table: TableRef): Promise<number> {
    const sql = sqlTemplate(this.run.dialect)`SELECT ${aggregate} AS "total" FROM ${table}`;
    return Number((await queryRows(this.run.warehouse, { step: "sync_count", sql }))[0]?.[0] ?? 0);
  }
}
