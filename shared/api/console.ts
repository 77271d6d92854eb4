import type * as z from "zod";
import type { Journal, JournalName } from "../admin/console-records/journal.js";
import type { rememberFacts } from "../admin/console-records/remembered-facts.js";
import type { SegmentSizes } from "../admin/console-records/segment-sizes.js";
import type { Estimate } from "../admin/estimate/estimate.js";
import type { PersonRows } from "../admin/person/look-up.js";
import type { Cells } from "../admin/person/person-records.js";
import type { Status } from "../admin/status/status.js";
import type { RecentCall } from "../admin/streams/recent-calls.js";
import type { Logger } from "../base/logger.js";
import { cellJson } from "../connectors/warehouse/cell-json.js";
import type { Cell } from "../connectors/warehouse/warehouse.js";
import type { ErasureRequest } from "../lake/erasure/requests.js";
import { DOCUMENT_TYPES } from "../model/documents/registry.js";
import type { Config } from "../runtime/config/schema.js";
import { requireWarehouse } from "./local-data.js";
import { inlineSource, withLocalDefaults } from "./open-runtime.js";
import { type PersonOptions, readNamed, withPersonRecords } from "./person.js";
import type { IdOptions } from "./person-ids.js";
import type { Session } from "./session.js";

export type { Journal, SegmentSizes };

/** What only the console needs. It is no part of the library's promise, and may change. */
export interface ConsoleApi {
  readonly console: {
    /** Every document type, and whether this replication has it. */
    readonly documents: readonly { readonly name: string; readonly selected: boolean }[];
    /** It cuts an error short where it may quote data. */
    readonly logger: Logger;
    journal<Entry extends { readonly id: string }>(
      name: JournalName,
      shape: z.ZodType<Entry>,
    ): Promise<Journal<Entry>>;
    /** Records the selected types, of which none can be removed afterwards. */
    fixSelection(): Promise<void>;
    /** Unless `fresh`, what a cloud warehouse said is used again until the next merge, or for an hour. */
    status(options: { readonly fresh: boolean }): Promise<Status>;
    /** Throws what `person` and `erase` would for an id that can't be right. */
    checkIds(ids: IdOptions): Promise<void>;
    /** As `person`, with each value as text, so that a JSON column keeps its numbers exact. */
    person(options: PersonOptions, limit: number): Promise<PersonRows<Record<string, string | null>>>;
    /** Oldest first. */
    unfinishedErasures(): Promise<ErasureRequest[]>;
    /** When the weekly limit next allows a sync, or null if it does now. */
    nextSync(): Promise<string | null>;
    /** As last counted. It doesn't open the warehouse. */
    segmentSizes(): Promise<SegmentSizes>;
    countSegmentSizes(): Promise<SegmentSizes>;
    /** For a new replication, which has the default settings whatever this one has. */
    estimate(warehouse: Config["warehouse"]["type"], rate: number, bytes: number): Promise<Estimate>;
    /** The event tables that have a row of each call. Nothing while DuckDB is in use. */
    findCalls(calls: readonly RecentCall[]): Promise<string[][] | undefined>;
    /** Where `martsync dev` is listening for this replication, if it is. */
    devUrl(): Promise<string | undefined>;
  };
}

const sizes = () => import("../admin/console-records/segment-sizes.js");

function asText(cells: Cells): Record<string, string | null> {
  const text = (cell: Cell): string | null =>
    cell === null || typeof cell === "string" ? cell : cellJson(cell);
  return Object.fromEntries(Object.entries(cells).map(([name, cell]) => [name, text(cell)]));
}

export function consoleApi(session: Session): ConsoleApi {
  const { runtime } = session;
  const call = <T>(body: () => Promise<T>): Promise<T> => session.call({}, body);
  let facts: ReturnType<typeof rememberFacts> | undefined;
  return {
    console: {
      documents: DOCUMENT_TYPES.map((type) => ({
        name: type.docType,
        selected: runtime.selection.selected.includes(type),
      })),
      logger: runtime.logger,
      journal: async (name, shape) =>
        new (await import("../admin/console-records/journal.js")).Journal(runtime, name, shape),
      fixSelection: () =>
        call(async () => (await import("../runtime/selection.js")).requireSameSelection(runtime)),
      status: ({ fresh }) =>
        call(async () => {
          const { rememberFacts } = await import("../admin/console-records/remembered-facts.js");
          const { readStatus } = await import("../admin/status/status.js");
          facts ??= rememberFacts(runtime);
          return readStatus(runtime, undefined, facts.bind(null, fresh));
        }),
      checkIds: (ids) => call(async () => void (await readNamed(runtime, ids))),
      person: (options, limit) =>
        session.call(options, async (work) => {
          const { lookUpPerson } = await import("../admin/person/look-up.js");
          const named = await readNamed(runtime, options);
          return withPersonRecords(runtime, work, (personRecords) =>
            lookUpPerson(personRecords, named, asText, limit),
          );
        }),
      unfinishedErasures: () =>
        call(async () => (await import("../lake/erasure/requests.js")).openRequests(runtime.lake)),
      nextSync: () =>
        call(
          async () =>
            (await (await import("../admin/sync/sync-record.js")).weeklyLimit(runtime))?.next ?? null,
        ),
      estimate: (type, rate, bytes) =>
        call(async () => {
          const { assumedTraffic, estimateFor } = await import("../admin/estimate/estimate.js");
          const config = withLocalDefaults(inlineSource({}));
          // The default is priced as Terraform's BigQuery. Of another warehouse, only the type counts.
          const warehouse = type === "bigquery" ? config.warehouse : ({ type } as Config["warehouse"]);
          return estimateFor({ ...config, warehouse }, assumedTraffic(rate, bytes));
        }),
      findCalls: (calls) =>
        call(async () => (await import("../admin/streams/find-calls.js")).findCalls(runtime, calls)),
      devUrl: () =>
        call(async () => (await import("../admin/console-records/dev-url.js")).readDevUrl(runtime)),
      segmentSizes: () => call(async () => (await sizes()).readSegmentSizes(runtime)),
      countSegmentSizes: () =>
        call(async () => {
          requireWarehouse(runtime);
          return (await sizes()).countSegmentSizes(runtime);
        }),
    },
  };
}
