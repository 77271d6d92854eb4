import type { Sql } from "../../base/sql.js";
import type { LogFile } from "../../lake/layout.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Dialect, TableRef } from "./dialect.js";
import { sqlTemplate } from "./sql.js";

export interface RejectedFile {
  readonly file: LogFile;
  readonly reason: string;
  /** It left the bucket after it was listed, and the caller has to look for what replaced it. */
  readonly gone?: boolean;
}

export interface LoadOptions {
  readonly reload?: boolean;
  /** The caller needs only `select` to work, so a log table that `select` doesn't read may fail with a warning. */
  readonly forSelect?: boolean;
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
   * Makes these files part of the type's log table, creating it if need be. Each identity in a folder
   * is loaded once, however often and under whichever name it comes; `reload` reads it anew where that can replace its rows.
   * A joined file counts as its members.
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

  /** Whether a statement with `select` may have failed on a file that is gone or broken. */
  blamesFiles?(error: unknown): boolean;

  /** The table that holds a copy of the log's rows. Absent where the log table reads the bucket itself. */
  copyOf?(type: RecordType): TableRef;

  /** SQL that has every file loaded anew. Absent where loading notices by itself that the copy was emptied. */
  forgetLoads?(type: RecordType): Sql;
}
