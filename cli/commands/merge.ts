import { type Command, Option } from "commander";
import type { Mart, MergeOptions, MergeReport, MergeResult } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { confirm, YES_OPTION } from "../confirm.js";
import { openMart, suggestion } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions } from "../options.js";
import { reportOutcome } from "../output/outcome.js";
import { withProgress } from "../output/progress.js";
import { describeRuleCounts } from "../output/rule-counts.js";
import { formatTable } from "../output/table.js";
import { note, plain, print, printJson } from "../output/text.js";

interface Options
  extends GlobalOptions,
    Pick<MergeOptions, "only" | "full" | "fromScratch" | "acceptMissingFiles" | "takeOver"> {
  readonly remote?: boolean;
  readonly yes?: boolean;
}

export function reportFindings(report: MergeResult): void {
  for (const { name, moved_to, reason } of report.quarantined)
    note(plain(`${name} was moved to ${moved_to}: ${reason}`));
  for (const { table, error } of report.failures) note(plain(`${table} failed: ${error}`));
  if (report.failures.length > 0) process.exitCode = EXIT.failed;
  reportOutcome(report);
}

export async function printRuleCounts({ event_rules = [] }: Pick<MergeReport, "event_rules">): Promise<void> {
  const lines = event_rules.map((counts) => plain(`Rule ${counts.rule} ${describeRuleCounts(counts)}.`));
  if (lines.length > 0) await print(`\n${lines.join("\n")}`);
}

function describeReport({ tables, complete }: MergeReport): string {
  const busy = tables.filter((line) => line.files_read + line.rows_changed + line.bytes_billed > 0);
  if (busy.length === 0) return complete ? "Everything is up to date." : "Nothing was changed.";
  const columns = busy.some((line) => line.bytes_billed > 0) ? 4 : 3;
  const rows = busy.map((line) => [
    line.table,
    ...[line.files_read, line.rows_changed, line.bytes_billed].map(number),
  ]);
  return formatTable(["table", "files read", "rows changed", "bytes billed"].slice(0, columns), rows);
}

async function startRemoteMerge(mart: Mart, options: GlobalOptions): Promise<void> {
  const { started } = await mart.startRemoteMerge();
  if (options.json) return printJson({ started });
  await print(`Started ${started}. To see when it has finished: ${suggestion(options, "status")}`);
}

function confirmLoss({ missing_files: missing }: { missing_files: number }): Promise<void> {
  return confirm(
    `The bucket lacks ${counted(missing, "log file")}. The warehouse will do without their updates and deletes for good, so rows may be missing or come back. Go ahead?`,
    {},
  );
}

export function addMerge(program: Command): void {
  program
    .command("merge")
    .description("bring the tables up to date with the bucket")
    .addOption(
      new Option("--only <part>", "load these tables alone, and leave state as it is").choices([
        "logs",
        "events",
      ]),
    )
    .option("--full", "read the whole bucket again and recompute every row, keeping what is remembered")
    .option("--from-scratch", "forget what is remembered first; refused if merged files are gone")
    .option("--accept-missing-files", "go ahead without files that are gone or have expired, after asking")
    .option("--take-over", "keep a warehouse that was merged under another replication.id")
    .option(...YES_OPTION)
    .addOption(
      new Option("--remote", "start the deployment's Scheduler job now, and don't wait").conflicts([
        "only",
        "full",
        "fromScratch",
        "acceptMissingFiles",
        "takeOver",
      ]),
    )
    .addHelpText(
      "after",
      examples(
        "martsync merge",
        "martsync merge --full",
        "martsync merge --only events",
        "martsync merge --now 2026-01-01 --json",
        "martsync merge --remote --config deployment.json",
      ),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const { only, full, fromScratch, acceptMissingFiles, takeOver } = options;
      const mart = await openMart(options);
      if (options.remote) return startRemoteMerge(mart, options);
      const approve = options.yes ? undefined : confirmLoss;
      const report = await withProgress((onProgress) =>
        mart.merge({ only, full, fromScratch, acceptMissingFiles, takeOver, approve, onProgress }),
      );
      reportFindings(report);
      if (options.json) return printJson(report);
      await print(describeReport(report));
      await printRuleCounts(report);
    });
}
