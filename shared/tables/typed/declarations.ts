// A declaration, the user's or a built-in one, as a view beside its source.
import type { Described, TableRef } from "../../connectors/warehouse/dialect.js";
import { EVENT_COLUMN_DESCRIPTIONS } from "../../model/calls/descriptions.js";
import { rulesOf } from "../../model/calls/rules.js";
import { describeColumn } from "../../model/documents/descriptions.js";
import { type Declaration, findSource, type ViewSource } from "../../runtime/config/views.js";
import type { Runtime } from "../../runtime/runtime.js";
import { describeHistoryColumns } from "../history/descriptions.js";
import { BUILT_IN_VIEWS } from "./built-in.js";

export interface TypedView extends Described {
  readonly declaration: Declaration;
  readonly source: TableRef;
  /** The source's columns that it shows too. */
  readonly kept: readonly string[];
  readonly isOfEvents: boolean;
}

function columnsOf(source: ViewSource): Described["columns"] {
  const { type } = source;
  if (!type) return EVENT_COLUMN_DESCRIPTIONS;
  if (source.isHistory) return describeHistoryColumns(type);
  return Object.fromEntries(type.state.map(({ name }) => [name, describeColumn(type, name)]));
}

/** `extra` are the columns that the warehouse adds to state. */
function viewOf(
  { config }: Runtime,
  name: string,
  declaration: Declaration,
  extra: readonly string[],
): TypedView {
  const { from, each, events, columns } = declaration;
  // The configuration has been checked.
  const found = findSource(from) as ViewSource;
  const spelled = (schema: string): string =>
    rulesOf(config.events).find((rule) => rule.schema.toLowerCase() === schema.toLowerCase())?.schema ??
    schema;
  const source: TableRef = found.type
    ? { area: "public", name: from }
    : { area: { schema: spelled(found.schema) }, name: found.table };
  const own = Object.keys(columns).map((column) => column.toLowerCase());
  const ofState = found.type && !found.isHistory ? extra.map((column) => [column, "The day of ts."]) : [];
  const kept = [...Object.entries(columnsOf(found)), ...ofState].filter(
    ([column = ""]) => !own.includes(column),
  );
  const typed = Object.entries(columns).map(([column, { path, type, description }]) => [
    column,
    description ?? `${path.join(", or else ")}, as ${type}.`,
  ]);
  const row = `${each ? `An item of ${each} in a` : "A"} row of ${from}${events ? " with one of the declared events" : ""}`;
  return {
    area: source.area,
    name,
    description: declaration.description ?? `${row}, with typed columns.`,
    columns: Object.fromEntries([...kept, ...typed]),
    declaration,
    source,
    kept: kept.map(([column = ""]) => column),
    isOfEvents: !found.type,
  };
}

/** Whether or not their sources exist yet. */
export function typedViews(runtime: Runtime, extra: readonly string[] = []): TypedView[] {
  const selected = runtime.selection.selected.map(({ table }) => table);
  const builtIn = Object.entries(BUILT_IN_VIEWS).filter(([, { from }]) => selected.includes(from));
  return [...builtIn, ...Object.entries(runtime.config.views)].map(([name, declaration]) =>
    viewOf(runtime, name, declaration, extra),
  );
}
