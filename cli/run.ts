import { CommanderError } from "commander";
import { messageOf, UsageError } from "../shared/base/errors.js";
import { EXIT } from "./exit-status.js";
import { plain } from "./output/text.js";
import { createProgram } from "./program.js";

/** Runs one command line. A failure becomes a message and the process's exit status. */
export async function runCommand(args: readonly string[]): Promise<void> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    } else {
      process.stderr.write(`martsync: ${messageOf(error).split("\n").map(plain).join("\n")}\n`);
      if (process.env.MARTSYNC_DEBUG) console.error(error);
      process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
    }
  }
}
