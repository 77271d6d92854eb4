import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { type Cell, queryRows } from "../../connectors/warehouse/warehouse.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Runtime } from "../../runtime/runtime.js";
import { historyIsBehind, settledHistory } from "../../tables/history/history.js";
import { historyTable } from "../../tables/history/tables.js";
import { mergeIsUnfinished, settledCutoffs } from "../../tables/memory/watermarks.js";
import { MERGE_JOB } from "../../tables/merge/merge.js";
import { adoptErasures } from "../../tables/run/erasures.js";
import { inParts } from "../../tables/run/in-parts.js";
import { prepareRun } from "../../tables/run/job.js";
import { withLeasedWarehouse } from "../../tables/run/leased-warehouse.js";
import { Progress } from "../../tables/run/progress.js";
import { type MergeOptions, Run } from "../../tables/run/run.js";
import { copyLog, type FileFindings } from "./copy-log.js";
import {
  type Comparison,
  type DifferenceKind,
  EXAMPLES,
  KINDS,
  type Sides,
  selectDifferences,
  selectUnsettled,
  stateSides,
} from "./differences.js";
import { historySides } from "./expected-history.js";
import { findLinks } from "./expected-links.js";

type TableFindings = Record<DifferenceKind | "same", number> & {
  readonly table: string;
  readonly examples: { kind: DifferenceKind; key: Record<string, Cell> }[];
};

export interface VerifyReport {
  readonly tables: TableFindings[];
  /** The history tables, in the same form. */
  readonly history: TableFindings[];
  readonly files_not_loaded: string[];
  /** Their rows are still in state, and count as extra where the log table lost them too. */
  readonly files_gone: string[];
  /** Merged, and since changed or unreadable. */
  readonly files_damaged: string[];
  /** Left out because files that aren't loaded yet may be about them. */
  readonly user_points_not_compared: number;
  /** The last merge didn't finish, so differences are to be expected. */
  readonly merge_unfinished: boolean;
}

export function countDifferences({ tables, history }: VerifyReport): number {
  const counts = [...tables, ...history].flatMap((table) => KINDS.map((kind) => table[kind]));
  return counts.reduce((sum, count) => sum + count, 0);
}

async function compareTable(run: Run, sides: Sides, unsettled: TableRef): Promise<TableFindings> {
  const findings: TableFindings = {
    table: sides.table.name,
    same: 0,
    missing: 0,
    extra: 0,
    duplicate: 0,
    differing: 0,
    examples: [],
  };
  await inParts(run.dialect, async (part) => {
    const before = { ...findings };
    const statement = selectDifferences(run.dialect, sides, unsettled, part);
    for (const [found, total, ...values] of await queryRows(run.warehouse, statement)) {
      const kind = found as DifferenceKind | "same";
      findings[kind] = before[kind] + Number(total);
      if (kind === "same" || findings.examples.filter((other) => other.kind === kind).length === EXAMPLES)
        continue;
      const key = Object.fromEntries(sides.key.map(({ name }, index) => [name, values[index] ?? null]));
      findings.examples.push({ kind, key });
    }
  });
  return findings;
}

async function compare(run: Run): Promise<VerifyReport> {
  const table = (name: string): TableRef => run.workTable(`verify_${name}`);
  const { dialect, warehouse, runtime } = run;
  const { logged, selected } = runtime.selection;
  const sources = {
    links: table("links"),
    walks: table("walks"),
    log: (type: DocumentType) => table(type.table),
  };
  const show = (step: string, done: number): void =>
    run.options.onProgress?.(step, done, logged.length + selected.length);
  const progress = await Progress.read(warehouse, runtime.lake);
  const files: FileFindings = { unmerged: [], gone: [], damaged: [] };
  for (const [index, type] of logged.entries()) {
    show(`reading ${type.table}`, index);
    await copyLog(run, progress, type, sources.log(type), files);
  }
  for await (const { fresh } of progress.changedFolders(trackingEvent))
    for (const { name } of fresh) files.unmerged.push(name);
  await findLinks(run, sources);

  const unsettled = table("unsettled");
  await run.execute({
    step: "verify_unsettled",
    sql: dialect.createWorkTable(unsettled, selectUnsettled(dialect, logged, sources)),
  });
  const count = sqlTemplate(dialect)`SELECT COUNT(*) AS "total" FROM ${unsettled}`;
  const [counted] = await queryRows(warehouse, { step: "verify_count_unsettled", sql: count });

  const tables: TableFindings[] = [];
  const history: TableFindings[] = [];
  for (const [index, type] of selected.entries()) {
    show(`comparing ${type.table}`, logged.length + index);
    const comparison: Comparison = {
      sources,
      cutoffs: settledCutoffs(run.checkpoints, type),
      prefixes: runtime.prefixes,
    };
    tables.push(await compareTable(run, stateSides(dialect, type, comparison), unsettled));
    const settled = settledHistory(run.checkpoints, type);
    if (!settled) continue;
    const sides = await historySides(run, type, comparison, settled.retention_days);
    history.push(await compareTable(run, sides, unsettled));
  }
  return {
    tables,
    history,
    files_not_loaded: files.unmerged,
    files_gone: files.gone,
    files_damaged: files.damaged,
    user_points_not_compared: Number(counted?.[0]),
    merge_unfinished: mergeIsUnfinished(run.checkpoints, runtime.selection) || historyIsBehind(run),
  };
}

/** Holds state and history against the whole log, at the clock of the last merge. It takes the merge's lease, so that state holds still. */
export function verify(
  runtime: Runtime,
  options: Pick<MergeOptions, "onProgress" | "signal"> = {},
): Promise<VerifyReport> {
  return withLeasedWarehouse(runtime, "merge", async (warehouse) => {
    const run = new Run(runtime, warehouse, options);
    await prepareRun(run, MERGE_JOB);
    const existing = await warehouse.listTables("public");
    const absent = runtime.selection.selected
      .flatMap((type) => [
        type.table,
        ...(settledHistory(run.checkpoints, type) ? [historyTable(type).name] : []),
      ])
      .find((table) => !existing.includes(table));
    if (absent) throw new Error(`there is no table ${absent}; "martsync merge" makes it`);
    await adoptErasures(run);
    const report = await compare(run);
    await run.dropWorkTables();
    return report;
  });
}
