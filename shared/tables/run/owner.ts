// A warehouse's tables belong to one replication. Another's records would mix two datamarts' people in them.

import * as z from "zod";
import { UsageError } from "../../base/errors.js";
import { otherReplications } from "../../lake/erasure/other-replications.js";
import { readMergeRuns } from "../../lake/merge-runs.js";
import { Checkpoint } from "./checkpoints.js";
import { Progress } from "./progress.js";
import type { Run } from "./run.js";

/** A `replication.id`. */
const OWNER = new Checkpoint("owner", z.string().optional());

/** Earlier formats recorded no owner. Then it shows in files that were merged from another replication's folder. */
async function seemsAnothers({ runtime: { lake, selection }, warehouse }: Run): Promise<boolean> {
  if ((await readMergeRuns(lake)).length > 0) return false;
  const progress = await Progress.readIfAny(warehouse, lake);
  let [merged, missing] = [0, 0];
  for (const type of selection.logged) {
    merged += progress.countFiles(type);
    for await (const _ of progress.missingFiles(type)) missing++;
  }
  return merged > 0 && missing >= merged && (await otherReplications(lake)).length > 0;
}

export async function refuseIfAnothers(run: Run): Promise<void> {
  const { id } = run.runtime.config.replication;
  const owner = run.checkpoints.get(OWNER);
  if (owner === id || run.options.takeOver) return;
  if (owner === undefined && !(run.checkpoints.format && (await seemsAnothers(run)))) return;
  throw new UsageError(
    `this warehouse belongs to ${owner === undefined ? "another replication in the bucket" : `the replication "${owner}"`}, and replication.id is "${id}". ` +
      'Give each replication its own tables. If it is the same datamart under a new id, run "martsync merge --take-over"',
  );
}

export function recordOwner(run: Run): Promise<void> {
  return run.save(OWNER.set(run.runtime.config.replication.id));
}
