// `erase`, from what a request names to the ids that go.

import { planDeletedBefore } from "../admin/erase/deleted-before.js";
import { countErasure } from "../admin/erase/dry-run.js";
import { erase } from "../admin/erase/erase.js";
import type { EraseReport } from "../admin/erase/report.js";
import type { Subject } from "../admin/person/identifiers.js";
import { PersonRecords } from "../admin/person/person-records.js";
import { asConfirmed, type Plan, resolvePlan } from "../admin/person/plan.js";
import { messageOf, UsageError } from "../base/errors.js";
import { distinctIds, type PersonId } from "../lake/erasure/person-id.js";
import { type Runtime, withWarehouse } from "../runtime/runtime.js";
import { readCheckpoints } from "../tables/run/checkpoints.js";
import { hasWarehouse, requireBucket } from "./local-data.js";
import { readNamed, withPersonRecords } from "./person.js";
import type { IdOptions } from "./person-ids.js";
import type { Work, WorkOptions } from "./session.js";

/** What is confirmed is what is erased. `who`, `taken` and `doubtful` are absent if ids were named and the warehouse is busy or down. */
export interface ErasurePlan extends Partial<Pick<Plan, "who" | "taken" | "doubtful">> {
  readonly ids: number;
}

export interface ErasureRequestOptions extends WorkOptions {
  /** Your own name for the request, such as a ticket's number. Its receipt keeps it as it is. */
  readonly reference?: string;
  /** Who asked for it. The receipt keeps it as it is. */
  readonly by?: string;
  /** Called if there are any ids, before anything is changed. Throw to stop there. Without it, the request is recorded before it is resolved. */
  readonly approve?: (plan: ErasurePlan) => void | Promise<void>;
}

export interface EraseOptions extends IdOptions, ErasureRequestOptions {
  /** Finish an erasure that was interrupted, without naming anyone again. */
  readonly resume?: boolean;
  /** Read every log file for everyone on the list, and don't go by what the warehouse says. It needs no ids. */
  readonly allFiles?: boolean;
  /** Instead of naming people: those whom the platform deleted before this time, and who have not come back. */
  readonly deletedBefore?: Date | number;
  /** Change nothing, and count what would go. */
  readonly dryRun?: boolean;
  /** The `taken` of a plan that was shown earlier. Exactly these go, and whatever the request has come to lead to since is doubtful. */
  readonly confirmed?: readonly PersonId[];
}

/** A newer martsync's data gets no request from this one. A warehouse that is busy or down mustn't delay one. */
async function glance(
  runtime: Runtime,
  named: readonly Subject[],
  work: Work,
  wanted: boolean,
): Promise<Plan | undefined> {
  const find = (personRecords: PersonRecords): Promise<Plan> => resolvePlan(personRecords, named);
  if (!hasWarehouse(runtime)) return wanted ? withPersonRecords(runtime, work, find) : undefined;
  let readingMeta = false;
  const impatient = { ...runtime, openWarehouse: () => runtime.openWarehouse({ wait: false }) };
  return withWarehouse(impatient, async (warehouse) => {
    const tables = await warehouse.listTables("internal");
    readingMeta = true;
    await readCheckpoints(warehouse, tables);
    readingMeta = false;
    return wanted ? find(await PersonRecords.open(runtime, warehouse, work)) : undefined;
  }).catch((error: unknown) => {
    if (readingMeta || work.signal?.aborted) throw error;
    // The erasure opens it again once the request is recorded, and fails then if it has to.
    if (wanted)
      runtime.logger.warn(
        { event: "people_not_shown", err: error },
        `can't show who is merged with them: ${messageOf(error)}`,
      );
    return undefined;
  });
}

export async function erasePeople(runtime: Runtime, options: EraseOptions, work: Work): Promise<EraseReport> {
  const { dryRun, resume, allFiles, reference, by, confirmed, approve } = options;
  const before = options.deletedBefore === undefined ? undefined : Number(options.deletedBefore);
  if (Number.isNaN(before)) throw new UsageError("deletedBefore must be a Date, or epoch milliseconds");
  const named = await readNamed(
    runtime,
    options,
    before === undefined && (!(resume || allFiles) || dryRun === true),
  );
  if (before !== undefined && named.length > 0)
    throw new UsageError("--deleted-before finds its own people, so it takes no ids");
  requireBucket(runtime);

  if (before !== undefined && confirmed) throw new UsageError("deletedBefore takes no confirmed ids");
  const find = async (personRecords: PersonRecords): Promise<Plan> => {
    if (before !== undefined) return planDeletedBefore(personRecords, before);
    const plan = await resolvePlan(personRecords, named);
    return confirmed ? asConfirmed(plan, confirmed) : plan;
  };
  if (dryRun)
    return withPersonRecords(runtime, work, async (personRecords) =>
      countErasure(personRecords, await find(personRecords)),
    );

  const ids = distinctIds(named.flatMap(({ ids }) => ids));
  const searches = before !== undefined || named.some(({ identifiers }) => identifiers.length > 0);
  let plan =
    confirmed || (approve && searches)
      ? await withPersonRecords(runtime, work, find)
      : await glance(runtime, named, work, approve !== undefined && ids.length > 0);
  const count = (plan?.ids ?? ids).length;
  if (approve && count + (plan?.letters.length ?? 0) > 0) {
    await approve({ ids: count, who: plan?.who, taken: plan?.taken, doubtful: plan?.doubtful });
    if (plan && before !== undefined) {
      // Someone may have come back while the question stood.
      const fresh = await withPersonRecords(runtime, work, find);
      const shown = new Set(plan.taken.map(({ id }) => id));
      plan = asConfirmed(
        fresh,
        fresh.taken.filter(({ id }) => shown.has(id)),
      );
    }
  }
  return erase(runtime, ids, {
    ...work,
    reference,
    by,
    allFiles,
    subjects: named,
    deletedBefore: before,
    plan,
  });
}
