import type { Command } from "commander";
import type { Check, DoctorOptions, DoctorReport } from "../../shared/api.js";
import { commaList } from "../comma-list.js";
import { openMart } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { withProgress } from "../output/progress.js";
import { plain, print, printJson } from "../output/text.js";

const MARKS = { passed: "passed ", failed: "FAILED ", skipped: "skipped" };

function describeCheck({ name, status, cause, fix, seconds }: Check): string[] {
  const time = seconds === undefined ? "" : ` (${seconds} s)`;
  const advice = fix === null ? [] : [`         ${status === "failed" ? "Fix" : "To check it"}: ${fix}`];
  return [`${MARKS[status]}  ${name}${time}: ${cause}`, ...advice].map(plain);
}

function describeReport({ checks }: DoctorReport): string {
  const counts = Object.keys(MARKS).map(
    (status) => `${checks.filter((check) => check.status === status).length} ${status}`,
  );
  return [...checks.flatMap(describeCheck), "", `${counts.join(", ")}.`].join("\n");
}

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description(
      "check a project before an apply, or a replication after one, and say how to fix what is wrong",
    )
    .option("--project <id>", "check this project's APIs, your permissions and the organisation's policies")
    .option(
      "--uses <features>",
      "with --project: events, console, platform-files, snowflake, databricks",
      commaList,
    )
    .option("--endpoint <url>", "with --project, a server that stands in for Google's")
    .option("--canary", "also send one harmless message along the real path, and time each hop")
    .option("--wait <seconds>", "with --canary, how long each hop may take", wholeNumber(1, 86_400))
    .addHelpText(
      "after",
      examples(
        "martsync doctor --project acme-data --uses events",
        "martsync doctor --config deployment.json --canary",
      ),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & DoctorOptions & { wait?: number }>();
      const mart = await openMart(options);
      const report = await withProgress((onProgress) =>
        mart.doctor({ ...options, waitSeconds: options.wait, onProgress }),
      );
      await (options.json ? printJson(report) : print(describeReport(report)));
      if (!report.ok) process.exitCode = EXIT.doneWithFindings;
    });
}
