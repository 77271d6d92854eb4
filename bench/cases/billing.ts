import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { formatTable } from "../../cli/output/table.js";
import { trustedSql } from "../../shared/base/sql.js";
import { type Analyze, startAnalyzer } from "../billing/analyzer.js";
import { buildLog } from "../billing/log.js";
import { Meter } from "../billing/meter.js";
import { play } from "../billing/play.js";
import { type Summary, summarize } from "../billing/summary.js";
import { pathOf } from "../billing/warehouse.js";
import { DAY_MS, START } from "../billing/workload.js";

const DAYS = 180;
const OPERATIONS_PER_DAY = 5000;
export const METERED_DAYS = 28;
export const BULK_DAYS = 8;

export const BILLING_CASES = { quiet: { scattered: false }, scattered: { scattered: true } };
type CaseName = keyof typeof BILLING_CASES;

export interface BillingOptions {
  readonly only?: CaseName;
  readonly meteredDays: number;
  readonly bulkDays: number;
  readonly keepLog?: string;
}

interface CaseResult extends Summary {
  /** One read of every column of each `_live` view, after the last merge. */
  readonly live_read_bytes: Record<string, number>;
  /** One read of every column of `user_event`: of the last day, and of all. */
  readonly user_event_read_bytes: { readonly one_day: number; readonly whole: number };
}

export interface BillingReport {
  /** Fewer metered days or a coarser start than the method asks for, so not a figure to quote. */
  readonly quick_look: boolean;
  readonly metered_days: number;
  readonly bulk_days: number;
  readonly cases: Partial<Record<CaseName, CaseResult>>;
}

async function runCase(
  name: CaseName,
  analyze: Analyze,
  scratch: string,
  options: BillingOptions,
): Promise<CaseResult> {
  const { scattered } = BILLING_CASES[name];
  console.error(`billing, ${name}: writing the log`);
  const log = await buildLog(options.keepLog ?? scratch, {
    days: DAYS,
    operationsPerDay: OPERATIONS_PER_DAY,
    scattered,
  });
  const instance = await DuckDBInstance.create(":memory:", { temp_directory: join(scratch, "spill") });
  const db = await instance.connect();
  try {
    const meter = await Meter.open(db, analyze);
    const onMerge = (day: number): void => console.error(`billing, ${name}: merged day ${day} of ${DAYS}`);
    const directory = join(scratch, `played-${name}`);
    const { bills } = await play(meter, { ...options, days: DAYS, log, directory, onMerge });
    const read = async (path: string, filter = "TRUE"): Promise<number> => {
      const sql = `CREATE OR REPLACE TABLE \`bench.read\` AS SELECT * FROM \`${path}\` WHERE ${filter}`;
      return (await meter.run({ step: "read_view", sql: trustedSql(sql) })).read;
    };
    const live: Record<string, number> = {};
    for (const path of [...meter.catalog.views.keys()].filter((view) => view.endsWith("_live")))
      live[path.replace(/.*\./, "")] = await read(path);
    const events = pathOf({ area: "public", name: "user_event" });
    const day = (n: number): string =>
      `TIMESTAMP '${new Date(START + n * DAY_MS).toISOString().slice(0, 10)} 00:00:00+00'`;
    const one_day = await read(events, `ts >= ${day(DAYS - 1)} AND ts < ${day(DAYS)}`);
    return {
      ...summarize(bills, options.meteredDays),
      live_read_bytes: live,
      user_event_read_bytes: { one_day, whole: await read(events) },
    };
  } finally {
    db.closeSync();
    instance.closeSync();
  }
}

export async function billingCase(scratch: string, options: BillingOptions): Promise<BillingReport> {
  const { only, meteredDays, bulkDays } = options;
  if (meteredDays >= DAYS) throw new Error(`--metered-days must be under ${DAYS}`);
  let stop = (): void => {};
  try {
    const analyze = await startAnalyzer((end) => {
      stop = end;
    });
    const cases: BillingReport["cases"] = {};
    for (const name of only ? [only] : (Object.keys(BILLING_CASES) as CaseName[]))
      cases[name] = await runCase(name, analyze, scratch, options);
    const quick_look = meteredDays < METERED_DAYS || bulkDays > BULK_DAYS;
    return { quick_look, metered_days: meteredDays, bulk_days: bulkDays, cases };
  } finally {
    stop();
  }
}

/** With each case's ratio under its own name. */
export function billingJson(report: BillingReport): object {
  const ratios = Object.entries(report.cases).map(([name, result]) => [name, result.ratio]);
  return { ...Object.fromEntries(ratios), ...report };
}

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(2);

function formatCase(name: string, result: CaseResult): string {
  const rows = result.steps
    .filter(({ share }) => share >= 0.0001)
    .map((step) => [
      `${step.step}${step.history ? " (history)" : ""}${step.carried ? " (carried)" : ""}`,
      step.jobs.toFixed(2),
      megabytes(step.read_bytes),
      megabytes(step.rewritten_bytes),
      step.share.toFixed(4),
      step.overlap.toFixed(4),
    ]);
  return [
    `${name}: ${result.ratio.toFixed(3)} of a plain rebuild (${megabytes(result.bytes)} MB a day against ${megabytes(result.rebuild_bytes)})`,
    `Without the overlap, the columns that are charged both as read and as rewritten: ${result.ratio_without_overlap.toFixed(3)}`,
    `History's part: ${(result.history_bytes / result.rebuild_bytes).toFixed(3)}, in ${result.history_jobs.toFixed(1)} of ${result.jobs.toFixed(1)} jobs a day`,
    `Outside the ratio: ${megabytes(result.minimums_bytes)} MB a day for the 10 MiB minimums`,
    `One day of user_event: ${megabytes(result.user_event_read_bytes.one_day)} MB, of ${megabytes(result.user_event_read_bytes.whole)}`,
    ...Object.entries(result.live_read_bytes).map(
      ([view, bytes]) => `One read of ${view}: ${megabytes(bytes)} MB`,
    ),
    formatTable(
      ["step, if 0.0001 or more", "jobs a day", "read MB", "rewritten MB", "share", "of which overlap"],
      rows,
    ),
  ].join("\n");
}

export async function formatBilling({ quick_look, metered_days, cases }: BillingReport): Promise<string> {
  const head = `${quick_look ? "QUICK LOOK, not a figure to quote. " : ""}BigQuery's bill over the last ${metered_days} of ${DAYS} days: computed, not billed`;
  const parts = await Promise.all(Object.entries(cases).map(([name, result]) => formatCase(name, result)));
  return [head, ...parts].join("\n\n");
}
