// The `views` section: typed columns that are read from a table's JSON.
import * as z from "zod";
import type { WarehouseSettings } from "../../connectors/warehouse/registry.js";
import { STANDARD_STEMS } from "../../model/calls/names.js";
import { rulesOf, tableNameFor } from "../../model/calls/rules.js";
import type { EventsSettings } from "../../model/calls/settings.js";
import { type DocumentType, hasField } from "../../model/documents/declaration.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { canHaveHistory } from "./merge.js";
import { whyReserved } from "./reserved-schemas.js";

const VALUE_TYPES = ["string", "integer", "decimal", "float", "boolean", "timestamp", "json"] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

/** As a path under `each`, the item itself. */
export const THE_ITEM = ".";
const JSON_COLUMNS_OF_EVENTS = ["properties", "traits", "context", "consent_categories"];
/** A declared column may take the place of a source's, such as `name`, but not of those that queries filter and join on. */
const FIXED_IN_EVENTS = ["id", "event", "timestamp", "received_at", "sent_at", ...JSON_COLUMNS_OF_EVENTS];
const FIXED_IN_STATE = ["user_point_id", "data", "ts", "partition_date", "valid_from", "valid_to"];
// Analysts are kept from whatever ends in _log.
const OWN_NAMES = new RegExp(
  `^martsync_|_log$|^(?:${DOCUMENT_TYPES.map(({ table }) => table).join("|")})(?:_live|_history)?$|` +
    "^user_(?:identity|segment_daily|activity_detail|event_detail|event_item)$",
);
// Past these, a view's text may be too long for BigQuery.
export const MAX_COLUMNS = 100;
const MAX_PATHS = 5;

