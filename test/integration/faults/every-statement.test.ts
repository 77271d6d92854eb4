import { expect, test } from "vitest";
import { StillRunning } from "../../../shared/connectors/warehouse/warehouse.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { shared } from "../../simulation/shared-database.js";
import { foldersLeftByKills } from "../../support/kills.js";
import { HOUR, NOW } from "../../support/messages.js";
import { query, testRuntime, withOverrides } from "../../support/workspace.js";
import { expectModelHistory } from "../../tables/history/checks.js";
import {
  expectModelState,
  longHistory,
  playHistory,
  randomHistory,
  writeEntries,
} from "../../tables/state/histories.js";

const SETTINGS = { replication: { documents: ["UserProfile", "UserPointParent", "UserActivity"] } };

test.each([
  ["a merge", {}],
  ["a merge from scratch", { fromScratch: true }],
])("%s that dies after any statement is finished by the next, at another clock", async (_, options) => {
  const [first, second] = randomHistory(7, { worlds: 8, steps: 2 });
  const base = await testRuntime(SETTINGS);
  await playHistory(base, [{ ...first, now: NOW }]);
  await writeEntries(base, second.entries);

  base.time.now = NOW + 3 * HOUR;
  const folders = await foldersLeftByKills(base, (runtime) => merge(runtime, options));
  expect(folders.length).toBeGreaterThan(20);
  for (const dir of folders) {
    const opened = await testRuntime(SETTINGS, dir);
    const warehouse = await opened.openWarehouse();
    const runtime = { ...opened, openWarehouse: async () => ({ ...warehouse, close: async () => {} }) };
    runtime.time.now = NOW + HOUR;
    await merge(runtime);
    await expectModelState(runtime, [...first.entries, ...second.entries]);
    expect(await query(runtime, "FROM duckdb_tables() WHERE table_name LIKE 'work%'")).toEqual([]);
    await warehouse.close();
  }
});

test("a merge that leaves every statement running sends each once, and gets there", async () => {
  const [first, second] = longHistory(2, { worlds: 4, steps: 2 });
  const opened = await testRuntime({
    replication: { documents: ["UserSegment", "UserActivity", "UserEvent"] },
  });
  const warehouse = shared(await opened.openWarehouse());
  const results = new Map();
  const sent: string[] = [];
  const runtime = withOverrides({ ...opened, openWarehouse: async () => warehouse }, () => ({
    async execute({ step, sql, tracking }) {
      if (step === "write_meta") return warehouse.execute({ step, sql });
      results.set(tracking.tag, await warehouse.execute({ step, sql }));
      if (!/^(climb_tree|join_chains|drop_work_table|create_)/.test(step)) sent.push(sql);
      throw new StillRunning(step);
    },
    finder: { rejoin: async ({ tag }) => results.get(tag) },
  }));
  const log = [];
  for (const { entries, now } of [first, second]) {
    opened.time.now = now;
    await writeEntries(runtime, entries);
    log.push(...entries);
    let calls = 0;
    while (!(await merge(runtime, { deadline: Date.now() + HOUR })).complete) {
      expect(++calls).toBeLessThan(100);
      opened.time.now += 1000;
    }
    expect(calls).toBeGreaterThan(20);
    expect(sent.filter((sql, index) => sent.indexOf(sql) < index)).toEqual([]);
    opened.time.now = now;
    await expectModelState(runtime, log);
    await expectModelHistory(runtime, log);
    sent.length = 0;
  }
});
