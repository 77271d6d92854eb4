import type { Command } from "commander";
import { openMart } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { withProgress } from "../output/progress.js";
import { note, plain, print, printJson } from "../output/text.js";
import { inputsOf } from "./ingest.js";

const EXAMPLES = examples(
  "martsync schema infer pulled.json > operation.avsc",
  "martsync schema infer --config deployment.json > operation.avsc",
);

export function addSchema(program: Command): void {
  program
    .command("schema")
    .description("the Avro schema of Version 2 messages")
    .addHelpText("after", EXAMPLES)
    .command("infer")
    .description("work it out from your own messages, and print it; nothing is applied")
    .argument(
      "[files...]",
      "files or folders of messages, or - for stdin; default: the no_schema dead letters",
    )
    .addHelpText("after", EXAMPLES)
    .action(async (paths: string[], _, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions>();
      const mart = await openMart(options);
      const result = await withProgress((onProgress) => mart.inferSchema(inputsOf(paths), { onProgress }));
      if (options.json) return printJson(result);
      await print(JSON.stringify(result.schema, null, 2));
      for (const line of result.evidence) note(plain(line));
    });
}
