import { expect, test } from "vitest";
import { Checklist } from "../../../shared/admin/doctor/checklist.js";
import { checkDryRuns } from "../../../shared/admin/doctor/dry-runs.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { refusal } from "../../connectors/warehouse/bigquery/server.js";
import { EVERY_HISTORY } from "../../tables/history/checks.js";
import { bigqueryRuntime } from "./runtime.js";

// The engine refuses a statement that scans over 30 tables, and a view that scans over 60.
test("doctor plans each view and the merge, with every history on, and changes nothing", async () => {
  const runtime = await bigqueryRuntime({
    merge: { history: EVERY_HISTORY, retention_days: { UserSegment: 9, UserActivity: 9 } },
  });
  const { server, engine } = runtime;
  async function examine() {
    const list = new Checklist(() => {});
    await checkDryRuns(list, runtime, runtime.config.warehouse, "doctor_1");
    return list.checks;
  }
  expect(await examine()).toMatchObject([{ status: "skipped" }, { status: "skipped" }]);
  expect(await merge(runtime)).toMatchObject({ complete: true });
  const [names, sent] = [[...engine.stored.keys()], server.statements.length];
  expect(await examine()).toMatchObject([{ status: "passed" }, { status: "passed" }]);
  expect([...engine.stored.keys()]).toEqual(names);
  expect(
    server.statements
      .slice(sent)
      .filter((sql) => !/^SELECT|^(CREATE OR REPLACE|DROP) TABLE [^\n]*doctor_1/.test(sql)),
  ).toEqual([]);

  server.intercept = ({ body }, serve) =>
    ["user_activity", "apply_links"].includes(body?.configuration.labels.step)
      ? refusal(400, "resourcesExceeded", "too many subqueries")
      : serve();
  expect(await examine()).toMatchObject([
    { status: "failed", cause: "user_activity: too many subqueries" },
    { status: "failed", cause: "apply_links: too many subqueries" },
  ]);
  expect([...engine.stored.keys()]).toEqual(names);
});
