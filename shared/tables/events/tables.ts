import type {
  Column,
  ColumnType,
  Dialect,
  TableDefinition,
  TableRef,
} from "../../connectors/warehouse/dialect.js";
import { type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { PartitionColumn } from "../../model/calls/record.js";
import type { Rule } from "../../model/calls/rules.js";

function columnsOf(types: Record<string, ColumnType>): Column[] {
  return Object.entries(types).map(([name, type]) => ({ name, type }));
}

export const EVENT_COLUMNS = columnsOf({
  id: "string",
  workspace_id: "string",
  write_key_id: "string",
  write_key_name: "string",
  user_id: "string",
  anonymous_id: "string",
  event: "string",
  properties: "json",
  traits: "json",
  context: "json",
  timestamp: "timestamp",
  received_at: "timestamp",
  sent_at: "timestamp",
  group_id: "string",
  name: "string",
  category: "string",
  server_ip: "string",
  consent_string: "string",
  us_privacy: "string",
  consent_categories: "json",
});

export interface EventTableRef extends TableRef {
  readonly area: { readonly schema: string };
}

export type EventTable = EventTableRef & TableDefinition & { readonly partitionBy: PartitionColumn };

export function eventTable(schema: string, name: string, partitionBy: PartitionColumn): EventTable {
  return { area: { schema }, name, columns: EVENT_COLUMNS, partitionBy };
}

/** What reports and logs call it. */
export function qualifiedName({ area, name }: EventTableRef): string {
  return `${area.schema}.${name}`;
}

/** Every event table that was ever made, and by which rule. A row is written before its table is. */
export const EVENT_TABLES: TableDefinition = {
  area: "internal",
  name: "event_tables",
  columns: columnsOf({ schema_name: "string", table_name: "string", made_by: "string" }),
};

function selectEventTables(dialect: Dialect): Statement {
  return {
    step: "read_event_tables",
    sql: sqlTemplate(dialect)`
      SELECT "schema_name", "table_name", MIN("made_by") AS "made_by" FROM ${EVENT_TABLES}
      GROUP BY "schema_name", "table_name"
      ORDER BY "schema_name", "table_name"`,
  };
}

export function registerEventTable(
  dialect: Dialect,
  table: EventTableRef,
  { key, prefix, table: named }: Rule,
): Statement {
  const madeBy = prefix && !named ? JSON.stringify({ ...JSON.parse(key), prefix }) : key;
  const values = [table.area.schema, table.name, madeBy].map((text) => dialect.string(text));
  return {
    step: "register_event_table",
    sql: sqlTemplate(dialect)`
      INSERT INTO ${EVENT_TABLES} ("schema_name", "table_name", "made_by") VALUES (${values})`,
  };
}

export interface KnownTable extends EventTableRef {
  /** The key of the rule that made it. */
  readonly madeBy: string;
  /** The rule's prefix at the time, where that was recorded. */
  readonly prefix?: string;
}

function readMadeBy(text: string): Pick<KnownTable, "madeBy" | "prefix"> {
  const [, key, prefix] = /^(.*),"prefix":"(\w+)"\}$/s.exec(text) ?? [];
  return key ? { madeBy: `${key}}`, prefix } : { madeBy: text };
}

/** The event tables that exist, those of rules that have since been removed included. */
export async function listEventTables(
  warehouse: Pick<Warehouse, "dialect" | "query" | "listTables">,
): Promise<KnownTable[]> {
  if (!(await warehouse.listTables("internal")).includes(EVENT_TABLES.name)) return [];
  const rows = await queryRows(warehouse, selectEventTables(warehouse.dialect));
  const existing = new Map<string, string[]>();
  for (const schema of new Set(rows.map(([schema]) => String(schema)))) {
    existing.set(
      schema,
      (await warehouse.listTables({ schema })).map((name) => name.toLowerCase()),
    );
  }
  return rows
    .map(([schema, name, madeBy]) => ({
      area: { schema: String(schema) },
      name: String(name),
      ...readMadeBy(String(madeBy)),
    }))
    .filter(({ area, name }) => existing.get(area.schema)?.includes(name.toLowerCase()));
}
