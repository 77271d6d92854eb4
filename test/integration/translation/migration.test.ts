import { describe, expect, test } from "vitest";
import { merge } from "../../../shared/tables/merge/merge.js";
import {
  checkDeferred,
  checkMigration,
  DEFERRED,
  inFormat1,
  inFormat2,
  MIGRATED,
} from "../../formats/migration.js";
import { longHistory, playHistory } from "../../tables/state/histories.js";
import { translatedRuntime } from "./runtime.js";

describe.each(["snowflake", "databricks"] as const)("%s", (dialect) => {
  test("rows change days, and families form long lines", async () => {
    await playHistory(await translatedRuntime(dialect, MIGRATED), longHistory(1, { worlds: 3, steps: 3 }));
  });

  test("a format 1 warehouse migrates, whichever statement it is killed after", async () => {
    await checkMigration(await translatedRuntime(dialect, MIGRATED));
  });

  test("a format 2 warehouse migrates with its deferred rows and its grants", async () => {
    const runtime = await translatedRuntime(dialect, DEFERRED);
    const expected = await inFormat2(runtime);
    runtime.access.grants.set("user_event", ["analysts"]);
    await checkDeferred(runtime, expected, { killing: false });
    expect(runtime.access.grants.get("user_event")).toEqual(["analysts"]);
  });

  test("a view keeps its grants when it is defined again", async () => {
    const runtime = await translatedRuntime(dialect, { replication: { documents: ["UserSegment"] } });
    await merge(runtime);
    runtime.access.grants.set("user_segment_live", ["analysts"]);
    const before = runtime.server.ran.length;
    const config = { ...runtime.config, merge: { ...runtime.config.merge, keep_expired: true } };
    await merge({ ...runtime, config });
    expect(runtime.server.ran.slice(before).join()).toMatch(/VIEW \S+user_segment_live/i);
    expect(runtime.access.grants.get("user_segment_live")).toEqual(["analysts"]);
  });

  test("a table that hides rows from its readers is not replaced", async () => {
    const runtime = await translatedRuntime(dialect, MIGRATED);
    await inFormat1(runtime);
    runtime.access.filtered.add("user_event");
    await expect(merge(runtime)).rejects.toThrow(/user_event.* a row (access policy|filter)/);
    runtime.access.filtered.clear();
    expect(await merge(runtime)).toMatchObject({ complete: true });
  });
});
