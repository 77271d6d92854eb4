import { expect, test } from "vitest";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { call, collected, readIds, WEB, write } from "../../support/calls.js";
import { collect, query } from "../../support/workspace.js";
import { CONSENT_SETTINGS, checkConsentQuery } from "../../tables/events/consent-query.js";
import { EVENT_SCENARIOS, playEventScenario } from "../../tables/events/scenarios.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";

test.each(EVENT_SCENARIOS)("$name", async (scenario) => {
  await playEventScenario(await bigqueryRuntime({ events: scenario.events }), scenario);
});

test("the documented consent query runs, and the vendor's form doesn't", async () => {
  const runtime = await bigqueryRuntime(CONSENT_SETTINGS);
  await checkConsentQuery(runtime);
  const vendors =
    "SELECT 1 FROM `signalsmith_events.web_app_tracks` WHERE JSON_EXTRACT(consent_categories, '$.marketing') = false";
  await expect(query(runtime, vendors)).rejects.toThrow(/No matching signature|not defined/);
});

test("tables are partitioned by day, and another column means starting the table again", async () => {
  const runtime = await bigqueryRuntime({ events: { sources: [WEB] } });
  const partitioning = () => runtime.engine.tables("signalsmith_events").tracks.timePartitioning;
  await write(runtime, [collected(call("1"))]);
  await loadEvents(runtime);
  expect(partitioning()).toEqual({ type: "DAY", field: "timestamp" });

  runtime.config.events = eventsSettings.parse({
    sources: [WEB],
    rules: [{ partition_column: "received_at" }],
  });
  await write(runtime, [collected(call("2")), collected(call("3", { type: "page" }))]);
  expect((await loadEvents(runtime)).failures).toMatchObject([
    {
      table: "signalsmith_events.tracks",
      error: expect.stringMatching(/on timestamp.*received_at.*merge --full/),
    },
  ]);
  expect(await readIds(runtime)).toEqual({ tracks: ["1"], pages: ["3"] });

  await runtime.engine.run("DROP TABLE signalsmith_events.tracks");
  expect(await loadEvents(runtime, { full: true })).toMatchObject({ complete: true });
  expect(partitioning()).toEqual({ type: "DAY", field: "received_at" });
  expect(await readIds(runtime)).toEqual({ tracks: ["1", "2"], pages: ["3"] });
});

test("an hour's folder is read again with each new file, and turns no event away twice", async () => {
  const runtime = await bigqueryRuntime({ events: { sources: [WEB], rules: [{ max_tables: 1 }] } });
  for (const batch of [[call("1"), call("2", { type: "extra" })], [call("3")]]) {
    await write(
      runtime,
      batch.map((content) => collected(content)),
    );
    await loadEvents(runtime);
  }
  expect(await readIds(runtime)).toEqual({ tracks: ["1", "3"] });
  expect(await collect(listDeadLetters(runtime.lake))).toHaveLength(1);
});
