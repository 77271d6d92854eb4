import { expect, test } from "vitest";
import { findSilentFeeds } from "../../../shared/tables/feeds/arrivals.js";
import { listFields } from "../../../shared/tables/feeds/field-list.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, DAY, MOBILE, WEB, write } from "../../support/calls.js";
import { A, B, C, micros, NOW, T, update } from "../../support/messages.js";
import { ingest } from "../../support/workspace.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";

const SETTINGS = { replication: { documents: ["UserProfile"] }, events: { sources: [WEB, MOBILE] } };

test.each([
  ["bigquery", () => bigqueryRuntime(SETTINGS)],
  ["snowflake", () => translatedRuntime("snowflake", SETTINGS)],
  ["databricks", () => translatedRuntime("databricks", SETTINGS)],
])("on %s, a merge finds the fields and the source that stopped", async (_, open) => {
  const runtime = await open();
  for (const day of [0, 1, 2, 3, 4]) {
    runtime.time.now = NOW + day * DAY;
    const receivedAt = micros(runtime.time.now);
    const sources = day < 3 ? [WEB, MOBILE] : [WEB];
    await write(
      runtime,
      sources.map((source) => collected(call(`${day}`), { receivedAt }, source)),
    );
  }
  await ingest(
    runtime,
    [A, B, C].map((id) => update("UserProfile", `${id}:1`, T, { tier: "gold" })),
  );
  expect(await mergeEverything(runtime)).toMatchObject({ complete: true });
  expect(await findSilentFeeds(runtime)).toMatchObject([{ name: "mobile", since: NOW + 2 * DAY }]);
  expect((await listFields(runtime, "user_profile")).fields).toMatchObject([{ path: "tier", share: 1 }]);
});
