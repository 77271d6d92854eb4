import type { DocumentType } from "../shared/model/documents/declaration.js";
import { describeRow } from "../shared/model/documents/descriptions.js";
import type { Field } from "../shared/model/documents/fields.js";
import { DOCUMENT_TYPES } from "../shared/model/documents/registry.js";
import { stateTable } from "../shared/tables/state/tables.js";

const INTRODUCTION = `# Tables

<!-- Made from shared/model/documents/ by "npm run docs:tables". -->

Each document type has two tables. For segment memberships, \`user_segment_log\` has every operation that was received, and \`user_segment\` has the current rows, which the [state rules](state.md) decide. This page lists their columns. For history, live views and the change feed, see [Tables for analysts](../guides/analysts.md).

Nine of the types have the same Avro schemas and columns as in the vendor's own warehouse replication. That leaves out four types which Pub/Sub carries, so martsync adds \`user_point\`, \`user_point_parent\`, \`user_agent\` and \`user_ml_function\`.

Below, a column is a string unless its type is given, and \`?\` means that it may be NULL. A table's _key_ is the set of columns that identifies one document. The types are these on each warehouse:

| Type here | DuckDB | BigQuery | Snowflake | Databricks |
|---|---|---|---|---|
| string | VARCHAR | STRING | STRING | STRING |
| long | BIGINT | INT64 | NUMBER in a log, BIGINT in state | BIGINT |
| timestamp (UTC, microseconds) | TIMESTAMP | TIMESTAMP | TIMESTAMP_NTZ | TIMESTAMP |
| boolean | BOOLEAN | BOOL | BOOLEAN | BOOLEAN |
| json | JSON | JSON | VARIANT | VARIANT |
| list | STRUCT[] | RECORD REPEATED | ARRAY | ARRAY |

Each item of \`user_identifiers\` has \`type\`, \`registry_type\`, \`registry_id\`, \`compartment_id\` and \`value\`. Pub/Sub's messages don't carry \`schema_id\` and \`schema_error\`, so those are NULL except in files that the platform wrote.
`;

const code = (name: string): string => `\`${name}\``;

function column(name: string, type: string, { nullable }: Field): string {
  return code(name + (nullable ? "?" : "")) + (type === "string" ? "" : ` (${type})`);
}

function logType({ type }: Field): string {
  return type === "uuid" || type === "enum" || type === "json" ? "string" : type;
}

function section(type: DocumentType): string {
  const { columns } = stateTable(type);
  const log = type.fields.map((field) => column(field.name, logType(field), field));
  const state = type.state.map(({ name, field }, index) => column(name, columns[index]?.type ?? "", field));
  const key = ["user_point_id", ...type.key.map(({ name }) => name)].map(code).join(", ");
  const source = type.fromOwner ? (type.owner?.docType ?? "") : type.docType;
  return `## ${type.table}

${describeRow(type)}. From ${code(source)} messages, as ${code(type.recordName)}.

- Key: ${key}
- Log: ${log.join(", ")}
- State${type.clusterBy ? `, clustered by ${code(type.clusterBy)}` : ""}: ${state.join(", ")}
`;
}

export function tableDocs(): string {
  return [INTRODUCTION, ...DOCUMENT_TYPES.map(section)].join("\n");
}
