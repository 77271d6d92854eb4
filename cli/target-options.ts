import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import type { PublishResult, SyncResult, TargetOptions } from "../shared/api.js";
import { counted, number } from "../shared/base/numbers.js";
import { confirm, YES_OPTION } from "./confirm.js";
import type { GlobalOptions } from "./options.js";
import { note, plain, print, printJson, write } from "./output/text.js";

export interface TargetFlags extends GlobalOptions {
  readonly topic?: string;
  readonly eventHub?: string;
  readonly output?: string;
  readonly format?: "v1" | "v2";
  readonly yes?: boolean;
}

export function withTargetOptions(command: Command): Command {
  const format = new Option("--format <version>", "v2 if the topic has a schema, and otherwise v1");
  return command
    .option("--topic <name>", "the topic to send to: projects/<project>/topics/<name>")
    .addOption(
      new Option("--event-hub <name>", "the Azure event hub to send to").conflicts(["topic", "output"]),
    )
    .addOption(
      new Option("-o, --output <file>", "write JSON Lines to a file, or - for stdout").conflicts("topic"),
    )
    .addOption(format.choices(["v1", "v2"]))
    .option(...YES_OPTION);
}

export function targetOf({ topic, eventHub, output, format }: TargetFlags): TargetOptions {
  return { topic, eventHub, format, output: output === "-" ? { name: "stdout", write } : output };
}

export async function confirmOverwrite(options: TargetFlags): Promise<void> {
  const { output = "-" } = options;
  if (output !== "-" && statSync(output, { throwIfNoEntry: false })?.isFile())
    await confirm(`Overwrite ${output}?`, options);
}

/** When the messages have stdout, the result goes to stderr. */
export async function printSent(options: TargetFlags, result: PublishResult | SyncResult): Promise<void> {
  const sentence = `${counted(result.sent, "message")} sent to ${result.to} as Version ${result.version}, ${number(result.skipped)} skipped`;
  if (options.output === "-") note(plain(options.json ? JSON.stringify(result) : sentence));
  else await (options.json ? printJson(result) : print(plain(sentence)));
}
