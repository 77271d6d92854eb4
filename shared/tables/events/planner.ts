import { toMicros } from "../../base/time.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { RuleCounts } from "../../lake/event-load-record.js";
import { FILTER_NAMES } from "../../model/calls/filters.js";
import { type Rule, takes } from "../../model/calls/rules.js";
import type { Run } from "../run/run.js";
import { failedFilterSql } from "./filter-sql.js";
import { type Group, planLoads, type TableLoad } from "./plan.js";
import { cutoffOf } from "./retention.js";
import { isBefore, selectTimeRanges } from "./statements.js";

export interface Plan {
  readonly loads: TableLoad[];
  /** The calls that don't belong in their rule's tables, which an earlier setting may have put there. */
  readonly removals: TableLoad[];
}

/** Asks the warehouse what each rule takes from a batch, so that no table is made for what it leaves out. */
export class Planner {
  private readonly countsByRule = new Map<string, RuleCounts>();

  constructor(
    private readonly run: Run,
    readonly rules: readonly Rule[],
  ) {}

  get counts(): RuleCounts[] {
    return [...this.countsByRule.values()];
  }

  /** `isNew` is false for a batch that has been counted before. */
  async plan(batch: TableRef, isNew: boolean): Promise<Plan> {
    const { warehouse, dialect } = this.run;
    const answers = new Map<string, Awaited<ReturnType<typeof queryRows>>>();
    const plan: Plan = { loads: [], removals: [] };
    for (const rule of this.rules) {
      const cutoff = cutoffOf(this.run, rule);
      const isExpired =
        cutoff === undefined ? undefined : isBefore(dialect, rule.partition_column, toMicros(cutoff));
      const failedFilter = failedFilterSql(dialect, rule, isExpired);
      const statement = selectTimeRanges(dialect, batch, rule.partition_column, failedFilter);
      const rows = answers.get(statement.sql) ?? (await queryRows(warehouse, statement));
      answers.set(statement.sql, rows);
      const taken: Group[] = [];
      const filtered: Group[] = [];
      const ofOtherSources: Group[] = [];
      for (const [sourceId, stem, first, last, undated, failed, calls] of rows) {
        const group = {
          sourceId: String(sourceId),
          stem: String(stem),
          first: BigInt(String(first)),
          last: BigInt(String(last)),
          undated: Number(undated) === 1,
        };
        if (!takes(rule, group.sourceId)) {
          if (this.isStrayIn(rule, group.sourceId)) ofOtherSources.push(group);
          continue;
        }
        const leftOutBy = FILTER_NAMES.find((name) => name === failed);
        if (failedFilter && isNew) this.countsOf(rule)[leftOutBy ?? "taken"] += Number(calls ?? 0);
        if (!leftOutBy) taken.push(group);
        // Retention deletes its own rows, without the log.
        else if (leftOutBy !== "retention_days") filtered.push(group);
      }
      const loadsOf = (groups: Group[]): TableLoad[] => planLoads(this.rules, rule, groups);
      plan.loads.push(...loadsOf(taken).map((load) => ({ ...load, failedFilter, cutoff })));
      plan.removals.push(
        ...loadsOf(filtered).map((load) => ({ ...load, failedFilter })),
        ...loadsOf(ofOtherSources),
      );
    }
    return plan;
  }

  /** Whether no rule puts this source into the table that `rule` names. Other tables have the source in their name. */
  private isStrayIn({ schema, table }: Rule, sourceId: string): boolean {
    const fillsIt = (other: Rule): boolean => other.schema === schema && other.table === table;
    return table !== undefined && !this.rules.some((other) => fillsIt(other) && takes(other, sourceId));
  }

  private countsOf({ id }: Rule): RuleCounts {
    const none = { rule: id, taken: 0, only: 0, except: 0, require_consent: 0, retention_days: 0 };
    const counts = this.countsByRule.get(id) ?? none;
    this.countsByRule.set(id, counts);
    return counts;
  }
}
