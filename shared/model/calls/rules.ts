import * as z from "zod";
import { DAY_MS, toMicros } from "../../base/time.js";
import { callFilter, consentCategories, type FilterName, failedFilter } from "./filters.js";
import { STANDARD_STEMS, sourcePrefix, tableName, withHash } from "./names.js";
import { type EventRecord, PARTITION_COLUMNS } from "./record.js";

const DAYS = "must be a whole number of days, from 1 to 36,500";
const sqlName = z.string().regex(/^\w{1,255}$/, "may hold only letters, digits and _, and 255 at most");

export const ruleSettings = z.strictObject({
  /** What commands and reports call it. */
  id: z
    .string()
    .regex(/^\w[\w-]{0,62}$/, "may hold only letters, digits, _ and -, and 63 at most")
    .optional(),
  /** A source's id. Without one the rule takes every source, and its tables have no prefix. */
  source: z.string().min(1).max(200).optional(),
  schema: sqlName.default("signalsmith_events"),
  table: sqlName.optional(),
  partition_column: z.enum(PARTITION_COLUMNS).default("timestamp"),
  max_tables: z.int().positive().default(200),
  only: callFilter.optional(),
  except: callFilter.optional(),
  require_consent: consentCategories.optional(),
  retention_days: z.int(DAYS).positive(DAYS).max(36_500, DAYS).optional(),
});

export type RuleSettings = z.infer<typeof ruleSettings>;

export interface Rule extends RuleSettings {
  readonly id: string;
  /** Empty for a rule that takes every source. */
  readonly prefix: string;
  /** Identifies the rule within its schema, whatever the order of the rules. */
  readonly key: string;
}

/** A configured rule without an id goes by its place in the list. */
export function ruleId({ id }: RuleSettings, index: number): string {
  return id ?? `config-${index}`;
}

/** Applies while the configuration has no `rules` key. It has the id that the first configured rule would. */
export const DEFAULT_RULE = { ...ruleSettings.parse({}, { jitless: true }), id: "config-0" };

interface NamedSource {
  readonly id: string;
  readonly name: string;
  readonly table_prefix?: string;
}

export function prefixOf({ name, table_prefix }: NamedSource): string {
  return table_prefix ?? sourcePrefix(name);
}

export function ruleKey({ source, table }: RuleSettings): string {
  return JSON.stringify({ source, table });
}

export function isKeyOfNamedTable(key: string): boolean {
  return "table" in JSON.parse(key);
}

export function rulesOf({
  rules = [DEFAULT_RULE],
  sources,
}: {
  readonly rules?: readonly RuleSettings[];
  readonly sources: readonly NamedSource[];
}): Rule[] {
  return rules.map((rule, index) => {
    const source = sources.find(({ id }) => id === rule.source);
    return { ...rule, id: ruleId(rule, index), prefix: source ? prefixOf(source) : "", key: ruleKey(rule) };
  });
}

export function takes(rule: RuleSettings, sourceId: string): boolean {
  return rule.source === undefined || rule.source === sourceId;
}

/** In milliseconds. It goes by the earlier of the two times, so that a mistyped `--now` destroys nothing. */
export function retentionCutoff(
  { retention_days }: RuleSettings,
  clock: number,
  realTime: number,
): number | undefined {
  return retention_days === undefined ? undefined : Math.min(clock, realTime) - retention_days * DAY_MS;
}

/** The setting by which a rule leaves out a call of its source. */
export function whyLeftOut(
  rule: RuleSettings,
  record: EventRecord,
  cutoff: number | undefined,
): FilterName | undefined {
  const { partition_column: column } = rule;
  const time = record[column === "timestamp" ? "ts" : column] ?? record.received_at;
  return (
    failedFilter(rule, record) ??
    (cutoff !== undefined && time < toMicros(cutoff) ? "retention_days" : undefined)
  );
}

function same(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Whether another rule owns this table name. Names come from callers' types, which mustn't reach such a table. */
function isReserved(name: string, rule: Rule, other: Rule): boolean {
  if (other.schema !== rule.schema) return false;
  if (other.table !== undefined) return same(other.table, name);
  return (
    other.partition_column !== rule.partition_column &&
    other.prefix.length > rule.prefix.length &&
    name.startsWith(`${other.prefix}_`)
  );
}

/** The name of the table in which `rule`, one of `rules`, puts the events of a type. */
export function tableNameFor(rules: readonly Rule[], rule: Rule, stem: string): string {
  if (rule.table !== undefined) return rule.table;
  const name = tableName(rule.prefix, stem);
  return rules.some((other) => isReserved(name, rule, other)) ? withHash(name, rule.key + name) : name;
}

function standardTables(rule: Rule): string[] {
  return rule.table === undefined ? STANDARD_STEMS.map((stem) => tableName(rule.prefix, stem)) : [rule.table];
}

/** Why two rules can't both hold, if they can't. */
export function clashBetween(a: Rule, b: Rule): string | undefined {
  if (!same(a.schema, b.schema)) return undefined;
  if (a.schema !== b.schema) return "their schemas differ only in letter case; spell them alike";
  const shared = standardTables(a).find((name) => standardTables(b).some((other) => same(name, other)));
  if (shared === undefined) return undefined;
  const both = `both write to ${a.schema}.${shared}`;
  if (a.table === undefined || a.table !== b.table)
    return `${both}; change a schema, table or source name, or set a table_prefix`;
  if (a.partition_column !== b.partition_column) return `${both}, with different partition columns`;
  // Several sources may fill one table on purpose.
  const apart = a.source !== undefined && b.source !== undefined && a.source !== b.source;
  return apart ? undefined : `${both}, and take the same events; remove one`;
}
