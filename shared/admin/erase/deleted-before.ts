// The people whom the platform deleted before a time, and who have not come back.
import { toMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { listDeadLetters } from "../../lake/dead-letters.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { userPointsInLinks } from "../../lake/erasure/mentions.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { Decisions } from "../person/decisions.js";
import { Deletions } from "../person/deletions.js";
import { describeFamilies, familiesOf, userPointIds } from "../person/find-people.js";
import { lookUpRecords, searchByIds } from "../person/held-records.js";
import { findLetters } from "../person/letters.js";
import type { PersonRecords } from "../person/person-records.js";
import type { Plan } from "../person/plan.js";

function keyFields(type: DocumentType): string[] {
  return ["ts", "op", "user_point_id", ...type.key.map(({ name }) => name)];
}

/** The ids that have a UserPoint DELETE of the platform's own from before the time. */
async function findDeleted(personRecords: PersonRecords, before: bigint): Promise<Set<string>> {
  const search = {
    type: userPoint,
    texts: [undefined],
    where: (dialect: Dialect) => [
      { sql: sqlTemplate(dialect)`"op" = 'DELETE' AND "ts" < ${dialect.timestamp(before)}` },
    ],
    wants: ({ op, ts }: LogRecord) => op === "DELETE" && (ts as bigint) < before,
  };
  const deleted = new Set<string>();
  for await (const { record, reconcileRun } of lookUpRecords(personRecords, search, keyFields(userPoint)))
    if (reconcileRun === undefined) deleted.add(String(record.user_point_id));
  return deleted;
}

export async function planDeletedBefore(personRecords: PersonRecords, millis: number): Promise<Plan> {
  // Without memory, a sign of life whose file has expired would be missed.
  personRecords.requireMigrated();
  const deleted = await findDeleted(personRecords, toMicros(millis));
  const { people, links, related } = await familiesOf(personRecords, [...deleted]);
  // Only a survivor's own DELETE counts, and that is never clean-up.
  const candidates = people.filter(({ survivor }) => deleted.has(survivor));
  const ids = userPointIds(candidates.flatMap((person) => person.user_points));

  const deletions = new Deletions(links);
  const living = new Set<string>();
  // An owner comes before what it owns, and user points first of all.
  for (const type of DOCUMENT_TYPES.filter((type) => type !== userPointParent)) {
    const undecided: LogRecord[] = [];
    for await (const held of lookUpRecords(personRecords, searchByIds(type, ids), keyFields(type))) {
      deletions.add(type, held);
      if (held.record.op === "UPDATE" && !deletions.deathOf(type, held.record)) undecided.push(held.record);
    }
    for (const record of undecided)
      if (!deletions.deathOf(type, record)) living.add(links.survivorOf(String(record.user_point_id)));
  }
  // A merge into them after the DELETE is a sign of life too.
  for (const link of ids.flatMap(({ id = "" }) => links.of(id) ?? [])) {
    const record = { user_point_id: link.from, ts: link.ts };
    if (!deletions.deathOf(userPointParent, record)) living.add(links.survivorOf(link.from));
  }
  // Their DELETE may be the clean-up after a merge that martsync couldn't read.
  const inLetters = new Set<string>();
  for await (const letter of listDeadLetters(personRecords.runtime.lake))
    for (const id of userPointsInLinks(letter)) inLetters.add(id);

  const decisions = new Decisions();
  const dead = candidates.filter(({ survivor }) => !living.has(survivor));
  const taken = dead.filter(({ user_points }) => !user_points.some((id) => inLetters.has(id)));
  for (const id of taken.flatMap((person) => person.user_points))
    decisions.take({ kind: "user_point", id }, "the platform deleted them");
  for (const { survivor: id } of dead)
    decisions.doubt(
      { kind: "user_point", id },
      "the platform deleted it, but a dead letter may be its merge into someone who lives; replay or discard that first",
    );
  const letters = await findLetters(personRecords, ErasureList.EMPTY.with(decisions.ids));
  const families = { people: taken, links, related };
  return {
    ...families,
    who: describeFamilies(families),
    named: [],
    ids: decisions.ids,
    taken: decisions.taken,
    doubtful: [...decisions.doubtful, ...letters.doubtful],
    letters: [],
    erased_identifiers: [],
    led_to_nobody: [],
    unsearched: [],
  };
}
