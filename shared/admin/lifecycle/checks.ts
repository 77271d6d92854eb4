// What must work before delivery starts. The subscriptions and jobs are checked by reading them.

import { randomUUID } from "node:crypto";
import { BadInput, hasCode, messageOf } from "../../base/errors.js";
import { fragment } from "../../base/sql.js";
import { STATUS } from "../../connectors/pubsub/client.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import { configuredSchema } from "../../ingest/create-intake.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { compareSelection } from "../../runtime/selection.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { topicFormat } from "../publish/topic-format.js";
import { FIXES, FixableError, type Problem, problemOf, serviceProblem } from "./problem.js";
import { withFileFix } from "./warehouse-problems.js";

export async function checkBucket({ lake: { storage, layout } }: Runtime): Promise<void> {
  const name = layout.control(`check-${randomUUID()}`);
  await storage.create(name, Buffer.from("martsync was checking the bucket\n"));
  try {
    let listed = false;
    for await (const _ of storage.list(name)) listed = true;
    if (!listed || !(await storage.read(name)))
      throw new Error("an object that was just written is not there");
  } finally {
    await storage.delete(name);
  }
}

export function checkWarehouse(runtime: Runtime): Promise<void> {
  return withWarehouse(runtime, async (warehouse) => {
    await warehouse.listTables("public");
    await readCheckpoints(warehouse);
    await queryRows(warehouse, { step: "check", sql: fragment`SELECT 1` });
  }).catch(withFileFix(runtime));
}

/** Returns a warning, if there is one. Having no schema is no failure, since Version 1 needs none. */
export async function checkSchema({ config: { replication, pubsub } }: Runtime): Promise<string | undefined> {
  const configured = await configuredSchema(replication);
  if (!pubsub) return undefined;
  try {
    if ((await topicFormat(pubsub, pubsub.topic)) ?? configured) return undefined;
  } catch (error) {
    const cause = `the schema of ${pubsub.topic} can't be had: ${messageOf(error)}`;
    // The topic may belong to another project, whose schema we may not read.
    const permanent = error instanceof BadInput || hasCode(error, STATUS.permissionDenied);
    if (permanent && configured) return `${cause}; the configured schema is used`;
    if (hasCode(error, STATUS.permissionDenied)) {
      return `${cause}; unless the functions may read it, Version 2 messages become dead letters`;
    }
    throw new FixableError(cause, permanent ? FIXES.schema : serviceProblem("", error, "").fix);
  }
  return "there is no Version 2 schema, in the configuration or on the topic; Version 1 needs none, but Version 2 messages become dead letters until one is set and they are replayed";
}

/** Runs every check, whichever fail. */
export async function runChecks(runtime: Runtime): Promise<{ problems: Problem[]; warnings: string[] }> {
  const problems: Problem[] = [];
  async function check<T>(part: keyof typeof FIXES, work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      problems.push(problemOf(part, error, FIXES[part]));
      return undefined;
    }
  }
  const [warning] = await Promise.all([
    check("schema", checkSchema(runtime)),
    check(
      "bucket",
      checkBucket(runtime).then(() => check("selection", compareSelection(runtime))),
    ),
    check("warehouse", checkWarehouse(runtime)),
  ]);
  problems.sort((a, b) => a.part.localeCompare(b.part));
  return { problems, warnings: warning ? [warning] : [] };
}
