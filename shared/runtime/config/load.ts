import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type * as z from "zod";
import { messageOf, UsageError } from "../../base/errors.js";
import { isBadText, NOT_UTF8, textDecoderFor } from "../../base/text.js";
import { type Config, configSchema } from "./schema.js";

type Settings = Record<string, unknown>;

/** Configuration as it was written. */
export interface ConfigSource {
  readonly settings: Settings;
  /** What to call it in an error. */
  readonly name: string;
  /** What its relative paths start from. */
  readonly directory: string;
}

export async function readSettingsFile(path: string, what: string): Promise<string> {
  try {
    const bytes = await readFile(path);
    // YAML doesn't end a line at a lone CR, so a first comment would swallow the whole file.
    return textDecoderFor(bytes).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (error) {
    const reason = isBadText(error) ? `${path}: ${NOT_UTF8}` : messageOf(error);
    throw new UsageError(`can't read ${what}: ${reason}`);
  }
}

async function parseSettings(text: string, name: string): Promise<Settings> {
  if (text.includes("\0")) throw new UsageError(`${name}: ${NOT_UTF8}`);
  let settings: unknown;
  try {
    settings = JSON.parse(text);
  } catch {
    // Not JSON, so YAML. Deployed functions are given JSON and never pay for this import.
    // A bundle gives a CommonJS package only as its default export.
    const { parse } = (await import("yaml")).default;
    try {
      settings = parse(text);
    } catch (error) {
      throw new UsageError(`${name} is neither JSON nor YAML: ${messageOf(error)}`);
    }
  }
  // A failed export leaves an empty file. With the defaults, a command would work on a local folder instead.
  if (settings === null) throw new UsageError(`${name} is empty`);
  if (typeof settings !== "object" || Array.isArray(settings)) {
    throw new UsageError(`${name} must hold keys and values`);
  }
  return settings as Settings;
}

/** The given file, else the one in MARTSYNC_CONFIG_FILE, else the text in MARTSYNC_CONFIG. */
export async function findConfig(env: NodeJS.ProcessEnv, file?: string): Promise<ConfigSource | undefined> {
  if (file === "") throw new UsageError("the name of the configuration file is empty");
  const path = file ?? env.MARTSYNC_CONFIG_FILE;
  if (path) {
    const settings = await parseSettings(await readSettingsFile(path, "the configuration"), path);
    return { settings, name: path, directory: dirname(path) };
  }
  if (!env.MARTSYNC_CONFIG) return undefined;
  const name = "MARTSYNC_CONFIG";
  // Node has put this character in the place of each bad byte.
  if (env.MARTSYNC_CONFIG.includes("\ufffd")) throw new UsageError(`${name} is not UTF-8 text`);
  return { settings: await parseSettings(env.MARTSYNC_CONFIG, name), name, directory: "." };
}

function describeIssue(issue: z.core.$ZodIssue): string[] {
  const key = (...more: string[]): string => [...issue.path, ...more].join(".");
  if (issue.code === "unrecognized_keys") return issue.keys.map((name) => `${key(name)}: no such key`);
  return [`${key()}: ${issue.code === "invalid_key" ? issue.issues[0]?.message : issue.message}`];
}

export function parseConfig({ settings, name, directory }: ConfigSource): Config {
  // Compiling the schemas takes longer than this one use of them.
  const result = configSchema.safeParse(settings, { jitless: true });
  if (!result.success) {
    throw new UsageError(
      `${name} is not valid:\n  ${result.error.issues.flatMap(describeIssue).join("\n  ")}`,
    );
  }
  const { storage, warehouse, replication } = result.data;
  if (storage.type === "folder") storage.path = resolve(directory, storage.path);
  if (warehouse.type === "duckdb") warehouse.path = resolve(directory, warehouse.path);
  replication.schema_file &&= resolve(directory, replication.schema_file);
  return result.data;
}
