import { existsSync } from "node:fs";
import type { Command } from "commander";
import { UsageError } from "../shared/base/errors.js";

/** What an apply writes into the Terraform root of `init`. */
const DEPLOYMENT = "deployment.json";
/** These are never meant for a deployment. */
const LOCAL_COMMANDS = ["init", "sample", "dev"];

/** Otherwise `activate` or `erase` would work on an empty local folder, and report a success. */
export function refuseForgottenConfig(program: Command, command: Command): void {
  const { MARTSYNC_CONFIG_FILE, MARTSYNC_CONFIG } = process.env;
  const { config, project } = command.optsWithGlobals();
  const hasTarget =
    config ||
    project ||
    MARTSYNC_CONFIG_FILE ||
    MARTSYNC_CONFIG ||
    program.getOptionValueSource("dir") === "cli";
  if (hasTarget || LOCAL_COMMANDS.includes(command.name()) || !existsSync(DEPLOYMENT)) return;
  throw new UsageError(
    `this folder has a ${DEPLOYMENT}; add --config ${DEPLOYMENT} to work on the deployment, or --dir .martsync to work locally`,
  );
}
