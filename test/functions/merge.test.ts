import type { Request, Response } from "@google-cloud/functions-framework";
import { expect, test, vi } from "vitest";
import { createMerge } from "../../functions/merge.js";
import { readStatus } from "../../shared/admin/status/status.js";
import { LastingError } from "../../shared/base/lasting.js";
import { LeaseHeld } from "../../shared/lake/lease.js";
import { changeStoredStreams, readStoredStreams } from "../../shared/lake/stored-streams.js";
import { mergeEverything } from "../../shared/tables/merge-everything.js";
import { onBigQuery } from "../connectors/warehouse/bigquery/loopback.js";
import { JobError, startServer } from "../connectors/warehouse/bigquery/server.js";
import { type TestRuntime, testRuntime } from "../support/workspace.js";

/** The status, and each outcome that was logged. */
async function call(runtime: TestRuntime, only: string | undefined) {
  let status = 0;
  const response = {
    status(code: number) {
      status = code;
      return { json() {} };
    },
  };
  const { handle } = await createMerge(runtime);
  await handle({ method: "POST", query: { only } } as unknown as Request, response as unknown as Response);
  const ends = runtime.logs.filter(({ outcome }) => outcome);
  return [status, ...ends.map(({ event, outcome }) => `${event} ${outcome}`)];
}

test("only=compact needs no warehouse", async () => {
  const runtime = { ...(await testRuntime()), openWarehouse: () => Promise.reject(new Error("down")) };
  expect(await call(runtime, "compact")).toEqual([200, "compacted complete"]);
});

test.each([
  [undefined, "merge_finished"],
  ["logs", "logs_loaded"],
])("with only=%s, every end is logged as %s", async (only, event) => {
  const settings = { replication: { documents: ["UserSegment"] } };
  const failing = async (error: Error) => ({
    ...(await testRuntime(settings)),
    openWarehouse: () => Promise.reject(error),
  });
  expect(await call(await testRuntime(settings), only)).toEqual([200, `${event} complete`]);
  expect(await call(await failing(new Error("down")), only)).toEqual([500, `${event} failed`]);
  expect(await call(await failing(new LeaseHeld("held")), only)).toEqual([409, `${event} busy`]);
});

const SEGMENTS = { replication: { documents: ["UserSegment"] } };
const stops = ({ logs }: TestRuntime) => logs.filter(({ event }) => event === "run_stopped");

test.each([
  ["accessDenied", 200],
  ["invalidQuery", 200],
  ["bytesBilledLimitExceeded", 200],
  ["resourcesExceeded", 200],
  ["backendError", 500],
  ["rateLimitExceeded", 500],
])("BigQuery's %s is answered with %i", async (reason, status) => {
  const server = await startServer({
    tables: () => ({}),
    run: () => Promise.reject(new JobError(reason, "no")),
  });
  const runtime = onBigQuery(await testRuntime(SEGMENTS), server.endpoint);
  expect(await call(runtime, undefined)).toEqual([status, "merge_finished failed"]);
  expect(stops(runtime)).toMatchObject(status === 200 ? [{ severity: "ERROR", job: "merge" }] : []);
});

test("a run that isn't retried is ERROR until that job, or a merge from anywhere, completes", async () => {
  let now = Date.now();
  const runtime = { ...(await testRuntime(SEGMENTS)), clock: () => now++ };
  const refusing = { ...runtime, openWarehouse: () => Promise.reject(new LastingError("upgrade martsync")) };
  const stopped = async () => (await readStatus(runtime)).problems.map(({ part }) => part);
  for (const only of [undefined, "logs"]) expect((await call(refusing, only))[0]).toBe(200);
  expect(await readStatus(runtime)).toMatchObject({
    status: "ERROR",
    problems: [
      {
        part: "merge",
        cause: expect.stringContaining("upgrade martsync"),
        fix: expect.stringContaining('run "martsync merge"'),
      },
      { part: "log load" },
    ],
  });
  await call(runtime, "logs");
  expect(await stopped()).toEqual(["merge"]);
  await mergeEverything(runtime);
  expect(await stopped()).toEqual([]);
});

test("a failure that status can't be told of is left for Scheduler to show", async () => {
  const runtime = await testRuntime(SEGMENTS);
  async function openWarehouse() {
    vi.spyOn(runtime.lake.storage, "create").mockRejectedValue(new Error("down"));
    throw new LastingError("no");
  }
  expect((await call({ ...runtime, openWarehouse }, undefined))[0]).toBe(500);
});

test("it makes the object that collect reads, and never undoes a revocation by that", async () => {
  const runtime = await testRuntime({ events: { live_changes: true } });
  const { storage } = runtime.lake;
  vi.spyOn(storage, "create").mockRejectedValueOnce(new Error("not yet allowed"));
  await call(runtime, "compact");
  expect(runtime.logs).toContainEqual(expect.objectContaining({ event: "streams_not_created" }));
  expect(await readStoredStreams(runtime.lake)).toMatchObject({ version: 0 });

  const revoked = { hash: "2026-07-01" };
  await changeStoredStreams(runtime.lake, 1, (draft) => void Object.assign(draft, { revoked }));
  await createMerge(runtime);
  expect(await readStoredStreams(runtime.lake)).toMatchObject({ revoked });
});
