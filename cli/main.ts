#!/usr/bin/env node
import { hasCode } from "../shared/base/errors.js";
import { runCommand } from "./run.js";

// A reader such as `head` may leave early, which is no failure of ours.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) throw error;
  process.exit();
});

await runCommand(process.argv.slice(2));
