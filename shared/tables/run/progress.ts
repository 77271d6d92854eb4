// Which log files each consumer has taken in, under its key. State and the event load use the record's name.
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { Lake } from "../../lake/lake.js";
import type { Cursor, Tally } from "../../lake/log/cursor.js";
import { type MissingFile, missingFiles } from "../../lake/log/missing-files.js";
import { EVERY_FOLDER, type PlannedFolder, planFiles } from "../../lake/log/plan.js";
import type { RecordType } from "../../model/documents/fields.js";
import { selectFingerprints, selectRecordedFiles } from "./progress-statements.js";
import { MERGED_FILES } from "./tables.js";

/** A key that begins so lists the files that an event table still lacks, and not those that it has had. */
export const BACKLOG_PREFIX = "behind:";

/** The recorded progress as it was when read, held against the bucket as it is now. */
export class Progress {
  private constructor(
    private readonly warehouse: Warehouse,
    private readonly lake: Lake,
    /** By key, then by folder. */
    private readonly tallies: Map<string, Map<string, Tally>>,
  ) {}

  static async read(warehouse: Warehouse, lake: Lake): Promise<Progress> {
    const tallies = new Map<string, Map<string, Tally>>();
    for (const [key, folder, count, checksum] of await queryRows(
      warehouse,
      selectFingerprints(warehouse.dialect),
    )) {
      const folders = tallies.get(String(key)) ?? new Map<string, Tally>();
      tallies.set(
        String(key),
        folders.set(String(folder), { count: Number(count), checksum: Number(checksum) }),
      );
    }
    return new Progress(warehouse, lake, tallies);
  }

  /** For a warehouse in which no job may have run yet. */
  static async readIfAny(warehouse: Warehouse, lake: Lake): Promise<Progress> {
    const exists = (await warehouse.listTables("internal")).includes(MERGED_FILES.name);
    return exists ? Progress.read(warehouse, lake) : new Progress(warehouse, lake, new Map());
  }

  get keys(): string[] {
    return [...this.tallies.keys()];
  }

  countFiles(type: RecordType): number {
    return [...(this.tallies.get(type.recordName)?.values() ?? [])].reduce(
      (sum, { count }) => sum + count,
      0,
    );
  }

  get backlogKeys(): string[] {
    return this.keys.filter((key) => key.startsWith(BACKLOG_PREFIX));
  }

  /** Has had whatever one of `keys` has recorded. */
  cursor(type: RecordType, keys: readonly string[] = [type.recordName]): Cursor {
    const { warehouse } = this;
    const tallies = keys.flatMap((key) => this.tallies.get(key) ?? []);
    return {
      folders: new Set(tallies.flatMap((byFolder) => [...byFolder.keys()])),
      addsUpTo: (folder, { count, checksum }) =>
        tallies.some((had) => had.get(folder)?.count === count && had.get(folder)?.checksum === checksum),
      async marksIn(folders) {
        const marks = new Map<string, string[]>();
        const statement = selectRecordedFiles(warehouse.dialect, type, keys, folders);
        for (const [folder, files] of await queryRows(warehouse, statement))
          marks.set(String(folder), (marks.get(String(folder)) ?? []).concat(JSON.parse(String(files))));
        return marks;
      },
    };
  }

  /** The folders with files that none of `keys` has recorded; with `all`, every folder. */
  changedFolders(type: RecordType, all = false, keys?: readonly string[]): AsyncGenerator<PlannedFolder> {
    return planFiles(this.lake, type, this.cursor(type, keys), all ? EVERY_FOLDER : undefined);
  }

  /** The merged files that are gone, changed or unreadable. `from` is the first hour to look at. */
  missingFiles(type: RecordType, from?: number): AsyncGenerator<MissingFile> {
    return missingFiles(this.lake, type, this.cursor(type), from);
  }
}
