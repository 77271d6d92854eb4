import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { martsync } from "../support/command.js";
import { A, HOUR, iso, NOW, update } from "../support/messages.js";
import { ingest, tempDir, testRuntime } from "../support/workspace.js";

test("status charts the last 24 hours, and exits with 3 on an ERROR", async () => {
  const runtime = await testRuntime();
  for (const hoursAgo of [2, 0, 0]) {
    runtime.time.now = NOW - hoursAgo * HOUR;
    await ingest(runtime, [update("UserSegment", `${A}:1`), "{broken"]);
  }
  const args = ["status", "--dir", runtime.dir, "--now", iso(NOW)];
  const { status, stdout } = await martsync(args);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Replication local is ACTIVE/);
  expect(stdout).toMatch(/^user_segment +3 {2}2026-07-01 12:00 UTC {2}·{21}▄·█$/m);
  expect(stdout).toContain("Waiting:       3 files, the oldest for 2 hours");
  expect(stdout).toContain("Dead letters:  3 (bad_json 3)");

  writeFileSync(join(runtime.dir, "warehouse.duckdb"), "not a database");
  const broken = await martsync([...args, "--json"]);
  expect([broken.status, JSON.parse(broken.stdout)]).toMatchObject([
    3,
    {
      status: "ERROR",
      problems: [{ part: "warehouse", fix: expect.stringContaining("from a backup, or move it away") }],
    },
  ]);
});

test("a mistyped --dir and a query's --now are each named on stderr", async () => {
  const dir = join(tempDir(), "typo");
  const { status, stderr } = await martsync(["status", "--dir", dir]);
  expect(status).toBe(0);
  expect(stderr).toContain(`no bucket at ${dir}`);
  expect((await martsync(["merge", "--only", "events", "--dir", dir])).stderr).toContain("no bucket at");
  const queried = await martsync(["query", "SELECT 1", "--dir", dir, "--now", "2026-01-01"]);
  expect(queried.stderr).toContain("--now has no effect");
});
