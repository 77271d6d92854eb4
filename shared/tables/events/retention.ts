import * as z from "zod";
import { DAY_MS, toMicros } from "../../base/time.js";
import { type Rule, retentionCutoff } from "../../model/calls/rules.js";
import { Checkpoint } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { deleteExpired } from "./statements.js";
import { type KnownTable, qualifiedName } from "./tables.js";

/** The rule's last deletion: its setting and its cutoff. */
function checkpointOf(rule: Rule): Checkpoint<{ days?: number; cutoff?: number }> {
  const shape = z.object({ days: z.number().optional(), cutoff: z.number().optional() }).prefault({});
  return new Checkpoint(`rule:${JSON.stringify([rule.schema, rule.key])}`, shape);
}

/** The cutoff of the rule's last deletion, if that was under the same setting. */
function lastCutoff(run: Run, rule: Rule): number {
  const { days, cutoff } = run.checkpoints.get(checkpointOf(rule));
  return days === rule.retention_days && cutoff !== undefined ? cutoff : -Infinity;
}

/** The rule keeps no row from before this, in milliseconds. It never moves back, so no reload restores one. */
export function cutoffOf(run: Run, rule: Rule): number | undefined {
  const cutoff = retentionCutoff(rule, run.now, run.runtime.wallClock());
  return cutoff === undefined ? undefined : Math.max(cutoff, lastCutoff(run, rule));
}

function isFilledBy(rule: Rule, { area, name, madeBy }: KnownTable): boolean {
  if (area.schema !== rule.schema) return false;
  return rule.table === undefined ? madeBy === rule.key : name.toLowerCase() === rule.table.toLowerCase();
}

export async function dropExpiredEvents(
  run: Run,
  rules: readonly Rule[],
  tables: readonly KnownTable[],
): Promise<void> {
  for (const rule of rules) {
    const cutoff = cutoffOf(run, rule);
    if (cutoff === undefined) continue;
    // Scheduled loads run many times a day, and every DELETE is billed.
    if (run.options.deadline !== undefined && cutoff - lastCutoff(run, rule) < DAY_MS) continue;
    let done = true;
    for (const table of tables.filter((known) => isFilledBy(rule, known))) {
      if (run.isLate()) return;
      const name = qualifiedName(table);
      const deleted = await run.attempt(name, async () => {
        const rows = await run.execute(deleteExpired(run.dialect, table, rule, toMicros(cutoff)), name);
        if (rows > 0) run.line(name).rows_changed += rows;
      });
      done &&= deleted;
    }
    if (done) await run.save(checkpointOf(rule).update({ days: rule.retention_days, cutoff }));
  }
}
