// A typed view's query. It only selects, filters and unnests, so a filter on time passes through to the source.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { column } from "../../connectors/warehouse/columns.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { jsonPaths } from "../../connectors/warehouse/json-paths.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { THE_ITEM } from "../../runtime/config/views.js";
import { converted, type Naming } from "./conversions.js";
import type { TypedView } from "./declarations.js";

export function selectTyped(dialect: Dialect, { declaration, source, kept, isOfEvents }: TypedView): Sql {
  const sql = sqlTemplate(dialect);
  const { member, items } = jsonPaths(dialect);
  const { each, events, columns } = declaration;
  const inside = ([first = "", ...keys]: readonly string[]): Sql =>
    keys.length > 0 ? member(column(dialect, "s", first), keys) : column(dialect, "s", first);
  const inRow = (path: string): Sql => inside([...(isOfEvents ? [] : ["data"]), ...path.split(".")]);
  const inItem = (path: string): Sql => inside(["item", ...(path === THE_ITEM ? [] : path.split("."))]);

  // No column of a source or a declaration starts with an underscore.
  const depths: Map<Sql, string>[] = [];
  const named: Naming = (depth, value) => {
    const names = depths[depth] ?? new Map<Sql, string>();
    const name = names.get(value) ?? `_${depth}_${names.size}`;
    depths[depth] = names.set(value, name);
    return column(dialect, "s", name);
  };
  const typed = Object.entries(columns).map(([name, { path, type, ofRow }]) => {
    const values = path.map((one) =>
      converted(dialect, named(0, each && !ofRow ? inItem(one) : inRow(one)), type, named),
    );
    const value = values.length > 1 ? fragment`COALESCE(${values})` : joined(values, "");
    return fragment`${value} AS ${dialect.identifier(name)}`;
  });

  const passed = kept.map((name) => column(dialect, "s", name));
  const table = dialect.table(source);
  const where = events
    ? fragment`\nWHERE ${column(dialect, "s", isOfEvents ? "event" : "event_name")} IN (${events.map((name) => dialect.string(name))})`
    : "";
  const first = each ? items(table, passed, inRow(each)) : fragment`SELECT ${passed}\nFROM ${table} AS s`;
  const around = (rows: Sql, selected: readonly Sql[]): Sql => sql`
    SELECT ${joined(selected, ",\n  ")}
    FROM (
      ${rows}
    ) AS s`;
  const rows = depths.reduce(
    (inner, names) =>
      around(inner, [
        sql`s.*`,
        ...[...names].map(([value, name]) => fragment`${value} AS ${dialect.identifier(name)}`),
      ]),
    joined([first, where], ""),
  );
  return around(rows, [joined(passed, ", "), ...typed]);
}
