import { DuckDBInstance, type DuckDBType } from "@duckdb/node-api";
import { onTestFinished } from "vitest";
import { toCell } from "../../../shared/connectors/warehouse/duckdb/cells.js";
import { type Cell, JsonText } from "../../../shared/connectors/warehouse/warehouse.js";
import { pythonService } from "./python.js";

export type CloudDialect = "snowflake" | "databricks";

const sqlglot = pythonService("test/integration/translation/translate.py");
const translations = new Map<string, string>();

async function translate(dialect: CloudDialect, sql: string) {
  // Work tables' names differ from run to run, and little else does.
  const [runId] = /(?<=work_)[0-9a-f]{12}/i.exec(sql) ?? ["RUN_ID"];
  const general = sql.replaceAll(runId, "RUN_ID");
  const known = translations.get(dialect + general) ?? (await sqlglot({ dialect, sql: general }));
  translations.set(dialect + general, known);
  return known.replaceAll("RUN_ID", runId);
}

function kindOf(type: DuckDBType) {
  return type.alias ?? type.toString().replace(/\(.*/, "");
}

export function textOf(cell: Cell) {
  if (cell instanceof JsonText) return cell.text;
  return cell === null || typeof cell === "string" ? cell : JSON.stringify(cell);
}

/** DuckDB, behind a translation of each statement from a cloud warehouse's own text. */
export async function openTranslatedDatabase(dialect: CloudDialect, catalog: string, schemas: string[]) {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    // It only stands in for a warehouse here, and on so few rows optimizing takes longer than it saves.
    enable_optimizer: "false",
  });
  const connection = await instance.connect();
  onTestFinished(() => {
    connection.closeSync();
    instance.closeSync();
  });
  await connection.run(`ATTACH ':memory:' AS "${catalog}"; USE "${catalog}"; SET TimeZone = 'UTC'`);
  for (const schema of schemas) await connection.run(`CREATE SCHEMA IF NOT EXISTS "${schema}"`);
  await connection.run(`USE "${catalog}"."${schemas[0]}"`);

  // Views are slow to translate, and most tests read none. So each waits for its first reader.
  const unread = new Map<string, string>();
  async function defineViewsIn(text: string) {
    const sql = text.replace(/'(?:[^'\\]|\\.)*'/g, "");
    for (const [view, definition] of unread) {
      if (!new RegExp(`\\b${view}\\b`, "i").test(sql)) continue;
      unread.delete(view);
      await defineViewsIn(definition);
      await connection.run(await translate(dialect, definition));
    }
  }
  async function withViewsReady(sql: string) {
    const [, verb, name, bare] =
      /^(CREATE|CREATE OR REPLACE|ALTER|DROP) VIEW (?:IF EXISTS )?(\S+[`"](\w+)[`"])/.exec(sql) ?? [];
    if (!verb) {
      if (!/^(COMMENT|ALTER|DROP)/.test(sql) && !/information_schema/i.test(sql)) await defineViewsIn(sql);
      return sql;
    }
    unread.delete(bare.toLowerCase());
    if (verb === "DROP") return sql;
    unread.set(bare.toLowerCase(), sql.replace(verb, "CREATE OR REPLACE"));
    // ALTER needs the view to be there, and a plain CREATE needs it not to be.
    if (verb === "ALTER") await connection.run(await translate(dialect, `DROP VIEW ${name}`));
    return `${verb === "ALTER" ? "CREATE" : verb} VIEW ${name} AS SELECT 1 AS unread`;
  }

  return {
    /** Takes DuckDB's own SQL. */
    native: (sql: string, values?: string[]) => connection.run(sql, values),

    async run(sql: string) {
      const result = await connection.runAndReadAll(await translate(dialect, await withViewsReady(sql)));
      const types = result.columnTypes();
      return {
        columns: result.columnNames().map((name, i) => ({ name, kind: kindOf(types[i]) })),
        rows: result.getRows().map((row) => row.map((value, i) => toCell(value, types[i], toCell))),
        changed: result.rowsChanged,
      };
    },
  };
}

export type TranslatedDatabase = Awaited<ReturnType<typeof openTranslatedDatabase>>;
