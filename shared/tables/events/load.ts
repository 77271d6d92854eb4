import { hasFiles } from "../../lake/lake.js";

import { readExpiry } from "../../lake/log/expiry.js";

import { copyStoredStreams } from "../../lake/stored-streams.js";

import { trackingEvent } from "../../model/calls/record.js";
import { type Rule, rulesOf } from "../../model/calls/rules.js";
import { hasLiveChanges, readStreams } from "../../runtime/live-streams.js";
import type { Runtime } from "../../runtime/runtime.js";
import { catchUpWithErasures } from "../run/erasures.js";
import { type Job, loadSlices, runJob } from "../run/job.js";
import type { Progress } from "../run/progress.js";
import type { MergeOptions, MergeReport, Run } from "../run/run.js";
import { keepEventViews } from "../typed/keep-views.js";
import { addToBacklog, backlogFolders, backlogKey, clearBacklogs, listBacklogs } from "./backlog.js";
import { TableFiller } from "./fill-tables.js";
import { endGrace } from "./grace-tables.js";
import { summariseLoad } from "./load-summary.js";
import { Planner } from "./planner.js";
import { purgeEvents } from "./purge.js";
import { restoreRules } from "./restore.js";
import { dropExpiredEvents, graceOf, observeRules } from "./retention.js";
import { EVENT_TABLES, eventTable, listEventTables } from "./tables.js";

/** Gives the tables that are behind, and can be written again, the files that they lack. */
async function workOffBacklogs(
  run: Run,
  progress: Progress,
  rules: readonly Rule[],
  filler: TableFiller,
): Promise<void> {
  const keys: string[] = [];
  let ruleChanged = false;
  for (const { key, schema, table, ruleKey } of listBacklogs(progress)) {
    if (keys.length > 0 && run.isLate()) break;
    const rule = rules.find((other) => other.schema === schema && other.key === ruleKey);
    ruleChanged ||= !rule;
    if (
      !rule ||
      (await filler.probe({ rule, table: eventTable(schema, table, rule.partition_column), groups: [] }))
    )
      keys.push(key);
  }
  // Backlogs are cleared by folder, so a slice must hold whole ones.
  for await (const slice of loadSlices(run, trackingEvent, backlogFolders(run, progress, keys), false)) {
    // The events of a rule that is gone are offered to every table, which skips those that it has.
    const undone = await filler.fill(slice, (load) => ruleChanged || keys.includes(backlogKey(load)));
    for (const load of undone) if (ruleChanged) await addToBacklog(run, load, slice.files);
    const done = keys.filter((key) => !undone.some((load) => backlogKey(load) === key));
    await clearBacklogs(run, done, [...new Set(slice.files.map(({ folder }) => folder))]);
    run.line(trackingEvent.table).files_read += slice.files.length;
  }
}

function hasRetention({ retention_days }: Pick<Rule, "retention_days">): boolean {
  return retention_days !== undefined;
}

export const EVENT_JOB: Job = {
  name: "event load",
  event: "events_loaded",
  logsTables: true,
  lease: "events",
  round: "events",
  tables: () => [EVENT_TABLES],
  async begin(run) {
    await catchUpWithErasures(run, "events", purgeEvents);
    const rules = rulesOf(await readStreams(run.runtime));
    const planner = new Planner(run, rules);
    const filler = new TableFiller(run, planner);
    await observeRules(run, rules);
    const rereads = await restoreRules(run, rules, filler);
    return {
      consumers: [
        {
          type: trackingEvent,
          progressKeys: [trackingEvent.recordName],
          async take(slice) {
            for (const load of await filler.fill(slice)) await addToBacklog(run, load, slice.files);
          },
        },
        ...rereads,
      ],
      async finish(_, progress) {
        await run.attempt(trackingEvent.table, () => workOffBacklogs(run, progress, rules, filler));
        await run.attempt(trackingEvent.table, async () => {
          const needsTables = rules.some((rule) => hasRetention(rule) || rule.prefix !== "");
          const tables = needsTables ? await listEventTables(run.warehouse) : [];
          await dropExpiredEvents(run, rules, tables);
          if (!rules.some((rule) => run.checkpoints.get(graceOf(rule)).restore)) await endGrace(run);
          await summariseLoad(run, rules, tables, planner.counts);
        });
        await run.attempt("views", () => keepEventViews(run, () => listEventTables(run.warehouse)));
      },
    };
  },
};

export async function hasEvents({ lake }: Runtime): Promise<boolean> {
  if (await hasFiles(lake, trackingEvent)) return true;
  // Its tables have yet to follow the expiry of the last file.
  return (await readExpiry(lake))?.types.includes(trackingEvent.recordName) ?? false;
}

/** Adds the bucket's new tracking events to their tables. With `full`, it also removes what a rule no longer takes. */
export async function loadEvents(runtime: Runtime, options: MergeOptions = {}): Promise<MergeReport> {
  if (hasLiveChanges(runtime.config)) await copyStoredStreams(runtime.lake);
  // Rows go on expiring after the log's last file has.
  const hasWork = (await hasEvents(runtime)) || (await readStreams(runtime)).rules.some(hasRetention);
  if (!hasWork) return { complete: true, tables: [], quarantined: [], failures: [] };
  // Event tables are their own memory, so there is nothing to forget.
  const full = options.full === true || options.fromScratch === true;
  return runJob(runtime, EVENT_JOB, { ...options, full, fromScratch: false });
}
