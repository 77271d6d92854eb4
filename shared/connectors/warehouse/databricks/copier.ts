import { isOwn } from "../../../lake/log/file-names.js";
import type { DialectContext } from "../context.js";
import type { Copier } from "../remote/copy-loader.js";
import { StatementFailed } from "../remote/failures.js";
import { LOADED_FILES } from "../remote/loaded-files.js";
import type { Connection } from "../warehouse.js";
import { copyInto, createLogTable, selectFromFile } from "./log-statements.js";

/** COPY INTO is one transaction, and skips a file only for a load that has committed. */
export function databricksCopier(connection: Connection, context: DialectContext): Copier {
  const { dialect } = connection;
  return {
    setUp: (type) => [dialect.createTable(LOADED_FILES), createLogTable(dialect, type)],
    // It skips a known name even if the file has changed. Only ours never do.
    trustsName: (file) => isOwn(file.baseName),
    read: (type, file) => selectFromFile(dialect, context, type, file),
    async copy(type, files, force) {
      const step = `load_${type.table}`;
      for await (const { columns, rows } of connection.query({
        step,
        sql: copyInto(dialect, context, type, files, force),
      })) {
        if (Number(rows[0]?.[columns.indexOf("num_skipped_corrupt_files")] ?? 0) > 0)
          throw new StatementFailed(`${step} skipped a file as corrupt`);
      }
      return { loaded: files, failed: [] };
    },
  };
}
