// Follows `merge.retention_days` from one merge to the next.
import { DAY_MS, toMicros } from "../../base/time.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import type { Checkpoints } from "../run/checkpoints.js";
import type { Consumer } from "../run/job.js";
import { forgetFiles } from "../run/progress-statements.js";
import { observe, type Retention, retentionCheckpoint } from "../run/retention-grace.js";
import type { Run } from "../run/run.js";
import { MERGE } from "./checkpoints.js";
import { retentionDays } from "./cutoffs.js";
import { isKeptByDay } from "./tables.js";
import { settledCutoffs } from "./watermarks.js";

export function retentionOf(checkpoints: Checkpoints, { table }: DocumentType): Retention {
  return checkpoints.get(retentionCheckpoint(table));
}

/** Format 2 had no grace, so whatever setting its last merge went by has settled. */
function lastSeen(checkpoints: Checkpoints, type: DocumentType): Retention {
  const stored = retentionOf(checkpoints, type);
  const { retained } = settledCutoffs(checkpoints, type);
  const { finished_at } = checkpoints.get(MERGE);
  if (stored.label || retained === undefined || !finished_at) return stored;
  const days = Math.round(Number(toMicros(Date.parse(finished_at)) - retained) / 1000 / DAY_MS);
  return { days, settled: days };
}

function rereadKey({ recordName }: DocumentType): string {
  return `restore:${recordName}`;
}

/** Call it before any cut-off is used. */
export async function observeRetentions(run: Run): Promise<void> {
  const { config, selection, wallClock } = run.runtime;
  for (const type of selection.logged) {
    const [before, days] = [lastSeen(run.checkpoints, type), retentionDays(config.merge, type)];
    if (days === undefined && before.days === undefined) continue;
    const label = `merge.retention_days for ${(isKeptByDay(type) ? (type.owner ?? type) : type).docType}`;
    const seen = observe(before, label, days, wallClock());
    // State follows its cut-off in both directions by itself, so what memory has kept needs no work.
    await run.save(
      retentionCheckpoint(type.table).set({ ...seen, restore: seen.restore === "log" ? "log" : undefined }),
    );
  }
}

/** Where payloads were destroyed under a shorter setting, a further consumer gives the last one the log once more. */
export function withReread(run: Run, type: DocumentType, consumers: readonly Consumer[]): Consumer[] {
  const last = consumers.at(-1);
  if (!last || !retentionOf(run.checkpoints, type).restore) return [...consumers];
  const reread: Consumer = {
    type,
    name: `${type.table} under its longer retention`,
    progressKeys: [rereadKey(type)],
    take: last.take,
    async finish() {
      await run.execute(forgetFiles(run.dialect, [rereadKey(type)]), type.table);
      await run.save(retentionCheckpoint(type.table).update({ restore: undefined }));
    },
  };
  return [...consumers, reread];
}
