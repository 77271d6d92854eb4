import type { Area, TableRef } from "../dialect.js";
import type { Connections } from "./connections.js";
import { schemaOf } from "./dialect.js";

const LIST = `
  SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = current_database()
  UNION ALL SELECT schema_name, view_name FROM duckdb_views() WHERE database_name = current_database() AND NOT internal`;

const MAY_CHANGE_LIST = /\b(?:CREATE|DROP|ALTER|IMPORT|ROLLBACK)\b/i;

/** The file's tables and views. Nobody else has it open, so a list holds until a statement of ours changes it. */
export class TableList {
  private rows: Promise<unknown[][]> | undefined;

  constructor(private readonly connections: Connections) {}

  async namesIn(area: Area): Promise<string[]> {
    this.rows ??= this.connections.use(async (connection) =>
      (await connection.runAndReadAll(LIST)).getRows(),
    );
    return (await this.rows).flatMap(([schema, name]) => (schema === schemaOf(area) ? String(name) : []));
  }

  /** Asks nothing of DuckDB, so `false` may mean that it isn't known. */
  async isKnown({ area, name }: TableRef): Promise<boolean> {
    return this.rows !== undefined && (await this.namesIn(area)).includes(name);
  }

  /** Call it when a statement has ended, however it did. */
  follow(sql: string): void {
    if (MAY_CHANGE_LIST.test(sql)) this.rows = undefined;
  }
}
