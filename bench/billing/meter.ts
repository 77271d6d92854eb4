// Runs BigQuery's statements on DuckDB, and charges each by BigQuery's on-demand rules.
import type { DuckDBConnection } from "@duckdb/node-api";
import { messageOf } from "../../shared/base/errors.js";
import { toCell } from "../../shared/connectors/warehouse/duckdb/cells.js";
import type { Statement } from "../../shared/connectors/warehouse/sql.js";
import type { ResultPage } from "../../shared/connectors/warehouse/warehouse.js";
import type { Analysis, Analyze } from "./analyzer.js";
import { Catalog } from "./catalog.js";
import { type Pruning, pruningOf } from "./pruning.js";
import { type Scan, scansOf } from "./scans.js";
import { type Partition, sum, type Table } from "./table.js";
import { queryOf, SET_UP, toDuckDb } from "./translate.js";
import { list, open } from "./trees.js";

const MINIMUM_BYTES = 10 * 1024 ** 2;

interface Outcome {
  /** q: the referenced columns, in the scanned partitions. */
  readonly read: number;
  /** t: the partitions in which rows were updated or deleted, as they were before. */
  readonly rewritten: number;
  /** The bytes that are in both, and so are charged twice. */
  readonly overlap: number;
  readonly tablesRead: number;
  readonly rowsChanged: number;
  readonly page?: ResultPage;
}

export interface Charge extends Outcome {
  readonly step: string;
  /** What the minimum for each table read would add. */
  readonly minimum: number;
  readonly history: boolean;
  /** It was sent in one job with the statement before it. */
  readonly inScript?: boolean;
}

const FREE: Outcome = { read: 0, rewritten: 0, overlap: 0, tablesRead: 0, rowsChanged: 0 };

function pruning({ filters, names }: Scan, table: Table): Pruning {
  return pruningOf(filters, new Map([...names].filter(([, name]) => table.keys.includes(name))));
}

export function allBytes(partitions: Iterable<Partition>): number {
  return sum([...partitions].map(({ bytes }) => sum(bytes.values())));
}

export class Meter {
  readonly catalog: Catalog;
  /** Why each statement that failed did. */
  readonly refused: string[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly db: DuckDBConnection,
    private readonly analyze: Analyze,
  ) {
    this.catalog = new Catalog(db);
  }

  static async open(db: DuckDBConnection, analyze: Analyze): Promise<Meter> {
    const meter = new Meter(db, analyze);
    await meter.setClock(Date.now());
    await db.run(SET_UP);
    return meter;
  }

  async setClock(millis: number): Promise<void> {
    await this.db.run(`SET VARIABLE now = epoch_ms(${millis})`);
  }

  /** One at a time, since each is charged against the sizes that the last one left. */
  run(statement: Statement): Promise<Charge> {
    const charge = this.turn.then(() => this.charge(statement));
    this.turn = Promise.allSettled([charge]);
    return charge;
  }

  private async charge({ step, sql: sent }: Statement): Promise<Charge> {
    try {
      const sql = this.catalog.expandViews(sent);
      const analysis = await this.analyze(sql, (path) => this.catalog.tables.get(path)?.columns);
      const outcome = await this.execute(sql, analysis);
      const bytes = outcome.read + outcome.rewritten;
      const minimum = bytes > 0 ? Math.max(0, MINIMUM_BYTES * outcome.tablesRead - bytes) : 0;
      const history =
        step.startsWith("history_") || [...analysis.paths.values()].some((path) => path.endsWith("_history"));
      return { ...outcome, step, minimum, history };
    } catch (error) {
      const message = `${step}: ${messageOf(error)}\n${sent.slice(0, 4000)}`;
      this.refused.push(message);
      throw new Error(message, { cause: error });
    }
  }

