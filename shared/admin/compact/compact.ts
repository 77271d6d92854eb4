// Keeps the log small: expires its oldest hours, and joins the small files of the others that are closed.
import { messageOf } from "../../base/errors.js";
import { isLasting } from "../../base/lasting.js";
import { HOUR_MS } from "../../base/time.js";
import { listHourFolders } from "../../lake/lake.js";
import { type Compaction, compactFolder } from "../../lake/log/compact-folder.js";
import type { QuarantinedFile } from "../../lake/quarantine.js";
import { folderStart } from "../../lake/reconcile-runs.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { TableFailure } from "../../tables/run/run.js";
import { dueBy, type ExpiryReport, expireLog } from "./expire.js";
import { CachedFileList } from "./file-list.js";

const COMPACTED_BYTES = 128 * 1024 * 1024;
// For the hour's last files to be uploaded and loaded. One that comes later is still safe.
const SETTLE_MS = 10 * 60_000;

export interface CompactOptions {
  /** On the wall clock. No new piece of work starts after it. */
  readonly deadline?: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (step: string, done: number, total: number) => void;
  /** The most that the inputs of one file may add up to. */
  readonly maxBytes?: number;
}

export interface TableCompaction {
  readonly table: string;
  /** Small files that were removed, because a larger one holds their records. */
  files_joined: number;
  files_written: number;
  /** Files that were removed because their hour was due. */
  files_expired: number;
}

export interface CompactReport {
  /** False when the deadline or a failure left work for the next run. */
  complete: boolean;
  readonly tables: TableCompaction[];
  /** Absent unless the log expires. */
  expiry?: ExpiryReport;
  readonly quarantined: QuarantinedFile[];
  readonly failures: TableFailure[];
}

async function compactType(
  runtime: Runtime,
  work: Compaction,
  fileList: CachedFileList,
  isLate: () => boolean,
): Promise<void> {
  const { lake, clock, wallClock } = runtime;
  const due = dueBy(runtime) ?? -Infinity;
  for await (const hour of listHourFolders(lake, work.type)) {
    work.signal?.throwIfAborted();
    if (isLate()) break;
    const end = folderStart(hour.folder) + HOUR_MS;
    if (end > due && end + SETTLE_MS <= clock()) await compactFolder(work, hour, wallClock());
    await fileList.refreshIfDue();
  }
  await fileList.refresh();
}

/** Safe beside anything else, itself included. A run that dies anywhere is finished by the next. */
export async function compact(runtime: Runtime, options: CompactOptions = {}): Promise<CompactReport> {
  const { logger, wallClock, selection } = runtime;
  const { deadline = Infinity, maxBytes = COMPACTED_BYTES, signal } = options;
  const report: CompactReport = { complete: true, tables: [], quarantined: [], failures: [] };
  const started = wallClock();
  let [worked, outOfTime] = [false, false];
  // Never late before the first piece of work, so every run gets somewhere.
  const isLate = (): boolean => {
    outOfTime ||= worked && wallClock() > deadline;
    return outOfTime;
  };
  const mayContinue = (): boolean => {
    const late = isLate();
    worked = true;
    return !late;
  };

  const lineOf = (table: string): TableCompaction => {
    const line = report.tables.find((other) => other.table === table) ?? {
      table,
      files_joined: 0,
      files_written: 0,
      files_expired: 0,
    };
    if (!report.tables.includes(line)) report.tables.push(line);
    return line;
  };
  async function attempt(table: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (signal?.aborted) throw error;
      report.failures.push({ table, error: messageOf(error), lasting: isLasting(error) });
      logger.error({ event: "compaction_failed", table, err: error }, "a log could not be compacted");
    }
  }

  const logs = [...selection.logged, trackingEvent].map((type) => ({
    type,
    counts: lineOf(type.table),
    fileList: new CachedFileList(runtime, type),
  }));
  const logNamed = (recordName: string): (typeof logs)[number] | undefined =>
    logs.find(({ type }) => type.recordName === recordName);
  // First, so that a long backlog of small files can't hold it up.
  await attempt("expiry", async () => {
    options.onProgress?.("expiring the log", 0, logs.length);
    report.expiry = await expireLog({
      runtime,
      signal,
      patient: options.deadline !== undefined,
      mayContinue,
      onDeleted({ recordName }, files) {
        lineOf(logNamed(recordName)?.type.table ?? recordName).files_expired += files;
      },
    });
  });
  for (const [index, { type, counts, fileList }] of logs.entries()) {
    options.onProgress?.(`compacting ${type.table}`, index, logs.length);
    const { quarantined } = report;
    const work: Compaction = {
      access: runtime,
      type,
      maxBytes,
      counts,
      quarantined,
      signal,
      mayContinue,
      willChange: (file) => fileList.willChange(file),
    };
    await attempt(type.table, async () => {
      await fileList.open();
      await compactType(runtime, work, fileList, isLate);
    });
  }
  report.complete = !outOfTime && report.failures.length === 0;
  const outcome = report.failures.length > 0 ? "failed" : report.complete ? "complete" : "unfinished";
  logger.info(
    { event: "compacted", outcome, seconds: (wallClock() - started) / 1000 },
    `compaction ${outcome}`,
  );
  return report;
}
