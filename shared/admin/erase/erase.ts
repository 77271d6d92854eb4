import { hash } from "node:crypto";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { ErasureCheckpoint, erasureIsUnfinished } from "../../lake/erasure/checkpoint.js";
import { distinctIds, type HashedId, type PersonId } from "../../lake/erasure/person-id.js";
import {
  closeRequest,
  type ErasureRequest,
  newRequest,
  openRequests,
  recordRequest,
} from "../../lake/erasure/requests.js";
import type { Lease } from "../../lake/lease.js";
import type { Runtime } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";
import { EVENT_JOB, hasEvents } from "../../tables/events/load.js";
import { MERGE } from "../../tables/memory/checkpoints.js";
import { MERGE_JOB } from "../../tables/merge/merge.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { runSteps } from "../../tables/run/job.js";
import { underLease, withLeasedWarehouse } from "../../tables/run/leased-warehouse.js";
import { Progress } from "../../tables/run/progress.js";
import { Run } from "../../tables/run/run.js";
import { findOwnDevices } from "./find-devices.js";
import { findFamilies } from "./find-person.js";
import { ErasingRun, purgeWarehouse } from "./purge-warehouse.js";
import { countKinds, type EraseOptions, type EraseReport, notFound, otherPaths } from "./report.js";
import type { OnStep } from "./search-log.js";
import { sweepBucket } from "./sweep-bucket.js";

/** Keeps merges and event loads out while `work` runs. */
export function withBothLeases<T>(
  runtime: Runtime,
  work: (warehouse: Warehouse, leases: readonly Lease[]) => Promise<T>,
): Promise<T> {
  return withLeasedWarehouse(runtime, "merge", (merging, mergeLease) =>
    underLease(runtime, merging, "events", (warehouse, eventsLease) =>
      work(warehouse, [mergeLease, eventsLease]),
    ),
  );
}

/** Merges what is waiting, since it may link further ids. The clock stays, so that no one else's rows expire. */
export async function catchUp(
  runtime: Runtime,
  warehouse: Warehouse,
  options: EraseOptions,
): Promise<ErasingRun> {
  const mergedAt = (await readCheckpoints(warehouse)).get(MERGE).finished_at;
  const clock = mergedAt ? () => Date.parse(mergedAt) : runtime.clock;
  const run = new ErasingRun({ ...runtime, clock }, warehouse, options);
  await runSteps(run, MERGE_JOB);
  const [failure] = run.report.failures;
  if (failure) {
    throw new Error(
      `erasing begins with a merge, in which ${failure.table} failed: ${failure.error}. Mend that, and repeat the command`,
    );
  }
  // An event table that fails here only stays behind, and is still purged.
  if (await hasEvents(runtime)) await runSteps(new Run(runtime, warehouse, options, "events"), EVENT_JOB);
  return run;
}

interface Work {
  readonly runtime: Runtime;
  readonly options: EraseOptions;
  readonly given: readonly HashedId[];
  /** The request that `given` was recorded as. */
  readonly own: ErasureRequest | undefined;
}

interface Outcome extends Pick<EraseReport, "ids" | "tables" | "bucket" | "not_found"> {
  readonly requests: readonly ErasureRequest[];
  readonly resumed: boolean;
  readonly version: number;
}

