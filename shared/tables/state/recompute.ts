import pLimit from "p-limit";
import type { Statement } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { LINKS } from "../families/links.js";
import { updateLinks } from "../families/update-links.js";
import { MERGE, memoryCheckpoint, tableCheckpoint } from "../memory/checkpoints.js";
import { cutoffsAt } from "../memory/cutoffs.js";
import { type DayRange, rangesOf } from "../memory/days.js";
import { inputsOf, isKeptByDay } from "../memory/tables.js";
import { type Pending, settledBatch, stateOf, type Watermarks } from "../memory/watermarks.js";
import type { Change } from "../run/checkpoints.js";
import { inParts } from "../run/in-parts.js";
import type { Run } from "../run/run.js";
import { byActivityKey, type FamilyChanges, findKeys, followFamilies, selectDays } from "./activities.js";
import { byUserPoint, EVERY_ROW, inPart, REASONS, type Scope, selectAffectedTables } from "./scope.js";
import { fillState, mergeState, removeUnmatchableRows } from "./statements.js";

const LARGE_ROWS = 20_000;

/** What a merge has applied to a state table. */
export interface Applied {
  readonly type: DocumentType;
  /** Absent when every row had to be recomputed. */
  readonly pending: Pending | undefined;
  /** False if nothing of that concerned the table. */
  readonly recomputed: boolean;
  /** Whether an expiry or the retention has passed over any of its records. */
  readonly aged: boolean;
  /** For a type that is kept by day, where the pending records lie. */
  readonly days?: readonly DayRange[];
}

/** What is kept up along with state. */
export interface Follower {
  /** Called before every row of a table is recomputed. */
  beforeRebuild(type: DocumentType): Promise<void>;
  /** Called once a table is up to date, and before its watermark rises. */
  follow(applied: Applied, now: number): Promise<void>;
}

/** Brings state tables up to date with memory and one clock. */
export class Recomputation {
  /** To save afterwards. It says how far this has got. */
  readonly done: Change[] = [];
  private days: readonly DayRange[] | undefined;
  /** Each is a table and one of `REASONS`. */
  private readonly affected = new Set<string>();
  private linksChanged: number;
  private families: FamilyChanges | undefined;
  /** Activities and events share one search for their keys. */
  private byKey: Promise<(type: DocumentType) => Scope | undefined> | undefined;

  constructor(
    private readonly run: Run,
    private readonly watermarks: Watermarks,
    private readonly now: number,
    private readonly follower: Follower,
  ) {
    this.linksChanged = run.checkpoints.get(MERGE).links_changed;
  }

  async update(types: readonly DocumentType[]): Promise<void> {
    const { run, watermarks, now } = this;
    // Without the links, a DELETE that is already remembered would not reach the rows it should.
    if (!(await run.attempt(userPointParent.table, () => this.updateLinks()))) return;
    const settled = Math.min(
      ...types.filter(isKeptByDay).map(({ table }) => settledBatch(run.checkpoints, table) ?? -1),
    );
    this.families = this.linksChanged > settled ? { settled } : undefined;
    const due = await this.dueAmong(types);
    const settle = async (type: DocumentType): Promise<void> => {
      this.done.push(watermarks.settled(stateOf(type), now));
      const pending = watermarks.pending(stateOf(type), now);
      const days = pending && isKeptByDay(type) ? this.days : undefined;
      const aged = ["expiry", "retention"].some((reason) => this.affected.has(`${type.table} ${reason}`));
      await this.follower.follow({ type, pending, recomputed: due.includes(type), aged, days }, now);
    };
    if (due.length > 0) await run.save(...due.map((type) => watermarks.trying(stateOf(type), now)));
    for (const type of types) if (!due.includes(type)) await settle(type);
    const attempt = (type: DocumentType): Promise<boolean> =>
      run.attempt(type.table, () => this.updateTable(type, due));
    const inTurn = pLimit(1);
    const beside = new Map(
      due.filter((type) => this.goesBeside(type)).map((type) => [type, inTurn(attempt, type)]),
    );
    const ended = Promise.allSettled(beside.values());
    try {
      for (const [index, type] of [...due.filter((type) => !beside.has(type)), ...beside.keys()].entries()) {
        if (!run.mayContinue()) break;
        run.options.onProgress?.(`merging ${type.table}`, index, due.length);
        if (await (beside.get(type) ?? attempt(type))) await settle(type);
      }
    } finally {
      await ended;
    }
    await run.dropWorkTables();
  }

