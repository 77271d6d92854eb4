import { UsageError } from "../base/errors.js";
import type { FileCallOptions } from "../ingest/events/file-calls.js";
import type { Counts } from "../ingest/intake.js";
import type { DeadLetter } from "../lake/dead-letters.js";
import type { Sender } from "../model/calls/call-metadata.js";
import { senderOf, sourcesOrDev } from "../model/calls/sources.js";
import { isTimeZone } from "../model/calls/time-zone.js";
import { LiveStreams, readStreams } from "../runtime/live-streams.js";
import { type Runtime, withWarehouse } from "../runtime/runtime.js";
import { readCheckpoints } from "../tables/run/checkpoints.js";
import type { Input, Inputs } from "./input-files.js";
import { hasWarehouse } from "./local-data.js";
import { mergeOutcome } from "./outcomes.js";
import type { Session, Work, WorkOptions } from "./session.js";
import type { EventTableSummary, TableSummary } from "./table-summary.js";
import type { MergeResult } from "./tables.js";

export type { Counts, EventTableSummary, Input, Inputs, TableSummary };

export interface IngestOptions extends WorkOptions {
  /** The id of the event source that the files' tracking calls came from. */
  readonly source?: string;
  /** The zone of the calls' times that have none: a name such as `Europe/Paris`, or an offset such as `+02:00`. */
  readonly timeZone?: string;
  readonly onDeadLetter?: (letter: DeadLetter) => void;
}

export interface RunOptions extends IngestOptions {
  readonly onIngested?: (counts: Counts) => void | Promise<void>;
  readonly onMerged?: (result: MergeResult) => void | Promise<void>;
}

export interface RunResult extends Counts, Omit<MergeResult, "tables"> {
  readonly tables: TableSummary[];
  readonly event_tables: EventTableSummary[];
}

export interface IngestApi {
  /** Writes messages and tracking calls into the bucket. */
  ingest(inputs: Inputs, options?: IngestOptions): Promise<Counts>;
  /** Ingests, merges, and counts what each table holds. */
  run(inputs: Inputs, options?: RunOptions): Promise<RunResult>;
}

async function namedSender(runtime: Runtime, id: string | undefined): Promise<Sender | undefined> {
  if (id === undefined) return undefined;
  const streams = await readStreams(runtime);
  const sources = sourcesOrDev(streams);
  const source = sources.find((source) => source.id === id);
  if (source) return senderOf(streams, source);
  throw new UsageError(`--source must be one of ${sources.map((source) => source.id).join(", ")}`);
}

async function fileCallOptions(
  runtime: Runtime,
  { source, timeZone }: IngestOptions,
): Promise<FileCallOptions> {
  if (timeZone !== undefined && !isTimeZone(timeZone))
    throw new UsageError(
      "--time-zone must be a name such as UTC or Europe/Paris, or an offset such as +02:00",
    );
  // Files without calls go in even while the stored sources can't be read.
  const streams = await LiveStreams.open(runtime);
  const sender = await namedSender(runtime, source);
  return { clock: runtime.clock, sender, timeZone, sources: () => streams.current().sources };
}

async function ingest(runtime: Runtime, inputs: Inputs, options: IngestOptions, work: Work): Promise<Counts> {
  const { findInputFiles, readInputFiles } = await import("./input-files.js");
  const { createIntake } = await import("../ingest/create-intake.js");
  const { ingestStream } = await import("../ingest/ingest-stream.js");
  const calls = await fileCallOptions(runtime, options);
  const files = await findInputFiles(inputs);
  return ingestStream(await createIntake(runtime), readInputFiles(files, work, calls), options.onDeadLetter);
}

/** The merge would refuse it too, but only after the bucket has been written to. */
async function refuseNewerFormat(runtime: Runtime): Promise<void> {
  if (!hasWarehouse(runtime)) return;
  await withWarehouse(runtime, async (warehouse) => readCheckpoints(warehouse));
}

async function run(runtime: Runtime, inputs: Inputs, options: RunOptions, work: Work): Promise<RunResult> {
  await refuseNewerFormat(runtime);
  const counts = await ingest(runtime, inputs, options, work);
  await options.onIngested?.(counts);
  const { mergeEverything } = await import("../tables/merge-everything.js");
  const report = await mergeEverything(runtime, work);
  const merged = { ...report, ...mergeOutcome(report) };
  await options.onMerged?.(merged);
  const { summariseTables } = await import("./table-summary.js");
  return { ...counts, ...merged, ...(await summariseTables(runtime, merged)) };
}

export function ingestApi(session: Session): IngestApi {
  const { runtime } = session;
  return {
    ingest: (inputs, options = {}) => session.call(options, (work) => ingest(runtime, inputs, options, work)),
    run: (inputs, options = {}) => session.call(options, (work) => run(runtime, inputs, options, work)),
  };
}
