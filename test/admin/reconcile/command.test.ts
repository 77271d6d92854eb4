import { expect, onTestFinished, test } from "vitest";
import { open, UsageError } from "../../../shared/api.js";
import { martsync } from "../../support/command.js";
import { SEGMENTS_ONLY, segmentIds } from "../../support/log-files.js";
import { A, B, iso, link, T } from "../../support/messages.js";
import { ingest, testRuntime } from "../../support/workspace.js";
import { segment, synchronise } from "./checks.js";

test("the command shows what is stale and asks, and the library undoes its run", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  const since = await synchronise(runtime, [link(B, A, T), segment(B, 1), segment(B, 2)], [segment(A, 1)]);
  const env = { MARTSYNC_CONFIG: JSON.stringify(SEGMENTS_ONLY) };
  const run = (...args: string[]) =>
    martsync(["reconcile", "--since", iso(since), "--dir", runtime.dir, ...args], { env });
  expect(await run("--force")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining(`stale in user_segment: user_point_id=${A} segment_id=2`),
    stderr: expect.stringContaining("Delete 1 stale row"),
  });
  const done = await run("--force", "--yes", "--json");
  expect([done.status, JSON.parse(done.stdout).run, await segmentIds(runtime)]).toEqual([0, 1, [1]]);

  const mart = await open({ dir: runtime.dir, config: SEGMENTS_ONLY, now: since });
  onTestFinished(() => mart.close());
  expect(await mart.status()).toMatchObject({ status: "ACTIVE", warnings: [] });
  await mart.undoReconcile(1);
  expect(await mart.reconcileRuns()).toMatchObject([{ run: 1, undone: true, deletes: { user_segment: 1 } }]);
  expect(await mart.reconcile({ since: new Date(since), dryRun: true })).toMatchObject({
    tables: [{ rows: 2, stale: 1 }],
    objections: [expect.stringContaining("more than a tenth")],
  });
  for (const options of [
    { since: new Date("never") },
    { since: since + 1 },
    { since, documents: ["UserProfile"] },
  ])
    await expect(mart.reconcile(options)).rejects.toThrow(UsageError);

  await ingest(runtime, ["broken"]);
  expect(await run()).toMatchObject({ status: 3, stdout: expect.stringContaining("dead letters may hold") });
});
