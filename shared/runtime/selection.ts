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
type Recorded = z.infer<typeof recordedSelection>;

const agreed = new WeakMap<Selection, Lake>();

function namesOf({ selected }: Selection): string[] {
  return selected.map((type) => type.docType);
}

/** The types that the configuration adds to those on record. Throws if it drops one, or adds one without naming it. */
function addedTo(recorded: Recorded, { config, selection }: Context): string[] {
  const [before, now] = [namesOf(selectTypes(recorded.documents ?? undefined)), namesOf(selection)];
  const added = now.filter((name) => !before.includes(name));
  if (added.length > 0 && !config.replication.documents) {
    throw new UsageError(
      `this replication has only [${before.join(", ")}], and replication.documents is missing. ` +
        "Give the replication's own configuration with --config. To add a type for good, list it there",
    );
  }
  const dropped = before.filter((name) => !now.includes(name));
  if (dropped.length === 0) return added;
  throw new UsageError(
    `a type can't be removed from a replication, and replication.documents drops ${dropped.join(", ")}. ` +
      "Its tables would miss their deletes. " +
      (recorded.documents ? `Set it back to [${before.join(", ")}]` : "Leave it out again") +
      ", or make a new replication, with its own id and tables",
  );
}

/** Throws what `requireSameSelection` would, and writes nothing. Returns whether any types are recorded. */
export async function compareSelection(context: Context): Promise<boolean> {
  const recorded = await new ControlObject(context.lake, NAME, recordedSelection).read();
  if (recorded) addedTo(recorded, context);
  return recorded !== undefined;
}

/**
 * For whatever writes or merges. The first time, it starts the erasure list and records the selected types.
 * From then on it records those that are added, and refuses to go without one.
 */
export async function requireSameSelection(context: Context & Pick<Runtime, "logger">): Promise<void> {
  const { config, selection, lake, logger } = context;
  if (agreed.get(selection) === lake) return;
  const documents = config.replication.documents ? namesOf(selection) : null;
  let added: string[] = [];
  await new ControlObject(lake, NAME, recordedSelection).update(async (recorded) => {
    // First, since nobody comes here again once the types are recorded.
    if (!recorded) await startErasureList(lake);
    added = recorded ? addedTo(recorded, context) : [];
    return !recorded || added.length > 0 ? { documents } : undefined;
  });
  if (added.length > 0)
    logger.warn(
      { event: "types_added", documents: added },
      `the replication now has ${added.join(", ")} too, starting from what the log has. Select the same in the platform's replication, and start an initial synchronisation there, which fills in the past`,
    );
  agreed.set(selection, lake);
}
