import * as z from "zod";
import { UsageError } from "../base/errors.js";
import { ControlObject } from "../lake/control.js";
import { startErasureList } from "../lake/erasure/first-list.js";
import type { Lake } from "../lake/lake.js";
import { type Selection, selectTypes } from "../model/documents/registry.js";
import type { Runtime } from "./runtime.js";

const NAME = "selection.json";
// Null is every type, those of later versions too.
const recordedSelection = z.object({ documents: z.array(z.string()).nullable() });

type Context = Pick<Runtime, "config" | "selection" | "lake">;

const agreed = new WeakMap<Selection, Lake>();

function namesOf({ selected }: Selection): string[] {
  return selected.map((type) => type.docType);
}

/** Throws if the replication was made with other types. Returns whether it has recorded any. */
export async function compareSelection({ selection, lake }: Context): Promise<boolean> {
  const recorded = await new ControlObject(lake, NAME, recordedSelection).read();
  if (!recorded) return false;
  const [before, now] = [namesOf(selectTypes(recorded.documents ?? undefined)), namesOf(selection)];
  const changes = Object.entries({
    adds: now.filter((name) => !before.includes(name)),
    drops: before.filter((name) => !now.includes(name)),
  }).flatMap(([verb, names]) => (names.length > 0 ? [`${verb} ${names.join(", ")}`] : []));
  if (changes.length === 0) return true;
  throw new UsageError(
    `the selected types of a replication can't change, and replication.documents ${changes.join(" and ")}. ` +
      "An added type would lack its past, and a dropped one would miss its deletes. " +
      (recorded.documents ? `Set it back to [${before.join(", ")}]` : "Leave it out again") +
      ", or make a new replication, with its own id and tables",
  );
}

/**
 * For whatever writes or merges. The first time, it starts the erasure list and records the selected types.
 * From then on it refuses other types.
 */
export async function requireSameSelection(context: Context): Promise<void> {
  const { config, selection, lake } = context;
  if (agreed.get(selection) === lake) return;
  if (!(await compareSelection(context))) {
    // First, since nobody comes here again once the types are recorded.
    await startErasureList(lake);
    const documents = config.replication.documents ? namesOf(selection) : null;
    const created = await new ControlObject(lake, NAME, recordedSelection).create({ documents });
    if (!created) await compareSelection(context);
  }
  agreed.set(selection, lake);
}
