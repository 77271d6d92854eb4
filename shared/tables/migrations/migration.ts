import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import type { Run } from "../run/run.js";

export interface MigrationStep {
  /** Stored, to say that it is done. */
  readonly name: string;
  apply(): Promise<unknown>;
}

/** What reading all of a table bills. */
export type Bytes = (table: TableRef) => Promise<number>;

export function internal(name: string): TableRef {
  return { area: "internal", name };
}

export async function exists({ warehouse }: Run, { area, name }: TableRef): Promise<boolean> {
  return (await warehouse.listTables(area)).includes(name);
}

export async function hasColumn(
  { warehouse, dialect }: Run,
  table: TableRef,
  name: string,
): Promise<boolean> {
  const sql = sqlTemplate(dialect)`SELECT * FROM ${table} LIMIT 0`;
  let found = false;
  for await (const { columns } of warehouse.query({ step: "read_columns", sql }))
    found ||= columns.includes(name);
  return found;
}
