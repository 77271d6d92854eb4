// A history table follows its state table: the same families are recomputed, before the watermark rises.
// One that misses a turn has every row recomputed.
import { DAY_MS, toMicros } from "../../base/time.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import type { Statement } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Families } from "../families/scope.js";
import { NEW_TABLE, tableCheckpoint } from "../memory/checkpoints.js";
import { cutoffsAt, retentionDays } from "../memory/cutoffs.js";
import { retentionOf } from "../memory/retention.js";
import { inputsOf } from "../memory/tables.js";
import { settledBatch, unsettle, type Watermarks } from "../memory/watermarks.js";
import type { Change, Checkpoints } from "../run/checkpoints.js";
import { ownedNames, type PublicNames } from "../run/public-names.js";
import type { Run } from "../run/run.js";
import type { HistoryOptions } from "./lives.js";
import { dropOldHistory, mendHistory, syncHistory } from "./statements.js";
import { historyTable, historyTypes, POSSIBLE_HISTORY, versionsTable } from "./tables.js";
import { Versions } from "./versions.js";

/** What a history table was made with. Absent unless it is as recent as its state table. */
export function settledHistory(
  checkpoints: Checkpoints,
  type: DocumentType,
): { retention_days?: number } | undefined {
  const history = checkpoints.get(tableCheckpoint(historyTable(type).name));
  return (history.batch ?? NEW_TABLE) !== NEW_TABLE && history.batch === settledBatch(checkpoints, type.table)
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

  /** The tables in which it keeps a type's records. */
  recordsOf(type: DocumentType): TableRef[] {
    return this.types.includes(type) ? [versionsTable(type)] : [];
  }

  /**
   * Call it once the type's state is up to date. `change` has the families with news, if there are any.
   * With `whole`, or after a turn that it missed, every row is recomputed.
   */
  async follow(type: DocumentType, now: number, change: Families | "whole" | undefined): Promise<void> {
    const { run } = this;
    if (!this.types.includes(type)) return;
    const { name } = historyTable(type);
    const retention_days = retentionDays(run.runtime.config.merge, type);
    const settled = settledHistory(run.checkpoints, type);
    const due = settled && settled.retention_days === retention_days ? change : "whole";
    const succeeded =
      inputsOf(type).every((input) => this.versions.isWhole(input)) &&
      (await run.attempt(name, () => this.update(type, now, due)));
    this.done.push(
      tableCheckpoint(name).update({ batch: succeeded ? this.watermarks.batch : undefined, retention_days }),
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

  private async update(
    type: DocumentType,
    now: number,
    change: Families | "whole" | undefined,
  ): Promise<void> {
    const { run } = this;
    const { dialect } = run;
    const table = historyTable(type);
    const options = this.optionsAt(type, now);
    const statements: Statement[] = [];
    if (change) {
      const isNew = !this.names.exists(table.name) || settledBatch(run.checkpoints, table.name) === NEW_TABLE;
      // Should this run die, the next must not trust a table that has moved on without its watermark.
      if (change === "whole")
        await run.save(tableCheckpoint(table.name).update({ batch: isNew ? NEW_TABLE : undefined }));
      const isEmpty = await this.names.createTable(table);
      if (change === "whole" && !isNew) statements.push(mendHistory(dialect, type));
      const families = change === "whole" ? undefined : change;
      statements.push(
        ...syncHistory(
          dialect,
          type,
          { families, lives: run.workTable(`lives_${type.table}`), isEmpty },
          options,
        ),
      );
    }
    if (options.retention) {
      // Which versions are needed follows from the table's rows, so none goes while a setting may be corrected.
      const inGrace = retentionOf(run.checkpoints, type).until !== undefined;
      statements.push(...dropOldHistory(dialect, type, options.retention).slice(0, inGrace ? 1 : undefined));
    }
    for (const statement of statements) await run.execute(statement, type.table);
  }
}
