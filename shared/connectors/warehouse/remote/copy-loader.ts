import { inChunks } from "../../../base/chunks.js";
import { BadInput } from "../../../base/errors.js";
import type { Timer } from "../../../base/retry.js";
import { fragment, type Sql } from "../../../base/sql.js";
import { fileKey, type LogFile } from "../../../lake/layout.js";
import { changedSinceListed } from "../../../lake/log/follow.js";
import { readLogFile } from "../../../lake/log-reader.js";
import { ObjectNotFound } from "../../../lake/storage/storage.js";
import type { RecordType } from "../../../model/documents/fields.js";
import type { WarehouseContext } from "../context.js";
import { logTable } from "../dialect.js";
import type { LoadOptions, LogLoader, RejectedFile } from "../log-loader.js";
import type { Connection } from "../warehouse.js";
import { StatementFailed } from "./failures.js";
import { findHeldFiles } from "./held-files.js";
import { dateOfFolder, inHours, insertLacking, selectFromFolders } from "./hour-columns.js";
import { markEmptied, readPresence, recordLoads, selectUnmergedRows, surveyHours } from "./loaded-files.js";

/** A file in neither list was skipped, and nothing proves that its rows are there. */
export interface CopyOutcome {
  readonly loaded: readonly LogFile[];
  readonly failed: readonly { file: LogFile; error: string }[];
}

/** What a warehouse that copies the log has to supply. */
export interface Copier {
  /** Statements that create the log table and what loading it needs, unless they exist. */
  setUp(type: RecordType): Sql[];
  /** Whether COPY may be left to skip this file when it remembers its name. */
  trustsName(file: LogFile): boolean;
  /** With `force`, files that COPY remembers are loaded too. */
  copy(type: RecordType, files: readonly LogFile[], force: boolean): Promise<CopyOutcome>;
  /** A query on one of our own files, with the log table's columns. */
  read(type: RecordType, file: LogFile): Sql;
}

const FILES_PER_COPY = 1000;
const WAITS_FOR_OTHER_LOAD = [1000, 2000, 4000, 8000, 15_000, 30_000];

/** Copies each file into its log table once. Where that is in doubt, it would rather repeat rows than miss them. */
class CopyLoader {
  private readonly ran = new Set<string>();

  constructor(
    private readonly connection: Connection,
    private readonly copier: Copier,
    private readonly context: Pick<WarehouseContext, "lake" | "logger">,
    private readonly timer: Timer,
  ) {}

  async load(
    type: RecordType,
    files: readonly LogFile[],
    options: LoadOptions = {},
  ): Promise<RejectedFile[]> {
    for (const sql of this.copier.setUp(type).filter((sql) => !this.ran.has(sql))) {
      await this.connection.execute({ step: `create_${logTable(type).name}`, sql });
      this.ran.add(sql);
    }
    const rejected = files
      .filter((file) => !dateOfFolder(file.folder))
      .map((file) => ({ file, reason: `its folder ${file.folder} is not a day of the calendar` }));
    const dated = files.filter((file) => dateOfFolder(file.folder));
    return [...rejected, ...(await this.copyMissing(type, dated, options))];
  }

  private async copyMissing(
    type: RecordType,
    files: readonly LogFile[],
    { unleased }: LoadOptions,
  ): Promise<RejectedFile[]> {
    if (files.length === 0) return [];
    const presence = await readPresence(this.connection, type, files);
    // A file and its cleaned copy may both be named.
    const distinct = [...new Map(files.map((file) => [fileKey(file), file])).values()];
    const that = (state: string): LogFile[] => distinct.filter((file) => presence(file) === state);
    const byName = that("new").filter((file) => this.copier.trustsName(file));
    const forced = [
      ...that("new").filter((file) => !this.copier.trustsName(file)),
      ...that("removed"),
      ...(await this.withoutHeld(type, that("attempted"))),
    ];
    const rejected: RejectedFile[] = [];
    for (const some of inChunks(byName, FILES_PER_COPY))
      rejected.push(...(await this.copy(type, some, false)));
    for (const some of inChunks(forced, FILES_PER_COPY)) rejected.push(...(await this.force(type, some)));
    for (const file of unleased ? [] : that("partly")) rejected.push(...(await this.topUp(type, file)));
    return rejected;
  }

  private async topUp(type: RecordType, file: LogFile): Promise<RejectedFile[]> {
    const { dialect } = this.connection;
    try {
      await this.connection.execute(insertLacking(dialect, type, file.folder, this.copier.read(type, file)));
    } catch (error) {
      if (!(error instanceof StatementFailed)) throw error;
      return this.examine(type, [{ file, error: error.message }]);
    }
    await this.confirm(type, [file]);
    return [];
  }

