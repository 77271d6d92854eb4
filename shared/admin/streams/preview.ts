import { BadSettings } from "../../base/errors.js";
import { append } from "../../base/lists.js";
import type { Column } from "../../connectors/warehouse/dialect.js";
import { namesType } from "../../model/calls/filters.js";
import { STANDARD_TYPES, tableStem } from "../../model/calls/names.js";
import { alsoStoredBy } from "../../model/calls/overlap.js";
import type { PartitionColumn } from "../../model/calls/record.js";
import { type Rule, ruleSettings, rulesOf, tableNameFor, takes } from "../../model/calls/rules.js";
import { lastRuleMistake } from "../../model/calls/settings.js";
import { allowsType, sourcesOrDev } from "../../model/calls/sources.js";
import type { Streams } from "../../model/calls/streams.js";
import type { Runtime } from "../../runtime/runtime.js";
import { EVENT_COLUMNS } from "../../tables/events/tables.js";
import { parseEntry, UnknownEntry, withChanges } from "./edit.js";
import { requirePlace } from "./rule-place.js";
import type { NewRule } from "./rules.js";

export interface RulePreview {
  /** Each appears with its first event. */
  readonly tables: { readonly table: string; readonly types: string[] }[];
  /** Whether callers can send further types, which get tables of their own unless the rule names one. */
  readonly other_types: boolean;
  readonly partition_column: PartitionColumn;
  readonly columns: readonly Column[];
  /** The other rules that may still store the calls that this one's filters and consent leave out. */
  readonly left_out_stored_by: string[];
}

/** The types that can reach the rule, and whether those are all. */
function typesOf(streams: Streams, rule: Rule): { types: string[]; areAll: boolean } {
  const sources = sourcesOrDev(streams).filter(({ id }) => takes(rule, id));
  const { only, except } = rule;
  const named = only?.types ?? [
    ...STANDARD_TYPES,
    ...sources.flatMap(({ allowed_types = [] }) => allowed_types),
  ];
  const excluded = except?.events || except?.where ? [] : (except?.types ?? []);
  const types = [...new Set(named.map((type) => type.toLowerCase()))].filter(
    (type) => sources.some((source) => allowsType(source, type)) && !namesType(excluded, type),
  );
  return { types, areAll: only?.types !== undefined || sources.every(({ allowed_types }) => allowed_types) };
}

/** With the id of a rule that exists, `given` is laid over that rule. Refuses what adding or changing would. */
export async function previewRule(runtime: Runtime, streams: Streams, given: NewRule): Promise<RulePreview> {
  const existing = streams.rules.find(({ id }) => id === given.id);
  const isOnlyId = Object.keys(withChanges({}, given)).join() === "id";
  if (isOnlyId && !existing)
    throw new UnknownEntry(`there is no rule ${given.id}; "martsync rules list" shows them`);
  const settings = parseEntry("rule", ruleSettings, withChanges(existing ?? { id: "new" }, given));
  const others = streams.rules.filter((rule) => rule !== existing);
  const after = { ...streams, rules: [...others, settings] };
  const mistake = lastRuleMistake(after);
  if (mistake)
    throw new BadSettings(`the rule could not hold: ${mistake.reason}`, { [mistake.field]: mistake.reason });
  await requirePlace(runtime, settings, existing);

  const rules = rulesOf(after);
  const rule = rules[others.length] as Rule;
  const { types, areAll } = typesOf(streams, rule);
  const byTable = new Map<string, string[]>();
  for (const type of types) {
    const table = `${rule.schema}.${tableNameFor(rules, rule, tableStem(type))}`;
    append(byTable, table, type);
  }
  return {
    tables: [...byTable].map(([table, types]) => ({ table, types })),
    other_types: !areAll,
    partition_column: rule.partition_column,
    columns: EVENT_COLUMNS,
    left_out_stored_by: alsoStoredBy(rules, rule),
  };
}
