// A forwarding rule as its form holds it, and back.
import type { Condition, Filter, RuleSettings } from "../../contract/streams.js";
import { itemsOf, listText, namesFrom, scalarFrom, scalarText, textFrom } from "./typed-values.js";

export const OPERATORS = {
  eq: "is",
  ne: "is not",
  in: "is one of",
  gt: "is greater than",
  lt: "is less than",
  exists: "exists",
  missing: "is missing",
};

export interface TypedCondition {
  path: string;
  op: keyof typeof OPERATORS;
  value: string;
}

export interface TypedFilter {
  types: string;
  events: string;
  where: TypedCondition[];
}

export interface RuleValues
  extends Record<"id" | "source" | "schema" | "table" | "require_consent" | "retention_days", string> {
  partition_column: NonNullable<RuleSettings["partition_column"]>;
  only: TypedFilter;
  except: TypedFilter;
}

function typedCondition(condition: Condition): TypedCondition {
  const { path, op, value } = condition;
  if (op === "exists") return { path, op: value === false ? "missing" : op, value: "" };
  return { path, op, value: op === "in" ? listText(value) : scalarText(value) };
}

function typedFilter({ types, events, where = [] }: Filter = {}): TypedFilter {
  return { types: listText(types), events: listText(events), where: where.map(typedCondition) };
}

export function valuesOf(rule: RuleSettings = {}): RuleValues {
  const { id = "", source = "", schema = "", table = "", partition_column = "timestamp" } = rule;
  return {
    ...{ id, source, schema, table, partition_column },
    only: typedFilter(rule.only),
    except: typedFilter(rule.except),
    require_consent: listText(rule.require_consent),
    retention_days: String(rule.retention_days ?? ""),
  };
}

function conditionFrom({ path: typedPath, op, value }: TypedCondition): object {
  const path = typedPath.trim();
  if (op === "exists") return { path, op };
  if (op === "missing") return { path, op: "exists", value: false };
  if (value.trim() === "") return { path, op };
  // A call's own fields, such as user_id, are always text.
  const read = path.includes(".") || op === "gt" || op === "lt" ? scalarFrom : textFrom;
  return { path, op, value: op === "in" ? itemsOf(value).map(read) : read(value) };
}

function filterFrom({ types, events, where }: TypedFilter): object | undefined {
  const filter = {
    types: namesFrom(types),
    events: namesFrom(events),
    where: where.length > 0 ? where.map(conditionFrom) : undefined,
  };
  return Object.values(filter).some(Boolean) ? filter : undefined;
}

/** What isn't valid is sent as it was typed, for the server to say what is wrong with it. */
export function settingsFrom(values: RuleValues): object {
  const given = (text: string): string | undefined => text.trim() || undefined;
  return {
    id: given(values.id),
    source: given(values.source),
    schema: given(values.schema),
    table: given(values.table),
    partition_column: values.partition_column,
    only: filterFrom(values.only),
    except: filterFrom(values.except),
    require_consent: namesFrom(values.require_consent),
    retention_days: given(values.retention_days) && scalarFrom(values.retention_days),
  };
}

export const RULE_LABELS = {
  source: "Source",
  schema: "Schema name",
  table: "Custom table name",
  partition_column: "Partition column",
  retention_days: "Retention in days",
  require_consent: "Required consent",
  only: "Take only",
  except: "Leave out",
};

export function describeValue(values: RuleValues, name: keyof RuleValues): string {
  const value = values[name];
  return typeof value === "string" ? value : describeTyped(value);
}

/** Whether saving may delete rows: the retention is new or shorter, or comes to apply to other rows. */
export function deletesRows(values: RuleValues, before: RuleSettings | undefined): boolean {
  const days = Number(values.retention_days);
  if (!Number.isInteger(days) || days < 1) return false;
  const old = valuesOf(before);
  const hasMoved = (["source", "schema", "table", "partition_column"] as const).some(
    (name) => values[name].trim() !== old[name],
  );
  return hasMoved || days < (before?.retention_days ?? Infinity);
}

/** Such as: type is track and properties.total is greater than 100 */
export function describe(filter: Filter): string {
  return describeTyped(typedFilter(filter));
}

function describeTyped({ types, events, where }: TypedFilter): string {
  const oneOf = (name: string, text: string) =>
    text && `${name} ${itemsOf(text).length > 1 ? OPERATORS.in : "is"} ${text}`;
  const conditions = where.map(({ path, op, value }) => `${path} ${OPERATORS[op]} ${value}`.trim());
  return [oneOf("type", types), oneOf("event", events), ...conditions].filter(Boolean).join(" and ");
}
