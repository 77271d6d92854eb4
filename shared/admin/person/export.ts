// Everything that is held about a person, as one JSON document, written as it is read.

import { JsonNode } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { outcomeOf } from "../../base/outcome.js";
import { formatMicros } from "../../base/time.js";
import { cellJson } from "../../connectors/warehouse/cell-json.js";
import { type Cell, JsonText } from "../../connectors/warehouse/warehouse.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { Field, FieldValue, LogRecord, RecordType } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { everyRecord, type Search, searchByIds } from "./held-records.js";
import type { Subject } from "./identifiers.js";
import { type Found, Traces } from "./look-up.js";
import type { Cells, PersonRecords, ShownTable } from "./person-records.js";
import { type Plan, resolvePlan } from "./plan.js";
import { theirDeadLetters, theirQuarantine } from "./rejected.js";

export interface ExportSummary extends Found {
  /** Rows by table, records by `<table>_log`, `dead_letters` and `quarantine`. */
  readonly counts: Record<string, number>;
  /** Files with something that may be theirs, which the document leaves out. */
  readonly withheld: string[];
}

function cellOf(field: Field, value: FieldValue): Cell {
  if (typeof value === "bigint") return field.type === "timestamp" ? formatMicros(value) : String(value);
  if (typeof value === "object" && value !== null)
    return value.map((item) => cellsOf(field.items ?? [], item));
  // Another writer's text may not be JSON, and then stays a string.
  const isJson =
    field.type === "json" &&
    typeof value === "string" &&
    scanWholeJson(Buffer.from(value)) instanceof JsonNode;
  return isJson ? new JsonText(value) : value;
}

/** Memory doesn't keep every field. */
function cellsOf(fields: readonly Field[], record: LogRecord): Cells {
  const kept = fields.filter(({ name }) => name in record);
  return Object.fromEntries(kept.map((field) => [field.name, cellOf(field, record[field.name] ?? null)]));
}

export class PersonExport {
  private readonly counts: Record<string, number> = {};
  private readonly withheld = new Set<string>();
  private readonly traces: Traces;
  private readonly searches: Search[];

  private constructor(
    private readonly personRecords: PersonRecords,
    private readonly plan: Plan,
    private readonly tables: readonly ShownTable[],
  ) {
    this.traces = new Traces(plan);
    this.searches = [...DOCUMENT_TYPES, trackingEvent]
      .map((type: RecordType) => searchByIds(type, plan.ids))
      .filter(({ texts }) => texts.length > 0);
  }

  static async prepare(personRecords: PersonRecords, subjects: readonly Subject[]): Promise<PersonExport> {
    const plan = await resolvePlan(personRecords, subjects);
    return new PersonExport(personRecords, plan, await personRecords.shownTables(plan.ids));
  }

  /** Complete once `text` has been read to its end. */
  get summary(): ExportSummary {
    const { found } = this.traces;
    const withheld = [...this.withheld, ...this.personRecords.damaged];
    const undone = [
      ...found.warnings,
      withheld.length > 0 && `files that may hold more of theirs, and were left out: ${withheld.length}`,
    ];
    return {
      ...found,
      ...outcomeOf({ didSomething: found.found, undone }),
      counts: this.counts,
      withheld,
    };
  }

  async *text(): AsyncGenerator<string> {
    const { personRecords, plan, traces } = this;
    yield `{"exported_at":${JSON.stringify(new Date(personRecords.runtime.clock()).toISOString())}`;
    for (const part of ["state", "history", "changes", "events"]) {
      const tables = this.tables.filter((shown) => (shown.part === "kept" ? "events" : shown.part) === part);
      yield* this.section(
        part,
        tables.map((shown) => [shown.label, this.list(shown.label, personRecords.rowsOf(shown, plan.ids))]),
      );
    }
    yield* this.section(
      "log",
      this.searches.map((search) => [
        search.type.table,
        this.list(`${search.type.table}_log`, this.records(search)),
      ]),
    );
    yield ',\n"dead_letters":';
    yield* this.list(
      "dead_letters",
      this.notingWithheld(theirDeadLetters(personRecords, traces.list, plan.letters)),
    );
    yield ',\n"quarantine":';
    yield* this.list("quarantine", this.notingWithheld(theirQuarantine(personRecords, traces.list)));
    const { user_points, people, merges } = traces.found;
    yield `,\n${JSON.stringify({ user_points, people, merges }).slice(1)}\n`;
  }

  private async *records(search: Search): AsyncGenerator<Cells> {
    for await (const { record, reconcileRun } of everyRecord(this.personRecords, search)) {
      const cells = cellsOf(search.type.fields, record);
      yield reconcileRun === undefined ? cells : { ...cells, reconcile_run: reconcileRun };
    }
  }

  private async *notingWithheld(items: AsyncIterable<Cells>): AsyncGenerator<Cells> {
    for await (const item of items) {
      if (!("text" in item || "base64" in item)) this.withheld.add(String(item.file));
      yield item;
    }
  }

  private async *section(
    name: string,
    lists: readonly [string, AsyncIterable<string>][],
  ): AsyncGenerator<string> {
    yield `,\n"${name}":{`;
    for (const [index, [label, list]] of lists.entries()) {
      yield `${index > 0 ? "," : ""}\n ${JSON.stringify(label)}:`;
      yield* list;
    }
    yield "}";
  }

  private async *list(label: string, items: AsyncIterable<Cells>): AsyncGenerator<string> {
    let count = 0;
    for await (const item of items) {
      this.traces.note(item);
      yield `${count++ > 0 ? "," : "["}\n  ${cellJson(item)}`;
    }
    if (count > 0) this.counts[label] = count;
    yield count > 0 ? "]" : "[]";
  }
}
