import { createRequire } from "node:module";
import { Command } from "commander";
import { refuseIfAhead } from "../shared/api/open-runtime.js";
import { CHECKS_COMMANDS } from "./areas/checks.js";
import { DEAD_LETTERS_COMMANDS } from "./areas/dead-letters.js";
import { FILES_COMMANDS } from "./areas/files.js";
import { INGEST_COMMANDS } from "./areas/ingest.js";
import { LIFECYCLE_COMMANDS } from "./areas/lifecycle.js";
import { PEOPLE_COMMANDS } from "./areas/people.js";
import { PUBLISHING_COMMANDS } from "./areas/publishing.js";
import { SETUP_COMMANDS } from "./areas/setup.js";
import { STREAMS_COMMANDS } from "./areas/streams.js";
import { TABLES_COMMANDS } from "./areas/tables.js";
import { addConsole } from "./commands/console.js";
import { addDev } from "./commands/dev.js";
import { addReconcile } from "./commands/reconcile.js";
import { addSample } from "./commands/sample.js";
import { refuseForgottenConfig } from "./forgotten-config.js";
import { examples, parseTime } from "./options.js";
import { plain } from "./output/text.js";

// In the order of --help. The areas are those of shared/api/.
const COMMANDS = [
  ...INGEST_COMMANDS,
  ...TABLES_COMMANDS,
  addDev,
  addConsole,
  ...LIFECYCLE_COMMANDS,
  ...DEAD_LETTERS_COMMANDS,
  ...PUBLISHING_COMMANDS,
  ...CHECKS_COMMANDS,
  addReconcile,
  ...PEOPLE_COMMANDS,
  ...STREAMS_COMMANDS,
  ...SETUP_COMMANDS,
  ...FILES_COMMANDS,
  addSample,
];

export function createProgram(): Command {
  const { version } = createRequire(import.meta.url)("#package.json") as { version: string };
  const program: Command = new Command("martsync")
    .description("Keeps your warehouse in step with a mediarithmics datamart.")
    .version(version)
    .option("--dir <folder>", "where the local bucket and warehouse are", ".martsync")
    .option("--config <file>", "a configuration in YAML or JSON, such as a deployment's")
    .option("--schema <file>", "the Avro schema (.avsc) that Version 2 messages are written with")
    .option("--now <time>", "set the clock, in ISO 8601", parseTime)
    .option("--json", "print results as JSON")
    .option("--verbose", "log each step to stderr")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("(add --help for usage and examples)")
    // A shell pattern can put any file's name among the arguments.
    .configureOutput({ outputError: (text, write) => write(text.split("\n").map(plain).join("\n")) })
    .hook("preAction", refuseForgottenConfig)
    // These write elsewhere than to the bucket, or only later. The library refuses the others' first write.
    .hook("preAction", (_, command) => {
      if (["dev", "console", "publish", "activate", "pause"].includes(command.name()))
        refuseIfAhead(program.opts().now);
    })
    .exitOverride()
    .addHelpText(
      "after",
      `${examples(
        "martsync sample --count 10000 | martsync run -",
        "martsync run messages.jsonl",
        'martsync query "SELECT * FROM user_profile LIMIT 5"',
      )}\n\nExit status: 0 done, 1 failed, 2 wrong usage, 3 done but with dead letters or differences.`,
    );
  for (const add of COMMANDS) add(program);
  return program;
}
