// The tables and views that exist, and the statements that define them.
import type { DuckDBConnection } from "@duckdb/node-api";
import type { Analysis } from "./analyzer.js";
import { type Column, quote, type SqlType, storedType } from "./columns.js";
import { Table } from "./table.js";
import { queryOf, replaceTables, toDuckDb } from "./translate.js";
import { at, functionName, list, open, type Tree } from "./trees.js";

function columnOf({ name, type }: Tree): Column {
  return { name: String(name), type: type as SqlType };
}

function definitionOf({ name, type }: Column): string {
  return `${quote(name)} ${storedType(type)}`;
}

function partitionKeys({ statement }: Analysis): string[] {
  return list(statement, "partitionByList").map((expression) => {
    const { name } = at(list(expression, "argumentList")[0] ?? {}, "column");
    if (functionName(expression) !== "date" || !name)
      throw new Error("the meter knows only partitions by DATE(column)");
    return String(name);
  });
}

export class Catalog {
  readonly tables = new Map<string, Table>();
  /** Their queries, by path. */
  readonly views = new Map<string, string>();

  constructor(private readonly db: DuckDBConnection) {}

  has(path: string): boolean {
    return this.tables.has(path) || this.views.has(path);
  }

  table(path: string): Table {
    const table = this.tables.get(path);
    if (!table) throw new Error(`Not found: Table ${path}`);
    return table;
  }

  /** Puts each view's query in its place, so that reading it bills what it reads. */
  expandViews(sql: string): string {
    let defined = /^\s*(CREATE|DROP|ALTER)\b/i.test(sql);
    return replaceTables(sql, (path) => {
      const view = defined ? undefined : this.views.get(path);
      defined = false;
      return view ? `(${this.expandViews(view)}\n)` : `\`${path}\``;
    });
  }

  /** Says whether a CREATE has anything to do. */
  mayCreate(path: string, statement: Tree): boolean {
    const { createMode } = open(statement).fields;
    if (!this.has(path) || createMode === "CREATE_OR_REPLACE") return true;
    if (createMode === "CREATE_IF_NOT_EXISTS") return false;
    throw new Error(`Already Exists: Table ${path}`);
  }

  async createTable(path: string, sql: string, analysis: Analysis): Promise<void> {
    const { query, cloneFrom, copyFrom, likeTable } = open(analysis.statement).fields;
    if (cloneFrom || copyFrom || (likeTable as Tree | undefined)?.name)
      throw new Error("the meter can't copy a table");
    const keys = partitionKeys(analysis);
    if ((this.tables.get(path)?.keys ?? keys).join() !== keys.join())
      throw new Error(`Cannot replace ${path} with a different partitioning`);
    const columns = list(analysis.statement, "columnDefinitionList").map(columnOf);
    // The query may read the table that it replaces.
    await this.db.run(`CREATE OR REPLACE TABLE incoming (${columns.map(definitionOf)})`);
    if (query) await this.db.run(`INSERT INTO incoming ${toDuckDb(queryOf(sql))}`);
    await this.db.run(`DROP TABLE IF EXISTS ${quote(path)}; ALTER TABLE incoming RENAME TO ${quote(path)}`);
    this.tables.set(path, new Table(this.db, path, columns, keys));
  }

  async drop(path: string, statement: Tree): Promise<void> {
    if (this.views.delete(path) || (!this.has(path) && open(statement).fields.isIfExists)) return;
    await this.db.run(`DROP TABLE ${quote(this.table(path).path)}`);
    this.tables.delete(path);
  }

  async alter(path: string, statement: Tree): Promise<void> {
    if (!this.has(path) && open(statement).fields.isIfExists) return;
    for (const action of list(statement, "alterActionList")) {
      const { kind, fields } = open(action);
      const { columns, keys } = this.table(path);
      if (kind === "RenameToAction") {
        const renamed = path.replace(/[^.]+$/, String(fields.newPath));
        await this.db.run(`ALTER TABLE ${quote(path)} RENAME TO ${quote(renamed)}`);
        this.tables.delete(path);
        this.tables.set(renamed, new Table(this.db, renamed, columns, keys));
      } else if (kind === "AddColumnAction") {
        const column = columnOf(at(action, "columnDefinition"));
        if (fields.isIfNotExists && columns.some(({ name }) => name === column.name)) continue;
        await this.db.run(`ALTER TABLE ${quote(path)} ADD COLUMN ${definitionOf(column)}`);
        this.tables.set(path, new Table(this.db, path, [...columns, column], keys));
      } else if (!kind.endsWith("OptionsAction")) throw new Error(`the meter can't bill a ${kind}`);
    }
  }
}
