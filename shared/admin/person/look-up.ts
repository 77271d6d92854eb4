import { type Outcome, outcomeOf } from "../../base/outcome.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../lake/erasure/erasure-match.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { sweepRejected } from "../../lake/erasure/sweep-rejected.js";
import { trackingEvent } from "../../model/calls/record.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { userPointIds, type Who } from "./find-people.js";
import { lookUpRecords, searchByIds } from "./held-records.js";
import type { Subject } from "./identifiers.js";
import type { Cells, PersonRecords } from "./person-records.js";
import { type Plan, resolvePlan } from "./plan.js";

export interface Found extends Who, Pick<Plan, "taken" | "doubtful" | "unsearched">, Outcome {
  /** Whether anything at all is held, if only in the log or a dead letter. */
  readonly found: boolean;
  /** The ids and identifiers that led to nothing. */
  readonly not_found: string[];
}

export interface PersonRows<Row> extends Found {
  /** State, history and event tables, as of the last merge. */
  readonly tables: Record<string, Row[]>;
  /** How many rows each table has of them, whatever `limit` left out. */
  readonly row_counts: Record<string, number>;
}

/** Notes which of a plan's ids something is held of. */
export class Traces {
  /** Notes each id that it matches. */
  readonly list: ErasureList;
  private readonly seen = new Set<string>();

  constructor(private readonly plan: Plan) {
    this.list = ErasureList.EMPTY.with(plan.ids).watched((digest) => this.seen.add(digest));
    const { leads, merges } = plan.who;
    const led = leads.flatMap(({ kind, survivors }) => (kind === "user_point" ? [] : survivors));
    for (const { digest } of userPointIds([...led, ...merges.flatMap(({ from, into }) => [from, into])]))
      this.seen.add(digest);
    for (const digest of plan.letters) this.seen.add(digest);
  }

  note({ user_point_id, user_id, anonymous_id }: Readonly<Record<string, unknown>>): void {
    matchesErasureList(this.list, { user_point_id, user_id, anonymous_id });
  }

  /** The named ids of which nothing has been seen. */
  get missing(): HashedId[] {
    return this.plan.named.filter(({ digest }) => !this.seen.has(digest));
  }

  /** Who they are, without the user points of which nothing is held. */
  get found(): Found {
    const { who, taken, doubtful, led_to_nobody, unsearched } = this.plan;
    const missing = this.missing.map(({ id }) => String(id));
    const unknown = new Set(this.missing.flatMap(({ kind, id }) => (kind === "user_point" ? [id] : [])));
    const isKnown = (id: string): boolean => !unknown.has(id);
    return {
      ...outcomeOf({
        didSomething: this.seen.size > 0,
        undone: [...unsearched, doubtful.length > 0 && `doubtful ids that were left out: ${doubtful.length}`],
      }),
      taken,
      doubtful,
      unsearched,
      found: this.seen.size > 0,
      user_points: who.user_points.filter(isKnown),
      people: who.people.filter(({ survivor }) => isKnown(survivor)),
      merges: who.merges,
      leads: who.leads.map((lead) => ({ ...lead, survivors: lead.survivors.filter(isKnown) })),
      not_found: [...missing, ...led_to_nobody],
    };
  }

  /** Looks beyond the tables for the ids that are still missing. */
  async searchOn(personRecords: PersonRecords): Promise<void> {
    for (const type of [...DOCUMENT_TYPES, trackingEvent]) {
      const search = searchByIds(type, this.missing);
      for await (const { record } of lookUpRecords(personRecords, search, [
        "user_point_id",
        "user_id",
        "anonymous_id",
      ]))
        this.note(record);
    }
    await this.searchRejected(personRecords);
  }

  async searchRejected({ runtime, onStep }: PersonRecords): Promise<void> {
    if (this.missing.length === 0) return;
    const searching = (what: string): Promise<void> => onStep(`searching ${what}`);
    await sweepRejected(runtime, { list: this.list, dryRun: true, onStep: searching });
  }
}

/** Who the request leads to, and at most `limit` of their rows from each table. */
export async function lookUpPerson<Row>(
  personRecords: PersonRecords,
  subjects: readonly Subject[],
  toRow: (cells: Cells) => Row,
  limit = Infinity,
): Promise<PersonRows<Row>> {
  const plan = await resolvePlan(personRecords, subjects);
  const traces = new Traces(plan);
  const tables: Record<string, Row[]> = {};
  const row_counts: Record<string, number> = {};
  for (const shown of await personRecords.shownTables(plan.ids)) {
    if (shown.part === "changes" || shown.part === "kept") continue;
    const rows: Row[] = [];
    let count = 0;
    for await (const row of personRecords.rowsOf(shown, plan.ids)) {
      traces.note(row);
      if (count++ < limit) rows.push(toRow(row));
    }
    tables[shown.label] = rows;
    row_counts[shown.label] = count;
  }
  await traces.searchOn(personRecords);
  const { found } = traces;
  return { ...found, ...(found.found ? { tables, row_counts } : { tables: {}, row_counts: {} }) };
}
