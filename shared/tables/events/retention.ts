import * as z from "zod";
import { fragment, type Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { type Rule, retentionCutoff } from "../../model/calls/rules.js";
import { Checkpoint } from "../run/checkpoints.js";
import { observe, type Retention, retentionCheckpoint, retentionNames } from "../run/retention-grace.js";
import type { Run } from "../run/run.js";
import { keepCalls, keepRows, prepareGraceTables } from "./grace-tables.js";
import { isBefore, isExpiredRow, isOfRule } from "./statements.js";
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

export function isFilledBy(rule: Rule, { area, name, madeBy }: KnownTable): boolean {
  if (area.schema !== rule.schema) return false;
  return rule.table === undefined ? madeBy === rule.key : name.toLowerCase() === rule.table.toLowerCase();
}

export function graceOf({ schema, key }: Rule): Checkpoint<Retention> {
  return retentionCheckpoint(JSON.stringify([schema, key]));
}

/** Call it before any cutoff is used. */
export async function observeRules(run: Run, rules: readonly Rule[]): Promise<void> {
  // A rule that is gone restores nothing, so the log's expiry must not wait for it.
  const gone = retentionNames(run.checkpoints)
    .filter((name) => name.startsWith("["))
    .map(retentionCheckpoint)
    .filter(({ name }) => !rules.some((rule) => graceOf(rule).name === name));
  await run.save(...gone.map((checkpoint) => checkpoint.update({ restore: undefined })));
  for (const rule of rules) {
    const stored = run.checkpoints.get(graceOf(rule));
    // Format 2 had no grace, so the setting of its last deletion has settled.
    const { days } = run.checkpoints.get(checkpointOf(rule));
    const before = stored.label ? stored : { days, settled: days };
    if (rule.retention_days === undefined && before.days === undefined) continue;
    const seen = observe(
      before,
      `retention_days of the rule ${rule.id}`,
      rule.retention_days,
      run.runtime.wallClock(),
    );
    if (seen.until !== undefined) await prepareGraceTables(run, seen.until);
    // A cutoff that was reached under another setting doesn't hold if this one comes back.
    const reset = before.days === seen.days ? [] : [checkpointOf(rule).set({})];
    await run.save(graceOf(rule).set(seen), ...reset);
  }
}

/** Keeps the calls of a batch that a new retention leaves out, since their files may expire within its week. */
export async function keepLeftOutCalls(run: Run, rules: readonly Rule[], batch: TableRef): Promise<void> {
  const { dialect } = run;
  for (const rule of rules) {
    const [{ until }, cutoff] = [run.checkpoints.get(graceOf(rule)), cutoffOf(run, rule)];
    if (until === undefined || cutoff === undefined) continue;
    const where = fragment`${isBefore(dialect, rule.partition_column, toMicros(cutoff))} AND ${isOfRule(dialect, rule)}`;
    await run.execute(keepCalls(dialect, batch, where, until));
  }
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
    const { until } = run.checkpoints.get(graceOf(rule));
    const before = (days: number): Sql => isExpiredRow(run.dialect, rule, toMicros(cutoff - days * DAY_MS));
    // A backfill may span 25 years, and a BigQuery job may change 4,000 partitions.
    const steps = lastCutoff(run, rule) === -Infinity ? [7800, 3900, 0] : [0];
    let done = true;
    for (const table of tables.filter((known) => isFilledBy(rule, known))) {
      if (run.isLate()) return;
      const name = qualifiedName(table);
      const deleted = await run.attempt(name, async () => {
        if (until !== undefined) await run.execute(keepRows(run.dialect, table, before(0), until), name);
        for (const days of steps) {
          const sql = fragment`DELETE FROM ${run.dialect.table(table)} WHERE ${before(days)}`;
          const rows = await run.execute({ step: "delete_expired_events", sql }, name);
          if (rows > 0) run.line(name).rows_changed += rows;
        }
      });
      done &&= deleted;
    }
    if (done) await run.save(checkpointOf(rule).update({ days: rule.retention_days, cutoff }));
  }
}
