import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { feed, LOCAL, localConsole, SEGMENTS_ONLY } from "../../console/client.js";
import { A, B, iso, NOW, update } from "../../support/messages.js";
import { eventually } from "../../support/processes.js";
import { tempDir, testRuntime } from "../../support/workspace.js";
import { MEMBERSHIPS, SIZES } from "./segment-days.js";

const SEGMENTS = [update("UserSegment", `${A}:1`), update("UserSegment", `${B}:1`)];

test("merge, verify and doctor are jobs, whose outcomes and figures another console finds", async () => {
  const first = await localConsole(SEGMENTS_ONLY, tempDir(), NOW);
  await feed(first.mart, SEGMENTS);
  expect((await first.get(LOCAL)).waiting).toMatchObject({ files: 1 });
  const merge = await first.run(`${LOCAL}/merge`);
  const verify = await first.run(`${LOCAL}/verify`);
  const doctor = await first.run(`${LOCAL}/doctor`);
  expect(merge).toMatchObject({ state: "succeeded", summary: expect.stringContaining("from 1 file.") });
  expect(verify.result.tables).toContainEqual(expect.objectContaining({ table: "user_segment", same: 2 }));
  expect(doctor.result.checks).toContainEqual(expect.objectContaining({ status: "passed" }));
  await first.stop();

  const { get } = await localConsole(SEGMENTS_ONLY, first.dir, NOW);
  expect(await get(`${LOCAL}/jobs?limit=2`)).toEqual({ items: [doctor, verify], more: true });
  expect(await get(`${LOCAL}/jobs?offset=2`)).toEqual({ items: [merge], more: false });
  expect((await get(`${LOCAL}/changes`)).items.map(({ job }) => job)).toEqual([
    doctor.id,
    verify.id,
    merge.id,
  ]);
  expect(await get(`${LOCAL}/merges`)).toMatchObject([
    { started_at: iso(NOW), files_read: 1, bytes_billed: 0 },
  ]);
  const { tables, last_merge, waiting } = await get(LOCAL);
  expect([last_merge, waiting.files]).toEqual([iso(NOW), 0]);
  expect(tables.find(({ table }) => table === "user_segment")).toMatchObject({
    state_rows: 2,
    merged_at: iso(NOW),
    files_by_hour: [...Array(23).fill(0), 1],
  });
});

test("segment sizes follow each merge on DuckDB, and keep to the 100 largest", async () => {
  const { get, run, mart } = await localConsole(SEGMENTS_ONLY, tempDir(), NOW);
  await feed(mart, MEMBERSHIPS);
  await mart.merge();
  await eventually(async () => expect(await get(`${LOCAL}/segments`)).toMatchObject(SIZES));

  await feed(
    mart,
    Array.from({ length: 150 }, (_, n) => update("UserSegment", `${A}:${n + 3}`)),
  );
  await mart.merge();
  await eventually(async () => expect((await get(`${LOCAL}/segments`)).segments).toHaveLength(100));
  expect((await run(`${LOCAL}/segments/count`)).summary).toBe("100 segments over 90 days.");
  expect((await get(`${LOCAL}/segments`)).segments[0]).toEqual({ ...SIZES.segments[0], name: null });
});

test("pages answer while the warehouse is held, with the figures from before", async () => {
  const { get, post, ask, run, ended, mart, dir } = await localConsole();
  await feed(mart, SEGMENTS);
  await run(`${LOCAL}/merge`);
  const before = await get(LOCAL);

  const held = await (await testRuntime({}, dir)).openWarehouse();
  const job = await post(`${LOCAL}/merge`);
  try {
    expect((await ask("POST", `${LOCAL}/merge`)).status).toBe(409);
    const lists = ["jobs", "changes", "merges", "segments", "dead-letters", "sources", "rules", "calls"];
    const [during, jobs] = await Promise.all([get(LOCAL), ...lists.map((list) => get(`${LOCAL}/${list}`))]);
    expect(during).toMatchObject({ status: "ACTIVE", last_merge: before.last_merge, tables: before.tables });
    expect(jobs.items[0]).toMatchObject({ id: job.id, state: "running" });
  } finally {
    await held.close();
  }
  expect((await ended(job)).state).toBe("succeeded");
});

test("a job that its console didn't finish reads as interrupted", async () => {
  const first = await localConsole();
  await feed(first.mart, SEGMENTS);
  const held = await (await testRuntime({}, first.dir)).openWarehouse();
  const job = await first.post(`${LOCAL}/merge`);
  await Promise.all([first.stop(), held.close()]);

  const { get, run } = await localConsole(SEGMENTS_ONLY, first.dir);
  const stateNow = async () => (await get(`${LOCAL}/jobs/${job.id}`)).state;
  expect(await stateNow()).toBe("interrupted");

  // What a console leaves that is alive, and one that was killed.
  const file = join(first.dir, `bucket/replication=local/control/console/jobs/${job.id}.json`);
  writeFileSync(file, JSON.stringify({ ...job, updated_at: iso(Date.now()) }));
  expect(await stateNow()).toBe("running");
  writeFileSync(file, JSON.stringify({ ...job, updated_at: iso(Date.now() - 60_000) }));
  expect(await stateNow()).toBe("interrupted");
  expect((await run(`${LOCAL}/merge`)).state).toBe("succeeded");
});

test("a failed job says why, before and after a restart", async () => {
  const first = await localConsole();
  const job = await first.run(`${LOCAL}/verify`);
  expect(job).toMatchObject({ state: "failed", error: expect.stringContaining('"martsync merge" makes it') });
  expect(first.logs.join()).toContain("console_job_failed");
  const { get } = await localConsole(SEGMENTS_ONLY, first.dir);
  expect((await get(`${LOCAL}/jobs/${job.id}`)).error).toContain("there is no warehouse");
});

test("a stray or damaged file in the journal leaves the other entries listed", async () => {
  const { post, get, dir, logs } = await localConsole();
  for (const action of ["pause", "activate"]) await post(`${LOCAL}/${action}`);
  const folder = join(dir, "bucket/replication=local/control/console/changes");
  const newest = join(folder, readdirSync(folder).sort()[0]);
  writeFileSync(newest, readFileSync(newest).subarray(0, 20));
  writeFileSync(join(folder, "0 notes.txt"), "");
  expect(await get(`${LOCAL}/changes?limit=2`)).toMatchObject({
    items: [{ action: "Paused the replication" }],
    more: false,
  });
  expect(logs.join()).toContain("console_record_damaged");
});
