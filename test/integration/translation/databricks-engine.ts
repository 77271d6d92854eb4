// Stands in for COPY INTO's handling of files. Its SELECT is translated like any statement.
import type { Storage } from "../../../shared/lake/storage/storage.js";
import { type Answer, type Engine, SqlError } from "../../connectors/warehouse/remote/loopback.js";
import { type TranslatedDatabase, textOf } from "./database.js";
import { literalsIn, readStagedFile } from "./staged-files.js";

export const COPY_INTO =
  /^COPY INTO (\S+)\nFROM \(\s+(SELECT .*)FROM '(\S+)'\n\)\nFILEFORMAT = AVRO\nFILES = \((.*)\)\nFORMAT_OPTIONS \(.*'avroSchema' = ('.*')\)\nCOPY_OPTIONS \('force' = '(true|false)'\)$/s;

const READ_FILES =
  /read_files\('(\S+)', format => 'avro', datetimeRebaseMode => 'CORRECTED', avroSchema => ('.*')\)/;

const TYPES = { VARCHAR: "STRING", INTEGER: "INT", HUGEINT: "BIGINT", JSON: "VARIANT" };

function affected(count: number): Answer {
  return { columns: [{ name: "num_affected_rows", type: "BIGINT" }], rows: [[String(count)]] };
}

function duckType(avro: unknown): unknown {
  if (Array.isArray(avro)) return duckType(avro[1]);
  const { type = avro, items, fields } = avro as Record<string, never>;
  if (items) return [duckType(items)];
  if (fields)
    return Object.fromEntries(
      Object.values<Record<string, never>>(fields).map((f) => [f.name, duckType(f.type)]),
    );
  return { long: "BIGINT", boolean: "BOOLEAN" }[String(type)] ?? "VARCHAR";
}

/** `history` is COPY INTO's memory of what it loaded, which goes by name alone. */
export function databricksEngine(
  database: TranslatedDatabase,
  storage: Storage,
  history: Set<string>,
): Engine {
  async function stage(urls: string[], schemaLiteral: string) {
    await database.native("CREATE OR REPLACE TEMP TABLE raw (record JSON, path VARCHAR)");
    for (const url of urls) {
      const { json } = await readStagedFile(storage, url);
      await database.native("INSERT INTO raw SELECT unnest(CAST($1::JSON AS JSON[])), $2", [json, url]);
    }
    const schema = JSON.parse(literalsIn(schemaLiteral)[0]);
    const fields = schema.fields.map(({ name, type }) =>
      JSON.stringify(type).includes("timestamp-micros")
        ? `make_timestamp(r."${name}") AS "${name}"`
        : `r."${name}"`,
    );
    await database.native(
      `CREATE OR REPLACE TEMP TABLE staged AS SELECT ${fields.join(", ")}, {file_path: path} AS _metadata
       FROM (SELECT json_transform_strict(record, '${JSON.stringify(duckType(schema))}') AS r, path FROM raw)`,
    );
  }

  async function copy([, table, select, source, list, schemaLiteral, force]: string[]) {
    const names = literalsIn(list);
    if (names.length > 1000) throw new SqlError("FILES takes 1000 names at most");
    const urls = names
      .map((name) => source + name)
      .filter((url) => force === "true" || !history.has(`${table} ${url}`));
    await stage(urls, schemaLiteral);
    const { changed } = await database.run(`INSERT INTO ${table} BY NAME ${select} FROM staged`);
    for (const url of urls) history.add(`${table} ${url}`);
    return affected(changed);
  }

  return async (given) => {
    const [call, path, schemaLiteral] = READ_FILES.exec(given) ?? [];
    if (call) await stage([path], schemaLiteral);
    const sql = call ? given.replace(call, "staged") : given;
    const copying = COPY_INTO.exec(sql);
    if (copying) return copy(copying);
    const { columns, rows, changed } = await database.run(sql);
    if (/^(CREATE|DROP|COMMENT)/.test(sql)) return { columns: [], rows: [] };
    if (/^(INSERT|UPDATE|DELETE|MERGE)/.test(sql)) return affected(changed);
    return {
      columns: columns.map(({ name, kind }) => ({ name, type: TYPES[kind] ?? kind })),
      rows: rows.map((row) => row.map(textOf)),
    };
  };
}
