import { expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, B, HOUR, id, link, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOverrides } from "../../support/workspace.js";

test("large tables are merged while the others are, and one's failure leaves the rest to finish", async () => {
  const runtime = await testRuntime({
    replication: { documents: ["UserSegment", "UserProfile", "UserActivity"] },
  });
  const messages = (person: string, ts: number) => [
    update("UserSegment", `${person}:1`, ts),
    update("UserProfile", `${person}:1:a`, ts, { ts }),
    update("UserActivity", `${person}:${id(9)}`, ts),
  ];
  await ingest(runtime, messages(A, T));
  await merge(runtime);
  await query(
    runtime,
    `UPDATE martsync_internal.meta SET value = json_merge_patch(value, '{"counted":50000}') WHERE name LIKE 'memory:%'`,
  );
  await ingest(runtime, [...messages(B, T + HOUR), link(A, B, T + HOUR)]);

  const running = new Set<string>();
  const together: string[] = [];
  const failing = withOverrides(runtime, (real) => ({
    async execute(statement) {
      if (statement.step === "merge_user_profile") throw new Error("refused");
      if (running.add(statement.step).size > 1) together.push(...running);
      return real.execute(statement).finally(() => running.delete(statement.step));
    },
  }));
  expect((await merge(failing)).failures).toEqual([
    { table: "user_profile", error: "refused", lasting: false },
  ]);
  expect(together).toContain("merge_user_segment");
  expect(await query(runtime, "SELECT user_point_id FROM user_segment")).toEqual([{ user_point_id: B }]);

  expect(await merge(runtime)).toMatchObject({ complete: true });
  expect(countDifferences(await verify(runtime))).toBe(0);
});
