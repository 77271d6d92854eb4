// Resolves a request, once. Showing, exporting, counting and erasing all go by what this returns.
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { distinctIds, type HashedId, type PersonId } from "../../lake/erasure/person-id.js";
import { listReceipts, openRequests } from "../../lake/erasure/requests.js";
import type { ErasedIdentifier } from "../../lake/erasure/stored-list.js";
import type { Lake } from "../../lake/lake.js";
import type { Runtime } from "../../runtime/runtime.js";
import { Run } from "../../tables/run/run.js";
import { Calls } from "./calls.js";
import { Decisions, type Doubtful, type TakenId } from "./decisions.js";
import { describeFamilies, type Families, type Lead, type Who } from "./find-people.js";
import { ofKind } from "./id-sql.js";
import type { Subject } from "./identifiers.js";
import { findLetters } from "./letters.js";
import type { PersonRecords } from "./person-records.js";
import { Resolution, type Sources } from "./resolution.js";
import { UserPoints } from "./user-points.js";

export interface Plan extends Families {
  readonly who: Who;
  /** The ids that the request gave itself. */
  readonly named: HashedId[];
  /** All that an erasure puts on the list. */
  readonly ids: HashedId[];
  /** The same, with the reasons. */
  readonly taken: TakenId[];
  readonly doubtful: Doubtful[];
  /** The digests of dead letters that hold their address, and none of their ids. */
  readonly letters: string[];
  /** The addresses and accounts that a late record must not bring back. */
  readonly erased_identifiers: Omit<ErasedIdentifier, "until">[];
  /** The identifiers of which nothing at all is held. */
  readonly led_to_nobody: string[];
  /** Clauses that say where they could not be looked for. */
  readonly unsearched: string[];
}

/** An erasure removes what made an id doubtful, and a later request must not take it by elimination. */
async function readEarlier(lake: Lake): Promise<Set<string>> {
  // Requests first, since one is deleted only once it has its receipt.
  const earlier = [...(await openRequests(lake)), ...(await listReceipts(lake))].filter(
    ({ ids, unresolved, doubtful }) => ids.length > 0 && !(unresolved && doubtful === undefined),
  );
  return new Set(
    earlier.flatMap(({ identifiers = [], shared = [] }) => [
      ...identifiers.map(({ digest }) => digest),
      ...shared,
    ]),
  );
}

function unsearchedFor({ config }: Runtime, { identifiers }: Subject): string[] {
  const name = config.events.hash_secret_env;
  const isMissing =
    name && !process.env[name] && identifiers.some(({ kind, value }) => kind === "email" && value);
  return isMissing ? [`${name} is not set, so calls whose addresses were hashed were not searched`] : [];
}

async function planFor(sources: Sources, subjects: readonly Subject[]): Promise<Plan> {
  const all = {
    ids: subjects.flatMap(({ ids }) => ids),
    identifiers: subjects.flatMap(({ identifiers }) => identifiers),
  };
  // Only to read for everyone in the same few statements. What one person owns says nothing for another.
  if (subjects.length > 1) await new Resolution(sources, all).resolve();
  const people: Resolution[] = [];
  for (const subject of subjects) people.push(await new Resolution(sources, subject).resolve());

  const decisions = new Decisions();
  const named = distinctIds(all.ids);
  for (const id of named) decisions.take(id, "it was named");
  for (const person of people) decisions.adopt(person.decisions);
  const families = await sources.userPoints.familiesOf(
    decisions.ofKind("user_point").flatMap(({ id }) => id ?? []),
  );
  const letters = await findLetters(
    sources.personRecords,
    ErasureList.EMPTY.with(decisions.ids),
    new Set(people.flatMap(({ asked }) => [...asked])),
    new Set(people.flatMap(({ own }) => [...own])),
  );
  const leads = new Map(
    people.flatMap(({ leads }) => leads).map((lead) => [`${lead.kind}:${lead.value}`, lead]),
  );
  const namedLeads = ofKind(named, "user_point").flatMap(({ id }): Lead[] =>
    id ? [{ kind: "user_point", value: id, survivors: [families.links.survivorOf(id)] }] : [],
  );
  const fruitless = people
    .flatMap(({ fruitless }) => [...fruitless])
    .filter(({ in_calls }) => !in_calls.some((digest) => letters.addresses.has(digest)));
  return {
    ...families,
    who: describeFamilies(families, [...namedLeads, ...leads.values()]),
    named,
    ids: decisions.ids,
    taken: decisions.taken,
    doubtful: [...decisions.doubtful, ...letters.doubtful],
    letters: letters.taken,
    unsearched: unsearchedFor(sources.personRecords.runtime, all),
    erased_identifiers: people.flatMap((person) => person.erasedIdentifiers),
    led_to_nobody: [...new Set(fruitless.flatMap(({ value }) => value ?? []))],
  };
}

/** An event table that can't be searched goes into `run`'s report. Without `run`, it is thrown. */
export async function resolvePlan(
  personRecords: PersonRecords,
  subjects: readonly Subject[],
  run?: Run,
): Promise<Plan> {
  const { runtime, warehouse, options } = personRecords;
  const reporting = run ?? (warehouse && new Run(runtime, warehouse, options));
  const sources = {
    personRecords,
    calls: new Calls(personRecords, reporting),
    userPoints: new UserPoints(personRecords),
    earlier: await readEarlier(runtime.lake),
  };
  const plan = await planFor(sources, subjects);
  const [failure] = run ? [] : (reporting?.report.failures ?? []);
  if (failure) throw new Error(`${failure.table} could not be searched: ${failure.error}`);
  return plan;
}

/** A fresh plan, held to the ids that someone was shown and agreed to. */
export function asConfirmed(plan: Plan, confirmed: readonly PersonId[]): Plan {
  const decisions = new Decisions();
  const reasons = new Map(plan.taken.map(({ kind, id, reason }) => [`${kind}:${id}`, reason]));
  for (const { kind, id } of confirmed)
    decisions.take({ kind, id }, reasons.get(`${kind}:${id}`) ?? "it was confirmed");
  for (const { kind, id, reason } of plan.taken)
    decisions.doubt({ kind, id }, `${reason}, but it was not confirmed`);
  const earlier = plan.doubtful.filter(
    ({ kind, id }) => kind === "dead_letter" || !decisions.has({ kind, id }),
  );
  return {
    ...plan,
    ids: decisions.ids,
    taken: decisions.taken,
    doubtful: [...decisions.doubtful, ...earlier],
  };
}
