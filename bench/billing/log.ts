// A workload's whole log, made once: the Avro files that the real ingest writes, and their records in DuckDB.
import { existsSync } from "node:fs";
import { appendFile, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { createLogger } from "../../shared/base/logger.js";
import type { Clock } from "../../shared/base/time.js";
import { duckdbDialect } from "../../shared/connectors/warehouse/duckdb/dialect.js";
import { createIntake } from "../../shared/ingest/create-intake.js";
import { ingestStream } from "../../shared/ingest/ingest-stream.js";
import { listHourFolders } from "../../shared/lake/lake.js";
import { parseHourFolder } from "../../shared/lake/layout.js";
import { readLogFile } from "../../shared/lake/log-reader.js";
import type { RecordType } from "../../shared/model/documents/fields.js";
import { NO_ATTRIBUTES } from "../../shared/model/messages/message.js";
import { parseConfig } from "../../shared/runtime/config/load.js";
import { createRuntime, type Runtime } from "../../shared/runtime/runtime.js";
import { type Column, logColumn, quote, storedType } from "./columns.js";
import { HIVE_KEYS } from "./table.js";
import { DAY_MS, dailyMessages, START, type Workload, WRITTEN_MS } from "./workload.js";

export const RECORDS_FILE = "records.duckdb";

/** On the bucket in `directory`. */
export function runtimeIn(directory: string, clock: Clock): Promise<Runtime> {
  const settings = {
    storage: { type: "folder", path: "bucket" },
    warehouse: { type: "duckdb", path: "warehouse.duckdb" },
  };
  const config = parseConfig({ name: "the billing workload", directory, settings });
  return createRuntime(config, createLogger({ write() {} }), clock);
}

export function logColumns(type: RecordType): Column[] {
  return [
    ...type.fields.map(logColumn),
    ...HIVE_KEYS.map((name) => ({ name, type: { typeKind: "TYPE_INT64" } })),
  ];
}

async function ingest(directory: string, workload: Workload): Promise<Runtime> {
  let now = START + WRITTEN_MS;
  const runtime = await runtimeIn(directory, () => now);
  const intake = await createIntake(runtime);
  for (const lines of dailyMessages(workload)) {
    const messages = lines.map((line) => ({ data: Buffer.from(line), attributes: NO_ATTRIBUTES, place: {} }));
    const { written } = await ingestStream(intake, [messages]);
    if (written !== lines.length) throw new Error(`only ${written} of ${lines.length} messages were written`);
    now += DAY_MS;
  }
  return runtime;
}

/** As JSON Lines, which DuckDB takes in far faster than values handed over one by one. */
async function writeRecords({ lake }: Runtime, type: RecordType, path: string): Promise<void> {
  const wide = type.fields.filter((field) => field.type === "long" || field.type === "timestamp");
  await writeFile(path, "");
  for await (const { folder, files } of listHourFolders(lake, type)) {
    const keys = parseHourFolder(folder);
    for (const file of files) {
      let lines = "";
      for await (const block of readLogFile(lake.storage, type, file.name)) {
        for (const record of block) {
          const row: Record<string, unknown> = Object.assign(record, keys);
          for (const { name } of wide) row[name] = row[name]?.toString();
          lines += `${JSON.stringify(row)}\n`;
        }
      }
      await appendFile(path, lines);
    }
  }
}

/** Returns the log's folder under `parent`. One that is there already is used as it is. */
export async function buildLog(parent: string, workload: Workload): Promise<string> {
  const { scattered, days, operationsPerDay } = workload;
  const finished = join(parent, `${scattered ? "scattered" : "quiet"}-${days}x${operationsPerDay}`);
  if (existsSync(finished)) return finished;
  const directory = `${finished}.${process.pid}`;
  await mkdir(directory, { recursive: true });
  const runtime = await ingest(directory, workload);
  const instance = await DuckDBInstance.create(join(directory, RECORDS_FILE));
  const db = await instance.connect();
  const path = join(directory, "records.jsonl");
  for (const type of runtime.selection.logged) {
    await writeRecords(runtime, type, path);
    const columns = logColumns(type).map(({ name, type }) => ({ name: quote(name), type: storedType(type) }));
    const read = columns.map(({ name, type }) => `${name}: '${type === "TIMESTAMP" ? "BIGINT" : type}'`);
    const values = columns.map(({ name, type }) =>
      type === "TIMESTAMP" ? `make_timestamp(${name}) AS ${name}` : name,
    );
    await db.run(
      `CREATE TABLE ${type.table} AS SELECT ${values}
      FROM read_json(${duckdbDialect.string(path)}, format = 'newline_delimited', columns = {${read}})`,
    );
  }
  db.closeSync();
  instance.closeSync();
  await rm(path);
  await rename(directory, finished);
  return finished;
}
