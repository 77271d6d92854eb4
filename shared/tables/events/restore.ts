// Brings back what a rule's retention had taken, once the setting has grown.
import { fragment } from "../../base/sql.js";
import { toMicros } from "../../base/time.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { Rule } from "../../model/calls/rules.js";
import type { Consumer } from "../run/job.js";
import { forgetFiles } from "../run/progress-statements.js";
import type { Run } from "../run/run.js";
import { addToBacklog } from "./backlog.js";
import type { TableFiller } from "./fill-tables.js";
import { CALLS_IN_GRACE, hasGraceTables, restoreRows } from "./grace-tables.js";
import type { TableLoad } from "./plan.js";
import { cutoffOf, graceOf, isFilledBy } from "./retention.js";
import { isExpiredRow, isOfRule } from "./statements.js";
import { listEventTables, qualifiedName } from "./tables.js";

/** Before any new call is added, so that a repeat of one finds its row. Says whether all is back. */
async function restoreKept(run: Run, rule: Rule, filler: TableFiller): Promise<boolean> {
  const { dialect } = run;
  const cutoff = cutoffOf(run, rule);
  const isExpired = cutoff === undefined ? "FALSE" : isExpiredRow(dialect, rule, toMicros(cutoff));
  const where = fragment`${isOfRule(dialect, rule)} AND NOT COALESCE(${isExpired}, FALSE)`;
  let done = true;
  for (const table of (await listEventTables(run.warehouse)).filter((known) => isFilledBy(rule, known))) {
    const name = qualifiedName(table);
    const restored = await run.attempt(name, async () => {
      const rows = await run.execute(restoreRows(dialect, table, where), name);
      run.line(name).rows_changed += rows;
    });
    done &&= restored;
  }
  const calls = fragment`SELECT * FROM ${dialect.table(CALLS_IN_GRACE)}`;
  return done && (await filler.fillFrom(calls, [], (load) => load.rule === rule)).length === 0;
}

/** Restores what was kept. Returns a consumer for each rule that needs the log read again too. */
export async function restoreRules(
  run: Run,
  rules: readonly Rule[],
  filler: TableFiller,
): Promise<Consumer[]> {
  const consumers: Consumer[] = [];
  for (const rule of rules) {
    const checkpoint = graceOf(rule);
    const { restore } = run.checkpoints.get(checkpoint);
    if (!restore || (hasGraceTables(run) && !(await restoreKept(run, rule, filler)))) continue;
    const done = checkpoint.update({ restore: undefined });
    if (restore === "kept") {
      await run.save(done);
      continue;
    }
    const key = `restore:${checkpoint.name}`;
    consumers.push({
      type: trackingEvent,
      name: `the rule ${rule.id} under its longer retention`,
      progressKeys: [key],
      async take({ files }) {
        // Calls that had no table became dead letters the first time.
        const undone = await filler.fill({ files, fresh: [] }, (load: TableLoad) => load.rule === rule);
        for (const load of undone) await addToBacklog(run, load, files);
      },
      async finish() {
        await run.execute(forgetFiles(run.dialect, [key]), trackingEvent.table);
        await run.save(done);
      },
    });
  }
  return consumers;
}
