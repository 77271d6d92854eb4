// Keeps the typed views as they are declared. The merge keeps those beside state, and the event load those beside its tables.
import * as z from "zod";
import { asRequests, type TableRef } from "../../connectors/warehouse/dialect.js";
import { type Change, Checkpoint } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { type TypedView, typedViews } from "./declarations.js";
import { dropView, replacing, stampOf, triedToSet } from "./define.js";
import { selectTyped } from "./select.js";

const madeView = z.object({
  area: z.union([z.literal("public"), z.object({ schema: z.string() })]),
  name: z.string(),
  from: z.string(),
  /** Of its SQL. Empty while it is being defined. */
  stamp: z.string(),
});
type MadeView = z.infer<typeof madeView>;

/** Any other table or view of such a name is the user's. */
function madeViews({ lease }: Run): Checkpoint<MadeView[]> {
  return new Checkpoint(`typed_views:${lease}`, z.array(madeView).default([]));
}

function nameOf({ area, name }: TableRef): string {
  return typeof area === "object" ? `${area.schema}.${name}` : name;
}

function declaredFor(run: Run): TypedView[] {
  const extra = run.dialect.extraStateColumns.map(({ name }) => name);
  return typedViews(run.runtime, extra).filter(({ isOfEvents }) => isOfEvents === (run.lease === "events"));
}

interface Surroundings {
  exists(table: TableRef): boolean;
  /** The view's source as the warehouse spells it, once that exists. */
  sourceOf(view: TypedView): TableRef | undefined;
}

/** Returns the views that are ours now, and what to save. */
export async function keepTypedViews(
  run: Run,
  { exists, sourceOf }: Surroundings,
): Promise<{ names: string[]; changes: Change[] }> {
  const checkpoint = madeViews(run);
  const declared = declaredFor(run);
  const before = run.checkpoints.get(checkpoint);
  const made = new Map(before.filter(exists).map((view) => [nameOf(view), view]));
  for (const [name, old] of made) {
    const view = declared.find((other) => nameOf(other) === name);
    // While its new source is awaited, it must not go on showing the old one.
    const stays = view && (view.declaration.from === old.from || sourceOf(view));
    if (!stays && (await triedToSet(run, name, dropView(run, old)))) made.delete(name);
  }

  const due = declared.flatMap((view) => {
    const [name, source] = [nameOf(view), sourceOf(view)];
    if (!source) return [];
    if (exists(view) && !made.has(name)) {
      run.runtime.logger.warn(
        { event: "name_taken", table: name },
        `${name} was not made by this replication, and is left alone; rename or drop it to get martsync's`,
      );
      return [];
    }
    const definition = { table: view, select: selectTyped(run.dialect, { ...view, source }) };
    return made.get(name)?.stamp === stampOf(definition) ? [] : [definition];
  });
  const note = ({ area, name, declaration }: TypedView, stamp: string): void => {
    made.set(nameOf({ area, name }), { area: area as MadeView["area"], name, from: declaration.from, stamp });
  };
  for (const { table } of due) note(table, "");
  // First, so that a crash can't make a view look like the user's.
  if (due.length > 0) await run.save(checkpoint.set([...made.values()]));
  for (const definition of due) {
    const { table, select } = definition;
    const send = async (): Promise<void> => {
      for (const sql of asRequests(run.dialect, run.dialect.defineView(table, select, exists(table))))
        await run.execute({ step: "define_typed_view", sql });
    };
    if (await triedToSet(run, nameOf(table), replacing(run, definition, send)))
      note(table, stampOf(definition));
  }
  const names = [...made.values()].filter((view) => view.stamp || exists(view)).map(({ name }) => name);
  return { names, changes: before.length + made.size > 0 ? [checkpoint.set([...made.values()])] : [] };
}

/** For the event load. It sends nothing unless a view on an event table is declared, or was. */
export async function keepEventViews(run: Run, listSources: () => Promise<TableRef[]>): Promise<void> {
  const views = [...declaredFor(run), ...run.checkpoints.get(madeViews(run))];
  if (views.length === 0) return;
  const fold = (table: TableRef): string => nameOf(table).toLowerCase();
  const sources = new Map((await listSources()).map((table) => [fold(table), table]));
  const existing = new Set<string>();
  for (const schema of new Set(views.flatMap(({ area }) => (typeof area === "object" ? area.schema : []))))
    for (const name of await run.warehouse.listTables({ schema }))
      existing.add(fold({ area: { schema }, name }));
  const { changes } = await keepTypedViews(run, {
    exists: (table) => existing.has(fold(table)),
    sourceOf: ({ source }) => sources.get(fold(source)),
  });
  await run.save(...changes);
}

/** Callers choose the names of event tables, and must not get one that a view has. */
export function isDeclaredView(run: Run, table: TableRef): boolean {
  const views = [...declaredFor(run), ...run.checkpoints.get(madeViews(run))];
  return views.some((view) => nameOf(view).toLowerCase() === nameOf(table).toLowerCase());
}
