// Carries the grants of a table or view over to the view that takes its name. They are saved before it is dropped,
// so a run that dies in between loses none.

import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import type { Grant } from "../../connectors/warehouse/warehouse.js";
import { Checkpoint } from "./checkpoints.js";
import { endsTheRun } from "./leased-warehouse.js";
import type { Run } from "./run.js";

const grant = z.object({
  privilege: z.string(),
  grantee: z.string(),
  terms: z.record(z.string(), z.string()).optional(),
});

/** By the name in the public area. */
const KEPT = new Checkpoint<Record<string, Grant[]>>(
  "grants",
  z.record(z.string(), z.array(grant)).default({}),
);

export async function keepGrants(run: Run, name: string): Promise<void> {
  const grants = (await run.warehouse.tables?.grants({ area: "public", name })) ?? [];
  // A view whose grants are still owed has none of its own yet.
  const owed = run.checkpoints.get(KEPT)[name] ?? [];
  const others = grants.filter(
    (grant) => !owed.some((kept) => JSON.stringify(kept) === JSON.stringify(grant)),
  );
  if (others.length > 0) await run.save(KEPT.update({ [name]: [...owed, ...others] }));
}

/** Gives each of these views the grants that were kept for it. One that fails is tried again by the next merge. */
export async function restoreGrants(run: Run, names: readonly string[]): Promise<void> {
  for (const [name, grants] of Object.entries(run.checkpoints.get(KEPT))) {
    if (!names.includes(name)) continue;
    try {
      await run.warehouse.tables?.grant({ area: "public", name }, grants);
    } catch (error) {
      if (endsTheRun(error)) throw error;
      const owed = grants.map(({ privilege, grantee }) => `${privilege} to ${grantee}`).join(", ");
      run.runtime.logger.warn(
        { event: "grants_not_copied", table: name, err: error },
        `${name} was made anew, and may lack its grants of ${owed}; the next merge tries again: ${messageOf(error)}`,
      );
      continue;
    }
    const { [name]: _, ...others } = run.checkpoints.get(KEPT);
    await run.save(KEPT.set(others));
  }
}
