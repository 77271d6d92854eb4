import { columnList } from "../../connectors/warehouse/columns.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { findSuccessors } from "../../lake/joined-files.js";
import { type LogFile, originalsOf } from "../../lake/layout.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { normalizedRecords } from "../../tables/memory/statements.js";
import { memoryTable, recordColumns } from "../../tables/memory/tables.js";
import type { MissingFile } from "../../tables/run/find-missing.js";
import { inParts } from "../../tables/run/in-parts.js";
import { isFileFault } from "../../tables/run/load-slices.js";
import type { ChangedFolder, Progress } from "../../tables/run/progress.js";
import type { Run } from "../../tables/run/run.js";
import { slices } from "../../tables/run/slices.js";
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

  async function copyFiles(files: readonly LogFile[], unmerged: boolean): Promise<void> {
    try {
      const records = normalizedRecords(dialect, type, run.selectLog(type, files));
      await inParts(dialect, async (part) => {
        await run.execute({
          step: `verify_copy_${type.table}`,
          sql: sql`
            INSERT INTO ${copy} (${columns}, "digest", "unmerged")
            SELECT ${values}, ${unmerged ? "TRUE" : "FALSE"} FROM (${records}) AS r
            WHERE ${part?.(sql`r."user_point_id"`) ?? "TRUE"}`,
        });
      });
    } catch (error) {
      if (!isFileFault(run, error)) throw error;
      const names = new Set(files.map(({ name }) => name));
      const present = await findSuccessors(runtime.lake, files);
      const joined = present.filter(({ name }) => !names.has(name));
      if (joined.length === 0) throw error;
      // Compaction has joined some of them meanwhile, perhaps with files that aren't merged.
      await copyFiles(joined, true);
      await copyFiles(
        present.filter(({ name }) => names.has(name)),
        unmerged,
      );
    }
  }

  async function insert(
    folders: AsyncIterable<ChangedFolder> | Iterable<ChangedFolder>,
    unmerged: boolean,
  ): Promise<void> {
    const options = {
      maxBytes: runtime.config.merge.slice_bytes,
      byFile: warehouse.logs.readsByFile,
      maxNamed: warehouse.logs.maxNamedFiles,
      reread: true,
    };
    for await (const { files } of slices(folders, options)) await copyFiles(files, unmerged);
  }

  const missing: MissingFile[] = [];
  for await (const file of progress.missingFiles(type)) missing.push(file);
  for (const file of missing) found.gone.push(file.name);
  // Unlike a file that has expired, a damaged one must not let `verify` pass.
  const damaged = new Set(missing.flatMap((file) => file.damaged?.name ?? []));
  for (const name of damaged) {
    found.unmerged.push(name);
    found.damaged.push(name);
    runtime.logger.error({ event: "merged_file_damaged", name }, "a merged file has been changed or damaged");
  }

  const partlyMerged: ChangedFolder[] = [];
  async function* merged(): AsyncGenerator<ChangedFolder> {
    for await (const folder of progress.changedFolders(type, true)) {
      const fresh = new Set(folder.fresh);
      for (const { name } of fresh) if (!damaged.has(name)) found.unmerged.push(name);
      const readable = folder.files.filter(({ name }) => warehouse.logs.copyOf || !damaged.has(name));
      const files = readable.filter((file) => !fresh.has(file));
      // Neither a joined file nor a folder that is read whole tells its merged records from the others.
      const mixed = readable.filter(
        (file) => fresh.has(file) && originalsOf(file).some(({ identity }) => folder.known?.has(identity)),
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
