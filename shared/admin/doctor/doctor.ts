import { randomBytes } from "node:crypto";
import { UsageError } from "../../base/errors.js";
import type { Runtime } from "../../runtime/runtime.js";
import { PROJECT_ID } from "../init/answers.js";
import { sendCanary } from "./canary.js";
import { Checklist } from "./checklist.js";
import { checkEventarc } from "./eventarc.js";
import { checkHub } from "./forwarding.js";
import { checkReplication, type Working } from "./replication.js";
import { type DoctorReport, FEATURES, type Feature } from "./report.js";

export interface DoctorOptions {
  /** Checks this Google Cloud project before an apply, and not the replication. */
  readonly project?: string;
  /** With `project`: what the deployment will use. */
  readonly uses?: readonly Feature[];
  /** With `project`: the URL of a server that stands in for Google's. No credentials are looked up or sent. */
  readonly endpoint?: string;
  /** Also sends one harmless message along the real path. */
  readonly canary?: boolean;
  /** With `canary`: how long each hop may take. */
  readonly waitSeconds?: number;
}

function refuseMisuse({ project, uses = [], endpoint, canary, waitSeconds }: DoctorOptions): void {
  const [, fault] =
    [
      [
        project !== undefined && !PROJECT_ID.test(project),
        "--project must be a project's id, not its name or number",
      ],
      [
        project !== undefined && canary,
        "--project is for before an apply, and --canary for after one; give only one",
      ],
      [project === undefined && (uses.length > 0 || endpoint), "--uses and --endpoint go with --project"],
      [uses.some((feature) => !FEATURES.includes(feature)), `--uses takes ${FEATURES.join(", ")}`],
      [
        endpoint !== undefined && !(/^https?:/.test(endpoint) && URL.canParse(endpoint)),
        "--endpoint must be a URL",
      ],
      [
        waitSeconds !== undefined && !(canary && waitSeconds > 0),
        "--wait goes with --canary, and must be above 0",
      ],
    ].find(([wrong]) => wrong) ?? [];
  if (fault) throw new UsageError(String(fault));
}

/** The other warehouses copy the log's files, which the canary proves. */
async function checkBigQuery(list: Checklist, runtime: Runtime, working: Working): Promise<void> {
  const { warehouse } = runtime.config;
  if (warehouse.type !== "bigquery") return;
  const { checkExternalTable, EXTERNAL_CHECKS } = await import("./external-table.js");
  const { checkPartitions, PARTITION_CHECKS } = await import("./partitions.js");
  const { checkAccess, ACCESS_CHECKS } = await import("./access.js");
  const { checkDryRuns, DRY_RUN_CHECKS } = await import("./dry-runs.js");
  if (!working.warehouse)
    return list.skipAfter(
      "warehouse",
      ...EXTERNAL_CHECKS,
      ...PARTITION_CHECKS,
      ...ACCESS_CHECKS,
      ...DRY_RUN_CHECKS,
    );
  const name = `doctor_${randomBytes(6).toString("hex")}`;
  if (working.bucket) await checkExternalTable(list, runtime, warehouse, name);
  else list.skipAfter("bucket", ...EXTERNAL_CHECKS);
  await checkPartitions(list, runtime, warehouse, name);
  await checkAccess(list, runtime, warehouse, name);
  await checkDryRuns(list, runtime, warehouse, name);
}

export async function doctor(
  runtime: Runtime,
  options: DoctorOptions,
  { signal, onProgress }: { signal: AbortSignal | undefined; onProgress: (step: string) => void },
): Promise<DoctorReport> {
  refuseMisuse(options);
  const { project, uses = [], endpoint, waitSeconds } = options;
  function onStep(name: string): void {
    onProgress(`checking: ${name}`);
    signal?.throwIfAborted();
  }
  const list = new Checklist(onStep);
  if (project !== undefined) {
    await (await import("./project.js")).checkProject(list, { project, uses, endpoint });
  } else {
    const working = await checkReplication(list, runtime);
    await checkBigQuery(list, runtime, working);
    await checkEventarc(list, runtime.config);
    await checkHub(list, runtime, working);
    if (options.canary) await sendCanary(list, runtime, working.status, { waitSeconds, signal, onStep });
  }
  return { ok: list.checks.every(({ status }) => status !== "failed"), checks: list.checks };
}
