import type { Command } from "commander";
import type { Counts, IngestOptions, Input } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { openMart } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { withProgress } from "../output/progress.js";
import { print, printJson } from "../output/text.js";
import { noteFirstReasons, reportDeadLetters } from "../rejections.js";

export const FILES_ARGUMENT = [
  "<files...>",
  "files or folders of messages or tracking calls, or - for stdin",
] as const;
export const SOURCE_OPTION = [
  "--source <id>",
  "the event source that the files' tracking calls came from",
] as const;
export const TIME_ZONE_OPTION = [
  "--time-zone <zone>",
  "the zone of the calls' times that have none, such as UTC, Europe/Paris or +02:00",
] as const;

export interface IngestFlags extends GlobalOptions {
  readonly source?: string;
  readonly timeZone?: string;
}

export function inputsOf(paths: readonly string[]): Input[] {
  return paths.map((path) => (path === "-" ? { name: "stdin", stream: process.stdin } : path));
}

export function ingestOptions({ source, timeZone }: IngestFlags): IngestOptions {
  const showReason = noteFirstReasons();
  return { source, timeZone, onDeadLetter: (letter) => showReason(letter, letter.reason) };
}

export function describeCounts({ received, written, filtered, dead_letters }: Counts): string {
  return `${counted(received, "message")}: ${number(written)} written, ${number(filtered)} filtered, ${counted(dead_letters, "dead letter")}`;
}

export function addIngest(program: Command): void {
  program
    .command("ingest")
    .description("write messages into the bucket")
    .argument(...FILES_ARGUMENT)
    .option(...SOURCE_OPTION)
    .option(...TIME_ZONE_OPTION)
    .addHelpText(
      "after",
      examples(
        "martsync ingest monday.jsonl.gz exports/",
        "gcloud pubsub subscriptions pull my-sub --limit 100 --format json | martsync ingest -",
        "martsync ingest pushes.jsonl --schema examples/operation.avsc --json",
        "martsync ingest examples/events.jsonl --config examples/events.yaml --source web",
      ),
    )
    .action(async (paths: string[], _, command: Command) => {
      const options = command.optsWithGlobals<IngestFlags>();
      const mart = await openMart(options);
      const counts = await withProgress((onProgress) =>
        mart.ingest(inputsOf(paths), { ...ingestOptions(options), onProgress }),
      );
      reportDeadLetters(counts.dead_letters, options);
      await (options.json ? printJson(counts) : print(describeCounts(counts)));
    });
}