  /** Records files that the warehouse says it has read, if they were there to be read. */
  private async confirm(type: RecordType, files: readonly LogFile[]): Promise<void> {
    const changed = await changedSinceListed(this.context.lake, files);
    await this.record(
      type,
      files.filter((file) => !changed.includes(file)),
      "loaded",
    );
    await this.record(type, changed, "attempted");
    if (changed[0]) throw new ObjectNotFound(changed[0].name);
  }

  private async record(
    type: RecordType,
    files: readonly LogFile[],
    outcome: "loaded" | "attempted",
  ): Promise<void> {
    for (const statement of recordLoads(this.connection.dialect, type, files, outcome))
      await this.connection.execute(statement);
  }

  /** Nothing stops a forced COPY from repeating, so the next load is told to look for its rows first. */
  private async force(type: RecordType, files: readonly LogFile[]): Promise<RejectedFile[]> {
    await this.record(type, files, "attempted");
    return this.copy(type, files, true);
  }

  /** Records the files whose rows are there after all, and returns the others. */
  private async withoutHeld(type: RecordType, files: readonly LogFile[]): Promise<LogFile[]> {
    const held = await findHeldFiles(this.connection, this.context.lake.storage, type, files);
    await this.record(type, held, "loaded");
    return files.filter((file) => !held.includes(file));
  }

  private async copy(type: RecordType, files: readonly LogFile[], force: boolean): Promise<RejectedFile[]> {
    if (files.length === 0) return [];
    const outcome = await this.copier.copy(type, files, force).catch((error: unknown) => {
      if (!(error instanceof StatementFailed)) throw error;
      // Halving finds the file that stopped it. If none did, the first sound file to fail alone ends the search.
      return files[1]
        ? undefined
        : { loaded: [], failed: files.map((file) => ({ file, error: error.message })) };
    });
    if (!outcome) {
      const half = Math.ceil(files.length / 2);
      const first = await this.copy(type, files.slice(0, half), force);
      return [...first, ...(await this.copy(type, files.slice(half), force))];
    }
    const { loaded, failed } = outcome;
    await this.confirm(type, loaded);
    const rejected = await this.examine(type, failed);
    const reported = new Set([...loaded, ...failed.map(({ file }) => file)]);
    const skipped = files.filter((file) => !reported.has(file));
    if (force && skipped[0]) throw new Error(`COPY did not say what became of ${skipped[0].name}`);
    return [...rejected, ...(await this.force(type, await this.stillMissing(type, skipped)))];
  }

  /** A skipped file is most likely in another function's COPY, which may not have committed yet. */
  private async stillMissing(type: RecordType, skipped: readonly LogFile[]): Promise<readonly LogFile[]> {
    let missing = skipped;
    for (const wait of WAITS_FOR_OTHER_LOAD) {
      if (missing.length === 0) break;
      await this.timer.sleep(wait);
      const presence = await readPresence(this.connection, type, missing);
      missing = missing.filter((file) => presence(file) !== "loaded");
    }
    missing = await this.withoutHeld(type, missing);
    if (missing.length > 0) {
      this.context.logger.warn(
        { event: "copy_forced", table: type.table, files: missing.length },
        "copying files whose earlier load is not on record; the log table may repeat their rows",
      );
    }
    return missing;
  }

  /** A warehouse fails a sound file for want of a permission too, so only our own reading condemns one. */
  private async examine(type: RecordType, failed: CopyOutcome["failed"]): Promise<RejectedFile[]> {
    const rejected: RejectedFile[] = [];
    for (const { file, error } of failed) {
      try {
        for await (const _ of readLogFile(this.context.lake.storage, type, file.name));
      } catch (fault) {
        if (!(fault instanceof BadInput)) throw fault;
        rejected.push({ file, reason: fault.message });
        continue;
      }
      throw new Error(`${file.name} is sound, but could not be copied into ${logTable(type).name}: ${error}`);
    }
    return rejected;
  }
}

export function copyingLogLoader(...parts: ConstructorParameters<typeof CopyLoader>): LogLoader {
  const loader = new CopyLoader(...parts);
  const [{ dialect }] = parts;
  return {
    readsByFile: false,
    load: (type, files, options) => loader.load(type, files, options),
    select: (type, files) =>
      selectFromFolders(
        dialect,
        type,
        fragment`*`,
        files.map((file) => file.folder),
      ),
    selectUnmerged: (type, merged) => selectUnmergedRows(dialect, type, merged),
    survey: surveyHours,
    copyOf: logTable,
    // In this order, so that no file is on record without its rows.
    dropFolders: (type, folders) => [
      markEmptied(dialect, type, folders).sql,
      fragment`DELETE FROM ${dialect.table(logTable(type))}\nWHERE ${inHours(dialect, folders)}`,
    ],
  };
}
