import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import * as z from "zod";
import type { TargetOptions } from "../../../shared/api.js";
import { counted, sum } from "../../../shared/base/numbers.js";
import { job } from "../../contract/jobs.js";
import { type NewSync, newSync } from "../../contract/replications.js";
import type { Work } from "../jobs.js";
import { badFields, Refusal } from "../refusal.js";
import type { Replications } from "../replications.js";
import type { Router } from "../router.js";
import type { ServedReplication } from "../served-replication.js";

interface Target extends TargetOptions {
  /** How many messages a receiving replication has filtered out so far. */
  dropped?(): number;
}

function chosenIn(replications: Replications, field: string, id: string): ServedReplication {
  const found = replications.all.find(({ identity }) => identity.id === id);
  if (!found) throw badFields({ [field]: `this console has no replication ${id}` });
  return found;
}

async function whyNotReady(served: ServedReplication): Promise<string[]> {
  served.jobs.requireNoneOf("sync");
  served.status.forget();
  const { name, status, next_sync, last_merge, warehouse_known, tables } = await served.describe();
  if (status !== "ACTIVE") return [`${name} is ${status}, and must be ACTIVE`];
  if (next_sync) return [`${name} was synchronized less than a week ago, and may be again from ${next_sync}`];
  // The job waits for a warehouse that is in use, and finds out then.
  if (!warehouse_known) return [];
  if (!last_merge) return [`${name} has no finished merge to send`];
  return sum(tables.map(({ state_rows }) => state_rows ?? 0)) > 0
    ? []
    : [`${name} has nothing in state to send`];
}

async function targetOf(
  replications: Replications,
  request: NewSync,
  served: ServedReplication,
): Promise<Target> {
  const { destination } = request;
  const from = served.identity.id;
  if (destination.type === "topic") return { topic: destination.topic };
  if (destination.type === "event_hub") return { eventHub: destination.event_hub };
  if (destination.type === "file") {
    const folder = replications.folder("syncs");
    if (!folder) throw badFields({ "destination.type": "a deployed console has no disk to keep a file on" });
    await mkdir(folder, { recursive: true });
    return { output: join(folder, `${from}-${new Date().toISOString().replace(/\W|\d{3}Z/g, "")}.jsonl`) };
  }
  const refuse = (fault: string): Refusal => badFields({ "destination.replication": fault });
  if (request.replications.includes(destination.replication))
    throw refuse("can't be one of those that are sent");
  const target = chosenIn(replications, "destination.replication", destination.replication);
  const { name, status, documents } = await target.describe();
  if (status !== "ACTIVE") throw refuse(`${name} is ${status}; activate it first`);
  const sent = (await served.describe()).documents;
  const lacking = sent.filter((type) => !documents.includes(type));
  if (lacking.length === sent.length)
    throw refuse(`${name} has none of the types of ${served.identity.name}`);
  if (lacking.some((type) => !destination.leave_out?.includes(type))) {
    const fault = `${name} lacks ${lacking.join(", ")}, which would be dropped; agree to that, or choose another`;
    throw badFields({ "destination.leave_out": fault });
  }
  let dropped = 0;
  async function write(lines: string): Promise<void> {
    const { dead_letters, filtered } = await target.mart.ingest([
      { name: `sync of ${from}`, stream: Readable.from([Buffer.from(lines)]) },
    ]);
    target.status.forget();
    dropped += filtered;
    if (dead_letters > 0)
      throw new Error(`${name} made ${counted(dead_letters, "dead letter")} of what it was sent`);
  }
  return { output: { name, write }, dropped: () => dropped };
}

function sync({ mart }: ServedReplication, { dropped, ...target }: Target): Work<"sync"> {
  return async (options) => {
    const result = await mart.sync({ ...target, ...options });
    const summary = `${counted(result.sent, "message")} sent to ${result.to}.`;
    if (!dropped?.()) return { result, summary };
    const warning = `${result.to} dropped ${counted(dropped(), "message")}, of types that it lacks or people whom it has erased`;
    return {
      result: { ...result, outcome: "partly_done", warnings: [...result.warnings, warning] },
      summary,
    };
  };
}

export function addSyncRoutes(router: Router): void {
  const { replications } = router;
  router.add(
    "post",
    "/synchronizations",
    {
      summary: "Start an initial synchronization of each replication. If one isn't ready, none starts.",
      body: newSync,
      answer: z.array(job),
      status: 202,
    },
    async ({ body, user }) => {
      const chosen = [...new Set(body.replications)].map((id) => chosenIn(replications, "replications", id));
      const faults = (await Promise.all(chosen.map(whyNotReady))).flat().join("; ");
      if (faults) throw new Refusal(409, faults, { fields: { replications: faults } });
      const plans = await Promise.all(
        chosen.map(async (served) => ({
          served,
          target: await targetOf(replications, body, served),
        })),
      );
      if (body.destination.type === "replication") {
        const from = chosen.map(({ identity }) => identity.name).join(", ");
        await replications
          .get(body.destination.replication)
          .record(user, `Started an initial synchronization from ${from}`);
      }
      return Promise.all(
        plans.map(({ served, target }) =>
          served.startJob(user, "sync", "Started an initial synchronization", sync(served, target)),
        ),
      );
    },
  );
}
