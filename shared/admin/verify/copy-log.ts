import type { Sql } from "../../base/sql.js";
import { columnList } from "../../connectors/warehouse/columns.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { LogFile } from "../../lake/layout.js";
import { expiryHours, readExpiry } from "../../lake/log/expiry.js";
import { following, writesOf } from "../../lake/log/follow.js";
import type { MissingFile } from "../../lake/log/missing-files.js";
import type { PlannedFolder } from "../../lake/log/plan.js";
import { slices } from "../../lake/log/slices.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { versionsTable } from "../../tables/history/tables.js";
import { normalizedRecords } from "../../tables/memory/statements.js";
import { memoryTable, recordColumns } from "../../tables/memory/tables.js";
import { inParts } from "../../tables/run/in-parts.js";
import { isFileFault } from "../../tables/run/load-slices.js";
import type { Progress } from "../../tables/run/progress.js";
import type { Run } from "../../tables/run/run.js";
import { narrowRecord } from "./fingerprints.js";

export interface FileFindings {
  /** In the bucket, and not merged as they now are. */
  readonly unmerged: string[];
  /** Merged, and no longer in the bucket as they were. */
  readonly gone: string[];
  /** Merged, and since changed or unreadable. Each is among the other two as well. */
  readonly damaged: string[];
}

/** Reads a type's whole log, once, into a table of narrow records. Its column `unmerged` marks records that the merge may not have seen. */
export async function copyLog(
  run: Run,
  progress: Progress,
  type: DocumentType,
  copy: TableRef,
  found: FileFindings,
): Promise<void> {
  const { dialect, warehouse, runtime } = run;
  const sql = sqlTemplate(dialect);
  const columns = columnList(dialect, undefined, recordColumns(type));
  const values = narrowRecord(dialect, type);
  // Memory lends its columns and none of its rows.
  const empty = sql`SELECT ${values}, FALSE AS "unmerged" FROM ${memoryTable(type)} AS r WHERE FALSE`;
  await run.execute({ step: `verify_copy_${type.table}`, sql: dialect.createWorkTable(copy, empty) });

  async function copyRecords(records: Sql, unmerged: boolean): Promise<void> {
    await inParts(dialect, async (part) => {
      await run.execute({
        step: `verify_copy_${type.table}`,
        sql: sql`
          INSERT INTO ${copy} (${columns}, "digest", "unmerged")
          SELECT ${values}, ${unmerged ? "TRUE" : "FALSE"} FROM (${records}) AS r
          WHERE ${part?.(sql`r."user_point_id"`) ?? "TRUE"}`,
      });
    });
  }

  async function copyFiles(files: readonly LogFile[], unmerged: boolean): Promise<void> {
    if (files.length > 0)
      await copyRecords(normalizedRecords(dialect, type, run.selectLog(type, files)), unmerged);
  }

  function copySlice(listed: readonly LogFile[], unmerged: boolean): Promise<void> {
    const names = new Set(listed.map(({ name }) => name));
    const read = async (files: readonly LogFile[]): Promise<void> => {
      // What has taken a file's place may hold records that aren't merged.
      await copyFiles(
        files.filter(({ name }) => !names.has(name)),
        true,
      );
      await copyFiles(
        files.filter(({ name }) => names.has(name)),
        unmerged,
      );
    };
    return following(runtime.lake, listed, read, (error) => isFileFault(run, error));
  }

  async function insert(
    folders: AsyncIterable<PlannedFolder> | Iterable<PlannedFolder>,
    unmerged: boolean,
  ): Promise<void> {
    const options = {
      maxBytes: runtime.config.merge.slice_bytes,
      byFile: warehouse.logs.readsByFile,
      maxNamed: warehouse.logs.maxNamedFiles,
      reread: true,
    };
    for await (const { files } of slices(folders, options)) await copySlice(files, unmerged);
  }

  const expiry = await readExpiry(runtime.lake);
  const [hourOf, expiredBefore] = [expiryHours(runtime.lake), expiry ? Date.parse(expiry.before) : -Infinity];
  if (expiry) {
    // Of the expired hours, only what the merge remembers is left to go by.
    const internal = await warehouse.listTables("internal");
    for (const table of [memoryTable(type), versionsTable(type)].filter(({ name }) =>
      internal.includes(name),
    ))
      await copyRecords(sql`SELECT * FROM ${table}`, false);
  }

  const missing: MissingFile[] = [];
  for await (const file of progress.missingFiles(type))
    if (!(((await hourOf(file.folder)) ?? Infinity) < expiredBefore)) missing.push(file);
  for (const file of missing) found.gone.push(file.name);
  // Unlike a file that is gone, a damaged one must not let `verify` pass.
  const damaged = new Set(missing.flatMap((file) => file.damaged?.name ?? []));
  for (const name of damaged) {
    found.unmerged.push(name);
    found.damaged.push(name);
    runtime.logger.error({ event: "merged_file_damaged", name }, "a merged file has been changed or damaged");
  }

  const partlyMerged: PlannedFolder[] = [];
  async function* merged(): AsyncGenerator<PlannedFolder> {
    for await (const folder of progress.changedFolders(type, true)) {
      const fresh = new Set(folder.fresh);
      for (const { name } of fresh) if (!damaged.has(name)) found.unmerged.push(name);
      const readable = folder.files.filter(({ name }) => warehouse.logs.copyOf || !damaged.has(name));
      const files = readable.filter((file) => !fresh.has(file));
      // Neither a file of several writes nor a folder that is read whole tells its merged records from the others.
      const mixed = readable.filter(
        (file) => fresh.has(file) && writesOf(file).some((write) => folder.had?.has(write)),
      );
      if (fresh.size > 0 && files.length + mixed.length > 0 && !warehouse.logs.readsByFile) {
        partlyMerged.push(folder);
        continue;
      }
      if (mixed.length > 0) partlyMerged.push({ ...folder, files: mixed });
      yield { ...folder, files };
    }
  }
  await insert(merged(), false);
  await insert(partlyMerged, true);

  // A log table that is a copy still has their records.
  if (warehouse.logs.copyOf) {
    const gone = missing.filter((file) => !file.damaged);
    await insert(
      gone.map((file) => ({ folder: file.folder, files: [file], fresh: [] })),
      false,
    );
  }
}
