import type { Command } from "commander";
import type { VerifyResult } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { openMart, suggestion } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions } from "../options.js";
import { withProgress } from "../output/progress.js";
import { formatTable } from "../output/table.js";
import { plain, print, printJson } from "../output/text.js";

const COLUMNS = ["same", "missing", "extra", "duplicate", "differing"] as const;
const FILES_SHOWN = 5;

function listFiles(heading: string, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const more = names.length > FILES_SHOWN ? ["  …"] : [];
  return [
    "",
    `${counted(names.length, "file")} ${heading}:`,
    ...names.slice(0, FILES_SHOWN).map((name) => `  ${plain(name)}`),
    ...more,
  ];
}

function describeReport(report: VerifyResult, options: GlobalOptions): string {
  const lines = [...report.tables, ...report.history];
  const rows = lines.map((line) => [line.table, ...COLUMNS.map((name) => number(line[name]))]);
  const samples = lines.flatMap(({ table, examples }) =>
    examples.map(({ kind, key }) =>
      plain(
        `  ${kind} in ${table}: ${Object.entries(key)
          .map(([name, value]) => `${name}=${value}`)
          .join(" ")}`,
      ),
    ),
  );
  const { differences, user_points_not_compared: skipped } = report;
  const sound = (names: readonly string[]): string[] =>
    names.filter((name) => !report.files_damaged.includes(name));
  return [
    formatTable(["table", ...COLUMNS], rows),
    ...(samples.length > 0 ? ["", "For example:", ...samples] : []),
    ...listFiles("not loaded yet", sound(report.files_not_loaded)),
    ...(skipped > 0 ? [`${counted(skipped, "user point")} that they may be about were not compared.`] : []),
    ...listFiles("merged but gone from the bucket, whose rows may count as extra", sound(report.files_gone)),
    ...listFiles("changed or damaged since the merge", report.files_damaged),
    "",
    ...(report.merge_unfinished ? ["The last merge didn't finish."] : []),
    differences > 0
      ? `${counted(differences, "difference")}. To mend state: ${suggestion(options, "merge --full")}`
      : report.files_damaged.length > 0
        ? "Restore the damaged files: without them, state can't be checked or made again."
        : "State matches the log that was merged.",
  ].join("\n");
}

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("recompute state from the whole log, and report where the tables differ")
    .option("--rows-only", "don't exit with 3 just because files are waiting for the next merge")
    .addHelpText(
      "after",
      examples("martsync verify", "martsync verify --config deployment.json --rows-only --json"),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & { rowsOnly?: boolean }>();
      const mart = await openMart(options);
      const report = await withProgress((onProgress) => mart.verify({ onProgress }));
      await (options.json ? printJson(report) : print(describeReport(report, options)));
      if (
        report.differences + report.files_damaged.length > 0 ||
        (report.files_not_loaded.length > 0 && !options.rowsOnly)
      )
        process.exitCode = EXIT.doneWithFindings;
    });
}
