import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { activate } from "../../../shared/admin/lifecycle/activate.js";
import { pause } from "../../../shared/admin/lifecycle/pause.js";
import { readStatus } from "../../../shared/admin/status/status.js";
import { startMergeJob } from "../../../shared/connectors/scheduler/scheduler.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { DRAIN_JOB, MERGE_JOB, NEXT_RUN, startScheduler } from "../../connectors/scheduler/server.js";
import { iso, NOW } from "../../support/messages.js";
import { objectNames, testRuntime } from "../../support/workspace.js";

async function deployment(settings = {}) {
  const scheduler = await startScheduler();
  // Looking for credentials would fail on this.
  vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", "no-such-file.json");
  onTestFinished(() => void vi.unstubAllEnvs());
  const runtime = await testRuntime({
    replication: { documents: [] },
    scheduler: scheduler.settings,
    ...settings,
  });
  return { scheduler, runtime };
}

test("a local replication is ACTIVE until it is paused", async () => {
  const runtime = await testRuntime();
  expect((await readStatus(runtime)).status).toBe("ACTIVE");
  for (const _ of [1, 2])
    expect(await pause(runtime)).toMatchObject({ status: "PAUSED", backlog_kept_until: null });
  expect((await readStatus(runtime)).status).toBe("PAUSED");
  expect(await activate(runtime)).toEqual({
    outcome: "done",
    status: "ACTIVE",
    checks_passed: true,
    problems: [],
    warnings: [],
  });
  expect(await objectNames(runtime)).toEqual([]);
});

test("a deployment's status is that of its jobs", async () => {
  const { scheduler, runtime } = await deployment();
  expect(await readStatus(runtime)).toMatchObject({ status: "PAUSED", next_merge: null });
  for (const _ of [1, 2]) expect((await activate(runtime)).status).toBe("ACTIVE");
  expect(await readStatus(runtime)).toMatchObject({ status: "ACTIVE", next_merge: iso(NEXT_RUN) });
  for (const _ of [1, 2]) expect((await pause(runtime)).status).toBe("PAUSED");
  expect(scheduler.changes).toHaveLength(4);
});

test.each([
  ["resume", activate, "PAUSED", "ACTIVE"],
  ["pause", pause, "ENABLED", "PAUSED"],
])("a %s that is half done shows, and running it again mends it", async (verb, command, from, wanted) => {
  const { scheduler, runtime } = await deployment();
  for (const job of Object.values(scheduler.jobs)) job.state = from;
  scheduler.refused.add(`${verb} ${MERGE_JOB}`);
  expect(await command(runtime)).toMatchObject({
    status: "ERROR",
    problems: [{ part: MERGE_JOB, fix: "get roles/cloudscheduler.admin on it" }],
  });
  expect(scheduler.changes).toEqual([`${verb} ${DRAIN_JOB}`]);
  expect(await readStatus(runtime)).toMatchObject({
    status: "ERROR",
    problems: [
      {
        cause: expect.stringContaining("half paused"),
        fix: 'run "martsync activate" or "martsync pause" again',
      },
    ],
  });
  scheduler.refused.clear();
  expect(await command(runtime)).toMatchObject({ status: wanted, problems: [] });
});

test("activate names every failure with its fix, and starts nothing", async () => {
  const { scheduler, runtime } = await deployment({
    replication: { schema_file: "broken" },
    storage: { type: "folder", path: "broken" },
    warehouse: { type: "duckdb", path: "broken/w.duckdb" },
  });
  writeFileSync(join(runtime.dir, "broken"), "{}");
  delete scheduler.jobs[DRAIN_JOB];
  const { checks_passed, problems } = await activate(runtime);
  expect(checks_passed).toBe(false);
  expect(problems.map(({ part, fix }) => [part, fix])).toEqual([
    ["bucket", expect.stringContaining("storage settings")],
    ["schema", expect.stringContaining("replication.schema_file")],
    ["warehouse", expect.stringContaining("warehouse settings")],
    [DRAIN_JOB, expect.stringContaining("terraform apply")],
  ]);
  expect(scheduler.changes).toEqual([]);
});

test("a merge job that failed is an ERROR until a merge finishes", async () => {
  const { scheduler, runtime } = await deployment();
  await activate(runtime);
  Object.assign(scheduler.jobs[MERGE_JOB], {
    status: { code: 13 },
    lastAttemptTime: { seconds: NOW / 1000 - 60 },
  });
  expect(await readStatus(runtime)).toMatchObject({
    status: "ERROR",
    problems: [{ part: MERGE_JOB, fix: expect.stringContaining('run "martsync merge"') }],
  });
  await merge(runtime);
  expect((await readStatus(runtime)).status).toBe("ACTIVE");
});

test("the merge job is started only while it is enabled", async () => {
  const { scheduler, runtime } = await deployment();
  await expect(startMergeJob(scheduler.settings)).rejects.toThrow(/it is PAUSED.*activate/);
  await activate(runtime);
  await startMergeJob(scheduler.settings);
  expect(scheduler.changes.at(-1)).toBe(`run ${MERGE_JOB}`);
});
