import type { Command } from "commander";
import type { CompactReport } from "../../shared/api.js";
import { number } from "../../shared/base/numbers.js";
import { openMart } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions } from "../options.js";
import { withProgress } from "../output/progress.js";
import { formatTable } from "../output/table.js";
import { plain, print, printJson } from "../output/text.js";

const COUNTS = ["files_joined", "files_written", "files_expired"] as const;

function describeReport({ tables, expiry, quarantined, failures }: CompactReport): string {
  const rows = tables
    .filter((line) => COUNTS.some((name) => line[name] > 0))
    .map((line) => [line.table, ...COUNTS.map((name) => number(line[name]))]);
  const lines = [
    ...(rows.length > 0 ? [formatTable(["table", "files compacted", "into", "expired"], rows)] : []),
    ...(expiry?.held_back ? [plain(`Hours that are due have not expired: ${expiry.held_back}.`)] : []),
    ...quarantined.map(({ name, reason }) => plain(`Moved ${name} to quarantine: ${reason}`)),
    ...failures.map(({ table, error }) => plain(`${table} failed: ${error}`)),
  ];
  return lines.join("\n") || "Nothing to compact: no past hour has several small files.";
}

export function addCompact(program: Command): void {
  program
    .command("compact")
    .description("combine the small log files of past hours, and remove the hours that are due to expire")
    .addHelpText("after", examples("martsync compact", "martsync compact --config deployment.json --json"))
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions>();
      const mart = await openMart(options);
      const report = await withProgress((onProgress) => mart.compact({ onProgress }));
      await (options.json ? printJson(report) : print(describeReport(report)));
      if (report.failures.length > 0) process.exitCode = EXIT.failed;
      else if (report.quarantined.length > 0 || report.expiry?.held_back)
        process.exitCode = EXIT.doneWithFindings;
    });
}
