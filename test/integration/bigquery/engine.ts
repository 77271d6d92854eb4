// Runs jobs on ZetaSQL: each statement is analyzed as it was sent, held to the rules, and then executed.

import type { Table, TableDefinitions } from "../../../shared/connectors/warehouse/bigquery/api.js";
import type { Storage } from "../../../shared/lake/storage/storage.js";
import { CONNECTION } from "../../connectors/warehouse/bigquery/loopback.js";
import { type Engine, JobError, type Outcome, PROJECT } from "../../connectors/warehouse/bigquery/server.js";
import { Modification } from "./dml.js";
import { ExternalTable, readTemporaryTable } from "./external-table.js";
import { checkRules, countScans, demand, functionsIn } from "./rules.js";
import { field, findAll, pathOf, textOf, unwrap } from "./trees.js";
import { apiResult } from "./values.js";
import { analyze, evaluate, type Proto, parse, type Relation } from "./zetasql.js";

interface StoredTable extends Relation {
  readonly metadata: Table;
  readonly external?: ExternalTable;
  /** A view's query. It is checked when it is read, as most tests read none. */
  readonly view?: string;
}

/** One statement, with the tables that it names under the names that it uses. */
interface Parsed {
  readonly sql: string;
  readonly tree: Proto;
  readonly tables: Map<string, StoredTable>;
  readonly fullName: (name: string) => string;
}

