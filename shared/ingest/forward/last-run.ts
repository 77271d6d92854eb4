// How forwarding last went, for `status`, which has no access to the hub.
import * as z from "zod";
import { ControlObject } from "../../lake/control.js";
import type { Lake } from "../../lake/lake.js";

const NAME = "forward.json";
// Each write to the bucket wakes `refresh`, so an unchanged outcome is written only this often.
const REWRITE_MS = 15 * 60_000;

const lastRun = z.object({
  at: z.iso.datetime(),
  /** `unfinished` left a backlog. */
  outcome: z.enum(["empty", "unfinished", "failed"]),
  /** Every run from this time on had that outcome. */
  since: z.iso.datetime(),
  cause: z.string().optional(),
});

export type LastRun = z.infer<typeof lastRun>;

export function readLastRun(lake: Lake): Promise<LastRun | undefined> {
  return new ControlObject(lake, NAME, lastRun).read();
}

export async function recordRun(
  lake: Lake,
  now: number,
  run: Pick<LastRun, "outcome" | "cause">,
): Promise<void> {
  await new ControlObject(lake, NAME, lastRun).update((last) => {
    const same = last?.outcome === run.outcome ? last : undefined;
    if (same && same.cause === run.cause && now - Date.parse(same.at) < REWRITE_MS) return undefined;
    const at = new Date(now).toISOString();
    return { at, since: same?.since ?? at, ...run };
  });
}
