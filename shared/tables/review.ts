import { ContainerWriter } from "../base/avro/container-writer.js";
import { DAY_MS, toMicros } from "../base/time.js";
import { openRecording } from "../connectors/warehouse/recording.js";
import type { DialectName } from "../connectors/warehouse/registry.js";
import type { Statement } from "../connectors/warehouse/sql.js";
import type { ResultPage } from "../connectors/warehouse/warehouse.js";
import { Erasures } from "../lake/erasure/erasure-list.js";
import { partitionId } from "../lake/log/file-names.js";
import { MemoryStorage } from "../lake/storage/memory.js";
import { trackingEvent } from "../model/calls/record.js";
import { rulesOf } from "../model/calls/rules.js";
import { userEvent } from "../model/documents/types/user-event.js";
import { readStreams } from "../runtime/live-streams.js";
import { dialectContext, type Runtime } from "../runtime/runtime.js";
import { EVENT_JOB } from "./events/load.js";
import { LINKS } from "./families/links.js";
import { dayOf } from "./memory/days.js";
import { memoryTable } from "./memory/tables.js";
import { MERGE_JOB } from "./merge/merge.js";
import type { Checkpoints } from "./run/checkpoints.js";
import { type Job, runSteps } from "./run/job.js";
import { newRound, Round } from "./run/round.js";
import { Run } from "./run/run.js";

const WRITER = "100000000000";

/** What the warehouse would answer on a day that brings something for every table. */
function busyDay(
  { config, clock, selection }: Runtime,
  checkpoints: Checkpoints,
): Record<string, ResultPage["rows"]> {
  const now = String(toMicros(clock()));
  const sources = new Set(rulesOf(config.events).map(({ source }) => source ?? ""));
  return {
    read_meta: checkpoints.rows,
    read_batches: [LINKS.name, ...selection.logged.map(({ table }) => table)].map((name) => [name, 1]),
    count_crossings: selection.logged.map((type) => [
      memoryTable(type).name,
      1,
      Number(type === userEvent),
      0,
    ]),
    count_link_changes: [[2]],
    read_activity_days: [[String(dayOf(BigInt(now)))]],
    read_event_days: [...sources].map((source) => [source, "tracks", now, now, 0]),
  };
}

/** Stored rules count where they cost no connection, or the configuration asks for them. So an older one works offline. */
async function withStoredRules(runtime: Runtime): Promise<Runtime["config"]> {
  const { config } = runtime;
  if (config.storage.type !== "folder" && !config.events.live_changes) return config;
  const { sources, rules } = await readStreams(runtime);
  return { ...config, events: { ...config.events, sources, rules } };
}

/**
 * What the real jobs send to a warehouse that only records: a first merge of an empty bucket, and then
 * the next day's, which finds one new file of each type. It writes nothing, and opens no warehouse.
 */
export async function statementsForReview(real: Runtime, dialect: DialectName): Promise<Statement[]> {
  const { logger, selection } = real;
  const config = await withStoredRules(real);
  const lake = { storage: new MemoryStorage(), layout: real.lake.layout };
  const runtime = { ...real, config, lake, erasures: new Erasures(lake) };
  let answers: Record<string, ResultPage["rows"]> = {};
  const context = { ...dialectContext(runtime), lake, logger, statementTimeoutSeconds: 0, env: {} };
  const warehouse = openRecording(dialect, config.warehouse, context, ({ step }) => answers[step] ?? []);

  async function play(job: Job, now: number): Promise<Checkpoints> {
    const run = new Run(
      { ...runtime, clock: () => now },
      warehouse,
      {},
      job.lease,
      new Round(newRound(now, "run")),
    );
    await runSteps(run, job);
    const [failure] = run.report.failures;
    if (failure) throw new Error(`${failure.table} failed: ${failure.error}`);
    return run.checkpoints;
  }

  const now = real.clock();
  answers = busyDay(runtime, await play(MERGE_JOB, now - DAY_MS));
  const empty = await new ContainerWriter("", () => {}).finish();
  for (const type of [...selection.logged, trackingEvent])
    await lake.storage.create(lake.layout.logName(type, now, partitionId(WRITER, 0), 0), empty);
  await play(MERGE_JOB, now);
  await play(EVENT_JOB, now);
  return [...warehouse.statements];
}
