import { describe, expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { ERASE_SETTINGS, STAYS, userPoint } from "../../admin/erase/checks.js";
import { A, HOUR, update } from "../../support/messages.js";
import { ingest, objectNames, query } from "../../support/workspace.js";
import { CLOUD_DIALECTS, translatedRuntime } from "./runtime.js";

describe.each(CLOUD_DIALECTS)("%s", (dialect) => {
  test("the rows of a COPY that was in flight through an erasure go at the next merge", async () => {
    let now = Date.now();
    const runtime = { ...(await translatedRuntime(dialect, ERASE_SETTINGS)), wallClock: () => now };
    const { storage, layout } = runtime.lake;
    await ingest(runtime, [update("UserSegment", `${A}:1`), update("UserSegment", `${STAYS}:1`)]);
    const [name] = await objectNames(runtime, `${layout.root}type=`);
    const { bytes } = await storage.read(name);
    await merge(runtime);
    const copy = runtime.server.ran.find((sql) => sql.startsWith("COPY"));
    await erase(runtime, [userPoint(A)]);

    // The engine runs a statement in one go. So the file is there again, as the COPY had read it, while that commits.
    async function commitLate() {
      await storage.create(name, bytes);
      runtime.copyHistory.clear();
      await query(runtime, copy);
      await storage.delete(name);
    }
    const logged = async () =>
      (await query(runtime, "SELECT DISTINCT user_point_id FROM user_segment_log ORDER BY 1")).flatMap(
        Object.values,
      );

    // Once before any merge, and once after one, with the next a day later.
    for (const hours of [0, 24]) {
      await commitLate();
      expect(await logged()).toEqual([A, STAYS]);
      now += hours * HOUR;
      await merge(runtime);
      expect(await logged()).toEqual([STAYS]);
    }
    const before = runtime.server.ran.length;
    await merge(runtime);
    expect(runtime.server.ran.slice(before).filter((sql) => /erasure_list/i.test(sql))).toEqual([]);
  });
});
