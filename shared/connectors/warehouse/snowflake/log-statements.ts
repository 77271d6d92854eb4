import { hash } from "node:crypto";
import { fragment, joined, type Sql } from "../../../base/sql.js";
import type { LogFile } from "../../../lake/layout.js";
import type { Field, FieldType, RecordType } from "../../../model/documents/fields.js";
import type { DialectContext } from "../context.js";
import { type Dialect, logTable, type TableRef } from "../dialect.js";
import { HOUR_PARTS, type HourPart, partOfPath } from "../remote/hour-columns.js";
import { sqlTemplate } from "../sql.js";
import { identifier, quoted } from "./names.js";

export interface Stage extends TableRef {
  /** Ends in a slash, since COPY adds none before a file's name. */
  readonly url: string;
  readonly integration: string;
}

const TYPES: Record<FieldType, Sql> = {
  string: fragment`STRING`,
  uuid: fragment`STRING`,
  enum: fragment`STRING`,
  json: fragment`STRING`,
  long: fragment`NUMBER`,
  timestamp: fragment`TIMESTAMP_NTZ`,
  boolean: fragment`BOOLEAN`,
  list: fragment`ARRAY`,
};

/** Named after what it points at, so that a change of settings can't leave COPY reading the old place. */
export function stageOf({ address, layout }: DialectContext, integration: string): Stage {
  const url = `${address.scheme === "gs" ? "gcs" : "s3"}://${address.bucket}/${layout.root}`;
  const name = `bucket_${hash("sha256", `${url} ${integration}`).slice(0, 8)}`;
  return { area: "internal", name, url, integration };
}

export function pathInStage({ recordName, folder, baseName }: LogFile): string {
  return `type=${recordName}/${folder}/${baseName}`;
}

export function createStage(dialect: Dialect, stage: Stage): Sql {
  return sqlTemplate(dialect)`
    CREATE STAGE IF NOT EXISTS ${stage}
    URL = ${dialect.string(stage.url)}
    STORAGE_INTEGRATION = ${quoted(stage.integration)}
    FILE_FORMAT = (TYPE = AVRO)`;
}

function fromRecord({ name, type }: Field): Sql {
  const value = fragment`$1:${quoted(name)}`;
  // Left to itself, Snowflake guesses a time's unit from its size.
  return type === "timestamp"
    ? fragment`TO_TIMESTAMP_NTZ(${value}::NUMBER, 6)`
    : fragment`${value}::${TYPES[type]}`;
}

/** COPY takes only some functions, and DATE_FROM_PARTS is not one of them. */
function logColumns(type: RecordType): { name: string; type: Sql; value: Sql }[] {
  const part = (name: HourPart): Sql => partOfPath(fragment`METADATA$FILENAME`, name);
  const date = fragment`CONCAT(${part("year")}, '-', ${part("month")}, '-', ${part("day")})`;
  return [
    ...type.fields.map((field) => ({ name: field.name, type: TYPES[field.type], value: fromRecord(field) })),
    { name: "partition_date", type: fragment`DATE`, value: fragment`TO_DATE(${date}, 'YYYY-MM-DD')` },
    ...HOUR_PARTS.map((name) => ({ name, type: TYPES.long, value: fragment`${part(name)}::NUMBER` })),
  ];
}

/** Not clustered: rows arrive hour by hour, which is how the merge asks for them. */
export function createLogTable(dialect: Dialect, type: RecordType): Sql {
  const columns = logColumns(type).map(({ name, type }) => fragment`${identifier(name)} ${type}`);
  return sqlTemplate(dialect)`
    CREATE TABLE IF NOT EXISTS ${logTable(type)} (
      ${joined(columns, ",\n")}
    )`;
}

export function copyInto(
  dialect: Dialect,
  stage: Stage,
  type: RecordType,
  files: readonly LogFile[],
  force: boolean,
): Sql {
  const columns = logColumns(type);
  // Without it, files over 64 days old would be skipped without a word.
  const option = force ? fragment`FORCE` : fragment`LOAD_UNCERTAIN_FILES`;
  return sqlTemplate(dialect)`
    COPY INTO ${logTable(type)} (${columns.map(({ name }) => identifier(name))})
    FROM (
      SELECT ${joined(
        columns.map(({ value }) => value),
        ",\n  ",
      )}
      FROM @${stage}
    )
    FILES = (${files.map((file) => dialect.string(pathInStage(file)))})
    FILE_FORMAT = (TYPE = AVRO)
    ON_ERROR = SKIP_FILE
    ${option} = TRUE`;
}

/** The stage's own file format applies. A path that names no file gives no rows, and no error. */
export function selectStaged(dialect: Dialect, stage: Stage, type: RecordType, file: LogFile): Sql {
  const columns = logColumns(type).map(({ name, value }) => fragment`${value} AS ${identifier(name)}`);
  return sqlTemplate(dialect)`
    SELECT ${joined(columns, ",\n  ")}
    FROM ${dialect.string(`@${dialect.table(stage)}/${pathInStage(file)}`)}`;
}
