// Counts what an erasure would remove. It takes no lease and merges nothing, so tables count as they stand.

import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../lake/erasure/erasure-match.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { countRemovals, type Removal } from "../../lake/erasure/removals.js";
import { sweepRejected } from "../../lake/erasure/sweep-rejected.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { eventTargets } from "../../tables/events/purge.js";
import { replicationTargets } from "../../tables/merge/purge.js";
import { existingTargets, findErased } from "../../tables/run/erasures.js";
import { idsIn, whereErased } from "../person/id-sql.js";
import type { PersonRecords } from "../person/person-records.js";
import type { Plan } from "../person/plan.js";
import { readFiles } from "../person/read-files.js";
import { LOG_TYPES } from "./plan-parts.js";
import { byPlace, countKinds, type EraseReport, notFound, otherPaths, withOutcome } from "./report.js";

async function* inTables(
  { checkpoints, onStep }: PersonRecords,
  warehouse: Warehouse,
  people: readonly HashedId[],
): AsyncGenerator<Removal> {
  const targets = [...replicationTargets(warehouse, checkpoints), ...(await eventTargets(warehouse))];
  for (const target of await existingTargets(warehouse, targets)) {
    await onStep(`searching ${target.label}`);
    // By the row's hashes, since two conditions can match one row.
    const removals = new Map<string, Removal>();
    for (const where of whereErased(warehouse.dialect, target.columns, people))
      for (const removal of await findErased(warehouse, target, where))
        removals.set(removal.digests.join(), removal);
    yield* removals.values();
  }
}

async function* inLog(
  personRecords: PersonRecords,
  list: ErasureList,
  people: readonly HashedId[],
): AsyncGenerator<Removal> {
  const files = new Set<string>();
  const wants = (record: LogRecord): boolean => matchesErasureList(list, record);
  for (const type of LOG_TYPES) {
    const texts = idsIn(type.fields, people).map(({ id }) => id);
    if (texts.length === 0) continue;
    const located = await personRecords.files(type, (dialect) =>
      whereErased(dialect, type.fields, people).map((sql) => ({ sql })),
    );
    for await (const [{ file }, record] of readFiles(personRecords, { type, texts, wants }, located)) {
      files.add(file.name);
      yield {
        from: "log_records",
        digests: list.matchesOf((watched) => matchesErasureList(watched, record)),
        count: 1,
      };
    }
  }
  yield { from: "log_files", digests: [], count: files.size };
}

export async function countErasure(personRecords: PersonRecords, plan: Plan): Promise<EraseReport> {
  const { runtime, warehouse, onStep } = personRecords;
  const { ids, who, taken, doubtful, unsearched, letters, led_to_nobody } = plan;
  const list = ErasureList.EMPTY.with(ids);
  const { removals, unreadable } = await sweepRejected(runtime, {
    list,
    letters,
    dryRun: true,
    onStep: (what) => onStep(`searching ${what}`),
  });
  for await (const removal of inLog(personRecords, list, ids)) removals.push(removal);
  for await (const removal of warehouse ? inTables(personRecords, warehouse, ids) : [])
    removals.push(removal);
  return withOutcome({
    who,
    taken,
    doubtful,
    unsearched,
    ids: countKinds(ids),
    ...byPlace(countRemovals(removals), unreadable),
    not_found: [...notFound(plan.named, removals), ...led_to_nobody],
    led_to_nobody,
    other_replications: await otherPaths(runtime.lake, ids),
    receipts: [],
    dry_run: true,
  });
}
