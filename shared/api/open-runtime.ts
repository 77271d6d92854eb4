import { resolve } from "node:path";
import type * as z from "zod";
import { UsageError } from "../base/errors.js";
import { createLogger } from "../base/logger.js";
import { DAY_MS } from "../base/time.js";
import { Erasures } from "../lake/erasure/erasure-list.js";
import type { Storage } from "../lake/storage/storage.js";
import { type ConfigSource, findConfig, parseConfig } from "../runtime/config/load.js";
import type { Config, configSchema } from "../runtime/config/schema.js";
import { createRuntime, type Runtime } from "../runtime/runtime.js";

/** A configuration as it is written in a file. */
export type Settings = Partial<z.input<typeof configSchema>>;

export interface OpenOptions {
  /** Where the local bucket and warehouse are, unless the configuration names others. Default: `.martsync`. */
  readonly dir?: string;
  /** A YAML or JSON file, or its content. Default: `MARTSYNC_CONFIG_FILE`, then `MARTSYNC_CONFIG`. */
  readonly config?: string | Settings;
  /** The file of the Avro schema that Version 2 messages are written with. */
  readonly schema?: string;
  /** Sets the clock that data is judged by. */
  readonly now?: Date | number;
  /** Takes the log, a line of JSON for each entry. Without it nothing is logged. */
  readonly log?: { write(line: string): void };
  /** Default: `info`. */
  readonly logLevel?: "debug" | "info" | "warn" | "error";
}

/** Values by section, for the keys that the configuration leaves out. */
export type Defaults = Record<string, Record<string, unknown>>;

export function inlineSource(settings: Settings): ConfigSource {
  return { settings, name: "the configuration", directory: "." };
}

export function withLocalDefaults(source: ConfigSource, dir = ".martsync", defaults: Defaults = {}): Config {
  const settings: Record<string, unknown> = {
    storage: { type: "folder", path: resolve(dir, "bucket") },
    warehouse: { type: "duckdb", path: resolve(dir, "warehouse.duckdb") },
    ...source.settings,
  };
  for (const [section, values] of Object.entries(defaults)) {
    const given = settings[section] ?? {};
    if (typeof given === "object") settings[section] = { ...values, ...given };
  }
  return parseConfig({ ...source, settings });
}

export function clockAt(now: Date | number | undefined): () => number {
  if (now === undefined) return Date.now;
  const millis = Number(now);
  if (!Number.isSafeInteger(millis))
    throw new UsageError("now must be a Date, or whole milliseconds since 1970");
  return () => millis;
}

const AHEAD = "--now is more than a day ahead of the real time, so nothing may be written";

function isAhead(now: Date | number | undefined): boolean {
  return Number(now) > Date.now() + DAY_MS;
}

/** What is written by a clock that is far ahead would hide everything that comes before that time. */
export function refuseIfAhead(now: Date | number | undefined): void {
  if (isAhead(now)) throw new UsageError(AHEAD);
}

export async function openRuntime(options: OpenOptions, defaults?: Defaults): Promise<Runtime> {
  const { config: given, log, logLevel = "info" } = options;
  const source = typeof given === "object" ? inlineSource(given) : await findConfig(process.env, given);
  const config = withLocalDefaults(source ?? inlineSource({}), options.dir, defaults);
  if (options.schema) config.replication.schema_file = resolve(options.schema);
  const logger = createLogger(log ?? { write() {} });
  logger.level = log ? logLevel : "silent";
  const runtime = await createRuntime(config, logger, clockAt(options.now));
  if (!isAhead(options.now)) return runtime;
  // Every change, the warehouse's too, begins with a write to the bucket.
  const refuse = (): Promise<never> => Promise.reject(new UsageError(AHEAD));
  const storage: Storage = Object.assign(Object.create(runtime.lake.storage), {
    create: refuse,
    replace: refuse,
    delete: refuse,
  });
  const lake = { ...runtime.lake, storage };
  return { ...runtime, lake, erasures: new Erasures(lake) };
}
