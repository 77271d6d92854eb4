import type { Sql } from "../../base/sql.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { trackingEvent } from "../../model/calls/record.js";
import { noteSources } from "../feeds/source-hours.js";
import type { LoadedSlice } from "../run/job.js";
import type { Run } from "../run/run.js";
import { Catalog, type Refusal } from "./catalog.js";
import { filterOf, rangeLists, removalFilterOf, type TableLoad } from "./plan.js";
import type { Planner } from "./planner.js";
import { deadLetterRefused, type RefusedLoad } from "./refused-events.js";
import { keepLeftOutCalls } from "./retention.js";
import { gatherEvents, insertEvents, probeTable, removeEvents } from "./statements.js";
import { qualifiedName } from "./tables.js";

/** Puts slices of the log into the event tables, each table on its own. */
export class TableFiller {
  private catalog: Catalog | undefined;
  /** A table that has failed isn't tried again in this run. */
  private readonly failed = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly planner: Planner,
  ) {}

  /** Returns the loads that are left undone, by a failure or the deadline. `wanted` picks among a backlog's. */
  fill({ files, fresh }: LoadedSlice, wanted?: (load: TableLoad) => boolean): Promise<TableLoad[]> {
    return this.fillFrom(this.run.selectLog(trackingEvent, files), fresh, wanted);
  }

  /** The same for any query on log records. The calls of `fresh` that get no table become dead letters. */
  async fillFrom(
    log: Sql,
    fresh: LoadedSlice["fresh"],
    wanted?: (load: TableLoad) => boolean,
  ): Promise<TableLoad[]> {
    const { run } = this;
    const refusals: RefusedLoad[] = [];
    const undone: TableLoad[] = [];
    await run.withWorkTable("batch", async (batch) => {
      await run.execute(gatherEvents(run.dialect, log, batch), trackingEvent.table);
      await keepLeftOutCalls(run, this.planner.rules, batch);
      if (!wanted && fresh.length > 0) await noteSources(run, batch, fresh);
      const plan = await this.planner.plan(batch, !wanted);
      // First, so that a copy which the rule does take can have the place of a row that goes.
      if (run.options.full)
        for (const removal of plan.removals) await this.attempt(removal, () => this.remove(removal, batch));
      const loads = plan.loads.filter((load) => wanted?.(load) ?? true);
      let tried = false;
      for (const [index, load] of loads.entries()) {
        // The slice has been read, so one table gets it whatever the time.
        if (tried && run.isLate()) {
          undone.push(load);
          continue;
        }
        run.options.onProgress?.(`loading ${qualifiedName(load.table)}`, index, loads.length);
        if (await this.attempt(load, () => this.insert(load, batch, refusals))) tried = true;
        else undone.push(load);
      }
    });
    const refused = await deadLetterRefused(run.runtime, fresh, refusals);
    if (refused > 0) run.report.events_turned_away = (run.report.events_turned_away ?? 0) + refused;
    return undone;
  }

  /** Whether it is worth reading the log for this table. */
  probe(load: TableLoad): Promise<boolean> {
    const { run } = this;
    return this.attempt(load, async () => {
      if (!(await this.admit(load))) await run.execute(probeTable(run.dialect, load.table));
    });
  }

  private async attempt({ table }: TableLoad, work: () => Promise<void>): Promise<boolean> {
    const name = qualifiedName(table);
    if (!this.failed.has(name) && !(await this.run.attempt(name, work))) this.failed.add(name);
    return !this.failed.has(name);
  }

  private async admit({ rule, table }: TableLoad): Promise<Refusal | undefined> {
    this.catalog ??= await Catalog.read(this.run);
    return this.catalog.admit(rule, table);
  }

  private async remove(removal: TableLoad, batch: TableRef): Promise<void> {
    const { run } = this;
    this.catalog ??= await Catalog.read(run);
    if (!this.catalog.has(removal.table)) return;
    const name = qualifiedName(removal.table);
    const [filter, line] = [removalFilterOf(removal), run.line(name)];
    for (const ranges of rangeLists(removal))
      line.rows_changed += await run.execute(
        removeEvents(run.dialect, batch, removal.table, { filter, ranges }),
        name,
      );
  }

  private async insert(load: TableLoad, batch: TableRef, refusals: RefusedLoad[]): Promise<void> {
    const { run } = this;
    const refusal = await this.admit(load);
    if (refusal) {
      refusals.push({ load, refusal });
      return;
    }
    const name = qualifiedName(load.table);
    const [filter, line] = [filterOf(load), run.line(name)];
    for (const ranges of rangeLists(load))
      line.rows_changed += await run.execute(
        insertEvents(run.dialect, batch, load.table, { filter, ranges }),
        name,
      );
  }
}