  private async execute(sql: string, analysis: Analysis): Promise<Outcome> {
    const { catalog, db } = this;
    const { statement, paths } = analysis;
    const { kind } = open(statement);
    // Whatever a statement defines or changes, it names first.
    const target = paths.get("t0") ?? "";
    switch (kind) {
      case "QueryStmt": {
        const { reading } = await this.reading(analysis);
        const result = await db.runAndReadAll(toDuckDb(sql));
        const types = result.columnTypes();
        const rows = result
          .getRows()
          .map((row) => types.map((type, i) => toCell(row[i] ?? null, type, toCell)));
        return { ...reading, page: { columns: result.columnNames(), rows } };
      }
      case "CreateTableStmt":
      case "CreateTableAsSelectStmt": {
        if (!catalog.mayCreate(target, statement)) return FREE;
        const { reading } = await this.reading(analysis);
        await catalog.createTable(target, sql, analysis);
        return reading;
      }
      case "CreateViewStmt":
        if (catalog.mayCreate(target, statement)) catalog.views.set(target, queryOf(sql));
        return FREE;
      case "DropStmt":
        await catalog.drop(target, statement);
        return FREE;
      case "AlterTableStmt":
      case "AlterTableSetOptionsStmt":
        await catalog.alter(target, statement);
        return FREE;
      case "TruncateStmt":
        return { ...FREE, rowsChanged: await this.write(catalog.table(target), toDuckDb(sql)) };
      case "InsertStmt":
      case "UpdateStmt":
      case "DeleteStmt":
      case "MergeStmt":
        return this.modify(kind, catalog.table(target), toDuckDb(sql), analysis);
      default:
        throw new Error(`the meter can't bill a ${kind}`);
    }
  }

  /** Each column counts once in each partition, however many scans read it. */
  private async reading({
    statement,
    paths,
  }: Analysis): Promise<{ reading: Outcome; bytes: Map<Partition, number> }> {
    const read = new Map<Partition, Set<string>>();
    const scans = scansOf(statement);
    for (const scan of scans) {
      const table = this.catalog.table(paths.get(scan.table) ?? scan.table);
      const { keeps } = pruning(scan, table);
      for (const partition of (await table.partitions()).values()) {
        if (!keeps(partition.bounds)) continue;
        // Avro is stored by row.
        const columns = table.external ? partition.bytes.keys() : scan.columns.values();
        read.set(partition, new Set([...(read.get(partition) ?? []), ...columns]));
      }
    }
    const bytes = new Map(
      [...read].map(([partition, names]) => [
        partition,
        sum([...names].map((name) => partition.bytes.get(name) ?? 0)),
      ]),
    );
    const tablesRead = new Set(scans.map(({ table }) => table)).size;
    return { reading: { ...FREE, read: sum(bytes.values()), tablesRead }, bytes };
  }

  private async write(table: Table, sql: string): Promise<number> {
    const { rowsChanged } = await this.db.run(sql);
    if (rowsChanged > 0) table.forgetSizes();
    return rowsChanged;
  }

  private async modify(kind: string, table: Table, sql: string, analysis: Analysis): Promise<Outcome> {
    const { reading, bytes } = await this.reading(analysis);
    const clauses = list(analysis.statement, "whenClauseList");
    if (
      kind === "InsertStmt" ||
      (kind === "MergeStmt" && clauses.every((when) => when.actionType === "INSERT"))
    )
      return { ...reading, rowsChanged: await this.write(table, sql) };

    const before = await table.partitions();
    const { rowsChanged, changed } =
      table.keys.length > 0
        ? await this.writePartitions(kind, table, sql)
        : { rowsChanged: await this.write(table, sql), changed: [...before.keys()] };
    const [target] = scansOf(analysis.statement);
    if (kind === "DeleteStmt" && target && pruning(target, table).whole) {
      const after = await table.partitions();
      if (changed.every((name) => !after.get(name)?.rows)) return { ...FREE, rowsChanged };
    }
    const rewritten = changed.flatMap((name) => before.get(name) ?? []);
    const overlap = sum(rewritten.map((partition) => bytes.get(partition) ?? 0));
    return { ...reading, rowsChanged, rewritten: allBytes(rewritten), overlap };
  }

  /** Also names the partitions in which rows were updated or deleted. */
  private async writePartitions(
    kind: string,
    table: Table,
    sql: string,
  ): Promise<{ rowsChanged: number; changed: string[] }> {
    const before = await table.partitions();
    const action = kind === "MergeStmt" ? "merge_action" : "NULL";
    const rows = (
      await this.db.runAndReadAll(`${sql}\nRETURNING ${table.partitionName}, ${action}`)
    ).getRows();
    if (rows.length > 0) table.forgetSizes();
    const changed = new Set<string>();
    const inserted = new Map<unknown, number>();
    for (const [name, done] of rows) {
      if (done === "INSERT") inserted.set(name, (inserted.get(name) ?? 0) + 1);
      else changed.add(String(name));
    }
    // An updated row is returned with its new partition. The one that it left shows by its count.
    const after = await table.partitions();
    for (const [name, { rows: count }] of before)
      if ((after.get(name)?.rows ?? 0) !== count + (inserted.get(name) ?? 0)) changed.add(name);
    return { rowsChanged: rows.length, changed: [...changed] };
  }
}
