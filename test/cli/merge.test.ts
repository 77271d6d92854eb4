import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../shared/api.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { MERGE_JOB, startScheduler } from "../connectors/scheduler/server.js";
import { asVersion2, V2_SCHEMA } from "../support/avsc.js";
import { martsync } from "../support/command.js";
import { A, HOUR, NOW, remove, T, update } from "../support/messages.js";
import { ingest, query, tempDir, testRuntime, withOverrides } from "../support/workspace.js";

function schemaWithOps(...symbols: string[]) {
  const op = { name: "op", type: { type: "enum", name: "Op", symbols } };
  return { ...V2_SCHEMA, fields: V2_SCHEMA.fields.map((field) => (field.name === "op" ? op : field)) };
}

test("a wrong Version 2 schema, found late, is mended by the runbook's steps", async () => {
  // The vendor's usual order is trusted, and messages without values can't contradict it.
  const [wrong, right] = [schemaWithOps("UPDATE", "DELETE"), schemaWithOps("DELETE", "UPDATE")];
  const replication = { documents: ["UserSegment"] };
  const before = await testRuntime({ replication: { ...replication, schema: wrong } });
  const { dir } = before;
  const rows = (table: string) => query(before, `SELECT segment_id AS id FROM ${table} ORDER BY 1`);
  await ingest(
    before,
    [1, 2].map((n) => update("UserSegment", `${A}:${n}`)),
  );
  const traffic = [remove("UserSegment", `${A}:2`, T + 1), update("UserSegment", `${A}:3`, T + 1)].map(
    (message) => asVersion2(message, right),
  );
  before.time.now = NOW + HOUR;
  await ingest(before, traffic);
  await merge(before);
  expect(await rows("user_segment")).toEqual([{ id: "1" }, { id: "2" }]);

  const day = join(dir, "bucket/replication=local/type=UserSegmentOperationRecord/year=2026/month=07/day=01");
  expect(readdirSync(day)).toEqual(["hour=12", "hour=13"]);
  renameSync(join(day, "hour=13"), join(dir, "misread"));
  const after = await testRuntime({ replication: { ...replication, schema: right } }, dir);
  const proof = asVersion2(update("UserSegment", `${A}:1`, T + 1, { $last_modified_ts: T }), right);
  await ingest(after, [...traffic, proof]);

  const config = join(dir, "config.json");
  writeFileSync(config, JSON.stringify(after.config));
  const args = ["merge", "--config", config, "--from-scratch", "--accept-missing-files"];
  expect(await martsync(args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("lacks 1 log file."),
  });
  expect((await martsync([...args, "--yes"])).status).toBe(0);
  expect(await rows("user_segment")).toEqual([{ id: "1" }, { id: "3" }]);
  expect(await rows("user_segment_log")).toHaveLength(5);
});

test("a rebuild that dies while it empties the log tables is finished by a plain merge", async () => {
  const runtime = await testRuntime({ replication: { documents: ["UserSegment"] } });
  await ingest(runtime, [update("UserSegment", `${A}:1`)]);
  await merge(runtime);
  const dying = withOverrides(runtime, (real) => ({
    execute: (statement) =>
      statement.step === "forget_progress" ? Promise.reject(new Error("down")) : real.execute(statement),
  }));
  await expect(merge(dying, { fromScratch: true, acceptMissingFiles: true })).rejects.toThrow("down");
  await merge(runtime);
  for (const table of ["user_segment", "user_segment_log"])
    expect(await query(runtime, `FROM ${table}`)).toHaveLength(1);
});

test("--remote starts the Scheduler job, and needs one", async () => {
  const [scheduler, dir] = [await startScheduler(), tempDir()];
  scheduler.jobs[MERGE_JOB].state = "ENABLED";
  const env = { MARTSYNC_CONFIG: JSON.stringify({ scheduler: scheduler.settings }) };
  const started = await martsync(["merge", "--remote", "--json", "--dir", dir], { env });
  expect([started.status, JSON.parse(started.stdout), scheduler.changes]).toEqual([
    0,
    { started: MERGE_JOB },
    [`run ${MERGE_JOB}`],
  ]);
  expect(readdirSync(dir)).toEqual([]);
  expect(await martsync(["merge", "--remote", "--dir", dir])).toMatchObject({ status: 2 });
});

test("--only loads the log tables or the event tables, and leaves the rest for later", async () => {
  const dir = tempDir();
  const mart = await open({ dir });
  await mart.ingest(["examples/sample.jsonl", "examples/events.jsonl"]);
  const merged = async (...args: string[]) => {
    const { status, stdout } = await martsync(["merge", ...args, "--json", "--dir", dir]);
    expect(status).toBe(0);
    return JSON.parse(stdout)
      .tables.filter((line) => line.files_read + line.rows_changed > 0)
      .map((line) => line.table);
  };
  const logs = await merged("--only", "logs");
  expect(logs).toContainEqual(expect.stringMatching(/^user_segment/));
  expect(logs.filter((table) => !table.startsWith("user_"))).toEqual([]);
  const events = await merged("--only", "events");
  expect(events).toContainEqual(expect.stringContaining("."));
  expect(events.filter((table) => table.startsWith("user_"))).toEqual([]);
  expect((await mart.status()).last_merge).toBeNull();
  expect(await merged()).toContain("user_segment");

  for (const wrong of [["state"], ["logs", "--full"]])
    expect((await martsync(["merge", "--dir", dir, "--only", ...wrong])).status).toBe(2);
});
