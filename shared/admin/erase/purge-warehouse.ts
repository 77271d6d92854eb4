import type { ErasureList } from "../../lake/erasure/erasure-list.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import type { Removal } from "../../lake/erasure/removals.js";
import { purgeEvents } from "../../tables/events/purge.js";
import { purgeReplication } from "../../tables/merge/purge.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { USER_POINT_COLUMNS } from "../../tables/run/erased-rows.js";
import {
  catchUpWithErasures,
  deleteErased,
  isPurged,
  type PurgeTarget,
  type Purging,
  type RemovedRows,
} from "../../tables/run/erasures.js";
import { Run } from "../../tables/run/run.js";
import { META } from "../../tables/run/tables.js";
import { ofKind, startsLikeOneOf } from "../person/id-sql.js";

/** The two sets of tables, each with the kinds of id that it can hold. */
const PARTS = [
  ["replication", purgeReplication, ["user_point"]],
  ["events", purgeEvents, ["user", "anonymous", "device"]],
] as const;

export class ErasingRun extends Run implements Purging {
  /** By any purge, the opening merge's included. */
  readonly removals: Removal[] = [];
  /** Set when nobody else on the list can still have rows. */
  only: readonly HashedId[] | undefined;

  async purgeTable(target: PurgeTarget): Promise<number> {
    // It could not be searched, and its rows may be the only trace of a device.
    if (this.report.failures.some(({ table }) => table === target.label)) return 0;
    this.options.onProgress?.(`cleaning ${target.label}`, 0, 0);
    const columns = target.columns
      .map(({ name }) => name)
      .filter((name) => USER_POINT_COLUMNS.includes(name));
    const among =
      this.only && columns.length > 0 ? startsLikeOneOf(this.dialect, columns, this.only) : undefined;
    return deleteErased(this, target, (removal) => this.removals.push(removal), among);
  }
}

/** `added` is all that this run put on the list `before`, unless it has other work to finish too. */
export async function purgeWarehouse(
  run: ErasingRun,
  before: ErasureList,
  added: readonly HashedId[] | undefined,
): Promise<void> {
  // The event load keeps its own.
  const checkpoints = await readCheckpoints(run.warehouse, [META.name]);
  for (const [part, purge, kinds] of PARTS) {
    const cleaning = async (): Promise<RemovedRows> => {
      const nothingElse =
        added &&
        before.with(added).stamp === run.runtime.erasures.current.stamp &&
        (before.version === 0 || isPurged(checkpoints, part, before));
      run.only = nothingElse ? ofKind(added, ...kinds) : undefined;
      return run.only?.length === 0 ? {} : purge(run);
    };
    await catchUpWithErasures(run, part, cleaning, true);
  }
  if (run.warehouse.scrubOnClose) run.options.onProgress?.("rewriting the warehouse's file", 0, 0);
}
