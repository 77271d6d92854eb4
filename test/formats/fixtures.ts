import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect } from "vitest";
import { withWarehouse } from "../../shared/runtime/runtime.js";
import { rowsOf, tempDir, testRuntime } from "../support/workspace.js";

export const STORED_FORMATS = readdirSync("test/fixtures/formats").flatMap(
  (name) => Number(name.replace(".zip", "")) || [],
);

export async function openFixture(version: number | string, settings = {}) {
  const dir = tempDir();
  for (const [name, bytes] of Object.entries(
    unzipSync(readFileSync(`test/fixtures/formats/${version}.zip`)),
  )) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), bytes);
  }
  const expected = JSON.parse(readFileSync(join(dir, "expected.json"), "utf8"));
  const runtime = await testRuntime({ ...expected.settings, ...settings }, dir);
  runtime.time.now = Date.parse(expected.now);
  const expectTables = (only = /./) =>
    withWarehouse(runtime, async (warehouse) => {
      for (const name of Object.keys(expected.tables).filter((name) => only.test(name))) {
        expect(await rowsOf(warehouse, `FROM ${name} ORDER BY ALL`), name).toEqual(expected.tables[name]);
      }
    });
  return { runtime, expected, expectTables };
}
