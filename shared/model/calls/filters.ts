// Which calls a rule takes. The load does the same in SQL: see tables/events/filter-sql.ts.
import * as z from "zod";
import type { EventRecord } from "./record.js";

const TEXT_FIELDS = ["type", "event", "name", "category", "user_id", "anonymous_id", "group_id"] as const;
const JSON_FIELDS = ["properties", "traits", "context"] as const;

export type FieldPath =
  | { readonly field: (typeof TEXT_FIELDS)[number]; readonly keys?: undefined }
  | { readonly field: (typeof JSON_FIELDS)[number] | "consent_categories"; readonly keys: readonly string[] };

// The warehouses' JSON paths have no common way to spell these.
const KEY = /^[^"\\*?\p{Cc}]+$/u;
const KEY_RULE = "a name can't be empty or hold \" \\ * or ?";

function findField(path: string): FieldPath | undefined {
  const [first = "", ...keys] = path.split(".");
  const name = first.replace(/Id$/, "_id");
  const [text, json] = [TEXT_FIELDS.find((f) => f === name), JSON_FIELDS.find((f) => f === name)];
  if (keys.length === 0) return text && { field: text };
  // Some warehouses take digits for a place in a list, and others don't.
  return json && keys.every((key) => KEY.test(key) && /\D/.test(key)) ? { field: json, keys } : undefined;
}

export function fieldAt(path: string): FieldPath {
  const found = findField(path);
  if (found) return found;
  throw new Error(`${path} is no field of a call`);
}

const path = z.string().refine((text) => findField(text) !== undefined, {
  error: `must lie under properties, traits or context, like properties.total, or be one of ${TEXT_FIELDS.join(", ")}; ${KEY_RULE}, or be only digits`,
});
const scalar = z.union([z.string(), z.number(), z.boolean()], "must be a string, a number, true or false");

const condition = z.discriminatedUnion(
  "op",
  [
    z.strictObject({ path, op: z.enum(["eq", "ne"]), value: scalar }),
    z.strictObject({ path, op: z.literal("in"), value: z.array(scalar).min(1).max(1000) }),
    z.strictObject({ path, op: z.literal("exists"), value: z.boolean().default(true) }),
    z.strictObject({
      path: path.refine(
        (text) => text.includes("."),
        "gt and lt need a path under properties, traits or context",
      ),
      op: z.enum(["gt", "lt"]),
      value: z.number(),
    }),
  ],
  "must be eq, ne, in, exists, gt or lt",
);

const names = z.array(z.string().min(1)).min(1).max(1000);

export const callFilter = z
  .strictObject({
    types: names.optional(),
    events: names.optional(),
    where: z.array(condition).min(1).max(50).optional(),
  })
  .refine(({ types, events, where }) => types ?? events ?? where, "give types, events or where");

export const consentCategories = z.array(z.string().trim().regex(KEY, KEY_RULE)).max(50);

export type Scalar = z.infer<typeof scalar>;
export type Condition = z.infer<typeof condition>;
export type CallFilter = z.infer<typeof callFilter>;

export interface Filters {
  readonly only?: CallFilter;
  readonly except?: CallFilter;
  readonly require_consent?: readonly string[];
}

/** The settings that can leave a call out, in the order in which they are tried. */
export const FILTER_NAMES = ["only", "except", "require_consent", "retention_days"] as const;
export type FilterName = (typeof FILTER_NAMES)[number];

function valueAt(record: EventRecord, { field, keys }: FieldPath): unknown {
  if (!keys) return record[field];
  let value: unknown = JSON.parse(record[field] ?? "null");
  for (const key of keys) {
    const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
    value = isObject && Object.hasOwn(value as object, key) ? (value as Record<string, unknown>)[key] : null;
  }
  return value;
}

function holds(record: EventRecord, test: Condition): boolean {
  const at = fieldAt(test.path);
  const found = valueAt(record, at);
  // An id is stored as text even if it came as a number.
  const equals = (value: Scalar): boolean => found === (at.keys ? value : String(value));
  switch (test.op) {
    case "eq":
      return equals(test.value);
    case "ne":
      return !equals(test.value);
    case "in":
      return test.value.some(equals);
    case "exists":
      return (found !== null) === test.value;
    default:
      return typeof found === "number" && (test.op === "gt" ? found > test.value : found < test.value);
  }
}

export function namesType(types: readonly string[], type: string): boolean {
  return types.some((name) => name.toLowerCase() === type.toLowerCase());
}

function matches(record: EventRecord, { types, events, where = [] }: CallFilter): boolean {
  return (
    (!types || namesType(types, record.type)) &&
    (!events || events.some((name) => name === record.event)) &&
    where.every((test) => holds(record, test))
  );
}

/** The first filter that leaves this call out. */
export function failedFilter(rule: Filters, record: EventRecord): FilterName | undefined {
  if (rule.only && !matches(record, rule.only)) return "only";
  if (rule.except && matches(record, rule.except)) return "except";
  const granted = (name: string): boolean =>
    valueAt(record, { field: "consent_categories", keys: [name] }) === true;
  return (rule.require_consent ?? []).every(granted) ? undefined : "require_consent";
}
