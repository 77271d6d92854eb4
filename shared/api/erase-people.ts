// `erase`, from what a request names to the ids that go.

import { planDeletedBefore } from "../admin/erase/deleted-before.js";
import { countErasure } from "../admin/erase/dry-run.js";
import { erase } from "../admin/erase/erase.js";
import { type EraseReport, type EraseResult, withOutcome } from "../admin/erase/report.js";
import { Holdings } from "../admin/person/holdings.js";
import type { Named } from "../admin/person/identifiers.js";
import { asConfirmed, type Plan, resolvePlan } from "../admin/person/plan.js";
import { messageOf, UsageError } from "../base/errors.js";
import { distinctIds, type PersonId } from "../lake/erasure/person-id.js";
import { type Runtime, withWarehouse } from "../runtime/runtime.js";
import { readCheckpoints } from "../tables/run/checkpoints.js";
import { hasWarehouse, requireBucket } from "./local-data.js";
import { readNamed, withHoldings } from "./person.js";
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
  /** Called if there are any ids, before anything is changed. Throw to stop there. */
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
  named: Named,
  work: Work,
  wanted: boolean,
): Promise<Plan | undefined> {
  const find = (holdings: Holdings): Promise<Plan> => resolvePlan(holdings, named);
  if (!hasWarehouse(runtime)) return wanted ? withHoldings(runtime, work, find) : undefined;
  let readingMeta = false;
  const impatient = { ...runtime, openWarehouse: () => runtime.openWarehouse({ wait: false }) };
  return withWarehouse(impatient, async (warehouse) => {
    const tables = await warehouse.listTables("internal");
    readingMeta = true;
    await readCheckpoints(warehouse, tables);
    readingMeta = false;
    return wanted ? find(await Holdings.open(runtime, warehouse, work)) : undefined;
  }).catch((error: unknown) => {
    if (readingMeta || work.signal?.aborted) throw error;
    // The erasure opens it again once the request is recorded, and fails then if it has to.
    if (wanted)
      runtime.logger.warn(
        { event: "people_not_shown" },
        `can't show who is merged with them: ${messageOf(error)}`,
      );
    return undefined;
  });
}

export async function erasePeople(runtime: Runtime, options: EraseOptions, work: Work): Promise<EraseReport> {
  const { dryRun, resume, allFiles, reference, by, confirmed } = options;
  const before = options.deletedBefore === undefined ? undefined : Number(options.deletedBefore);
  if (Number.isNaN(before)) throw new UsageError("deletedBefore must be a Date, or epoch milliseconds");
  const named = await readNamed(
    runtime,
    options,
    before === undefined && (!(resume || allFiles) || dryRun === true),
  );
  const { identifiers } = named;
  if (before !== undefined && named.ids.length + identifiers.length > 0)
    throw new UsageError("--deleted-before finds its own people, so it takes no ids");
  requireBucket(runtime);

  if (before !== undefined && confirmed) throw new UsageError("deletedBefore takes no confirmed ids");
  const find = async (holdings: Holdings): Promise<Plan> => {
    if (before !== undefined) return planDeletedBefore(holdings, before);
    const plan = await resolvePlan(holdings, named);
    return confirmed ? asConfirmed(plan, confirmed) : plan;
  };
  const given = new Set(named.ids.map(({ id }) => id));
  const reported = (result: EraseResult, { led_to_nobody = [] }: Partial<Plan> = {}): EraseReport =>
    withOutcome({
      ...result,
      not_found: [...result.not_found.filter((id) => given.has(id)), ...led_to_nobody],
      led_to_nobody,
    });
  if (dryRun) {
    return withHoldings(runtime, work, async (holdings) => {
      const plan = await find(holdings);
      return reported({ ...(await countErasure(holdings, plan)), who: plan.who }, plan);
    });
  }

  const searches = before !== undefined || identifiers.length > 0;
  const plan =
    searches || confirmed
      ? await withHoldings(runtime, work, find)
      : await glance(runtime, named, work, options.approve !== undefined && named.ids.length > 0);
  let people = plan?.ids ?? distinctIds(named.ids);
  if (people.length + (plan?.letters.length ?? 0) > 0 && options.approve) {
    await options.approve({
      ids: people.length,
      who: plan?.who,
      taken: plan?.taken,
      doubtful: plan?.doubtful,
    });
    if (before !== undefined) {
      // Someone may have come back while the question stood.
      const still = new Set((await withHoldings(runtime, work, find)).ids.map(({ digest }) => digest));
      people = people.filter(({ digest }) => still.has(digest));
    }
  }
  const asked = searches ? { identifiers, before } : undefined;
  return reported(await erase(runtime, people, { ...work, reference, by, asked, allFiles, plan }), plan);
}
