import { type Defaults, openRuntime as openWithDefaults } from "../shared/api/open-runtime.js";
import { type Mart, type OpenOptions, open } from "../shared/api.js";
import type { GlobalOptions } from "./options.js";
import { note, plain } from "./output/text.js";

// Commands report these themselves. Silence is left to `status`, which knows of a pause.
const REPORTED = new Set(["dead_letters", "feed_silent", "file_quarantined", "table_failed"]);

function noteWarning(line: string): void {
  const { event, message } = JSON.parse(line) as { event: string; message: string };
  if (!REPORTED.has(event)) note(plain(message));
}

/** With `--verbose` the log is the functions' own. Without, it is only the warnings, as sentences. */
function openOptions({ dir, config, schema, now, verbose }: GlobalOptions): OpenOptions {
  const log = verbose ? process.stderr : { write: noteWarning };
  return { dir, config, schema, now, log, logLevel: verbose ? "info" : "warn" };
}

export function openMart(options: GlobalOptions): Promise<Mart> {
  return open(openOptions(options));
}

/** For `dev` and the benchmark, which run the functions' code and not the library's. */
export function openRuntime(
  options: GlobalOptions,
  defaults?: Defaults,
): ReturnType<typeof openWithDefaults> {
  return openWithDefaults(openOptions(options), defaults);
}

/** A command line that works on the same data as this run, to suggest to the user. */
export function suggestion(options: GlobalOptions, words: string): string {
  const quote = (path: string): string =>
    /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const program = process.env.npm_command ? "npx martsync" : "martsync";
  const dir = options.dir === ".martsync" ? "" : ` --dir ${quote(options.dir)}`;
  return `${program} ${words}${dir}${options.config ? ` --config ${quote(options.config)}` : ""}`;
}
