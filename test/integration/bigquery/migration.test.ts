import { expect, test } from "vitest";
import { merge } from "../../../shared/tables/merge/merge.js";
import { type Answer, refusal } from "../../connectors/warehouse/bigquery/server.js";
import {
  checkDeferred,
  checkMigration,
  DEFERRED,
  inFormat1,
  inFormat2,
  MIGRATED,
} from "../../formats/migration.js";
import { query } from "../../support/workspace.js";
import { bigqueryRuntime } from "./runtime.js";

const bindings = [{ role: "roles/bigquery.dataViewer", members: ["group:analysts@example.com"] }];
const ok = (body: object): Answer => ({ status: 200, body });

/** Every table has a GiB and one grant. `answers` go by the end of the path. */
async function withTableAdmin(answers: Record<string, Answer> = {}) {
  const runtime = await bigqueryRuntime(MIGRATED);
  const all = { getIamPolicy: ok({ bindings }), setIamPolicy: ok({}), rowAccessPolicies: ok({}), ...answers };
  runtime.server.intercept = async ({ path }, serve) => {
    const answer = all[path.split(/[:/]/).at(-1)] ?? (await serve());
    return answer.body.schema && path.startsWith("datasets/")
      ? ok({ ...answer.body, numBytes: String(2 ** 30) })
      : answer;
  };
  return runtime;
}

test("a format 1 warehouse migrates with its grants, whichever statement it is killed after, and says its bill first", async () => {
  const runtime = await withTableAdmin();
  await checkMigration(runtime);
  expect(runtime.engine.tables("mart_internal").base_user_event.timePartitioning).toEqual({
    type: "DAY",
    field: "ts",
  });
  expect(runtime.server.requests.findLast(({ path }) => path.endsWith(":setIamPolicy"))).toMatchObject({
    path: "datasets/mart/tables/user_event:setIamPolicy",
    body: { policy: { bindings } },
  });
  expect(runtime.logs.find(({ event }) => event === "migration_started").message).toContain(
    "bills about 10.40 GiB",
  );
});

test("a format 2 warehouse migrates with its deferred rows", async () => {
  const runtime = await bigqueryRuntime(DEFERRED);
  await checkDeferred(runtime, await inFormat2(runtime), { killing: false });
});

test("grants that may not be set are named", async () => {
  const runtime = await withTableAdmin({ setIamPolicy: refusal(403, "accessDenied") });
  await inFormat1(runtime);
  expect(await merge(runtime)).toMatchObject({ complete: true });
  expect(runtime.logs.find(({ event }) => event === "grants_not_copied").message).toMatch(
    /user_activity .*dataViewer to group:/,
  );
});

test("a table that hides rows from its readers is not replaced", async () => {
  const runtime = await withTableAdmin({ rowAccessPolicies: ok({ rowAccessPolicies: [{}] }) });
  await inFormat1(runtime);
  await expect(merge(runtime)).rejects.toThrow("row access policies");
  expect(
    await query(runtime, "SELECT value FROM `test-project.mart_internal.meta` WHERE name = 'format_version'"),
  ).toEqual([{ value: "1" }]);
});
