import type { LogFile } from "../../../lake/layout.js";
import type { DialectContext } from "../context.js";
import type { Copier, CopyOutcome } from "../remote/copy-loader.js";
import { withoutData } from "../remote/failures.js";
import { LOADED_FILES } from "../remote/loaded-files.js";
import type { Connection } from "../warehouse.js";
import type { SnowflakeNames } from "./dialect.js";
import {
  copyInto,
  createLogTable,
  createStage,
  pathInStage,
  selectStaged,
  stageOf,
} from "./log-statements.js";
import { storedName } from "./names.js";

/** Reads COPY's report, which has a row for each file that it tried, under the file's URL. */
async function outcomeOf(
  report: ReturnType<Connection["query"]>,
  files: readonly LogFile[],
): Promise<CopyOutcome> {
  const byPath = new Map(files.map((file) => [pathInStage(file), file]));
  const loaded: LogFile[] = [];
  const failed: { file: LogFile; error: string }[] = [];
  for await (const { columns, rows } of report) {
    for (const row of rows) {
      const [url = "", status, error = ""] = ["file", "status", "first_error"].map((name) =>
        String(row[columns.indexOf(name)] ?? ""),
      );
      const file = byPath.get(url.split("/").slice(-6).join("/"));
      if (!file || status === "LOAD_SKIPPED") continue;
      if (status === "LOADED") loaded.push(file);
      else failed.push({ file, error: `${status}: ${withoutData(error, "22")}` });
    }
  }
  return { loaded, failed };
}

export function snowflakeCopier(
  connection: Connection,
  names: SnowflakeNames,
  context: DialectContext,
): Copier {
  const { dialect } = connection;
  const stage = stageOf(context, storedName(names.storage_integration));
  return {
    setUp: (type) => [
      createStage(dialect, stage),
      dialect.createTable(LOADED_FILES),
      createLogTable(dialect, type),
    ],
    // A skip is never taken on trust here: the report tells of it, and the loader then looks for proof.
    trustsName: () => true,
    read: (type, file) => selectStaged(dialect, stage, type, file),
    copy: (type, files, force) =>
      outcomeOf(
        connection.query({ step: `load_${type.table}`, sql: copyInto(dialect, stage, type, files, force) }),
        files,
      ),
  };
}
