import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ExplainedRecord, Explanation } from "../admin/person/explain.js";
import type { ExportSummary, PersonExport } from "../admin/person/export.js";
import type { Fate } from "../admin/person/fates.js";
import type { Lead, Person, Who } from "../admin/person/find-people.js";
import type { Subject } from "../admin/person/identifiers.js";
import type { Found, PersonRows } from "../admin/person/look-up.js";
import type { PersonRecords } from "../admin/person/person-records.js";
import type { ExportScan } from "../admin/person/scan.js";
import { messageOf, UsageError } from "../base/errors.js";
import type { PersonId } from "../lake/erasure/person-id.js";
import { type Runtime, withWarehouse } from "../runtime/runtime.js";
import { hasWarehouse, requireBucket } from "./local-data.js";
import type { IdOptions } from "./person-ids.js";
import { type Row, toRow } from "./query.js";
import type { Session, Work, WorkOptions } from "./session.js";

export type { Doubtful, TakenId } from "../admin/person/decisions.js";
export type { ExplainedRecord, Explanation, ExportScan, ExportSummary, Fate, Found, Lead, Person, Who };
export type PersonReport = PersonRows<Row>;

export interface PersonOptions extends IdOptions, WorkOptions {}

export interface PersonExportOptions extends PersonOptions {
  /** Called with what will be read, before it is. Throw to stop there. */
  readonly onScan?: (scan: ExportScan) => void | Promise<void>;
}

export interface PersonApi {
  /** Who the identifiers lead to, and their rows: at most `limit` of each table. */
  person(options: PersonOptions & { readonly limit?: number }): Promise<PersonReport>;
  /** Their log records in time order, each with its fate. */
  explainPerson(options: PersonOptions): Promise<Explanation>;
  /** Writes all that is held about them as one JSON document. A file is written only if someone is found; a stream is ended. */
  exportPerson(destination: string | Writable, options: PersonExportOptions): Promise<ExportSummary>;
}

export async function readNamed(
  runtime: Runtime,
  options: IdOptions,
  required = true,
): Promise<Subject<PersonId>[]> {
  const named = await (await import("./person-ids.js")).readSubjects(options, runtime);
  if (named.length === 0 && required) {
    if (options.file?.length) throw new UsageError(`${options.file.join(", ")} names nobody`);
    throw new UsageError(
      "say whom: --user-point, --user-id, --anonymous-id, --email, --email-hash, --account, --device or --file",
    );
  }
  return named;
}

export async function withPersonRecords<T>(
  runtime: Runtime,
  work: Work,
  read: (personRecords: PersonRecords) => Promise<T>,
): Promise<T> {
  requireBucket(runtime);
  const { PersonRecords } = await import("../admin/person/person-records.js");
  if (!hasWarehouse(runtime)) return read(await PersonRecords.open(runtime, undefined, work));
  return withWarehouse(runtime, async (warehouse) =>
    read(await PersonRecords.open(runtime, warehouse, work)),
  );
}

/** The file appears whole or not at all, and only its owner can read it. */
async function writeExport(path: string, document: PersonExport): Promise<void> {
  const unfinished = `${path}.${randomUUID()}.part`;
  const refuse = (error: unknown): never => {
    throw new UsageError(`can't write the export: ${messageOf(error).replaceAll(unfinished, path)}`);
  };
  // Renaming would put a file in the place of a device or a pipe.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    refuse(new Error(`${path} is not a file`));
  const file = await open(unfinished, "wx", 0o600).catch(refuse);
  try {
    await pipeline(document.text(), file.createWriteStream());
    if (document.summary.found) await rename(unfinished, path).catch(refuse);
  } finally {
    await rm(unfinished, { force: true });
  }
}

export function personApi(session: Session): PersonApi {
  const { runtime } = session;
  const about = <T>(
    options: PersonOptions,
    read: (personRecords: PersonRecords, named: Subject[]) => Promise<T>,
  ): Promise<T> =>
    session.call(options, async (work) => {
      const named = await readNamed(runtime, options);
      return withPersonRecords(runtime, work, (personRecords) => read(personRecords, named));
    });
  return {
    person: (options = {}) =>
      about(options, async (personRecords, named) => {
        const { lookUpPerson } = await import("../admin/person/look-up.js");
        return lookUpPerson(
          personRecords,
          named,
          (row) => toRow(Object.keys(row), Object.values(row)),
          options.limit,
        );
      }),

    explainPerson: (options = {}) =>
      about(options, async (personRecords, named) =>
        (await import("../admin/person/explain.js")).explainPerson(personRecords, named),
      ),

    exportPerson: (destination, options = {}) =>
      about(options, async (personRecords, named) => {
        const { PersonExport } = await import("../admin/person/export.js");
        const { planScan } = await import("../admin/person/scan.js");
        await options.onScan?.(await planScan(personRecords, named));
        const document = await PersonExport.prepare(personRecords, named);
        if (typeof destination === "string") await writeExport(destination, document);
        else await pipeline(document.text(), destination);
        return document.summary;
      }),
  };
}
