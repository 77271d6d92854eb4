import { expect, test } from "vitest";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { MERGE } from "../../../shared/tables/memory/checkpoints.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { readCheckpoints } from "../../../shared/tables/run/checkpoints.js";
import { openTables } from "../../../shared/tables/run/job.js";
import { Run } from "../../../shared/tables/run/run.js";
import { A, B, C, HOUR, link, NOW, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOverrides } from "../../support/workspace.js";

const SETTINGS = { replication: { documents: ["UserProfile", "UserAccount", "UserActivity"] } };

/** Merges, and returns the steps that it sent and the most of those named `merge_…` that ran at once. */
async function watchMerge(runtime, options = {}) {
  const steps: string[] = [];
  let [running, most] = [0, 0];
  const watched = withOverrides(runtime, (real) => ({
    async execute(statement) {
      steps.push(statement.step);
      const counts = Number(statement.step.startsWith("merge_"));
      running += counts;
      most = Math.max(most, running);
      return real.execute(statement).finally(() => {
        running -= counts;
      });
    },
  }));
  expect(await merge(watched, options)).toMatchObject({ complete: true });
  return { steps, most };
}

test("changed tables are merged at once, but whole ones in turn, as are all under a deadline", async () => {
  const runtime = await testRuntime(SETTINGS);
  async function mostAtOnce(ts: number, options = {}) {
    await ingest(runtime, [update("UserProfile", `${A}:1`, ts), update("UserAccount", `${A}:1:ann`, ts)]);
    return (await watchMerge(runtime, options)).most;
  }
  expect([
    await mostAtOnce(T),
    await mostAtOnce(T + 1),
    await mostAtOnce(T + 2, { deadline: Math.max(NOW, Date.now()) + HOUR }),
  ]).toEqual([1, 2, 1]);
});

test("checkpoints that are saved at once keep each other's fields", async () => {
  const runtime = await testRuntime();
  await withWarehouse(runtime, async (warehouse) => {
    const run = new Run(runtime, warehouse, {});
    await openTables(run);
    await Promise.all([run.save(MERGE.update({ batch: 3 })), run.save(MERGE.update({ finished_at: "now" }))]);
    expect((await readCheckpoints(warehouse)).get(MERGE)).toMatchObject({ batch: 3, finished_at: "now" });
  });
});

test("the first merge skips the types without records, whose later rows still follow its links", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(runtime, [update("UserAccount", `${A}:1:ann`), link(A, B)]);
  const { steps } = await watchMerge(runtime);
  expect(steps.filter((step) => step.startsWith("merge_"))).toEqual(["merge_user_account"]);

  await ingest(runtime, [update("UserProfile", `${A}:1`), update("UserActivity", `${A}:${C}`)]);
  await merge(runtime);
  for (const table of ["user_account", "user_profile", "user_activity"])
    expect(await query(runtime, `SELECT user_point_id FROM ${table}`)).toEqual([{ user_point_id: B }]);
});

test("failures are reported in one order, whichever table fails first", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(runtime, [update("UserProfile", `${A}:1`), update("UserAccount", `${A}:1:ann`)]);
  async function failingFirst(first: string, second: string) {
    let letSecondFail = () => {};
    const firstHasFailed = new Promise<void>((resolve) => {
      letSecondFail = resolve;
    });
    const failing = withOverrides(runtime, ({ logs }) => ({
      logs: {
        ...logs,
        async load(type, ...rest) {
          if (type.table === first) setImmediate(letSecondFail);
          else if (type.table === second) await firstHasFailed;
          else return logs.load(type, ...rest);
          throw new Error("refused");
        },
      },
    }));
    return (await merge(failing)).failures.map(({ table }) => table);
  }
  expect(await failingFirst("user_account", "user_profile")).toEqual(["user_account", "user_profile"]);
  expect(await failingFirst("user_profile", "user_account")).toEqual(["user_account", "user_profile"]);
});
