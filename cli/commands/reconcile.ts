import { type Command, Option } from "commander";
import { type Mart, type ReconcileReport, UsageError } from "../../shared/api.js";
import { counted } from "../../shared/base/numbers.js";
import { commaList } from "../comma-list.js";
import { confirm, YES_OPTION } from "../confirm.js";
import { openMart } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions, parseTime, wholeNumber } from "../options.js";
import { hideProgress, withProgress } from "../output/progress.js";
import { describePlan, describeRuns } from "../output/reconcile.js";
import { note, print, printJson } from "../output/text.js";

interface ReconcileOptions extends GlobalOptions {
  readonly since?: number;
  readonly documents?: string[];
  readonly dryRun?: boolean;
  readonly force?: boolean;
  readonly undo?: number;
  readonly runs?: boolean;
  readonly yes?: boolean;
}

const OF_A_NEW_RUN = ["since", "documents", "dryRun", "force"];

function staleRows({ tables }: ReconcileReport): string {
  return counted(
    tables.reduce((sum, { stale }) => sum + stale, 0),
    "stale row",
  );
}

function describeOutcome(report: ReconcileReport): string {
  const { run, dry_run } = report;
  if (run !== undefined)
    return `Deleted ${staleRows(report)} in run ${run}. "martsync reconcile --undo ${run}" takes that back.`;
  return `${describePlan(report)}\n${dry_run ? `Found ${staleRows(report)}; nothing was deleted.` : "Nothing to delete."}`;
}

async function reconcile(mart: Mart, options: ReconcileOptions): Promise<void> {
  const { since, json } = options;
  if (since === undefined) throw new UsageError("say when the initial synchronisation began, with --since");
  async function approve(plan: ReconcileReport): Promise<void> {
    hideProgress();
    if (!json) await print(describePlan(plan));
    else if (!options.yes) note(describePlan(plan));
    await confirm(`Delete ${staleRows(plan)}, for every warehouse on ${mart.bucket}?`, options);
  }
  const report = await withProgress((onProgress) =>
    mart.reconcile({ ...options, since, approve, onProgress }),
  );
  await (json ? printJson(report) : print(describeOutcome(report)));
  const held = report.tables.some(
    ({ left_alone }) => left_alone === "dead_letters" || left_alone === "quarantined_files",
  );
  if (held) process.exitCode = EXIT.doneWithFindings;
}

async function act(mart: Mart, options: ReconcileOptions): Promise<void> {
  const { undo, json } = options;
  if (options.runs) {
    const runs = await mart.reconcileRuns();
    return json ? printJson(runs) : print(describeRuns(runs));
  }
  if (undo === undefined) return reconcile(mart, options);
  const report = await withProgress((onProgress) => mart.undoReconcile(undo, { onProgress }));
  const done = report.already_undone ? "was undone already" : "is undone";
  return json
    ? printJson(report)
    : print(`Run ${undo} ${done}. Other warehouses on the bucket follow at their next merge.`);
}

export function addReconcile(program: Command): void {
  program
    .command("reconcile")
    .description("repair missed DELETEs: remove the rows that an initial synchronisation didn't send")
    .option("--since <time>", "when the synchronisation began, in ISO 8601", parseTime)
    .option("--documents <types>", "the document types to repair (default: all)", commaList)
    .option("--dry-run", "merge and count, and delete nothing")
    .option(
      "--force",
      "go ahead though over a tenth of a type would go, or the synchronisation may not be whole",
    )
    .addOption(
      new Option("--undo <run>", "take a run's DELETEs back")
        .argParser(wholeNumber(1))
        .conflicts(OF_A_NEW_RUN),
    )
    .addOption(new Option("--runs", "list the runs").conflicts([...OF_A_NEW_RUN, "undo"]))
    .option(...YES_OPTION)
    .addHelpText(
      "after",
      examples(
        "martsync reconcile --since 2026-07-01T08:00Z --dry-run",
        "martsync reconcile --since 2026-07-01T08:00Z --documents UserSegment,UserProfile",
        "martsync reconcile --undo 1",
      ),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<ReconcileOptions>();
      await act(await openMart(options), options);
    });
}
