import type { Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import { STANDARD_STEMS } from "../../model/calls/names.js";
import { type Rule, tableNameFor } from "../../model/calls/rules.js";
import type { EventFilter, TimeRange } from "./statements.js";
import { type EventTable, eventTable, qualifiedName } from "./tables.js";

// Ranges this close would scan the same days.
const JOINING_GAP = 2n * toMicros(DAY_MS);
// Keeps a statement's filter short when a backfill's days are scattered.
const RANGES_PER_STATEMENT = 100;
// A BigQuery job may change 4,000 partitions.
const DAYS_PER_STATEMENT = 3900;

/** One day of one source's events of one type. */
export interface Group extends TimeRange {
  readonly sourceId: string;
  readonly stem: string;
}

/** What one rule adds to one table, or no longer takes for it. */
export interface TableLoad {
  readonly rule: Rule;
  readonly table: EventTable;
  readonly groups: Group[];
  /** The rule's filters in SQL, if it has any. */
  readonly failedFilter?: Sql;
  /** Of the rule's retention, in milliseconds. */
  readonly cutoff?: number;
}

function byFirst(a: TimeRange, b: TimeRange): number {
  return Number(a.first - b.first);
}

/** In the order in which they get a rule's last free tables: the standard types, then the oldest. */
export function planLoads(rules: readonly Rule[], rule: Rule, groups: readonly Group[]): TableLoad[] {
  const isCustom = ({ stem }: Group): number => Number(!STANDARD_STEMS.includes(stem));
  const ordered = groups.toSorted(
    (a, b) => isCustom(a) - isCustom(b) || byFirst(a, b) || (a.stem < b.stem ? -1 : 1),
  );
  const loads = new Map<string, TableLoad>();
  for (const group of ordered) {
    const table = eventTable(rule.schema, tableNameFor(rules, rule, group.stem), rule.partition_column);
    const load = loads.get(qualifiedName(table)) ?? { rule, table, groups: [] };
    loads.set(qualifiedName(table), load);
    load.groups.push(group);
  }
  return [...loads.values()];
}

export function filterOf({ rule, groups, failedFilter }: TableLoad): EventFilter {
  return {
    failedFilter,
    sourceIds: rule.source === undefined ? undefined : [rule.source],
    stems: rule.table === undefined ? [...new Set(groups.map(({ stem }) => stem))] : undefined,
  };
}

/** The sources are those of the groups, since a rule may have stopped taking them. */
export function removalFilterOf(removal: TableLoad): EventFilter {
  return { ...filterOf(removal), sourceIds: [...new Set(removal.groups.map(({ sourceId }) => sourceId))] };
}

/** The load's ranges, joined where they are close, in one list for each statement. */
export function rangeLists({ groups }: Pick<TableLoad, "groups">): TimeRange[][] {
  const lists: { days: Set<bigint>; ranges: { first: bigint; last: bigint; undated: boolean }[] }[] = [];
  for (const { first, last, undated } of groups.toSorted(byFirst)) {
    const day = first / toMicros(DAY_MS);
    let list = lists.at(-1);
    const open = list?.ranges.at(-1);
    const hasRoom = list !== undefined && (list.days.has(day) || list.days.size < DAYS_PER_STATEMENT);
    if (open && hasRoom && first - open.last <= JOINING_GAP) {
      if (last > open.last) open.last = last;
      open.undated ||= undated;
    } else {
      if (!list || !hasRoom || list.ranges.length === RANGES_PER_STATEMENT) {
        list = { days: new Set(), ranges: [] };
        lists.push(list);
      }
      list.ranges.push({ first, last, undated });
    }
    list?.days.add(day);
  }
  return lists.map(({ ranges }) => ranges);
}
