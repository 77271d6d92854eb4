// The columns that a statement reads. One is read only if the result, a filter, a join or a grouping depends on it.
import { at, list, open, type Tree } from "./trees.js";

export interface Scan {
  readonly table: string;
  /** The names of those that are read, by their ids. */
  readonly columns: ReadonlyMap<unknown, string>;
  /** Each column's name, by every id that the filters may know it by. */
  readonly names: ReadonlyMap<unknown, string>;
  /** The conditions that stand over the scan, with only projections, joins and UNION ALL in between. */
  readonly filters: readonly Tree[];
}

// These describe a node or name what is written, and read nothing.
const NOT_READ = new Set(["signature", "type", "columnList", "parameterList", "target"]);

// A filter above one of these says which rows are needed below it. That is how it gets through a view.
const PASSES_FILTERS = ["FilterScan", "ProjectScan", "JoinScan", "SetOperationScan"];

class Reader {
  private readonly scans: Scan[] = [];
  private readonly needed = new Set<unknown>();
  private readonly sources = new Map<unknown, (() => void)[]>();
  /** For a column that goes into a UNION ALL, the one that comes out. */
  private readonly united = new Map<unknown, unknown>();
  private readonly ctes = new Map<unknown, { query: Tree; read: boolean }>();

  read(statement: Tree): Scan[] {
    const { kind, fields } = open(statement);
    const { tableScan, partitionByList: _partitions, clusterByList: _clusters, ...rest } = fields;
    for (const output of list(statement, "outputColumnList")) this.need(at(output, "column"));
    for (const column of list(statement, "queryOutputColumnList")) this.need(column);
    if (tableScan && kind !== "InsertStmt") {
      // Such a clause acts on the very rows that ON leaves out.
      const bySource = list(statement, "whenClauseList").some(
        (when) => when.matchType === "NOT_MATCHED_BY_SOURCE",
      );
      const filter = (fields.mergeExpr ?? fields.whereExpr) as Tree | undefined;
      this.scan(tableScan as Tree, filter && !bySource ? [filter] : []);
    }
    this.walk(rest);
    return this.scans.map((scan) => ({
      ...scan,
      columns: new Map([...scan.columns].filter(([id]) => this.needed.has(id))),
    }));
  }

  private need({ columnId }: Tree = {}): void {
    if (this.needed.has(columnId)) return;
    this.needed.add(columnId);
    for (const follow of this.sources.get(columnId) ?? []) follow();
  }

  private ifNeeded({ columnId }: Tree, follow: () => void): void {
    if (this.needed.has(columnId)) follow();
    else this.sources.set(columnId, [...(this.sources.get(columnId) ?? []), follow]);
  }

  private passOn(outputs: Tree[], inputs: Tree[]): void {
    for (const [index, output] of outputs.entries()) this.ifNeeded(output, () => this.need(inputs[index]));
  }

  private scan(node: Tree, filters: Tree[]): void {
    const columns = new Map(list(node, "columnList").map(({ columnId, name }) => [columnId, String(name)]));
    const names = new Map(columns);
    // The loop also visits what it adds, and so follows one UNION ALL into the next.
    for (const [id, name] of names) if (this.united.has(id)) names.set(this.united.get(id), name);
    this.scans.push({ table: String(at(node, "table").name), columns, names, filters });
  }

  private readCte(name: unknown, outputs: Tree[]): void {
    const cte = this.ctes.get(name);
    if (!cte) throw new Error(`the meter can't find the query named ${name}`);
    if (!cte.read) this.walk(cte.query);
    cte.read = true;
    this.passOn(outputs, list(cte.query, "columnList"));
  }

  private walk(value: unknown, filters: Tree[] = []): void {
    if (typeof value !== "object" || value === null || Buffer.isBuffer(value)) return;
    if (Array.isArray(value)) {
      for (const item of value) this.walk(item);
      return;
    }
    const node = value as Tree;
    const { kind, fields } = open(node);
    if (/^(Recursive|Tvf|TVF|Pivot|Unpivot|Sample)/.test(kind))
      throw new Error(`the meter can't bill a ${kind}`);
    if (kind === "TableScan") this.scan(node, filters);
    else if (kind === "WithRefScan") this.readCte(fields.withQueryName, list(node, "columnList"));
    else if (fields.withSubquery)
      this.ctes.set(fields.withQueryName, { query: at(node, "withSubquery"), read: false });
    else if (fields.column && "isCorrelated" in fields) this.need(at(node, "column"));
    else if (fields.column && fields.expr) this.ifNeeded(at(node, "column"), () => this.walk(fields.expr));
    else this.walkParts(kind, fields, filters);
  }

  private walkParts(kind: string, fields: Tree, filters: Tree[]): void {
    for (const group of list(fields, "groupByList")) this.need(at(group, "column"));
    if (kind === "SubqueryExpr" && fields.subqueryType !== "EXISTS")
      for (const column of list(at(fields, "subquery"), "columnList")) this.need(column);
    const own = kind === "FilterScan" ? [at(fields, "filterExpr")] : [];
    const below = PASSES_FILTERS.includes(kind) ? [...filters, ...own] : [];
    for (const input of list(fields, "inputItemList")) {
      const [outputs, columns] = [list(fields, "columnList"), list(input, "outputColumnList")];
      if (fields.opType === "UNION_ALL") {
        this.passOn(outputs, columns);
        for (const [index, { columnId }] of columns.entries())
          this.united.set(columnId, outputs[index]?.columnId);
      } else for (const column of columns) this.need(column);
      this.walk(input.scan, below);
    }
    this.walk(fields.withEntryList);
    for (const [name, part] of Object.entries(fields))
      if (!NOT_READ.has(name) && name !== "withEntryList" && name !== "inputItemList")
        this.walk(part, name.endsWith("Scan") ? below : []);
  }
}

export function scansOf(statement: Tree): Scan[] {
  return new Reader().read(statement);
}
