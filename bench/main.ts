import { mkdtemp, rm, stat } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Option, program } from "commander";
import { wholeNumber } from "../cli/options.js";
import { formatTable } from "../cli/output/table.js";
import {
  BILLING_CASES,
  type BillingOptions,
  BULK_DAYS,
  billingCase,
  billingJson,
  formatBilling,
  METERED_DAYS,
} from "./cases/billing.js";
import { coldStartCase } from "./cases/cold-start.js";
import { drainCase } from "./cases/drain.js";
import { ingestCase, scaleCase } from "./cases/ingest.js";
import { firstMergeCase, laterMergeCase } from "./cases/merge.js";
import { largePersonCase, onePersonCase, rewriteCase } from "./cases/people.js";
import { pushCase } from "./cases/push.js";
import { refreshCase } from "./cases/refresh.js";
import { deltaCase, deltaScaleCase, runCase, runScaleCase } from "./cases/run.js";
import { chainsCase, manyFilesCase, wideRowsCase } from "./cases/shapes.js";
import type { Finding } from "./measure.js";
import { OPERATIONS, writeWorkload } from "./workload.js";

const USUAL_CASES = {
  ingest: ingestCase,
  drain: drainCase,
  push: pushCase,
  "first-merge": firstMergeCase,
  "later-merge": laterMergeCase,
  run: runCase,
  "many-files": manyFilesCase,
  chains: chainsCase,
  "cold-start": coldStartCase,
};
const SLOW_CASES = {
  refresh: refreshCase,
  scale: scaleCase,
  delta: deltaCase,
  "delta-scale": deltaScaleCase,
  "run-scale": runScaleCase,
  "wide-rows": wideRowsCase,
  "one-person": onePersonCase,
  "large-person": largePersonCase,
  rewrite: rewriteCase,
};
const CASES = { ...USUAL_CASES, ...SLOW_CASES };

program
  .name("npm run bench --")
  .addArgument(
    new Argument("[cases...]", `default: all but ${Object.keys(SLOW_CASES).join(", ")} and billing`).choices([
      ...Object.keys(CASES),
      "billing",
    ]),
  )
  .option("--rounds <n>", "how often to run each contender", wholeNumber(1), 3)
  .addOption(new Option("--only <case>", "billing: one case").choices(Object.keys(BILLING_CASES)))
  .option("--metered-days <n>", "billing: the last days, merged one by one", wholeNumber(1), METERED_DAYS)
  .option("--bulk-days <n>", "billing: the days in each merge before those", wholeNumber(1), BULK_DAYS)
  .option("--keep-log <folder>", "billing: keep the workload's log here, and use it again")
  .option("--json", "billing: print JSON")
  .parse();
const { rounds, json, ...billing } = program.opts<{ rounds: number; json?: boolean } & BillingOptions>();
const timed = program.args.length === 0 || program.args.some((name) => name in CASES);
if (json && timed) program.error("--json is for the billing case alone");

async function runTimedCases(scratch: string): Promise<void> {
  const input = await writeWorkload(join(scratch, "workload.jsonl"), { count: OPERATIONS });
  const megabytes = Math.round((await stat(input)).size / 1e6);
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}; ${megabytes} MB of messages; medians of ${rounds}\n`,
  );
  const findings: Finding[] = [];
  for (const [name, run] of Object.entries(CASES)) {
    if (!(program.args.length > 0 ? program.args.includes(name) : name in USUAL_CASES)) continue;
    console.error(`running ${name}`);
    findings.push(...(await run({ scratch, input, rounds })));
  }
  const rows = findings.map(({ what, ours, yardstick, ratio, goal, met }) => [
    what,
    ours,
    yardstick,
    ratio,
    goal,
    met === undefined ? "" : met ? "met" : "MISSED",
  ]);
  console.log(formatTable(["case", "martsync", "yardstick", "ratio", "goal", ""], rows));
}

const scratch = await mkdtemp(join(tmpdir(), "martsync-bench-"));
try {
  if (timed) await runTimedCases(scratch);
  if (program.args.includes("billing")) {
    const report = await billingCase(scratch, billing);
    console.log(json ? JSON.stringify(billingJson(report), null, 2) : await formatBilling(report));
  }
} finally {
  await rm(scratch, { recursive: true, force: true });
}
