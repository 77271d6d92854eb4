// Stands in for stages and for COPY's handling of files. COPY's SELECT is translated like any statement.

import { parseIsoTime } from "../../../shared/base/time.js";
import type { Cell } from "../../../shared/connectors/warehouse/warehouse.js";
import type { Storage } from "../../../shared/lake/storage/storage.js";
import { type Answer, type Engine, SqlError } from "../../connectors/warehouse/remote/loopback.js";
import { type TranslatedDatabase, textOf } from "./database.js";
import { literalsIn, readStagedFile } from "./staged-files.js";

const STAGE =
  /^CREATE STAGE IF NOT EXISTS (\S+)\nURL = '(.*)'\nSTORAGE_INTEGRATION = \S+\nFILE_FORMAT = \(TYPE = AVRO\)$/;
export const COPY =
  /^COPY INTO (\S+) (\(.*?\))\nFROM \(\s+(SELECT .*)FROM @(\S+)\n\)\nFILES = \((.*)\)\nFILE_FORMAT = \(TYPE = AVRO\)\nON_ERROR = SKIP_FILE\n(FORCE|LOAD_UNCERTAIN_FILES) = TRUE$/s;

const STAGED_FILE = /(?<=FROM )'@.*\.avro'/;

const TYPES = {
  VARCHAR: "text",
  BOOLEAN: "boolean",
  TIMESTAMP: "timestamp_ntz",
  DATE: "date",
  JSON: "variant",
};

function onTheWire(cell: Cell, kind: string) {
  if (cell === null) return null;
  if (kind === "DATE") return String(Date.parse(String(cell)) / 86_400_000);
  if (kind !== "TIMESTAMP") return textOf(cell);
  return String(parseIsoTime(String(cell))).replace(/\d+/, (digits) =>
    digits.padStart(7, "0").replace(/\d{6}$/, ".$&000"),
  );
}

function texts(names: string[], rows: (string | null)[][]): Answer {
  return { columns: names.map((name) => ({ name, type: "text" })), rows };
}

/** `history` is COPY's memory of what it loaded. */
export function snowflakeEngine(
  database: TranslatedDatabase,
  storage: Storage,
  history: Set<string>,
): Engine {
  const stages = new Map<string, string>();

  async function copy([, table, columns, select, stage, list, option]: string[]) {
    const names = literalsIn(list);
    if (!stages.has(stage) || names.length > 1000) throw new SqlError("SQL compilation error");
    const report: (string | null)[][] = [];
    await database.native("CREATE OR REPLACE TEMP TABLE staged (record JSON, path VARCHAR)");
    for (const url of names.map((name) => stages.get(stage) + name)) {
      try {
        const { json, generation } = await readStagedFile(storage, url);
        const entry = `${table} ${url} ${generation}`;
        if (option !== "FORCE" && history.has(entry)) continue;
        const path = url.split("/").slice(3).join("/");
        await database.native("INSERT INTO staged SELECT unnest(CAST($1::JSON AS JSON[])), $2", [json, path]);
        history.add(entry);
        report.push([url, "LOADED", null]);
      } catch (error) {
        report.push([url, "LOAD_FAILED", error.message]);
      }
    }
    const values = select.replaceAll("$1:", "record:").replaceAll("METADATA$FILENAME", "path");
    await database.run(`INSERT INTO ${table} ${columns} ${values} FROM staged`);
    if (report.length === 0) return texts(["status"], [["Copy executed with 0 files processed."]]);
    return texts(["file", "status", "first_error"], report);
  }

  /** A path that names no file gives no rows. */
  async function queryStage(sql: string, [literal]: string[]) {
    const [, stage, path] = /^@(.*?)\/(type=.*)$/.exec(literalsIn(literal)[0]);
    const url = stages.get(stage) + path;
    const name = url.split("/").slice(3).join("/");
    const { json } = (await storage.read(name)) ? await readStagedFile(storage, url) : { json: "[]" };
    await database.native("CREATE OR REPLACE TEMP TABLE staged (record JSON, path VARCHAR)");
    await database.native("INSERT INTO staged SELECT unnest(CAST($1::JSON AS JSON[])), $2", [json, name]);
    return sql
      .replace(literal, "staged")
      .replaceAll("$1:", "record:")
      .replaceAll("METADATA$FILENAME", "path");
  }

  return async (given) => {
    const staged = STAGED_FILE.exec(given);
    const sql = staged ? await queryStage(given, staged) : given;
    const [stage, copying] = [STAGE.exec(sql), COPY.exec(sql)];
    if (copying) return copy(copying);
    if (stage) {
      if (!stages.has(stage[1])) stages.set(stage[1], stage[2]);
      return texts(["status"], [["Stage area successfully created."]]);
    }
    const { columns, rows, changed } = await database.run(sql);
    if (/^(CREATE|DROP|COMMENT)/.test(sql)) return texts(["status"], [["Statement executed successfully."]]);
    const verb = { INSERT: "inserted", DELETE: "deleted", UPDATE: "updated", MERGE: "updated" }[
      sql.split(" ")[0]
    ];
    if (verb)
      return { columns: [{ name: `number of rows ${verb}`, type: "fixed" }], rows: [[String(changed)]] };
    return {
      columns: columns.map(({ name, kind }) => ({ name: name.toUpperCase(), type: TYPES[kind] ?? "fixed" })),
      rows: rows.map((row) => row.map((cell, i) => onTheWire(cell, columns[i].kind))),
    };
  };
}
