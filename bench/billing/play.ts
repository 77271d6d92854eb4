// Plays a log into the real merge, and keeps what each merge was charged.
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { listHourFolders } from "../../shared/lake/lake.js";
import { hourFolder, type LogFile } from "../../shared/lake/layout.js";
import type { Runtime } from "../../shared/runtime/runtime.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { runtimeIn } from "./log.js";
import { allBytes, type Charge, type Meter } from "./meter.js";
import { attachLog, meteredWarehouse } from "./warehouse.js";
import { DAY_MS, START } from "./workload.js";

const MERGE_TIME_MS = 2 * 3_600_000;

export interface Schedule {
  readonly days: number;
  /** The last days, which have a merge each. */
  readonly meteredDays: number;
  /** How many of the earlier days one merge takes in. */
  readonly bulkDays: number;
}

export interface Play extends Schedule {
  readonly log: string;
  /** An empty folder for the bucket that the merge sees. */
  readonly directory: string;
  readonly onMerge?: (day: number) => void;
}

export interface MergeBill {
  /** The days that the log holds by then. */
  readonly day: number;
  /** One scan of the whole log. */
  readonly rebuild: number;
  readonly charges: readonly Charge[];
}

function mergeDays({ days, meteredDays, bulkDays }: Schedule): number[] {
  const bulkEnd = days - meteredDays;
  const all = Array.from({ length: days }, (_, index) => index + 1);
  return all.filter((day) => day > bulkEnd || (bulkEnd - day) % bulkDays === 0);
}

async function filesOf(log: string): Promise<LogFile[]> {
  const { lake, selection } = await runtimeIn(log, Date.now);
  const all: LogFile[] = [];
  for (const type of selection.logged)
    for await (const { files } of listHourFolders(lake, type)) all.push(...files);
  return all;
}

/** The runtime that it returns has the played bucket and the last merge's clock, but no meter. */
export async function play(meter: Meter, options: Play): Promise<{ bills: MergeBill[]; runtime: Runtime }> {
  const { log, directory } = options;
  let now = START;
  const runtime = await runtimeIn(directory, () => now);
  const attached = await attachLog(meter, log, runtime.selection.logged);
  const waiting = new Set(await filesOf(log));
  const bills: MergeBill[] = [];
  for (const day of mergeDays(options)) {
    now = START + day * DAY_MS + MERGE_TIME_MS;
    for (const file of waiting) {
      if (file.folder >= hourFolder(now)) continue;
      await cp(join(log, "bucket", file.name), join(directory, "bucket", file.name));
      waiting.delete(file);
    }
    const rebuild = allBytes(await attached.advance(now));
    const charges: Charge[] = [];
    const warehouse = meteredWarehouse(meter, (charge) => charges.push(charge));
    const { complete, failures } = await merge({ ...runtime, openWarehouse: async () => warehouse });
    // The merge only warns of a view that it couldn't make.
    if (meter.refused.length > 0) throw new Error(`the merge of day ${day} failed in ${meter.refused[0]}`);
    if (!complete) throw new Error(`the merge of day ${day} didn't finish: ${failures[0]?.error}`);
    bills.push({ day, rebuild, charges });
    options.onMerge?.(day);
  }
  return { bills, runtime };
}
