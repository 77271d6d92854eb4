import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { countDifferences, verify } from "../../shared/admin/verify/verify.js";
import { listDeadLetters } from "../../shared/lake/dead-letters.js";
import { mergeEverything } from "../../shared/tables/merge-everything.js";
import { FORMAT_VERSION } from "../../shared/tables/run/checkpoints.js";
import { martsync } from "../support/command.js";
import { A } from "../support/messages.js";
import { collect, query, testRuntime } from "../support/workspace.js";
import { openFixture, STORED_FORMATS } from "./fixtures.js";

test("every format has its fixture", () => {
  expect(STORED_FORMATS).toEqual(Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1));
});

describe.each(STORED_FORMATS)("what format %i stored", (version) => {
  test("opens whole, with its progress, deletes and erasures", async () => {
    const { runtime, expected, expectTables } = await openFixture(version);
    const { complete, tables } = await mergeEverything(runtime);
    expect([complete, tables.filter((line) => line.files_read + line.rows_changed > 0)]).toEqual([true, []]);
    await expectTables();
    const report = await verify(runtime);
    expect(countDifferences(report)).toBe(0);
    expect(report.history[0].same).toBeGreaterThan(0);
    expect(await query(runtime, "FROM user_segment_live ORDER BY ALL")).toEqual(
      await query(runtime, "FROM user_segment ORDER BY ALL"),
    );
    expect(await collect(listDeadLetters(runtime.lake))).toEqual(expected.dead_letters);

    const updates = expected.input.split("\n").filter((line) => !line.includes('"DELETE"'));
    await martsync(["run", "-", "--dir", runtime.dir, "--now", expected.now], {
      input: updates.join("\n"),
    });
    await expectTables(/(?<!_log)$/);
  });

  test("gives the same tables from its bucket alone", async () => {
    const { runtime, expectTables } = await openFixture(version);
    const fresh = await testRuntime({ warehouse: { type: "duckdb", path: "fresh.duckdb" } }, runtime.dir);
    runtime.openWarehouse = fresh.openWarehouse;
    await mergeEverything(runtime);
    await expectTables();
  });
});

test("a newer format is refused, and not a byte is changed", async () => {
  const { runtime } = await openFixture(2);
  const { dir } = runtime;
  await query(
    runtime,
    `UPDATE martsync_internal.meta SET value = '${FORMAT_VERSION + 1}' WHERE name = 'format_version'`,
  );
  const contents = () =>
    readdirSync(dir, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(dir, name)).isFile())
      .map((name) => `${name} ${hash("md5", readFileSync(join(dir, name)))}`);
  const before = contents();
  for (const args of [
    ["run", "examples/sample.jsonl"],
    ["merge", "--from-scratch"],
    ["verify"],
    ["erase", "--user-point", A, "--yes"],
  ]) {
    expect(await martsync([...args, "--dir", dir])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("upgrade martsync"),
    });
  }
  expect(contents()).toEqual(before);
});
