// Counts what an erasure would remove. It takes no lease and merges nothing, so tables count as they stand.

import { inChunks } from "../../base/chunks.js";
import { fragment, joined } from "../../base/sql.js";
import { queryRows, type ResultPage } from "../../connectors/warehouse/warehouse.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../lake/erasure/erasure-match.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { sweepRejected } from "../../lake/erasure/sweep-rejected.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { eventTargets } from "../../tables/events/purge.js";
import { purgeReplication } from "../../tables/merge/purge.js";
import { digestsOf } from "../../tables/run/erased-rows.js";
import { countByDigests, type PurgeTarget, type Purging, purgeTables } from "../../tables/run/erasures.js";
import { Run } from "../../tables/run/run.js";
import type { Holdings } from "../person/holdings.js";
import type { Plan } from "../person/plan.js";
import { readFiles } from "../person/read-files.js";
import { IDS_PER_STATEMENT } from "./find-person.js";
import { idsIn, LOG_TYPES, whereErased } from "./plan-parts.js";
import { type BucketRemovals, countKinds, type EraseResult, notFound, otherPaths } from "./report.js";

/** Goes through the real purge's tables, and sends no change. */
class CountingRun extends Run implements Purging {
  constructor(
    private readonly real: Run,
    private readonly people: readonly HashedId[],
    private readonly found: Set<string>,
  ) {
    // What else the purge asks is only to prepare its changes, and may need tables that aren't there yet.
    async function* query(): AsyncGenerator<ResultPage> {
      yield { columns: [], rows: [] };
    }
    super(real.runtime, { ...real.warehouse, query }, real.options);
    this.checkpoints = real.checkpoints;
  }

  override async execute(): Promise<number> {
    return 0;
  }

  async purgeTable(target: PurgeTarget): Promise<number> {
    const { dialect } = this;
    this.options.signal?.throwIfAborted();
    this.options.onProgress?.(`searching ${target.label}`, 0, 0);
    const tracked = target.columns.some(({ name }) => name === "anonymous_id");
    const ids = this.people.filter(({ kind }) => (kind !== "user_point") === tracked);
    // By the row's hashes, since two chunks can match one row.
    const counts = new Map<string, number>();
    for (const some of inChunks(ids, IDS_PER_STATEMENT)) {
      const list = joined(
        some.map(({ digest }) => dialect.string(digest)),
        ", ",
      );
      const where = digestsOf(dialect, target.columns).map((digest) => fragment`${digest} IN (${list})`);
      for (const row of await queryRows(
        this.real.warehouse,
        countByDigests(dialect, target, joined(where, " OR ")),
      )) {
        const digests = row.slice(0, -1).map(String);
        for (const digest of digests) this.found.add(digest);
        counts.set(digests.join(), Number(row.at(-1)));
      }
    }
    return [...counts.values()].reduce((sum, count) => sum + count, 0);
  }
}

async function countInBucket(
  holdings: Holdings,
  { ids: people, letters }: Plan,
  found: Set<string>,
): Promise<BucketRemovals> {
  const { runtime, onStep } = holdings;
  const list = ErasureList.EMPTY.with(people).watched((digest) => found.add(digest));
  const files = new Set<string>();
  let log_records = 0;
  const wants = (record: LogRecord): boolean => matchesErasureList(list, record);
  for (const type of LOG_TYPES) {
    const texts = idsIn(type, people).map(({ id }) => id);
    if (texts.length === 0) continue;
    const located = await holdings.files(type, (dialect) =>
      whereErased(dialect, type, people).map((sql) => ({ sql })),
    );
    for await (const [{ file }] of readFiles(holdings, { type, texts, wants }, located)) {
      files.add(file.name);
      log_records++;
    }
  }
  const rejected = await sweepRejected({
    lake: runtime.lake,
    list,
    letters,
    dryRun: true,
    onStep: (what) => onStep(`searching ${what}`),
  });
  return { log_files: files.size, log_records, ...rejected };
}

export async function countErasure(holdings: Holdings, plan: Plan): Promise<EraseResult> {
  const { runtime, warehouse, options } = holdings;
  const { lake } = runtime;
  const run = warehouse && new Run(runtime, warehouse, options);
  if (run) run.checkpoints = holdings.checkpoints;
  const { ids: people, taken, doubtful } = plan;
  const found = new Set<string>();
  const bucket = await countInBucket(holdings, plan, found);
  const counting = run && new CountingRun(run, people, found);
  const tables = counting
    ? { ...(await purgeReplication(counting)), ...(await purgeTables(counting, await eventTargets(run))) }
    : {};
  const [failure] = counting?.report.failures ?? [];
  if (failure) throw new Error(`${failure.table} could not be searched: ${failure.error}`);
  return {
    taken,
    doubtful,
    ids: countKinds(people),
    tables,
    bucket,
    not_found: notFound(people, found),
    other_replications: await otherPaths(lake, people),
    receipts: [],
    dry_run: true,
  };
}
