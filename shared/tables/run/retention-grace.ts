// A mistyped retention must not destroy anything. So rows leave their tables at once, but what they were made from
// goes only by a setting that has stood for a week.
import * as z from "zod";
import { DAY_MS } from "../../base/time.js";
import { Checkpoint, type Checkpoints } from "./checkpoints.js";

export const GRACE_MS = 7 * DAY_MS;
const PREFIX = "retention:";

const shape = z
  .object({
    /** What users call the setting. */
    label: z.string().optional(),
    /** The setting as the last run saw it. Here and in `settled`, absent is no limit. */
    days: z.int().optional(),
    /** The setting by which data may be destroyed. */
    settled: z.int().optional(),
    /** While `days` is shorter than that: the real time at which it settles. */
    until: z.number().optional(),
    /** The setting has grown, and rows have yet to come back: from what was kept, or from the log too. */
    restore: z.enum(["kept", "log"]).optional(),
  })
  .prefault({});
export type Retention = z.infer<typeof shape>;

export function retentionCheckpoint(name: string): Checkpoint<Retention> {
  return new Checkpoint(PREFIX + name, shape);
}

/** What holds once a run has seen this setting at this real time. */
export function observe(before: Retention, label: string, days: number | undefined, now: number): Retention {
  const [wanted, last, settled] = [days ?? Infinity, before.days ?? Infinity, before.settled ?? Infinity];
  const restore = wanted > settled ? "log" : (before.restore ?? (wanted > last ? "kept" : undefined));
  const until = wanted === last ? before.until : now + GRACE_MS;
  const isSettled = wanted >= settled || (until !== undefined && until <= now);
  return isSettled
    ? { label, days, settled: days, restore }
    : { label, days, settled: before.settled, until, restore };
}

/** The names of all the settings that a run has seen: state tables', and rules'. */
export function retentionNames(checkpoints: Checkpoints): string[] {
  return checkpoints.rows.flatMap(([name]) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));
}

export function retentionsIn(checkpoints: Checkpoints): Retention[] {
  return retentionNames(checkpoints).map((name) => checkpoints.get(retentionCheckpoint(name)));
}

/** For `status`. */
export function graceWarnings(checkpoints: Checkpoints, now: number): string[] {
  const warnings = retentionsIn(checkpoints).flatMap(({ label, days, until = 0 }) =>
    until > now
      ? `${label} is now ${days} days, so older rows have left the tables. Correct it by ${new Date(until).toISOString()}, and the next merge brings them back; after that they are destroyed`
      : [],
  );
  return [...new Set(warnings)];
}
