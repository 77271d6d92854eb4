// A rule's filters over the batch, `b`. model/calls/filters.ts says the same for one record.
// Every condition here is true or false, never NULL, so that NOT means what it says.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { column } from "../../connectors/warehouse/columns.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { jsonPaths } from "../../connectors/warehouse/json-paths.js";
import {
  type CallFilter,
  type Condition,
  type FieldPath,
  type FilterName,
  type Filters,
  fieldAt,
  type Scalar,
} from "../../model/calls/filters.js";

function among(sql: Sql, values: readonly Sql[]): Sql[] {
  return values.length > 0 ? [fragment`COALESCE(${sql} IN (${values}), FALSE)`] : [];
}

function textAt(dialect: Dialect, text: Sql, keys: readonly string[]): Sql {
  const { spelled, member } = jsonPaths(dialect);
  return spelled(member(dialect.parseJson(text), keys));
}

/** A column's text, or the JSON text of a member. NULL if it is missing or null. */
function textOf(dialect: Dialect, { field, keys }: FieldPath): Sql {
  const value = column(dialect, "b", field);
  return keys ? fragment`NULLIF(${textAt(dialect, value, keys)}, 'null')` : value;
}

function numberOf(dialect: Dialect, value: number): Sql {
  return jsonPaths(dialect).number(dialect.string(String(value)));
}

/** As the warehouse writes it in JSON, since each escapes other characters. */
function jsonOf(dialect: Dialect, value: string | boolean): Sql {
  const json = JSON.stringify(value);
  return /^"?[\w .:@-]*"?$/.test(json)
    ? dialect.string(json)
    : textAt(dialect, dialect.string(`{"v":${json}}`), ["v"]);
}

function isOneOf(dialect: Dialect, at: FieldPath, values: readonly Scalar[]): Sql {
  const text = textOf(dialect, at);
  if (!at.keys)
    return joined(
      among(
        text,
        values.map((value) => dialect.string(String(value))),
      ),
      "",
    );
  const numbers = values.flatMap((value) => (typeof value === "number" ? numberOf(dialect, value) : []));
  const others = values.flatMap((value) => (typeof value === "number" ? [] : jsonOf(dialect, value)));
  return fragment`(${joined([...among(jsonPaths(dialect).number(text), numbers), ...among(text, others)], " OR ")})`;
}

function holds(dialect: Dialect, test: Condition): Sql {
  const at = fieldAt(test.path);
  switch (test.op) {
    case "eq":
      return isOneOf(dialect, at, [test.value]);
    case "ne":
      return fragment`NOT ${isOneOf(dialect, at, [test.value])}`;
    case "in":
      return isOneOf(dialect, at, test.value);
    case "exists":
      return fragment`${textOf(dialect, at)} IS ${test.value ? fragment`NOT ` : ""}NULL`;
    default: {
      // A JSON string keeps its quotes, so it is no number.
      const found = jsonPaths(dialect).number(textOf(dialect, at));
      return fragment`COALESCE(${found} ${test.op === "gt" ? fragment`>` : fragment`<`} ${numberOf(dialect, test.value)}, FALSE)`;
    }
  }
}

function matches(dialect: Dialect, { types = [], events = [], where = [] }: CallFilter): Sql {
  return joined(
    [
      ...among(
        fragment`LOWER(${column(dialect, "b", "type")})`,
        types.map((type) => dialect.string(type.toLowerCase())),
      ),
      ...among(
        column(dialect, "b", "event"),
        events.map((name) => dialect.string(name)),
      ),
      ...where.map((test) => holds(dialect, test)),
    ],
    " AND ",
  );
}

/** The name of the first setting that leaves a call out, else NULL. Nothing for a rule that takes every call. */
export function failedFilterSql(
  dialect: Dialect,
  { only, except, require_consent = [] }: Filters,
  isExpired: Sql | undefined,
): Sql | undefined {
  const granted = require_consent.map((name) =>
    isOneOf(dialect, { field: "consent_categories", keys: [name] }, [true]),
  );
  const tests: Record<FilterName, Sql | undefined> = {
    only: only && fragment`NOT (${matches(dialect, only)})`,
    except: except && matches(dialect, except),
    require_consent: granted.length > 0 ? fragment`NOT (${joined(granted, " AND ")})` : undefined,
    retention_days: isExpired,
  };
  const branches = Object.entries(tests).flatMap(([name, test]) =>
    test ? fragment`  WHEN ${test} THEN ${dialect.string(name)}` : [],
  );
  return branches.length > 0 ? joined([fragment`CASE`, ...branches, fragment`END`], "\n") : undefined;
}
