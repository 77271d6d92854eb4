// A history table follows its state table: the same families are recomputed, before the watermark rises.
// One that misses a turn has every row recomputed.
import { DAY_MS, toMicros } from "../../base/time.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { tableCheckpoint } from "../memory/checkpoints.js";
import { cutoffsAt, retentionDays } from "../memory/cutoffs.js";
import { inputsOf } from "../memory/tables.js";
import { type Pending, settledBatch, unsettle, type Watermarks } from "../memory/watermarks.js";
import type { Change, Checkpoints } from "../run/checkpoints.js";
import { ownedNames, type PublicNames } from "../run/public-names.js";
import type { Run } from "../run/run.js";
import type { Applied } from "../state/recompute.js";
import type { HistoryOptions } from "./periods.js";
import { dropOldHistory, fillHistory, mendHistory, mergeHistory, selectExpired } from "./statements.js";
import { historyTable, historyTypes, POSSIBLE_HISTORY } from "./tables.js";
import { Versions } from "./versions.js";

/** What a history table was made with. Absent unless it is as recent as its state table. */
export function settledHistory(
  checkpoints: Checkpoints,
  type: DocumentType,
): { retention_days?: number } | undefined {
  const history = checkpoints.get(tableCheckpoint(historyTable(type).name));
  return history.batch !== undefined && history.batch === settledBatch(checkpoints, type.table)
    ? history
    : undefined;
}

/** Whether the last merge left a history table that it should have brought up to date. */
export function historyIsBehind({ checkpoints, runtime }: Run): boolean {
  return historyTypes(runtime).some(
    (type) => ownedNames(checkpoints).includes(historyTable(type).name) && !settledHistory(checkpoints, type),
  );
}

/** One merge's work on the history tables. */
export class History {
  /** To save together with the state tables' watermarks. */
  readonly done: Change[] = [];
  /** Those whose table is ours to keep. */
  readonly types: readonly DocumentType[];
  readonly versions: Versions;

  constructor(
    private readonly run: Run,
    private readonly watermarks: Watermarks,
    private readonly names: PublicNames,
  ) {
    this.types = historyTypes(run.runtime).filter((type) => names.mayUse(historyTable(type).name));
    this.versions = new Versions(run, watermarks, this.types);
  }

  /** To save before the merge changes anything: the tables that are dropped, or no longer kept up. */
  lapses(): Change[] {
    const lapsed = POSSIBLE_HISTORY.filter((type) => settledHistory(this.run.checkpoints, type)).filter(
      (type) => !this.types.includes(type) || !this.names.exists(historyTable(type).name),
    );
    return unsettle(lapsed.map((type) => historyTable(type).name));
  }

  async follow(applied: Applied, now: number): Promise<void> {
    const { run } = this;
    const { type } = applied;
    if (!this.types.includes(type)) return;
    const retention_days = retentionDays(run.runtime.config.merge, type);
    const settled = settledHistory(run.checkpoints, type);
    const pending = settled && settled.retention_days === retention_days ? applied.pending : undefined;
    const succeeded =
      inputsOf(type).every((input) => this.versions.isWhole(input)) &&
      (await run.attempt(historyTable(type).name, () => this.update({ ...applied, pending }, now)));
    const { name } = historyTable(type);
    this.done.push(
      ...(succeeded
        ? [this.watermarks.settled({ name, type }, now), tableCheckpoint(name).update({ retention_days })]
        : unsettle([name])),
    );
  }

  private optionsAt(type: DocumentType, now: number): HistoryOptions {
    const { config, prefixes, wallClock } = this.run.runtime;
    const days = retentionDays(config.merge, type);
    const options = { cutoffs: cutoffsAt(config.merge, type, now), prefixes };
    if (days === undefined) return options;
    // By the real time too, so that a mistyped --now destroys nothing.
    const horizon = toMicros(Math.min(now, wallClock()) - days * DAY_MS);
    return { ...options, retention: { length: toMicros(days * DAY_MS), horizon } };
  }

  /** A version that memory has dropped may expire too, and state would not notice. */
  private async isUntouched(type: DocumentType, { clock, retained }: Pending): Promise<boolean> {
    const { dialect, warehouse } = this.run;
    if (retained) return false;
    return !clock || (await queryRows(warehouse, selectExpired(dialect, type, clock))).length === 0;
  }

  private async update({ type, pending, recomputed }: Applied, now: number): Promise<void> {
    const { run } = this;
    const { dialect } = run;
    if (pending && !recomputed && (await this.isUntouched(type, pending))) return;
    // Should this run die, the next must not trust a table that has moved on without its watermark.
    if (!pending || !recomputed) await run.save(...unsettle([historyTable(type).name]));
    const options = this.optionsAt(type, now);
    const statements = (await this.names.createTable(historyTable(type)))
      ? [fillHistory(dialect, type, options)]
      : [...(pending ? [] : [mendHistory(dialect, type)]), mergeHistory(dialect, type, pending, options)];
    if (options.retention) statements.push(...dropOldHistory(dialect, type, options.retention));
    for (const statement of statements) await run.execute(statement, type.table);
  }
}