  /** A few changes to a large table keep one core busy, so such tables are merged while the others are. */
  private goesBeside(type: DocumentType): boolean {
    const { run, watermarks } = this;
    const isPlain =
      !isKeptByDay(type) &&
      !watermarks.empty.has(type) &&
      watermarks.pending(stateOf(type), this.now) !== undefined;
    return (
      run.warehouse.runsBeside === true &&
      run.options.deadline === undefined &&
      isPlain &&
      run.checkpoints.get(memoryCheckpoint(type.table)).counted >= LARGE_ROWS
    );
  }

  private async updateLinks(): Promise<void> {
    const { run, watermarks } = this;
    const behind = watermarks.isBehind(LINKS.name, [userPoint, userPointParent]);
    if (
      behind &&
      (await updateLinks(run, settledBatch(run.checkpoints, LINKS.name), () => watermarks.openBatch()))
    ) {
      this.linksChanged = watermarks.batch;
      this.done.push(MERGE.update({ links_changed: watermarks.batch }));
    }
    this.done.push(tableCheckpoint(LINKS.name).update({ batch: watermarks.batch }));
  }

  private pendingOf(types: readonly DocumentType[]): [DocumentType, Pending][] {
    return types.flatMap((type): [DocumentType, Pending][] => {
      const pending = this.watermarks.pending(stateOf(type), this.now);
      return pending ? [[type, pending]] : [];
    });
  }

  private async dueAmong(types: readonly DocumentType[]): Promise<DocumentType[]> {
    const { run, watermarks } = this;
    // A table that was made for a new warehouse has nothing to show until memory has.
    const isNew = watermarks.batch === 0 && run.checkpoints.get(MERGE).links_changed < 0;
    const behind = types.filter(
      (type) => !(isNew && watermarks.empty.has(type)) && watermarks.isBehind(type.table, inputsOf(type)),
    );
    const unsure = this.pendingOf(types).map(([type, pending]) => ({
      type,
      pending,
      follows:
        !behind.includes(type) &&
        (isKeptByDay(type) ? this.families !== undefined : this.linksChanged > pending.settled),
    }));
    const look = selectAffectedTables(run.dialect, unsure);
    for (const [table, reason] of look ? await queryRows(run.warehouse, look) : [])
      this.affected.add(`${table} ${reason}`);
    const isAffected = ({ table }: DocumentType): boolean =>
      REASONS.some((reason) => this.affected.has(`${table} ${reason}`));
    return types.filter((type) => behind.includes(type) || isAffected(type));
  }

  private async updateTable(type: DocumentType, due: readonly DocumentType[]): Promise<void> {
    const { run, watermarks } = this;
    const { dialect, runtime } = run;
    const options = { cutoffs: cutoffsAt(runtime.config.merge, type, this.now), prefixes: runtime.prefixes };
    const change = async (statement: Statement): Promise<void> => {
      const rows = await run.execute({ ...statement, beside: this.goesBeside(type) }, type.table);
      run.line(type.table).rows_changed += rows;
    };
    const pending = watermarks.pending(stateOf(type), this.now);
    const isEmpty = watermarks.empty.has(type);
    // Parts go by user point, and what is pending for activities goes by key.
    const recompute = (whole: Statement): Promise<void> =>
      inParts(dialect, (part) => {
        const scope = part && inPart(dialect, type, isKeptByDay(type) || isEmpty ? undefined : pending, part);
        return change(scope ? mergeState(dialect, type, scope, options) : whole);
      });
    if (isEmpty) return recompute(fillState(dialect, type, options));
    if (!pending) {
      await this.follower.beforeRebuild(type);
      await run.execute(removeUnmatchableRows(dialect, type), type.table);
      return recompute(mergeState(dialect, type, EVERY_ROW, options));
    }
    if (!isKeptByDay(type))
      return recompute(mergeState(dialect, type, byUserPoint(dialect, type, pending), options));
    this.byKey ??= this.findKeys(due.filter(isKeptByDay));
    const scope = (await this.byKey)(type);
    // Keys first: moving a row in place could otherwise put it beside another version of itself.
    if (scope) await recompute(mergeState(dialect, type, scope, options));
    if (this.families) await change(followFamilies(dialect, type, this.families));
  }

  private async findKeys(types: readonly DocumentType[]): Promise<(type: DocumentType) => Scope | undefined> {
    const { run } = this;
    const keys = run.workTable("activity_keys");
    const tables = this.pendingOf(types).map(
      ([type, pending]) =>
        [
          type,
          this.affected.has(`${type.table} expiry`) ? pending : { ...pending, clock: undefined },
        ] as const,
    );
    await run.execute(findKeys(run.dialect, tables, this.families, keys), types[0]?.table);
    const days = rangesOf(
      (await queryRows(run.warehouse, selectDays(run.dialect, keys))).map(([day]) => BigInt(String(day))),
    );
    this.days = days;
    return (type) => (days.length > 0 ? byActivityKey(run.dialect, type, keys, days) : undefined);
  }
}
