import type { Sql } from "../../base/sql.js";
import type { LogFile } from "../../lake/layout.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Dialect, TableRef } from "./dialect.js";
import { sqlTemplate } from "./sql.js";

export interface RejectedFile {
  readonly file: LogFile;
  readonly reason: string;
}

export interface LoadOptions {
  readonly reload?: boolean;
  /** The caller needs only `select` to work, so a log table that `select` doesn't read may fail with a warning. */
  readonly forSelect?: boolean;
  /** The caller holds no lease, so what can't safely be done twice at once is left to one that does. */
  readonly unleased?: boolean;
}

/** What a log table says of a file: none of its records matches, some may, or it has none or only some of them. */
export type Verdict = "clear" | "holds" | "unread" | "unsure";

/** Runs a survey's queries. */
export interface Asker {
  readonly dialect: Dialect;
  rows(sql: Sql): Promise<readonly (readonly unknown[])[]>;
}

export interface LogSurvey {
  /** The hour folders that have a matching row. */
  readonly folders: readonly string[];
  /** `clear` and `holds` are to be trusted only for a file that was merged before the survey. */
  verdictOn(file: LogFile): Verdict;
}

/** How much of a type's log the merge has taken in. */
export interface Merged {
  /** A query for each `folder` and the number of its `files` that are merged. */
  readonly folders: Sql;
  /** Every file that was in the bucket by then is merged. */
  readonly at: number;
}

/** The folders in which not all files are merged, given a query for each loaded file's `folder` and `identity`. */
export function unmergedFolders(dialect: Dialect, loaded: Sql, { folders }: Merged): Sql {
  return sqlTemplate(dialect)`
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (${loaded}) AS f GROUP BY "folder") AS l
    LEFT JOIN (${folders}) AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)`;
}

/** How a warehouse gets at the log's files: by copying them into tables, or by reading them in place. */
export interface LogLoader {
  /** Whether `select` reads just the files asked for, and not their whole folders. */
  readonly readsByFile: boolean;
  /** How many files `select` is best given at once, where it reads by file. */
  readonly maxNamedFiles?: number;

  /**
   * Makes these files part of the type's log table, creating it if need be. Each of their writes is loaded once,
   * however often and in whichever file it comes; `reload` reads it anew where that can replace its rows.
   * Throws `ObjectNotFound` if one has left the bucket.
   */
  load(type: RecordType, files: readonly LogFile[], options?: LoadOptions): Promise<RejectedFile[]>;

  /** A query for at least these files' records, once loaded, that reads no other hour folder. */
  select(type: RecordType, files: readonly LogFile[]): Sql;

  /** The table that `selectUnmerged` reads, where that is not the log table. `load` makes both. */
  liveSource?(type: RecordType): TableRef;

  /** How long another load of this type would wait for the warehouse's quota, in milliseconds. */
  restMs?(type: RecordType): number;

  /** For a view: a query on the log table for at least the records that aren't merged. */
  selectUnmerged(type: RecordType, merged: Merged): Sql;

  /** Asks the log table, which must exist, where the rows are that meet one of these conditions. Each is a scan. */
  survey(asker: Asker, type: RecordType, conditions: readonly Sql[]): Promise<LogSurvey>;

  /** Whether a statement with `select` may have failed on a file that is gone or broken. */
  blamesFiles?(error: unknown): boolean;

  /** The table that holds a copy of the log's rows. Absent where the log table reads the bucket itself. */
  copyOf?(type: RecordType): TableRef;

  /** Statements that take whole hours out of that copy. They may be repeated. */
  dropFolders?(type: RecordType, folders: readonly string[]): Sql[];

  /** SQL that has every file loaded anew. Absent where loading notices by itself that the copy was emptied. */
  forgetLoads?(type: RecordType): Sql;
}
