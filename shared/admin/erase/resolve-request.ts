// Turns a recorded request into the ids that go, and stores those in its place.

import { distinctIds, normalDigest } from "../../lake/erasure/person-id.js";
import { type ErasureRequest, isForEveryone, updateRequest } from "../../lake/erasure/requests.js";
import type { Run } from "../../tables/run/run.js";
import { findFamilies } from "../person/find-people.js";
import { findLetters } from "../person/letters.js";
import type { PersonRecords } from "../person/person-records.js";
import { type Plan, resolvePlan } from "../person/plan.js";
import { planDeletedBefore } from "./deleted-before.js";

export interface Resolved {
  readonly request: ErasureRequest;
  /** Absent if it had been resolved before. */
  readonly plan: Plan | undefined;
}

export function withPlan(request: ErasureRequest, plan: Plan): ErasureRequest {
  const some = <Item>(earlier: Item[] = [], more: Item[]): Item[] | undefined =>
    earlier.length + more.length > 0 ? [...earlier, ...more] : undefined;
  return {
    ...request,
    ids: distinctIds([...plan.ids, ...request.ids]),
    doubtful: plan.doubtful.length,
    shared: some(
      request.shared,
      plan.doubtful.flatMap(({ kind, id }) =>
        kind === "device" || kind === "user" ? normalDigest({ kind, id }) : [],
      ),
    ),
    letters: some(request.letters, plan.letters),
    erased_identifiers: some(request.erased_identifiers, plan.erased_identifiers),
    unresolved: undefined,
  };
}

/** Nothing for a request that has its ids, since what was confirmed is what is erased. */
async function planOf(
  personRecords: PersonRecords,
  request: ErasureRequest,
  run: Run,
): Promise<Plan | undefined> {
  const { ids, unresolved, doubtful, deleted_before } = request;
  if (!unresolved && doubtful !== undefined) return undefined;
  if (unresolved && deleted_before) return planDeletedBefore(personRecords, Date.parse(deleted_before));
  const plan = await resolvePlan(personRecords, unresolved ?? [{ ids, identifiers: [] }], run);
  if (!isForEveryone(request)) return plan;
  const shared = await findLetters(personRecords, personRecords.runtime.erasures.current.with(plan.ids));
  return { ...plan, doubtful: [...plan.doubtful.filter(({ flag }) => flag), ...shared.doubtful] };
}

export async function resolveRequest(
  personRecords: PersonRecords,
  recorded: ErasureRequest,
  run: Run,
): Promise<Resolved> {
  const plan = await planOf(personRecords, recorded, run);
  const request = plan ? withPlan(recorded, plan) : { ...recorded };
  // The platform may have merged another user point into theirs since.
  request.ids = distinctIds([...request.ids, ...(await findFamilies(run.warehouse, request.ids))]);
  // A table that could not be searched may lead to more, once it is mended.
  if (plan && run.report.failures.length > 0)
    request.unresolved = recorded.unresolved ?? [{ ids: recorded.ids, identifiers: [] }];
  await updateRequest(personRecords.runtime.lake, request);
  return { request, plan };
}
