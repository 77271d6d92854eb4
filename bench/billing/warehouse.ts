// The meter as a warehouse with BigQuery's dialect, whose external tables read a log that was built beforehand.

import { join } from "node:path";
import { fragment, joined, trustedSql } from "../../shared/base/sql.js";
import { bigqueryDialect, PLACEHOLDER_SETTINGS } from "../../shared/connectors/warehouse/bigquery/dialect.js";
import { tablePath } from "../../shared/connectors/warehouse/bigquery/quoting.js";
import { surveyFiles } from "../../shared/connectors/warehouse/bigquery/survey.js";
import { logTable, type TableRef } from "../../shared/connectors/warehouse/dialect.js";
import { duckdbDialect } from "../../shared/connectors/warehouse/duckdb/dialect.js";
import { selectFromHour } from "../../shared/connectors/warehouse/remote/hour-columns.js";
import type { Statement } from "../../shared/connectors/warehouse/sql.js";
import type { Warehouse } from "../../shared/connectors/warehouse/warehouse.js";
import { parseHourFolder } from "../../shared/lake/layout.js";
import type { RecordType } from "../../shared/model/documents/fields.js";
import { quote } from "./columns.js";
import { logColumns, RECORDS_FILE } from "./log.js";
import type { Charge, Meter } from "./meter.js";
import { HIVE_KEYS, type Partition, Table } from "./table.js";

const dialect = bigqueryDialect(PLACEHOLDER_SETTINGS);

export function pathOf(table: TableRef): string {
  return tablePath(PLACEHOLDER_SETTINGS, table);
}

/** Shows the folders of the days before the clock's. */
class LogTable extends Table {
  now = 0;

  override async partitions(): Promise<ReadonlyMap<string, Partition>> {
    const written = [...(await super.partitions())].filter(([, { bounds }]) => {
      const [year = 0, month = 0, day = 0] = HIVE_KEYS.map((key) => Number(bounds[key]?.[0]));
      return Date.UTC(year, month - 1, day + 1) <= this.now;
    });
    return new Map(written);
  }
}

export interface AttachedLog {
  /** Moves the clock, and returns the log's folders as they then are. */
  advance(now: number): Promise<Partition[]>;
}

export async function attachLog(
  meter: Meter,
  log: string,
  types: readonly RecordType[],
): Promise<AttachedLog> {
  const { db, catalog } = meter;
  await db.run(`ATTACH ${duckdbDialect.string(join(log, RECORDS_FILE))} AS records (READ_ONLY)`);
  const tables: LogTable[] = [];
  for (const type of types) {
    const path = pathOf(logTable(type));
    const table = new LogTable(db, path, logColumns(type), HIVE_KEYS, true);
    const view = `CREATE OR REPLACE VIEW ${quote(path)} AS FROM records.${type.table}`;
    // Measured once and whole, since a folder never changes.
    await db.run(view);
    await table.partitions();
    await db.run(`${view} WHERE make_date(year, month, day) < getvariable('now')::DATE`);
    catalog.tables.set(path, table);
    tables.push(table);
  }
  return {
    async advance(now) {
      await meter.setClock(now);
      const folders: Partition[] = [];
      for (const table of tables) {
        table.now = now;
        folders.push(...(await table.partitions()).values());
      }
      return folders;
    },
  };
}

export function meteredWarehouse(meter: Meter, onCharge: (charge: Charge) => void): Warehouse {
  const { tables, views } = meter.catalog;
  async function run(statement: Statement, inScript = false): Promise<Charge> {
    const charge = await meter.run(statement);
    onCharge({ ...charge, page: undefined, inScript });
    return charge;
  }
  return {
    dialect,
    id: "metered",
    exclusive: true,
    logs: {
      readsByFile: false,
      load: async () => [],
      survey: surveyFiles,
      selectUnmerged: (type, { at }) => selectFromHour(dialect, type, at),
      select(type, files) {
        const terms = [...new Set(files.map(({ folder }) => folder))].map((folder) =>
          joined(
            Object.entries(parseHourFolder(folder)).map(
              ([key, value]) => fragment`${dialect.identifier(key)} = ${value}`,
            ),
            " AND ",
          ),
        );
        return fragment`SELECT * FROM ${dialect.table(logTable(type))}\nWHERE ${joined(terms, "\n  OR ") || "FALSE"}`;
      },
    },
    async execute(statement) {
      // A script's statements are billed one by one. No literal holds a line break.
      const [first = "", ...rest] = statement.sql.split(";\n").map(trustedSql);
      let { rowsChanged, read, rewritten } = await run({ ...statement, sql: first });
      for (const sql of rest) {
        const charge = await run({ ...statement, sql }, true);
        [rowsChanged, read, rewritten] = [
          charge.rowsChanged,
          read + charge.read,
          rewritten + charge.rewritten,
        ];
      }
      return { rowsChanged, bytesBilled: read + rewritten };
    },
    async *query(statement) {
      yield (await run(statement)).page ?? { columns: [], rows: [] };
    },
    async listTables(area) {
      const prefix = pathOf({ area, name: "" });
      const paths = [...tables.keys(), ...views.keys()].filter((path) => path.startsWith(prefix));
      return paths.map((path) => path.slice(prefix.length));
    },
    partitionColumn: async (table) => tables.get(pathOf(table))?.keys[0] ?? null,
    close: async () => {},
  };
}
