import { distinctIds, type HashedId, normalDigest, type PersonId } from "../../lake/erasure/person-id.js";
import { erasureIsUnfinished, readPlans } from "../../lake/erasure/plans.js";
import { type Removal, sumOf } from "../../lake/erasure/removals.js";
import { type ErasureRequest, newRequest, readReceipt, recordRequest } from "../../lake/erasure/requests.js";
import { LeaseHeld } from "../../lake/lease.js";
import type { Runtime } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";
import type { MergeReport } from "../../tables/run/run.js";
import { makePlan } from "./make-plan.js";
import { type Closed, closePlans } from "./receipts.js";
import {
  byPlace,
  countKinds,
  type EraseOptions,
  type EraseReport,
  notFound,
  otherPaths,
  withOutcome,
} from "./report.js";
import { withPlan } from "./resolve-request.js";
import { type PartOptions, runParts } from "./run-parts.js";

/** Does the parts that are left, and closes the plans that were ready. Returns nothing if time ran out. */
async function finishPlans(runtime: Runtime, options: PartOptions): Promise<Closed | undefined> {
  // Before the parts are listed, so that all of theirs are among them.
  const plans = (await readPlans(runtime.lake)).filter(({ ready }) => ready);
  if (!(await runParts(runtime, options))) return undefined;
  return plans.length > 0 ? closePlans(runtime, plans, options) : { receipts: [], unreadable: [] };
}

/** Does all that the open requests ask. It reports on `own`, or without one on all that it has finished. */
export async function finishRequests(
  runtime: Runtime,
  options: EraseOptions,
  own: ErasureRequest | undefined,
): Promise<EraseReport> {
  const { lake } = runtime;
  const made = await makePlan(runtime, options, own);
  const planned = typeof made === "object" ? made : undefined;
  const removals = [planned?.run.removals ?? []];
  const onRemoved = (more: readonly Removal[]): void => void removals.push([...more]);
  const closed = await finishPlans(runtime, { ...options, only: planned?.only, onRemoved });
  const [failure] = planned?.run.report.failures ?? [];
  if (failure) {
    throw new Error(
      `all is erased but ${failure.table}, which failed: ${failure.error}. Mend or drop it, and run "martsync erase --resume"`,
    );
  }
  // The schedule may have done the last part, so the counts come from the receipts.
  const reported = own ? [own.id] : (closed?.receipts ?? []);
  const receipts = (await Promise.all(reported.map((id) => readReceipt(lake, id)))).flatMap(
    (one) => one ?? [],
  );
  if (own && receipts.length === 0)
    throw new Error('another erasure has taken this request over; "martsync erase --resume" finishes both');
  const resolved = planned?.resolved.filter(({ request }) => reported.includes(request.id)) ?? [];
  const plans = options.plan ? [options.plan] : resolved.flatMap(({ plan }) => plan ?? []);
  const ids = [...new Map(receipts.flatMap(({ ids }) => ids).map((id) => [id.digest, id])).values()];
  const [mine] = own ? plans : [];
  // An interrupted attempt may have removed all there was.
  const interrupted = planned?.resolved.filter(({ request }) => request.id !== own?.id) ?? [];
  const found = [
    ...removals.flat(),
    { digests: interrupted.flatMap(({ request }) => request.ids.map(({ digest }) => digest)) },
  ];
  const { named = own?.ids ?? [], led_to_nobody = [] } = mine ?? {};
  return withOutcome(
    {
      who: mine?.who,
      taken: plans.flatMap(({ taken }) => taken),
      doubtful: plans.flatMap(({ doubtful }) => doubtful),
      unsearched: plans.flatMap(({ unsearched }) => unsearched),
      ids: countKinds(ids),
      ...byPlace(sumOf(receipts.flatMap(({ removed }) => Object.entries(removed))), closed?.unreadable ?? []),
      not_found: [...(planned ? notFound(named, found) : []), ...led_to_nobody],
      led_to_nobody,
      other_replications: await otherPaths(
        lake,
        own?.action === "erase" && !own.all_files
          ? ids
          : runtime.erasures.current.entries.filter(({ until }) => until === Infinity),
      ),
      receipts: [...new Set([...(closed?.receipts ?? []), ...reported])],
      dry_run: false,
    },
    receipts.reduce((sum, { doubtful = 0 }) => sum + doubtful, 0),
  );
}

/** For the schedule, on any number of instances at once: goes on with whatever erasures have left, until the deadline. */
export async function continueErasures(
  runtime: Runtime,
  options: EraseOptions,
): Promise<Pick<MergeReport, "complete" | "failures"> & Pick<EraseReport, "receipts">> {
  if (!(await erasureIsUnfinished(runtime.lake))) return { complete: true, failures: [], receipts: [] };
  // First, so that a request whose plan keeps failing holds up no other.
  const earlier = await finishPlans(runtime, options);
  if (!earlier) return { complete: false, failures: [], receipts: [] };
  const made = await makePlan(runtime, options).catch((error: unknown) => {
    // Whoever has the warehouse is making the plan, or lets the next call do so. Parts need no lease.
    if (error instanceof LeaseHeld) return "out_of_time" as const;
    throw error;
  });
  const closed = await finishPlans(runtime, options);
  const failures = typeof made === "object" ? made.run.report.failures : [];
  const complete = closed !== undefined && made !== "out_of_time" && failures.length === 0;
  return { complete, failures, receipts: [...earlier.receipts, ...(closed?.receipts ?? [])] };
}

/** Removes these people, and finishes any erasure that was interrupted. Safe to repeat. */
export async function erase(
  runtime: Runtime,
  people: readonly (PersonId | HashedId)[],
  options: EraseOptions = {},
): Promise<EraseReport> {
  const {
    reference,
    by,
    allFiles,
    deletedBefore,
    plan,
    subjects = [{ ids: people, identifiers: [] }],
  } = options;
  await requireSameSelection(runtime);
  const identifiers = new Map(
    subjects.flatMap(({ identifiers }) => identifiers).map(({ kind, digest }) => [digest, { kind, digest }]),
  );
  if (people.length + identifiers.size === 0 && !allFiles && deletedBefore === undefined)
    return finishRequests(runtime, options, undefined);
  const asked: ErasureRequest = {
    ...newRequest("erase", plan ? [] : distinctIds(people), runtime.clock(), reference),
    by,
    all_files: allFiles || undefined,
    identifiers: identifiers.size > 0 ? [...identifiers.values()] : undefined,
    deleted_before: deletedBefore === undefined ? undefined : new Date(deletedBefore).toISOString(),
    unresolved: subjects.map(({ ids, identifiers }) => ({
      ids: distinctIds(ids).map((one) => ({
        ...one,
        normal: one.id && normalDigest({ ...one, id: one.id }),
      })),
      identifiers: [...identifiers],
    })),
  };
  const own = plan ? withPlan(asked, plan) : asked;
  // Not on the list yet: that would take the links away before they have led to the rest of the family.
  await recordRequest(runtime.lake, own);
  return finishRequests(runtime, options, own);
}
