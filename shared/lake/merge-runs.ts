// The recent merges' figures. They are in the bucket, so reading them bills nothing and waits for no merge.
import * as z from "zod";
import { ControlObject } from "./control.js";
import type { Lake } from "./lake.js";

const NAME = "merge-runs.json";
const KEPT = 400;

export interface MergeRun {
  readonly started_at: string;
  readonly seconds: number;
  readonly outcome: "complete" | "unfinished" | "failed";
  readonly files_read: number;
  readonly rows_changed: number;
  readonly bytes_billed: number;
}

const stored = z.object({
  runs: z.array(
    z.object({
      started_at: z.string(),
      seconds: z.number(),
      outcome: z.enum(["complete", "unfinished", "failed"]),
      files_read: z.number(),
      rows_changed: z.number(),
      bytes_billed: z.number(),
    }),
  ),
});

/** Oldest first. */
export async function readMergeRuns(lake: Lake): Promise<MergeRun[]> {
  return (await new ControlObject(lake, NAME, stored).read())?.runs ?? [];
}

export async function recordMergeRun(lake: Lake, run: MergeRun): Promise<void> {
  await new ControlObject(lake, NAME, stored).update((before) => ({
    runs: [...(before?.runs ?? []), run].slice(-KEPT),
  }));
}
