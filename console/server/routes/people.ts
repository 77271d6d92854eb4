import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import type * as z from "zod";
import {
  type IdOptions,
  type Mart,
  type Outcome,
  UsageError,
  type WorkOptions,
} from "../../../shared/api.js";
import { outcomeOf } from "../../../shared/base/outcome.js";
import { person, personExport, timeline, timelineRequest, who } from "../../contract/people.js";
import { idsOf } from "../person-ids.js";
import { plainFate } from "../plain-fate.js";
import { ifNoBucket, Refusal } from "../refusal.js";
import type { Router } from "../router.js";
import { segmentNames } from "../segment-names.js";

const ROWS_SHOWN = 500;
const MAX_EXPORT_MIB = 256;
const PATIENCE_MS = 15_000;
const NOBODY = {
  ...outcomeOf({ didSomething: false }),
  ...{ found: false, people: [], merges: [], tables: [], taken: [], doubtful: [], not_found: [] },
};

/** DuckDB serves one caller at a time, and a merge may hold it for longer than anyone would wait. */
async function unlessBusy<T>(mart: Mart, read: (options: WorkOptions) => Promise<T>): Promise<T> {
  if (mart.config.warehouse.type !== "duckdb") return read({});
  const givingUp = new AbortController();
  const timer = setTimeout(() => givingUp.abort(), PATIENCE_MS);
  const busy = new Refusal(409, "a merge or another job is using the warehouse; try again when it has ended");
  return Promise.race([
    read({ signal: givingUp.signal, onProgress: () => clearTimeout(timer) }),
    once(givingUp.signal, "abort").then(() => Promise.reject(busy)),
  ]).finally(() => clearTimeout(timer));
}

/** Read whole before it is sent, so that a failure is an error and not a file that is cut short. */
async function readExport(mart: Mart, ids: IdOptions): Promise<{ chunks: Buffer[] } & Outcome> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const destination = new Writable({
    write(chunk: Buffer, _, done) {
      chunks.push(chunk);
      bytes += chunk.length;
      const tooLarge = `the export is over ${MAX_EXPORT_MIB} MiB; use "martsync person --export"`;
      done(bytes > MAX_EXPORT_MIB * 2 ** 20 ? new UsageError(tooLarge) : null);
    },
  });
  const { found, outcome, warnings } = await unlessBusy(mart, (options) =>
    mart.exportPerson(destination, { ...ids, ...options }),
  );
  if (!found) throw new Refusal(404, "nothing is held about them");
  return { chunks, outcome, warnings };
}

export function addPeopleRoutes(router: Router): void {
  const path = "/replications/{id}/people";
  router.add(
    "post",
    `${path}/search`,
    { summary: "Whom an identifier leads to, with their merges and rows", body: who, answer: person },
    async ({ replication: { mart }, body }) => {
      const ids = await idsOf(mart, body);
      const read = async (options: WorkOptions): Promise<z.input<typeof person>> => {
        const { tables, row_counts, ...found } = await mart.console.person(
          { ...ids, ...options },
          ROWS_SHOWN,
        );
        return {
          ...found,
          tables: Object.entries(tables).flatMap(([table, rows]) =>
            rows[0]
              ? {
                  table,
                  columns: Object.keys(rows[0]),
                  rows: rows.map(Object.values),
                  total: row_counts[table] ?? 0,
                }
              : [],
          ),
        };
      };
      return unlessBusy(mart, read).catch(ifNoBucket(NOBODY));
    },
  );
  router.add(
    "post",
    `${path}/timeline`,
    { summary: "Their records, oldest first, each with its fate", body: timelineRequest, answer: timeline },
    async ({ replication: { mart }, body: { offset, limit, table, text = "", ...named } }) => {
      const ids = await idsOf(mart, named);
      const { records } = await unlessBusy(mart, (options) =>
        mart.explainPerson({ ...ids, ...options }),
      ).catch(ifNoBucket({ records: [] }));
      const names = await segmentNames(mart);
      const all = records.map((record) => ({
        ...record,
        explanation: plainFate(record, records, names),
        user_point_id: record.user_point_id ?? "",
        key: Object.entries(record.key)
          .flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`))
          .join(", "),
      }));
      const chosen = all.filter(
        (entry) =>
          entry.table === (table ?? entry.table) &&
          `${entry.key} ${entry.explanation}`.toLowerCase().includes(text.toLowerCase()),
      );
      return {
        items: chosen.slice(offset, offset + limit),
        more: chosen.length > offset + limit,
        total: chosen.length,
        tables: [...new Set(all.map((entry) => entry.table))].sort(),
      };
    },
  );
  router.add(
    "post",
    `${path}/export`,
    {
      summary:
        "All that is held about them, as a file. The header Martsync-Outcome has its outcome and warnings, as JSON.",
      body: who,
      answer: personExport,
    },
    async ({ replication, user, body }) => {
      const { chunks, ...outcome } = await readExport(replication.mart, await idsOf(replication.mart, body));
      await replication.record(user, "Exported a person's data");
      // Streamed, since Cloud Run takes only 32 MiB in one piece.
      return new Response(Readable.toWeb(Readable.from(chunks)) as ReadableStream, {
        headers: {
          "content-type": "application/json",
          "martsync-outcome": JSON.stringify(outcome),
          "content-disposition": 'attachment; filename="person.json"',
        },
      });
    },
  );
}
