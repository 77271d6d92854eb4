// The part of an erasure that needs the warehouse: finding the people, and deleting their rows.
import { LastingError } from "../../base/lasting.js";
import { DAY_MS } from "../../base/time.js";
import type { LogSurvey } from "../../connectors/warehouse/log-loader.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { distinctIds } from "../../lake/erasure/person-id.js";
import {
  newId,
  olderBookmark,
  planAttempts,
  planOf,
  readPlans,
  type StoredPlan,
} from "../../lake/erasure/plans.js";
import { recordRemovals } from "../../lake/erasure/removals.js";
import { type ErasureRequest, isForEveryone, openRequests } from "../../lake/erasure/requests.js";
import type { Lake } from "../../lake/lake.js";
import type { Lease } from "../../lake/lease.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { EVENT_JOB, hasEvents } from "../../tables/events/load.js";
import { MERGE } from "../../tables/memory/checkpoints.js";
import { MERGE_JOB } from "../../tables/merge/merge.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { runSteps } from "../../tables/run/job.js";
import { withBothLeases } from "../../tables/run/leased-warehouse.js";
import { Progress } from "../../tables/run/progress.js";
import { Run } from "../../tables/run/run.js";
import { idsIn, whereErased } from "../person/id-sql.js";
import { surveyLog } from "../person/locate.js";
import { PersonRecords } from "../person/person-records.js";
import { LOG_TYPES, storeParts } from "./plan-parts.js";
import { ErasingRun, purgeWarehouse } from "./purge-warehouse.js";
import type { EraseOptions } from "./report.js";
import { type Resolved, resolveRequest } from "./resolve-request.js";
import type { PartOptions } from "./run-parts.js";

const QUICK_ATTEMPTS = 3;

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

interface Unplanned {
  readonly requests: readonly ErasureRequest[];
  /** Plans whose process died before they were ready. */
  readonly abandoned: readonly StoredPlan[];
  /** An erasure of format 2 stopped short. */
  readonly older: boolean;
  /** Other plans still have parts to do. */
  readonly busy: boolean;
}

/** Absent if every open request has a plan that is ready. */
async function findUnplanned(lake: Lake): Promise<Unplanned | undefined> {
  // Plans first, since one is deleted only after its requests.
  const plans = await readPlans(lake);
  const planned = new Set(plans.flatMap(({ ready, requests }) => (ready ? requests : [])));
  const requests = (await openRequests(lake)).filter(({ id }) => !planned.has(id));
  const abandoned = plans.filter(({ ready }) => !ready);
  const older = (await olderBookmark(lake).read()) !== undefined;
  const busy = abandoned.length < plans.length;
  return requests.length + abandoned.length > 0 || older ? { requests, abandoned, older, busy } : undefined;
}

/** Each attempt merges and scans the log, which is billed. So the schedule gives one that keeps failing a try a day. */
async function countAttempt({ lake, wallClock }: Runtime): Promise<void> {
  await planAttempts(lake).update((last) => {
    if (last && last.count >= QUICK_ATTEMPTS && wallClock() < last.at + DAY_MS)
      throw new LastingError(
        `an erasure has failed ${last.count} times; run "martsync erase --resume" to see why`,
      );
    return { count: (last?.count ?? 0) + 1, at: wallClock() };
  });
}

export interface Planned {
  readonly id: string;
  readonly run: ErasingRun;
  readonly resolved: readonly Resolved[];
  readonly version: number;
  readonly only: PartOptions["only"];
}

