import type { LoadOptions, LogLoader } from "../../connectors/warehouse/log-loader.js";
import type { LogFile } from "../../lake/layout.js";
import { moveToQuarantine, type Screened } from "../../lake/log/clean-file.js";
import { following } from "../../lake/log/follow.js";
import { removeCutFiles, screenFiles as screenFor } from "../../lake/log/screen.js";
import type { QuarantinedFile } from "../../lake/quarantine.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";

/** Makes files fit for this runtime's warehouse. */
export function screenFiles(
  runtime: Runtime,
  type: RecordType,
  files: readonly LogFile[],
): Promise<Screened> {
  // BigQuery reads files in place, and by stricter rules than the other warehouses' loads.
  return screenFor(runtime, type, files, { convert: runtime.config.warehouse.type === "bigquery" });
}

/** Brings a log table up to date with screened files, and moves away any that the warehouse refuses. */
export function loadFiles(
  runtime: Runtime,
  logs: LogLoader,
  type: RecordType,
  screened: readonly LogFile[],
  reload = false,
  options: LoadOptions = { unleased: true },
): Promise<Screened> {
  const quarantined: QuarantinedFile[] = [];
  let erased = 0;
  const keep = (outcome: Screened): LogFile[] => {
    quarantined.push(...outcome.quarantined);
    erased += outcome.erased;
    return outcome.good;
  };
  // DuckDB gets its rows from our own reader, and a table that reads in place keeps nothing of a cut file.
  const keepsCutFiles = runtime.config.warehouse.type !== "duckdb" && (logs.copyOf || options.forSelect);
  return following(runtime.lake, screened, async (current) => {
    let files = current === screened ? screened : keep(await screenFiles(runtime, type, current));
    if (keepsCutFiles) files = keep(await removeCutFiles(runtime, type, files));
    const rejected = await logs.load(type, files, { ...options, reload });
    for (const rejection of rejected) quarantined.push(...(await moveToQuarantine(runtime, rejection)));
    const left = new Set(rejected.map(({ file }) => file));
    return { good: files.filter((file) => !left.has(file)), quarantined, erased };
  });
}
