import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { erase } from "../../shared/admin/erase/erase.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { martsync } from "../support/command.js";
import { link, remove, update } from "../support/messages.js";
import { ingest, query, tempDir, testRuntime, withOneConnection } from "../support/workspace.js";

const PAGE = readFileSync("docs/guides/recipes.md", "utf8");
const RECIPES = [...PAGE.matchAll(/```sql\n(.*?)```\n\n```text\n(.*?)```/gs)];
const cellsOf = (table: string) =>
  table
    .trim()
    .split("\n")
    .filter((line) => !line.startsWith("--"))
    .map((line) => line.trim().split(/ {2,}/));

test("each recipe gives on the sample what the page shows, and the incremental model follows state", async () => {
  const dir = tempDir();
  for (const [, load] of PAGE.matchAll(/^npx martsync (.*)/gm))
    expect(await martsync([...load.split(" "), "--dir", dir])).toMatchObject({ status: 0 });
  const runtime = await withOneConnection(await testRuntime({}, dir));
  expect(RECIPES).toHaveLength(PAGE.match(/^## /gm).length);
  for (const [, sql, shown] of RECIPES) {
    const rows = await query(runtime, sql);
    expect([Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(String))]).toEqual(
      cellsOf(shown),
    );
  }

  const counts = (sql: string) => query(runtime, `${sql} ORDER BY user_point_id`);
  const before = await counts("SELECT user_point_id, segments FROM segment_counts");
  const [a, b, c, d, e] = before.map((row) => row.user_point_id);
  const { now } = runtime.time;
  await ingest(runtime, [update("UserSegment", `${a}:1`, now), link(b, c, now), remove("UserPoint", d, now)]);
  await merge(runtime);
  await erase(runtime, [{ kind: "user_point", id: e }]);
  await query(runtime, RECIPES.at(-1)[1]);
  const after = await counts("SELECT user_point_id, segments FROM segment_counts");
  expect(after).toEqual(
    await counts("SELECT user_point_id, count(*) AS segments FROM user_segment GROUP BY 1"),
  );
  expect(after.length).toBeLessThanOrEqual(before.length - 3);
});
