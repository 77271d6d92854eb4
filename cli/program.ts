import { createRequire } from "node:module";
import { Command } from "commander";
import { refuseIfAhead } from "../shared/api/open-runtime.js";
import { addActivate } from "./commands/activate.js";
import { addCompact } from "./commands/compact.js";
import { addConsole } from "./commands/console.js";
import { addDbt } from "./commands/dbt.js";
import { addDeadLetters } from "./commands/dead-letters.js";
import { addDev } from "./commands/dev.js";
import { addDoctor } from "./commands/doctor.js";
import { addErase } from "./commands/erase.js";
import { addEstimate } from "./commands/estimate.js";
import { addFields } from "./commands/fields.js";
import { addIngest } from "./commands/ingest.js";
import { addInit } from "./commands/init.js";
import { addMerge } from "./commands/merge.js";
import { addNames } from "./commands/names.js";
import { addPause } from "./commands/pause.js";
import { addPerson } from "./commands/person.js";
import { addPublish } from "./commands/publish.js";
import { addQuery } from "./commands/query.js";
import { addReconcile } from "./commands/reconcile.js";
import { addRules } from "./commands/rules.js";
import { addRun } from "./commands/run.js";
import { addSample } from "./commands/sample.js";
import { addSchema } from "./commands/schema.js";
import { addSources } from "./commands/sources.js";
import { addSql } from "./commands/sql.js";
import { addStatus } from "./commands/status.js";
import { addSync } from "./commands/sync.js";
import { addVerify } from "./commands/verify.js";
import { refuseForgottenConfig } from "./forgotten-config.js";
import { examples, parseTime } from "./options.js";
import { plain } from "./output/text.js";

// In the order of --help.
const COMMANDS = [
  addRun,
  addIngest,
  addSchema,
  addMerge,
  addQuery,
  addSql,
  addDbt,
  addNames,
  addDev,
  addConsole,
  addStatus,
  addActivate,
  addPause,
  addDeadLetters,
  addPublish,
  addSync,
  addVerify,
  addFields,
  addReconcile,
  addPerson,
  addErase,
  addSources,
  addRules,
  addEstimate,
  addInit,
  addDoctor,
  addCompact,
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
