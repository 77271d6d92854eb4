import { bare, fragment, joined, type Sql } from "../../../base/sql.js";
import type { LogFile } from "../../../lake/layout.js";
import { avroSchemaOf } from "../../../model/documents/avro-schema.js";
import type { Field, RecordType } from "../../../model/documents/fields.js";
import type { DialectContext } from "../context.js";
import { type Dialect, logTable } from "../dialect.js";
import { HOUR_PARTS, type HourPart, partOfPath } from "../remote/hour-columns.js";
import { sqlTemplate } from "../sql.js";

function typeOf(dialect: Dialect, { type, items = [] }: Field): Sql {
  if (type === "list") {
    const members = items.map((item) => fragment`${dialect.identifier(item.name)}: ${typeOf(dialect, item)}`);
    return fragment`ARRAY<STRUCT<${members}>>`;
  }
  if (type === "long") return fragment`BIGINT`;
  return type === "timestamp" || type === "boolean" ? bare(type.toUpperCase()) : fragment`STRING`;
}

export function createLogTable(dialect: Dialect, type: RecordType): Sql {
  const sql = sqlTemplate(dialect);
  const columns = [
    ...type.fields.map((field) => sql`${dialect.identifier(field.name)} ${typeOf(dialect, field)}`),
    sql`"partition_date" DATE`,
    ...HOUR_PARTS.map((part) => sql`${dialect.identifier(part)} INT`),
  ];
  return sql`
    CREATE TABLE IF NOT EXISTS ${logTable(type)} (
      ${joined(columns, ",\n")}
    )
    USING DELTA
    CLUSTER BY ("partition_date", "hour")`;
}

/** Without a schema, one file's would be taken for all. The defaults let a file lack an optional field. */
function readerSchema(type: RecordType): string {
  const schema = JSON.parse(avroSchemaOf(type)) as { fields: { name: string; type: unknown }[] };
  const fields = schema.fields.map(({ name, type }) => ({
    name,
    type,
    default: Array.isArray(type) ? null : undefined,
  }));
  return JSON.stringify({ ...schema, fields });
}

function logValues({ identifier }: Dialect, type: RecordType): Sql[] {
  const part = (name: HourPart): Sql =>
    fragment`CAST(${partOfPath(fragment`_metadata.file_path`, name)} AS INT)`;
  return [
    ...type.fields.map(({ name }) => identifier(name)),
    fragment`make_date(${part("year")}, ${part("month")}, ${part("day")}) AS ${identifier("partition_date")}`,
    ...HOUR_PARTS.map((name) => fragment`${part(name)} AS ${identifier(name)}`),
  ];
}

export function copyInto(
  dialect: Dialect,
  { address, layout }: DialectContext,
  type: RecordType,
  files: readonly LogFile[],
  force: boolean,
): Sql {
  const { string } = dialect;
  return joined(
    [
      fragment`COPY INTO ${dialect.table(logTable(type))}`,
      fragment`FROM (`,
      fragment`  SELECT ${joined(logValues(dialect, type), ",\n    ")}`,
      fragment`  FROM ${string(`${address.scheme}://${address.bucket}/${layout.logPrefix(type)}`)}`,
      fragment`)`,
      fragment`FILEFORMAT = AVRO`,
      fragment`FILES = (${files.map(({ folder, baseName }) => string(`${folder}/${baseName}`))})`,
      // The default would shift times before 1582 to the Julian calendar.
      fragment`FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = ${string(readerSchema(type))})`,
      fragment`COPY_OPTIONS ('force' = ${string(String(force))})`,
    ],
    "\n",
  );
}

export function selectFromFile(
  dialect: Dialect,
  { address }: DialectContext,
  type: RecordType,
  file: LogFile,
): Sql {
  const path = dialect.string(`${address.scheme}://${address.bucket}/${file.name}`);
  const schema = dialect.string(readerSchema(type));
  return fragment`SELECT ${joined(logValues(dialect, type), ",\n  ")}
FROM read_files(${path}, format => 'avro', datetimeRebaseMode => 'CORRECTED', avroSchema => ${schema})`;
}
