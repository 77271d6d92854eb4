// One DuckDB database that all actors use at once, as they would a cloud warehouse.

import type { Dialect } from "../../shared/connectors/warehouse/dialect.js";
import { LOG_FILES, recordsTable } from "../../shared/connectors/warehouse/duckdb/log-tables.js";
import type { Statement } from "../../shared/connectors/warehouse/sql.js";
import type { Warehouse } from "../../shared/connectors/warehouse/warehouse.js";
import type { Lake } from "../../shared/lake/lake.js";
import type { LogFile } from "../../shared/lake/layout.js";
import { reservationFor } from "../../shared/lake/log/reservations.js";
import type { RecordType } from "../../shared/model/documents/fields.js";
import { collect } from "../support/workspace.js";

/** Its work tables are real tables, which a dead run leaves behind. */
export function shared(real: Warehouse): Warehouse {
  const dialect: Dialect = {
    ...real.dialect,
    table: (ref) => real.dialect.table({ ...ref, transient: false }),
    createWorkTable: (ref, select) => real.dialect.createWorkTable({ ...ref, transient: false }, select),
  };
  const cloudLike = { exclusive: false, tablesAtOnce: 1, scrubOnClose: undefined };
  return { ...real, ...cloudLike, dialect, close: async () => {} };
}

/** Keeps no copy of the log: a statement reads whatever its hour folders hold at that moment, as on BigQuery. */
export function readingFolders(real: Warehouse, { storage, layout }: Lake): Warehouse {
  const reads: { type: RecordType; folders?: Set<string> }[] = [];
  const { dialect } = real;
  const logs: Warehouse["logs"] = {
    ...real.logs,
    readsByFile: false,
    copyOf: undefined,
    dropFolders: undefined,
    load: async () => [],
    async survey(asker, type, conditions) {
      const read = reads.push({ type }) - 1;
      const [all, holding] = [new Set<string>(), new Set<string>()];
      for (const condition of conditions) {
        const sql = `SELECT file, bool_or(${condition}) FROM ${dialect.table(recordsTable(type))} JOIN (SELECT id AS file_id, name AS file FROM ${dialect.table(LOG_FILES)}) USING (file_id) GROUP BY file /* read ${read} */`;
        for (const [name, holds] of await asker.rows(sql)) {
          all.add(name);
          if (holds) holding.add(name);
        }
      }
      return {
        folders: [...holding].map((name) => layout.parseLogFile({ name }).folder),
        verdictOn: ({ name }) => (holding.has(name) ? "holds" : all.has(name) ? "clear" : "unread"),
      };
    },
    select(type, files) {
      const read = reads.push({ type, folders: new Set(files.map(({ folder }) => folder)) }) - 1;
      return `SELECT * FROM ${real.dialect.table(recordsTable(type))} /* read ${read} */`;
    },
  };
  async function reading<T>({ sql }: Statement, run: () => Promise<T>) {
    const read = reads[Number(/\/\* read (\d+) \*\//.exec(sql)?.[1])];
    if (!read) return run();
    const files = (await collect(storage.list(layout.logPrefix(read.type))))
      .map((object) => ({ ...layout.parseLogFile(object), identity: object.name }) as LogFile)
      .filter(({ folder }) => read.folders?.has(folder) ?? true)
      .filter(({ size }) => size !== reservationFor(read.type).length);
    try {
      const [broken] = await real.logs.load(read.type, files);
      if (broken) throw new Error(`${broken.file.name} can't be read`);
      return await run();
    } finally {
      const sql = [recordsTable(read.type), LOG_FILES].map((ref) => `DELETE FROM ${dialect.table(ref)}`);
      await real.execute({ step: "forget_read", sql: sql.join(";") });
    }
  }
  return {
    ...real,
    logs,
    execute: (statement) => reading(statement, () => real.execute(statement)),
    async *query(statement) {
      yield* await reading(statement, () => collect(real.query(statement)));
    },
  };
}
