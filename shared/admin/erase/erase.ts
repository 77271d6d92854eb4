import { distinctIds, type HashedId, type PersonId } from "../../lake/erasure/person-id.js";
import { erasureIsUnfinished, readPlans } from "../../lake/erasure/plans.js";
import {
  closeRequest,
  type ErasureRequest,
  identifierDigest,
  newRequest,
  readReceipt,
  recordRequest,
} from "../../lake/erasure/requests.js";
import { LeaseHeld } from "../../lake/lease.js";
import type { Runtime } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";
import type { MergeReport } from "../../tables/run/run.js";
import { type Asked, makePlan } from "./make-plan.js";
import { type Closed, closePlans } from "./receipts.js";
import {
  countKinds,
  type EraseOptions,
  type EraseReport,
  notFound,
  otherPaths,
  withOutcome,
} from "./report.js";
import { type PartOptions, runParts } from "./run-parts.js";

function nothingRemoved(): Closed {
  const bucket = { log_files: 0, log_records: 0, dead_letters: 0, quarantined_records: 0, unreadable: [] };
  return { ids: countKinds([]), tables: {}, bucket, receipts: [] };
}

/** Does the parts that are left, and closes the plans that were ready. Returns nothing if time ran out. */
async function finishPlans(runtime: Runtime, options: PartOptions): Promise<Closed | undefined> {
  // Before the parts are listed, so that all of theirs are among them.
  const plans = (await readPlans(runtime.lake)).filter(({ ready }) => ready);
  if (!(await runParts(runtime, options))) return undefined;
  if (plans.length === 0) return nothingRemoved();
  const list = await runtime.erasures.refresh();
  return closePlans(runtime, plans, options.onMatch ? list.watched(options.onMatch) : list, options);
}

/** Does all that the open requests ask, and gives each its receipt. */
export async function finishRequests(
  runtime: Runtime,
  options: EraseOptions,
  asked: Asked,
): Promise<EraseReport> {
  const { lake } = runtime;
  const made = await makePlan(runtime, options, asked);
  const planned = typeof made === "object" ? made : undefined;
  const found = planned?.run.found ?? new Set<string>();
  const onMatch = (digest: string): void => void found.add(digest);
  const closed =
    (await finishPlans(runtime, { ...options, only: planned?.only, onMatch })) ?? nothingRemoved();
  const [failure] = planned?.run.report.failures ?? [];
  if (failure) {
    throw new Error(
      `all is erased but ${failure.table}, which failed: ${failure.error}. Mend or drop it, and run "martsync erase --resume"`,
    );
  }
  const receipt = asked.own && (await readReceipt(lake, asked.own.id));
  if (asked.own && !receipt)
    throw new Error('another erasure has taken this request over; "martsync erase --resume" finishes both');
  // The schedule may have done the last part, and then it has the counts.
  const { log_files, log_records, dead_letters, quarantined_records, ...tables } = receipt?.removed ?? {};
  const bucket = {
    ...closed.bucket,
    ...(receipt && { log_files, log_records, dead_letters, quarantined_records }),
  };
  const { taken = [], doubtful = [] } = options.plan ?? planned?.plan ?? {};
  return withOutcome({
    taken,
    doubtful,
    ids: { ...closed.ids, ...receipt?.people },
    tables: receipt ? tables : closed.tables,
    bucket: bucket as Closed["bucket"],
    not_found: planned ? notFound(asked.given, found) : [],
    other_replications: await otherPaths(
      lake,
      planned?.people ?? runtime.erasures.current.entries.filter(({ until }) => until === Infinity),
    ),
    receipts: [...new Set([...closed.receipts, ...(receipt ? [receipt.id] : [])])],
    dry_run: false,
  });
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
  const made = await makePlan(runtime, options, { given: [], own: undefined }).catch((error: unknown) => {
    // Whoever has the warehouse is making the plan, or lets the next call do so. Parts need no lease.
    if (error instanceof LeaseHeld) return "out_of_time" as const;
    throw error;
  });
  const closed = await finishPlans(runtime, options);
  const failures = typeof made === "object" ? made.run.report.failures : [];
  const complete = closed !== undefined && made !== "out_of_time" && failures.length === 0;
  return { complete, failures, receipts: [...earlier.receipts, ...(closed?.receipts ?? [])] };
}

function requestFor(
  runtime: Runtime,
  given: readonly HashedId[],
  { reference, asked, allFiles, by, plan }: EraseOptions,
): ErasureRequest {
  const identifiers = asked?.identifiers.map(({ kind, value }) => ({
    kind,
    digest: identifierDigest({ kind, value }),
  }));
  return {
    ...newRequest("erase", given, runtime.clock(), reference),
    by,
    doubtful: plan?.doubtful.length,
    letters: plan?.letters.length ? plan.letters : undefined,
    all_files: allFiles || undefined,
    identifiers: identifiers?.length ? identifiers : undefined,
    deleted_before: asked?.before === undefined ? undefined : new Date(asked.before).toISOString(),
  };
}

/** The receipt is the proof that the request was looked into. */
async function closeWithNobody(
  { lake, erasures }: Runtime,
  request: ErasureRequest,
  doubtful: EraseReport["doubtful"],
): Promise<EraseReport> {
  await closeRequest(lake, request, {
    finished_at: request.requested_at,
    list_version: (await erasures.read()).version,
    resumed: false,
    people: countKinds([]),
    removed: {},
  });
  const other_replications = await otherPaths(lake, []);
  return withOutcome({
    ...nothingRemoved(),
    taken: [],
    doubtful,
    not_found: [],
    other_replications,
    receipts: [request.id],
    dry_run: false,
  });
}

/** Removes these people, and finishes any erasure that was interrupted. Safe to repeat. */
export async function erase(
  runtime: Runtime,
  people: readonly (PersonId | HashedId)[],
  options: EraseOptions = {},
): Promise<EraseReport> {
  const { lake } = runtime;
  const given = distinctIds(people);
  await requireSameSelection(runtime);
  const own =
    given.length > 0 || options.asked || options.allFiles ? requestFor(runtime, given, options) : undefined;
  // An interrupted erasure may have removed all that led to them.
  if (own && given.length === 0 && !options.allFiles && !own.letters && !(await erasureIsUnfinished(lake)))
    return closeWithNobody(runtime, own, options.plan?.doubtful ?? []);
  // Not on the list yet: that would take the links away before they have led to the rest of the family.
  if (own) await recordRequest(lake, own);
  return finishRequests(runtime, options, { given, own });
}