export class ZetaSqlEngine implements Engine {
  /** By `project.dataset.table`. Every dataset exists. */
  readonly stored = new Map<string, StoredTable>();
  /** Each file that a query has read. */
  readonly filesRead: string[] = [];
  readonly functionsUsed = new Set<string>();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly storage: Storage) {}

  tables(dataset: string) {
    const prefix = `${PROJECT}.${dataset}.`;
    const inside = [...this.stored].filter(([name]) => name.startsWith(prefix));
    return Object.fromEntries(inside.map(([name, { metadata }]) => [name.slice(prefix.length), metadata]));
  }

  /** One at a time, which makes each atomic. */
  run(sql: string, defaultDataset?: string, definitions?: TableDefinitions) {
    const outcome = this.turn.then(async () => {
      let last: Outcome;
      // No literal of a script holds a line break.
      for (const statement of sql.split(";\n"))
        last = await this.execute(statement, defaultDataset, definitions);
      return last;
    });
    this.turn = Promise.allSettled([outcome]);
    return outcome;
  }

  plan(sql: string) {
    return this.execute(sql, undefined, {}, true);
  }

  private async execute(
    sent: string,
    defaultDataset?: string,
    definitions: TableDefinitions = {},
    dryRun = false,
  ): Promise<Outcome> {
    const fullName = (name: string) =>
      [...[PROJECT, defaultDataset].slice(0, 3 - name.split(".").length), name].join(".");
    const [, defined, select] = /^CREATE OR REPLACE VIEW `(.+?)`.*? AS\n(.*)/s.exec(sent) ?? [];
    if (defined) return this.defineView(fullName(defined), select);
    const [, described] = /^ALTER TABLE `(.+?)`\s+(ALTER COLUMN \S+ )?SET OPTIONS/.exec(sent) ?? [];
    if (described) return this.describe(fullName(described), sent);
    const [, dropped] = /^DROP VIEW IF EXISTS `(.+?)`$/.exec(sent) ?? [];
    if (dropped) return this.dropView(fullName(dropped));
    const expanded = (text: string) =>
      text.replace(/(?<=(?:FROM|JOIN) )(`[^`]+`|\w+)/g, (name) => {
        const view = this.stored.get(fullName(name.replaceAll("`", "")))?.view;
        return view ? `(${expanded(view)})` : name;
      });
    const sql = expanded(sent);
    const tree = await parse(sql);
    if (tree.astCallStatementNode) return this.call(sql, tree.astCallStatementNode);
    const names = [...findAll(tree, "targetPath"), ...findAll(tree, "pathExpr")].map(pathOf);
    const tables = new Map(
      names
        .filter((name) => this.stored.has(fullName(name)))
        .map((name) => [name, this.stored.get(fullName(name))]),
    );
    let temporaryBytes = 0;
    for (const [name, definition] of Object.entries(definitions)) {
      const { names, bytes, ...relation } = await readTemporaryTable(this.storage, definition);
      tables.set(name, { ...relation, metadata: {} });
      this.filesRead.push(...names);
      temporaryBytes += bytes;
    }
    const statement = await analyze(sql, tables, [CONNECTION]);
    checkRules(statement);
    const [scans, limit] = [countScans(statement), sql !== sent && /^SELECT/.test(sent) ? 60 : 30];
    demand(scans <= limit, `The query is too complex: it scans ${scans} tables, and ${limit} are allowed`);
    if (dryRun) return {};
    for (const name of functionsIn(statement)) this.functionsUsed.add(name);
    const parsed = { sql, tree, tables, fullName };
    const bytesBilled = temporaryBytes + (await this.readExternalTables(parsed));

    if (tree.astQueryStatementNode) return { ...apiResult(await evaluate(sql, tables)), bytesBilled };
    if (statement.resolvedDropStmtNode) {
      const { namePath, isIfExists } = statement.resolvedDropStmtNode;
      demand(!this.stored.get(fullName(namePath.join(".")))?.view, `${namePath} is not a table`);
      demand(this.stored.delete(fullName(namePath.join("."))) || isIfExists, `Not found: Table ${namePath}`);
      return {};
    }
    if (statement.resolvedCreateStatementNode) {
      await this.create(parsed, statement);
      return { bytesBilled };
    }
    const target = tables.get(pathOf(field(tree, "targetPath")));
    demand(!target.external, "DML statements are not supported over external tables");
    return { rowsChanged: await new Modification(sql, target, tables).run(tree), bytesBilled };
  }

  private defineView(name: string, view: string): Outcome {
    demand(!this.stored.has(name) || this.stored.get(name).view, `${name} is not a view`);
    this.stored.set(name, { columns: [], rows: [], metadata: {}, view });
    return {};
  }

  private async describe(name: string, sql: string): Promise<Outcome> {
    await parse(sql);
    demand(this.stored.has(name), `Not found: Table ${name}`);
    const known = this.stored.get(name).columns.map((column) => column.name);
    for (const [, column] of sql.matchAll(/ALTER COLUMN `(\w+)`/g))
      demand(known.includes(column), `Column not found: ${column}`);
    return {};
  }

  private dropView(name: string): Outcome {
    demand(!this.stored.has(name) || this.stored.get(name).view, `${name} is not a view`);
    this.stored.delete(name);
    return {};
  }

  private async call(sql: string, { procedureName, arguments: given }: Proto): Promise<Outcome> {
    demand(pathOf(procedureName) === "BQ.REFRESH_EXTERNAL_METADATA_CACHE", "Procedure is not found");
    const [[name, uris]] = (await evaluate(`SELECT ${given.map((node) => textOf(sql, node)).join(", ")}`))
      .rows;
    const external = this.stored.get(name.stringValue)?.external;
    demand(external, `Not found: Table ${name.stringValue}`);
    await external.refresh(uris?.arrayValue.element.map(({ stringValue }) => stringValue));
    return {};
  }

  /** Returns the bytes read, which are all that this engine bills. */
  private async readExternalTables({ sql, tree, tables }: Parsed) {
    let total = 0;
    for (const [name, table] of tables) {
      if (!table.external) continue;
      const uses = findAll(tree, "pathExpr").filter((path) => pathOf(path) === name);
      const select = findAll(tree, "astSelectNode").find(
        ({ fromClause }) => fromClause && unwrap(fromClause.tableExpression).pathExpr === uses[0],
      );
      const filter = uses.length === 1 && select?.whereClause;
      const { names, rows, bytes } = await table.external.read(
        filter ? textOf(sql, filter).replace(/^WHERE/i, "") : undefined,
      );
      table.rows = rows;
      this.filesRead.push(...names);
      total += bytes;
    }
    return total;
  }

  private async create({ sql, tree, tables, fullName }: Parsed, statement: Proto) {
    const name = fullName(field(statement, "namePath").join("."));
    demand(new RegExp(`^${PROJECT}\\.\\w+\\.[\\w-]+$`).test(name), `Invalid table ID ${name}`);
    if (this.stored.has(name)) {
      const mode = field(statement, "createMode");
      if (mode === "CREATE_IF_NOT_EXISTS") return;
      if (mode !== "CREATE_OR_REPLACE") throw new JobError("duplicate", `Already Exists: Table ${name}`);
    }
    if (findAll(statement, "resolvedCreateExternalTableStmtNode").length > 0) {
      const external = new ExternalTable(this.storage, statement);
      await external.create();
      const { uris: sourceUris, metadata_cache_mode: metadataCacheMode } = external.options;
      const externalDataConfiguration = { sourceUris, metadataCacheMode, connectionId: external.connection };
      this.stored.set(name, {
        columns: external.columns,
        rows: [],
        external,
        metadata: { externalDataConfiguration },
      });
      return;
    }
    const columns = field(statement, "columnDefinitionList").map(({ name, type }) => ({ name, type }));
    const { query } = unwrap(tree);
    const { rows } = query ? await evaluate(textOf(sql, query), tables) : { rows: [] };
    const columnsOf = (list: string) =>
      findAll(field(statement, list), "column").map((column) => column.name);
    const [[partitionBy], clusterBy] = [columnsOf("partitionByList"), columnsOf("clusterByList")];
    const metadata = {
      schema: { fields: apiResult({ columns, rows: [] }).fields },
      timePartitioning: partitionBy && { type: "DAY", field: partitionBy },
      clustering: clusterBy.length > 0 ? { fields: clusterBy } : undefined,
    };
    const layout = ({ timePartitioning, clustering }: Table) =>
      JSON.stringify([timePartitioning, clustering]);
    const replaced = this.stored.get(name)?.metadata ?? metadata;
    demand(
      layout(replaced) === layout(metadata),
      "Cannot replace a table with a different partitioning spec",
    );
    this.stored.set(name, { columns, rows, metadata });
  }
}
