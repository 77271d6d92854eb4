import { expect, test } from "vitest";
import { verify } from "../../../shared/admin/verify/verify.js";
import type { Statement } from "../../../shared/connectors/warehouse/sql.js";
import { OutOfMemory } from "../../../shared/connectors/warehouse/warehouse.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { SEGMENTS_ONLY } from "../../support/log-files.js";
import { id, update } from "../../support/messages.js";
import { ingest, query, type TestRuntime, testRuntime, withOverrides } from "../../support/workspace.js";
import { playHistory, randomHistory } from "../state/histories.js";

/** Statements of these steps run out of memory unless they are a part that `fits`. */
function cramped(runtime: TestRuntime, steps: RegExp, fits = /, 8\) = \d/) {
  const check = ({ step, sql }: Statement) => {
    if (steps.test(step) && !fits.test(sql)) throw new OutOfMemory("no room");
  };
  return withOverrides(runtime, (real) => ({
    async execute(statement) {
      check(statement);
      return real.execute(statement);
    },
    query(statement) {
      check(statement);
      return real.query(statement);
    },
  }));
}

test("state that is merged in parts equals the model", async () => {
  const steps = /^(?:merge|reduce)_user_(?:profile|event)$/;
  const seen = await playHistory(
    cramped(await testRuntime(), steps),
    randomHistory(2, { worlds: 10, steps: Number(process.env.MARTSYNC_STEPS ?? 2) }),
  );
  expect(seen[1].state.user_event.length).toBeGreaterThan(0);
});

test("verify counts each row once, in parts of any size, and a merge gives up past the smallest", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  await ingest(
    runtime,
    Array.from({ length: 100 }, (_, n) => update("UserSegment", `${id(n)}:${n}`)),
  );
  expect((await merge(cramped(runtime, /^merge_user_segment$/, /never/))).failures).toEqual([
    { table: "user_segment", error: "no room", lasting: true },
  ]);
  await merge(runtime);
  await query(runtime, "DELETE FROM user_segment WHERE segment_id < 30");
  const { tables } = await verify(cramped(runtime, /^verify_user_segment$/, /, 8\) = [1-7]|, 64\) = /));
  expect(tables).toMatchObject([{ same: 70, missing: 30, examples: { length: 5 } }]);
});
