import type { Command } from "commander";
import type { PauseReport } from "../../shared/api.js";
import { counted } from "../../shared/base/numbers.js";
import { openMart, suggestion } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions } from "../options.js";
import { describeFindings } from "../output/findings.js";
import { print, printJson } from "../output/text.js";

function duration(seconds: number): string {
  if (seconds % 86_400 === 0) return counted(seconds / 86_400, "day");
  return seconds % 3600 === 0 ? counted(seconds / 3600, "hour") : counted(Math.floor(seconds / 60), "minute");
}

function describePause(report: PauseReport, options: GlobalOptions): string {
  if (report.status !== "PAUSED")
    return ["The pause is not complete.", ...describeFindings(report)].join("\n");
  const backlog =
    report.backlog_retention_seconds === null
      ? "No subscription keeps a backlog here: dev turns pushes away, and their sender has to try again."
      : `Pub/Sub keeps each message for ${duration(report.backlog_retention_seconds)}. Activate before ${report.backlog_kept_until}, or sooner if there was a backlog already; after that, messages are lost.`;
  return `The replication is PAUSED.\n${backlog}\nTo go on: ${suggestion(options, "activate")}`;
}

export function addPause(program: Command): void {
  program
    .command("pause")
    .description("stop delivery and the scheduled jobs; messages wait in Pub/Sub")
    .addHelpText("after", examples("martsync pause --config deployment.json", "martsync pause --json"))
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions>();
      const mart = await openMart(options);
      const report = await mart.pause();
      if (report.status !== "PAUSED") process.exitCode = EXIT.failed;
      await (options.json ? printJson(report) : print(describePause(report, options)));
    });
}
