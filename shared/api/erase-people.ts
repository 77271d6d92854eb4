// `erase`, from what a request names to the ids that go.

import { findDeletedBefore } from "../admin/erase/deleted-before.js";
import { countErasure } from "../admin/erase/dry-run.js";
import { erase } from "../admin/erase/erase.js";
import type { EraseReport } from "../admin/erase/report.js";
import { findUserPoints, type Who } from "../admin/person/find-people.js";
import { Holdings } from "../admin/person/holdings.js";
import type { Named } from "../admin/person/identifiers.js";
import { messageOf, UsageError } from "../base/errors.js";
import type { PersonId } from "../lake/erasure/person-id.js";
import { type Runtime, withWarehouse } from "../runtime/runtime.js";
import { readCheckpoints } from "../tables/run/checkpoints.js";
import { hasWarehouse, requireBucket } from "./local-data.js";
import { readNamed, withHoldings } from "./person.js";
import type { IdOptions } from "./person-ids.js";
import type { Work, WorkOptions } from "./session.js";

export interface ErasurePlan {
  readonly ids: number;
  /** Whom `erase` has found. Absent if ids were named and the warehouse is busy or down. */
  readonly who?: Who;
}

export interface ErasureRequestOptions extends WorkOptions {
  /** Your own name for the request, such as a ticket's number. Its receipt keeps it as it is. */
  readonly reference?: string;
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
}

/** A newer martsync's data gets no request from this one. A warehouse that is busy or down mustn't delay one. */
async function glance(runtime: Runtime, named: Named, work: Work, wanted: boolean): Promise<Who | undefined> {
  const find = async (holdings: Holdings): Promise<Who> => (await findUserPoints(holdings, named)).who;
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

/** The user points that are erased besides the ids that were named. */
function ledTo(who: Who | undefined): PersonId[] {
  const survivors = new Set(
    who?.leads.flatMap(({ kind, survivors }) => (kind === "user_point" ? [] : survivors)),
  );
  const people =
    who?.people.filter(({ survivor }) => who.leads.length === 0 || survivors.has(survivor)) ?? [];
  return people.flatMap((person) => person.user_points).map((id) => ({ kind: "user_point", id }));
}

export async function erasePeople(runtime: Runtime, options: EraseOptions, work: Work): Promise<EraseReport> {
  const { dryRun, resume, allFiles, reference } = options;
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

  const find = async (holdings: Holdings): Promise<Who> =>
    before === undefined ? (await findUserPoints(holdings, named)).who : findDeletedBefore(holdings, before);
  const withNobody = (report: EraseReport, who: Who | undefined): EraseReport => {
    const led_to_nobody = (who?.leads ?? []).flatMap(({ value, survivors }) =>
      survivors.length > 0 ? [] : value,
    );
    return { ...report, not_found: [...report.not_found, ...led_to_nobody], led_to_nobody };
  };
  if (dryRun) {
    return withHoldings(runtime, work, async (holdings) => {
      const who = await find(holdings);
      return { ...withNobody(await countErasure(holdings, [...named.ids, ...ledTo(who)]), who), who };
    });
  }

  const searches = before !== undefined || identifiers.length > 0;
  const who = searches
    ? await withHoldings(runtime, work, find)
    : await glance(runtime, named, work, options.approve !== undefined && named.ids.length > 0);
  let people = [...named.ids, ...ledTo(who)];
  if (people.length > 0 && options.approve) {
    await options.approve({ ids: new Set(people.map(({ kind, id }) => kind + id)).size, who });
    if (before !== undefined) {
      // Someone may have come back while the question stood.
      const still = new Set((await withHoldings(runtime, work, find)).user_points);
      people = people.filter(({ id }) => still.has(id));
    }
  }
  const asked = searches ? { identifiers, before } : undefined;
  return withNobody(await erase(runtime, people, { ...work, reference, asked, allFiles }), who);
}
