import { expect, test } from "vitest";
import { verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { testRuntime, withOneConnection } from "../../support/workspace.js";
import { longHistory, randomHistory, writeEntries } from "../state/histories.js";
import { EVERY_HISTORY, expectModelHistory, readHistory } from "./checks.js";

const SEEDS = Array.from({ length: Number(process.env.MARTSYNC_SEEDS ?? 1) }, (_, index) => index + 1);

async function play(settings, steps) {
  const runtime = await withOneConnection(await testRuntime({ merge: settings }));
  const log = [];
  const rows = [];
  for (const { entries, now } of steps) {
    runtime.time.now = now;
    await writeEntries(runtime, entries);
    log.push(...entries);
    expect(await merge(runtime)).toMatchObject({ complete: true, failures: [] });
    rows.push(...Object.values(await expectModelHistory(runtime, log)).flat());
  }
  const { history: tables } = await verify(runtime);
  const history = await readHistory(runtime);
  for (const [table, { length }] of Object.entries(history))
    expect(tables).toContainEqual(expect.objectContaining({ table, same: length, examples: [] }));
  return new Set(rows.map((row) => row.end_reason));
}

test.each(SEEDS)("every type's history equals the model after each merge of history %i", async (seed) => {
  const settings = { history: EVERY_HISTORY, keep_expired: seed % 4 === 0 };
  const reasons = await play(settings, randomHistory(seed, { worlds: 12, steps: 3, messages: 120 }));
  expect(reasons.size).toBe(settings.keep_expired ? 4 : 5);
});

test.each(SEEDS)("segments' history follows long lines of merges in history %i", async (seed) => {
  expect(await play({}, longHistory(seed, { worlds: 6, steps: 4 }))).toContain("deleted");
});
