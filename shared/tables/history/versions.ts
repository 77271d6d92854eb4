// Keeps every record of the types that history is made from. New files come in the slices that memory gets,
// so the two never disagree. A type's past is read once, by a consumer of its own.
import { append } from "../../base/lists.js";
import { fragment, type Sql } from "../../base/sql.js";
import { logTable } from "../../connectors/warehouse/dialect.js";
import type { LogFile } from "../../lake/layout.js";
import { slices } from "../../lake/log/slices.js";
import { runOfFolder } from "../../lake/reconcile-runs.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { memoryCheckpoint } from "../memory/checkpoints.js";
import { asMemoryRows, emptyTable, normalizedRecords } from "../memory/statements.js";
import { memoryTable } from "../memory/tables.js";
import type { Watermarks } from "../memory/watermarks.js";
import type { Change } from "../run/checkpoints.js";
import type { Consumer, LoadedSlice } from "../run/job.js";
import { Progress } from "../run/progress.js";
import { forgetFiles } from "../run/progress-statements.js";
import type { Run } from "../run/run.js";
import { addVersions, foldVersions, forgetVersionsOfRun } from "./statements.js";
import { backfillKey, historyTable, POSSIBLE_HISTORY, versionedTypes, versionsTable } from "./tables.js";

/** Which of a type's records its versions hold, all the way back. An owner is needed only for its DELETEs. */
type Coverage = "all" | "deletes" | "none";

function coverageOf({ checkpoints }: Run, { table }: DocumentType): Coverage | undefined {
  return checkpoints.get(memoryCheckpoint(table)).versions;
}

/** The types that have versions, or had them under earlier settings. */
function everVersioned(run: Run): DocumentType[] {
  return POSSIBLE_HISTORY.filter((type) => coverageOf(run, type) !== undefined);
}

/** For a rebuild from scratch, in which history must forget what memory does. */
export async function forgetVersions(run: Run): Promise<void> {
  const types = everVersioned(run);
  if (types.length > 0) await run.execute(forgetFiles(run.dialect, types.map(backfillKey)));
  for (const type of types) await run.execute(emptyTable(run.dialect, versionsTable(type)));
}

export class Versions {
  /** `types` are those that have a history table. */
  constructor(
    private readonly run: Run,
    private readonly watermarks: Watermarks,
    private readonly types: readonly DocumentType[],
  ) {}

  private wanted(type: DocumentType): Coverage {
    if (this.types.includes(type)) return "all";
    return versionedTypes(this.types).includes(type) ? "deletes" : "none";
  }

  isWhole(type: DocumentType): boolean {
    return coverageOf(this.run, type) === this.wanted(type);
  }

  /** To save before any file is read. A new warehouse has no past to catch up with. */
  coverages(isNew: boolean): Change[] {
    const types = new Set([...everVersioned(this.run), ...versionedTypes(this.types)]);
    return [...types].map((type) =>
      memoryCheckpoint(type.table).update({
        versions: isNew || this.isWhole(type) ? this.wanted(type) : "none",
      }),
    );
  }

  /** What a type's new files go to: `memory`, and its versions if it has any. */
  consumers(type: DocumentType, memory: Consumer): Consumer[] {
    const { run } = this;
    if (!everVersioned(run).includes(type)) return [memory];
    const takeBack = async (reconcileRun: number): Promise<void> => {
      await memory.takeBack?.(reconcileRun);
      await run.execute(forgetVersionsOfRun(run.dialect, type, reconcileRun), type.table);
    };
    if (this.wanted(type) === "none") return [{ ...memory, takeBack }];
    const both: Consumer = {
      ...memory,
      takeBack,
      take: async (slice) => {
        await memory.take?.(slice);
        await this.add(type, slice, await this.watermarks.openBatch());
      },
      finish: async () => {
        await memory.finish?.();
        if (run.options.full) await run.execute(foldVersions(run.dialect, type), type.table);
      },
    };
    return this.isWhole(type) ? [both] : [this.backfill(type), both];
  }

  private async add(
    type: DocumentType,
    { files, reconcileRun }: Omit<LoadedSlice, "fresh">,
    batch: number,
  ): Promise<void> {
    const { dialect } = this.run;
    const records = normalizedRecords(dialect, type, this.run.selectLog(type, files));
    await this.addRows(type, asMemoryRows(dialect, type, records, batch, reconcileRun));
  }

  private async addRows(type: DocumentType, rows: Sql): Promise<void> {
    await this.run.execute(
      addVersions(this.run.dialect, type, rows, this.wanted(type) === "deletes"),
      type.table,
    );
  }

  private backfill(type: DocumentType): Consumer {
    const { run } = this;
    const { dialect } = run;
    return {
      type,
      name: historyTable(type).name,
      progressKeys: [backfillKey(type)],
      take: (slice) => this.add(type, slice, 0),
      finish: async () => {
        await this.addGoneFiles(type);
        await this.addRows(type, fragment`SELECT * FROM ${dialect.table(memoryTable(type))}`);
        await run.execute(foldVersions(dialect, type), type.table);
        await run.execute(forgetFiles(dialect, [backfillKey(type)]), type.table);
        await run.save(memoryCheckpoint(type.table).update({ versions: this.wanted(type) }));
      },
    };
  }

  /** A log table that is a copy still has the records of files that have expired. */
  private async addGoneFiles(type: DocumentType): Promise<void> {
    const { warehouse, runtime } = this.run;
    const { copyOf, readsByFile: byFile, maxNamedFiles: maxNamed } = warehouse.logs;
    if (!copyOf || !(await warehouse.listTables("public")).includes(logTable(type).name)) return;
    const folders = new Map<string, LogFile[]>();
    for await (const file of (await Progress.read(warehouse, runtime.lake)).missingFiles(type))
      append(folders, file.folder, file);
    const gone = [...folders].map(([folder, files]) => ({ folder, files, fresh: [] }));
    for await (const { files } of slices(gone, { maxBytes: Infinity, byFile, maxNamed, reread: true }))
      await this.add(type, { files, reconcileRun: runOfFolder(files[0]?.folder ?? "") }, 0);
  }
}
