// The checks that `activate` makes, each with an outcome of its own.
import { existsSync } from "node:fs";
import type { Runtime } from "../../runtime/runtime.js";
import { compareSelection } from "../../runtime/selection.js";
import { checkBucket, checkSchema, checkWarehouse } from "../lifecycle/checks.js";
import { FIXES } from "../lifecycle/problem.js";
import { type ReplicationStatus, readSwitches } from "../lifecycle/replication-state.js";
import { withSwitches } from "../lifecycle/switches.js";
import { readWarehouseFacts } from "../status/warehouse-facts.js";
import { type Advice, type Checklist, failed, outcomeOf, passed, skipped } from "./checklist.js";
import type { Outcome } from "./report.js";

export const AS_OPERATOR = "the credentials of one of the deployment's operators";

/** What the later checks can build on. */
export interface Working {
  readonly bucket: boolean;
  readonly warehouse: boolean;
  readonly status: ReplicationStatus;
}

const adviceFor = (part: keyof typeof FIXES): Advice => ({ fix: FIXES[part], right: AS_OPERATOR });

/** Checking a local bucket or warehouse that isn't there would make it. */
function notMadeYet(place: { type: string; path?: string }): Outcome | undefined {
  if (place.path === undefined || existsSync(place.path)) return undefined;
  return skipped(`there is nothing at ${place.path} yet`, 'check --dir, or make it with "martsync run"');
}

function checkSwitches(list: Checklist, runtime: Runtime): Promise<ReplicationStatus> {
  return withSwitches(runtime, async (switches) => {
    const errors = new Map<string, unknown>();
    const { status, misconfigured, broken } = await readSwitches(
      switches.map((part) => ({
        ...part,
        explain(error) {
          errors.set(part.name, error);
          return part.explain(error);
        },
      })),
    );
    for (const { name, explain } of switches) {
      const error = errors.get(name);
      const kind = /^projects\/.*\/(subscription|job)s\/([^/]+)$/.exec(name)?.slice(1).join(" ");
      if (error) list.add(kind ?? name, outcomeOf(error, { fix: explain(error).fix, right: AS_OPERATOR }));
      else if (kind) list.add(kind, passed("it is as the configuration says"));
    }
    const [wrong] = misconfigured;
    if (wrong)
      list.add(
        "delivery",
        failed(misconfigured.map(({ part, cause }) => `${part}: ${cause}`).join("; "), wrong.fix),
      );
    else if (broken.length > 0)
      list.add("delivery", skipped("not all of its parts could be read", "see the checks above"));
    else list.add("delivery", passed(`the replication is ${status}`));
    return status;
  });
}

export async function checkReplication(list: Checklist, runtime: Runtime): Promise<Working> {
  const { config, lake } = runtime;
  const bucket = await list.run("bucket", adviceFor("bucket"), async () => {
    const missing = notMadeYet(config.storage);
    if (!missing) await checkBucket(runtime);
    return missing ?? passed(`an object in ${lake.storage.location} was written, listed, read and deleted`);
  });
  if (bucket) {
    await list.run("selection", adviceFor("selection"), async () =>
      passed(
        (await compareSelection(runtime))
          ? "the selected types include those on record"
          : "no types are on record yet",
      ),
    );
  } else list.skipAfter("bucket", "selection");
  const warehouse = await list.run("warehouse", adviceFor("warehouse"), async () => {
    // Finds a warehouse that was lost, or is damaged further in than a first query reads.
    await readWarehouseFacts(runtime);
    const missing = notMadeYet(config.warehouse);
    if (!missing) await checkWarehouse(runtime);
    return missing ?? passed(`${config.warehouse.type} lists its tables and answers a query`);
  });
  await list.run("schema", adviceFor("schema"), async () => {
    const warning = await checkSchema(runtime);
    if (warning)
      return skipped(warning, `for Version 2, ${FIXES.schema}, or get roles/pubsub.viewer on the topic's`);
    const { schema, schema_file } = config.replication;
    return config.pubsub || schema || schema_file
      ? passed("the Version 2 schema is one of operations")
      : skipped("there is no Version 2 schema; Version 1 needs none", `for Version 2, ${FIXES.schema}`);
  });
  return { bucket, warehouse, status: await checkSwitches(list, runtime) };
}