// The warehouses' JSON paths have no common way to spell these, and some take digits for a place in a list.
const isKey = (key: string): boolean => /^[^"\\*?[\]\p{Cc}\p{Cs}]+$/u.test(key) && /\D/.test(key);
const PATH_RULE =
  "must be keys joined by dots, like loyalty.tier; a key can't be empty, be only digits, or hold \" \\ * ? [ or ]. To read an array, give it as each";
const isPath = (text: string): boolean => text.split(".").every(isKey);

const column = z.strictObject({
  path: z
    .union([z.string(), z.array(z.string())], "must be a path, or a list of paths")
    .transform((paths) => [paths].flat())
    .refine((paths) => paths.length > 0 && paths.length <= MAX_PATHS, `must be 1 to ${MAX_PATHS} paths`)
    .refine((paths) => paths.every((path) => path === THE_ITEM || isPath(path)), PATH_RULE),
  type: z.enum(VALUE_TYPES, `must be one of ${VALUE_TYPES.join(", ")}`),
});

const view = z.strictObject({
  from: z.string("must name a state, history or event table"),
  events: z.array(z.string().min(1)).min(1).optional(),
  each: z.string().refine(isPath, PATH_RULE).optional(),
  columns: z
    .record(
      z.string().regex(/^[a-z]\w{0,127}$/i, "a column's name is a letter, then letters, digits and _"),
      column,
    )
    .refine(
      (columns) => Object.keys(columns).length > 0 && Object.keys(columns).length <= MAX_COLUMNS,
      `must have 1 to ${MAX_COLUMNS} columns`,
    ),
});

export const viewsSettings = z.record(
  z
    .string()
    .regex(/^[a-z][a-z\d_]{0,127}$/, "a view's name is a lower-case letter, then those, digits and _"),
  view,
);

export type ViewSettings = z.infer<typeof view>;

export interface TypedColumn {
  /** The first that has a value of the type counts. */
  readonly path: readonly string[];
  readonly type: ValueType;
  readonly description?: string;
  /** Under `each`, its paths start in the row and not in the item. */
  readonly ofRow?: boolean;
}

/** A declared view, with what only the built-in ones may say. */
export interface Declaration {
  readonly from: string;
  readonly events?: readonly string[];
  readonly each?: string;
  readonly columns: Readonly<Record<string, TypedColumn>>;
  readonly description?: string;
}

/** What a view's `from` names. */
export type ViewSource =
  | { readonly type: DocumentType; readonly isHistory: boolean }
  | { readonly type?: undefined; readonly schema: string; readonly table: string };

export function findSource(from: string): ViewSource | undefined {
  const [, schema, table] = /^(\w+)\.(\w+)$/.exec(from) ?? [];
  if (schema && table) return { schema, table };
  const isHistory = from.endsWith("_history");
  const type = DOCUMENT_TYPES.find(({ table }) => from === (isHistory ? `${table}_history` : table));
  return type && (!isHistory || canHaveHistory(type)) ? { type, isHistory } : undefined;
}

interface Others {
  readonly events: EventsSettings;
  readonly warehouse: WarehouseSettings;
}

type Fault = [key: string[], message: string];

function* faultsOfSource(
  name: string,
  { events }: ViewSettings,
  source: ViewSource,
  others: Others,
): Generator<Fault> {
  if (source.type) {
    if (!hasField(source.type, "data"))
      yield [["from"], `${source.type.table} has no JSON to read columns from`];
    if (events && !hasField(source.type, "event_name"))
      yield [["events"], "only user_event and event tables have event names"];
    if (OWN_NAMES.test(name)) yield [[], "that name is martsync's own; choose another"];
    return;
  }
  if (whyReserved(others.warehouse, source.schema))
    yield [
      ["from"],
      `${source.schema} holds no event tables; name a state or history table without its schema`,
    ];
  const rules = rulesOf(others.events);
  const tables = rules
    .filter(({ schema }) => schema.toLowerCase() === source.schema.toLowerCase())
    .flatMap((rule) => STANDARD_STEMS.map((stem) => tableNameFor(rules, rule, stem)));
  if ([source.table, ...tables].some((table) => table.toLowerCase() === name))
    yield [[], "that name is an event table's; choose another"];
}

function* faultsOfColumns({ each, columns }: ViewSettings, { type }: ViewSource): Generator<Fault> {
  const startsWell = (path: string): boolean =>
    type !== undefined || JSON_COLUMNS_OF_EVENTS.includes(path.split(".")[0] ?? "");
  const start = `must start at one of ${JSON_COLUMNS_OF_EVENTS.join(", ")}, like properties.total`;
  if (each && !startsWell(each)) yield [["each"], start];
  const fixed = type
    ? [...FIXED_IN_STATE, "event_name", ...type.key.map(({ name }) => name)]
    : FIXED_IN_EVENTS;
  const seen = new Set<string>();
  for (const [name, { path }] of Object.entries(columns)) {
    const folded = name.toLowerCase();
    if (fixed.includes(folded))
      yield [["columns", name], "the source's own column has that name; choose another"];
    if (seen.has(folded)) yield [["columns", name], "differs from another column's name only in letter case"];
    seen.add(folded);
    if (each) continue;
    if (path.includes(THE_ITEM)) yield [["columns", name, "path"], `${THE_ITEM} is the item, and needs each`];
    else if (!path.every(startsWell)) yield [["columns", name, "path"], start];
  }
}

export function checkViews(
  views: Record<string, ViewSettings>,
  others: Others,
  context: z.RefinementCtx,
): void {
  // A view with a fault of its own is not in its final shape.
  if (context.issues.some(({ path }) => path?.[0] === "views")) return;
  const unknown: Fault = [
    ["from"],
    "must be a state table like user_profile, a history table, or an event table like signalsmith_events.tracks; a view can't read a log or an internal table",
  ];
  for (const [name, view] of Object.entries(views)) {
    const source = findSource(view.from);
    const faults = source
      ? [...faultsOfSource(name, view, source, others), ...faultsOfColumns(view, source)]
      : [unknown];
    for (const [key, message] of faults)
      context.addIssue({ code: "custom", path: ["views", name, ...key], message });
  }
}
