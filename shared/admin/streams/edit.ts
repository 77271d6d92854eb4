// What changes to sources and to rules have in common.
import type * as z from "zod";
import { BadSettings, byPath, UsageError } from "../../base/errors.js";
import { plainFault } from "../../base/faults.js";
import { changeStoredStreams } from "../../lake/stored-streams.js";
import { findMistakes } from "../../model/calls/settings.js";
import { combine, type StoredStreams, type Streams } from "../../model/calls/streams.js";
import { hasLiveChanges } from "../../runtime/live-streams.js";
import type { Runtime } from "../../runtime/runtime.js";

/** There is no source, rule or key with that id. */
export class UnknownEntry extends UsageError {}

/** The entry is no longer at the revision that the caller saw. */
export class StaleRevision extends UsageError {}

export interface EditOptions {
  /** Refuses the change unless the entry is still at this revision, as when a form is saved. */
  readonly ifRevision?: number;
}

/** Keys that are left out stay as they are, and null puts one back to its default. */
export type Changes<Settings> = { readonly [Key in keyof Settings]?: Settings[Key] | null };

export function withChanges(settings: object, changes: object): Record<string, unknown> {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const merged = Object.entries({ ...settings, ...Object.fromEntries(given) });
  return Object.fromEntries(merged.filter(([, value]) => value !== null));
}

export function parseEntry<T>(kind: string, shape: z.ZodType<T>, given: unknown): T {
  const result = shape.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => ({ path: issue.path, message: plainFault(issue) }));
  const lines = faults.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new BadSettings(`the ${kind} is not valid:\n  ${lines.join("\n  ")}`, byPath(faults));
}

/** Above any that an earlier entry of the same id can have had, so that a form opened on that one can't be saved over this. */
export function firstRevision({ version }: StoredStreams): number {
  return version + 1;
}

export function findEntry<Entry extends { settings: { id: string }; revision: number }>(
  kind: "source" | "rule",
  entries: readonly Entry[],
  inForce: readonly { id?: string }[],
  id: string,
  { ifRevision }: EditOptions = {},
): Entry {
  const entry = entries.find(({ settings }) => settings.id === id);
  if (!entry && inForce.some((other) => other.id === id))
    throw new UsageError(`the ${kind} ${id} comes from the configuration, and can be changed only there`);
  if (!entry) throw new UnknownEntry(`there is no ${kind} ${id}; "martsync ${kind}s list" shows them`);
  if (ifRevision !== undefined && ifRevision !== entry.revision)
    throw new StaleRevision(`someone else has changed the ${kind} ${id}; look at it again`);
  return entry;
}

/** Throws if `after` has a mistake that `before` lacks, or `changedRule` can't hold in it. */
function requireSound(before: Streams, after: Streams, changedRule?: string): void {
  for (const { kind, id, field, reason } of after.ignored ?? []) {
    const isOld = before.ignored?.some((entry) => entry.kind === kind && entry.id === id);
    if (!isOld || (kind === "rule" && id === changedRule))
      throw new BadSettings(`the ${kind} ${id} could not hold: ${reason}`, { [field]: reason });
  }
  const mistakesOf = (streams: Streams): string[] =>
    findMistakes(streams, Infinity).map(
      ({ path, message }) => `the source ${streams.sources[Number(path[1])]?.id}: ${message}`,
    );
  const known = mistakesOf(before);
  const mistake = mistakesOf(after).find((text) => !known.includes(text));
  if (mistake) throw new UsageError(mistake);
}

/** Stores a change if the whole stays sound, and returns the whole. `edit` may run several times. */
export async function editStreams(
  { config, lake, logger, wallClock }: Runtime,
  edit: (draft: StoredStreams, before: Streams) => void | Promise<void>,
  changedRule?: string,
): Promise<Streams> {
  if (!hasLiveChanges(config)) {
    throw new UsageError(
      "this deployment reads sources and rules from its configuration only; apply the current Terraform, which sets events.live_changes, and use its new configuration",
    );
  }
  const stored = await changeStoredStreams(lake, wallClock(), async (draft) => {
    const before = combine(config.events, structuredClone(draft));
    await edit(draft, before);
    requireSound(before, combine(config.events, draft), changedRule);
  });
  logger.info({ event: "streams_changed", version: stored.version }, "changed sources or rules");
  return combine(config.events, stored);
}