async function eraseUnder(
  { runtime, options, given, own }: Work,
  warehouse: Warehouse,
  leases: readonly Lease[],
): Promise<Outcome> {
  const { lake } = runtime;
  const onStep: OnStep = async (what, done = 0, total = 0) => {
    options.signal?.throwIfAborted();
    options.onProgress?.(what, done, total);
    for (const lease of leases) await lease.cover();
  };
  // Read before the merge, so that it has every link that was there when they were made.
  const earlier = (await openRequests(lake)).filter(({ id }) => id !== own?.id);
  const run = await catchUp(runtime, warehouse, options);
  const unfinished = earlier.flatMap(({ ids }) => ids);
  const named = distinctIds([...given, ...unfinished]);
  const people = distinctIds([
    ...(await findFamilies(warehouse, named)),
    ...named,
    ...(await findOwnDevices({ lake, run, onStep }, named)),
  ]);
  const bookmark = await ErasureCheckpoint.open(lake, runtime.wallClock);
  const resumed = earlier.length > 0 || bookmark.resumed;
  const before = runtime.erasures.current;
  const list = await runtime.erasures.add(people);
  const only = resumed || given.length === 0 ? undefined : people;

  const bucket = await sweepBucket({
    runtime,
    list: list.watched((digest) => run.found.add(digest)),
    only,
    progress: await Progress.read(warehouse, lake),
    bookmark,
    onStep,
    async onRewritten(type, copies) {
      // A log table that reads the bucket may have cached the originals' names.
      if (!warehouse.logs.copyOf) await warehouse.logs.load(type, copies);
    },
  });
  // After the bucket, so that nothing can load the rows again.
  await purgeWarehouse(run, before, only);
  const [failure] = run.report.failures;
  if (failure) {
    throw new Error(
      `all is erased but ${failure.table}, which failed: ${failure.error}. Mend or drop it, and run "martsync erase --resume"`,
    );
  }
  await bookmark.finish();
  // The interrupted attempt may have removed all there was.
  for (const { digest } of unfinished) run.found.add(digest);
  const requests = own ? [...earlier, own] : earlier;
  const not_found = notFound(given, run.found);
  return {
    ids: countKinds(people),
    tables: run.removed,
    bucket,
    not_found,
    requests,
    resumed,
    version: list.version,
  };
}

/** Does all that the open requests ask, and gives each its receipt. */
export async function finishRequests(work: Work): Promise<EraseReport> {
  const { lake, clock, logger } = work.runtime;
  const { requests, resumed, version, ...report } = await withBothLeases(work.runtime, (warehouse, leases) =>
    eraseUnder(work, warehouse, leases),
  );
  // Only now, since DuckDB's file is rewritten as it closes.
  const other_replications = await otherPaths(lake);
  const { unreadable: _, ...inBucket } = report.bucket;
  for (const request of requests) {
    await closeRequest(lake, request, {
      finished_at: new Date(clock()).toISOString(),
      list_version: version,
      resumed,
      people: report.ids,
      removed: { ...report.tables, ...inBucket },
    });
  }
  logger.info({ event: "erased", ids: report.ids, version }, "erased people");
  return { ...report, other_replications, receipts: requests.map(({ id }) => id), dry_run: false };
}

function requestFor(
  runtime: Runtime,
  given: readonly HashedId[],
  { reference, asked }: EraseOptions,
): ErasureRequest {
  const identifiers = asked?.identifiers.map(({ kind, value }) => ({
    kind,
    digest: hash("sha256", `${kind}:${value}`),
  }));
  return {
    ...newRequest("erase", given, runtime.clock(), reference),
    identifiers: identifiers?.length ? identifiers : undefined,
    deleted_before: asked?.before === undefined ? undefined : new Date(asked.before).toISOString(),
  };
}

/** The receipt is the proof that the request was looked into. */
async function closeWithNobody({ lake, erasures }: Runtime, request: ErasureRequest): Promise<EraseReport> {
  const ids = countKinds([]);
  await closeRequest(lake, request, {
    finished_at: request.requested_at,
    list_version: (await erasures.read()).version,
    resumed: false,
    people: ids,
    removed: {},
  });
  return {
    ids,
    tables: {},
    bucket: { log_files: 0, log_records: 0, dead_letters: 0, quarantined_records: 0, unreadable: [] },
    not_found: [],
    other_replications: await otherPaths(lake),
    receipts: [request.id],
    dry_run: false,
  };
}

/** Removes these people, and finishes any erasure that was interrupted. Safe to repeat. */
export async function erase(
  runtime: Runtime,
  people: readonly PersonId[],
  options: EraseOptions = {},
): Promise<EraseReport> {
  const { lake } = runtime;
  const given = distinctIds(people);
  await requireSameSelection(runtime);
  const own = given.length > 0 || options.asked ? requestFor(runtime, given, options) : undefined;
  // An interrupted erasure may have removed all that led to them.
  if (own && given.length === 0 && !(await erasureIsUnfinished(lake))) return closeWithNobody(runtime, own);
  // Not on the list yet: that would take the links away before they have led to the rest of the family.
  if (own) await recordRequest(lake, own);
  return finishRequests({ runtime, options, given, own });
}
