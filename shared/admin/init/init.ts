import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { configuredSchema } from "../../ingest/create-intake.js";
import type { Config } from "../../runtime/config/schema.js";
import { type InitAnswers, parseAnswers } from "./answers.js";
import {
  CONFIG_FILE,
  IGNORED,
  KEY_FILE,
  mainFile,
  outputsFile,
  projectFile,
  SCHEMA_FILE,
} from "./root-files.js";

export type InitOptions = InitAnswers & {
  /** Where the files are meant to go, since they name the module by a relative path. Default: the current folder. */
  readonly folder?: string;
  /** The module's `source`, for files that go to another machine. Default: the path to this installation's. */
  readonly module?: string;
};

export interface InitResult {
  readonly files: { readonly name: string; readonly content: string }[];
  /** What to run next, in that folder. */
  readonly commands: string[];
  readonly warnings: string[];
}

/** Terraform copies a module that is named in any other way, which parts it from the functions' archive. */
function moduleSource(folder: string, module: string): string {
  const path = relative(resolve(folder), module);
  if (isAbsolute(path)) throw new Error(`${folder} must be on the same drive as ${module}`);
  return `${path.startsWith(`..${sep}`) ? "" : "./"}${path.split(sep).join("/")}`;
}

/** Writes nothing. The Version 2 schema is the configuration's, if it has one. */
export async function init(
  config: Config,
  { folder = ".", module, ...given }: InitOptions,
): Promise<InitResult> {
  const answers = parseAnswers(given);
  const { project, name } = answers;
  const schema = await configuredSchema(config.replication);
  const installed = dirname(createRequire(import.meta.url).resolve("#package.json"));
  const build = join(installed, "build");
  const bundled = existsSync(build) && readdirSync(build).some((file) => /^martsync-.*\.zip$/.test(file));
  return {
    files: [
      {
        name: "main.tf",
        content: mainFile(
          answers,
          module ?? moduleSource(folder, join(installed, "terraform")),
          schema !== undefined,
        ),
      },
      { name: "project.tf", content: projectFile(answers) },
      { name: "outputs.tf", content: outputsFile() },
      ...(schema ? [{ name: SCHEMA_FILE, content: schema.text }] : []),
      { name: ".gitignore", content: `${IGNORED.join("\n")}\n` },
    ],
    commands: [
      `npx martsync doctor --project ${project}`,
      "terraform init",
      "terraform apply",
      `gcloud iam service-accounts keys create ${KEY_FILE} --iam-account ${name}-platform@${project}.iam.gserviceaccount.com`,
      `npx martsync activate --config ${CONFIG_FILE}`,
      `npx martsync doctor --canary --config ${CONFIG_FILE}`,
    ],
    warnings: [
      ...(bundled || module
        ? []
        : [`the functions' archive is missing; run "npm run bundle" in ${installed}`]),
      ...(schema
        ? []
        : [
            'there is no Version 2 schema, so such messages will wait as dead letters until you set replication.schema in main.tf; "martsync schema infer" works it out from them',
          ]),
    ],
  };
}
