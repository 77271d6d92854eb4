import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { UnsettledStatement } from "../../../shared/connectors/warehouse/warehouse.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { HOUR, NOW } from "../../support/messages.js";
import { query, tempDir, testRuntime, withOverrides } from "../../support/workspace.js";
import { expectModelState, playHistory, randomHistory, writeEntries } from "../../tables/state/histories.js";

const SETTINGS = { replication: { documents: ["UserProfile", "UserPointParent", "UserActivity"] } };

test.each([
  ["a merge", {}],
  ["a merge from scratch", { fromScratch: true }],
])("%s that dies after any statement is finished by the next, at another clock", async (_, options) => {
  const [first, second] = randomHistory(7, { worlds: 8, steps: 2 });
  const base = await testRuntime(SETTINGS);
  await playHistory(base, [{ ...first, now: NOW }]);
  await writeEntries(base, second.entries);

  let crashes = 0;
  for (let died = true; died; crashes++) {
    const dir = tempDir();
    cpSync(base.dir, dir, { recursive: true, preserveTimestamps: true });
    const opened = await testRuntime(SETTINGS, dir);
    const warehouse = await opened.openWarehouse();
    const runtime = { ...opened, openWarehouse: async () => ({ ...warehouse, close: async () => {} }) };
    let left = crashes;
    const dying = withOverrides(runtime, (real) => ({
      async execute(statement) {
        const result = await real.execute(statement);
        if (left-- === 0) throw new UnsettledStatement("killed");
        return result;
      },
    }));
    runtime.time.now = NOW + 3 * HOUR;
    died = await merge(dying, options).then(
      () => false,
      (error) => error instanceof UnsettledStatement || Promise.reject(error),
    );
    runtime.time.now = NOW + HOUR;
    await merge(runtime);
    await expectModelState(runtime, [...first.entries, ...second.entries]);
    // Temporary ones would have gone with the dead process's connection.
    const stored = "FROM duckdb_tables() WHERE NOT temporary AND table_name LIKE 'work%'";
    expect(await query(runtime, stored)).toEqual([]);
    await warehouse.close();
  }
  expect(crashes).toBeGreaterThan(25);
});