async function planUnder(
  runtime: Runtime,
  options: EraseOptions,
  own: ErasureRequest | undefined,
  warehouse: Warehouse,
  leases: readonly Lease[],
): Promise<Planned | "out_of_time" | undefined> {
  const { lake, erasures } = runtime;
  const onStep = async (what: string): Promise<void> => {
    options.signal?.throwIfAborted();
    options.onProgress?.(what, 0, 0);
    for (const lease of leases) await lease.cover();
  };
  // Read before the merge, so that it has every link that was there when they were made.
  const unplanned = await findUnplanned(lake);
  if (!unplanned) return undefined;
  const { requests, abandoned, older, busy } = unplanned;
  if (options.deadline !== undefined) await countAttempt(runtime);
  const run = await catchUp(runtime, warehouse, options);
  // A merge that went on with an earlier one's work may have left newer files.
  if (run.outOfTime || run.report.resumed_from) {
    await planAttempts(lake).delete();
    return "out_of_time";
  }

  const others = requests.filter(({ id }) => id !== own?.id);
  const personRecords = await PersonRecords.open(runtime, warehouse, options);
  const resolved: Resolved[] = [];
  for (const request of requests) {
    // Unless another process has resolved it meanwhile.
    const isAsTold =
      request.id === own?.id && request.doubtful === own.doubtful && request.ids.length === own.ids.length;
    resolved.push(await resolveRequest(personRecords, isAsTold ? own : request, run));
  }
  const people = distinctIds(resolved.flatMap(({ request }) => request.ids));

  // A list that was imported or restored has people whose rows the merge has just deleted.
  const everyFile = older || requests.some(isForEveryone) || abandoned.some(({ folders }) => !folders);
  const [progress, tables] = [await Progress.read(warehouse, lake), await warehouse.listTables("public")];
  const surveys = new Map<RecordType, LogSurvey>();
  for (const type of LOG_TYPES.filter((type) => !everyFile && idsIn(type.fields, people).length > 0)) {
    await onStep(`searching ${type.table}_log`);
    surveys.set(
      type,
      await surveyLog(lake, warehouse, tables, type, whereErased(warehouse.dialect, type.fields, people)),
    );
  }
  const foundBefore = abandoned.flatMap(({ folders = [] }) => folders);
  const found = [...surveys].flatMap(([{ recordName }, { folders }]) =>
    folders.map((folder) => ({ recordName, folder })),
  );
  const id = newId();
  // Before the people are on the list: from then on any merge deletes their rows, which are the only index.
  await planOf(lake, id).create({
    id,
    requests: requests.map((request) => request.id),
    folders: everyFile ? undefined : [...foundBefore, ...found],
    resumed: others.map((request) => request.id),
  });
  for (const earlier of abandoned) await planOf(lake, earlier.id).delete();
  if (older) await olderBookmark(lake).delete();

  const before = erasures.current;
  const until = runtime.wallClock();
  const identifiers = resolved.flatMap(({ request }) => request.erased_identifiers ?? []);
  const { version } = await erasures.add(
    people,
    identifiers.map((identifier) => ({ ...identifier, until })),
  );
  await storeParts(runtime, everyFile ? undefined : { surveys, progress, foundBefore }, () =>
    onStep("listing their files"),
  );
  const alone = others.length + abandoned.length > 0 || everyFile ? undefined : people;
  if (alone?.length !== 0) await purgeWarehouse(run, before, alone);
  await recordRemovals(lake, run.removals);
  return { id, run, resolved, version, only: alone && !busy ? { version, people } : undefined };
}

/** Gives the open requests that have no plan one, if there are any. It holds both leases meanwhile. */
export async function makePlan(
  runtime: Runtime,
  options: EraseOptions,
  /** This process's own request, which still has its ids' texts. */
  own?: ErasureRequest,
): Promise<Planned | "out_of_time" | undefined> {
  const { lake } = runtime;
  if (!(await findUnplanned(lake))) return undefined;
  const planned = await withBothLeases(runtime, (warehouse, leases) =>
    planUnder(runtime, options, own, warehouse, leases),
  );
  if (typeof planned !== "object" || planned.run.report.failures.length > 0) return planned;
  // Only now, since DuckDB's file is rewritten as it closes.
  const ready = { version: planned.version };
  await planOf(lake, planned.id).update((plan) => plan && { ...plan, ready });
  await planAttempts(lake).delete();
  return planned;
}
