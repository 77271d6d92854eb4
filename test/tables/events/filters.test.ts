import { expect, test } from "vitest";
import { checkStreams } from "../../../shared/admin/status/streams-check.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { call, collected, MOBILE, readIds, WEB, write } from "../../support/calls.js";
import { collect, query, testRuntime, withOneConnection } from "../../support/workspace.js";
import {
  checkFilters,
  checkGrace,
  checkNarrowing,
  checkRetention,
  FILTER_SETTINGS,
  GRACE_SETTINGS,
  NARROWING_SETTINGS,
  RETENTION_SETTINGS,
} from "./filter-scenarios.js";

const keptOpen = async (settings: object) => withOneConnection(await testRuntime(settings));

test("filters", async () => checkFilters(await keptOpen(FILTER_SETTINGS)));

test("retention", async () => checkRetention(await keptOpen(RETENTION_SETTINGS)));

test("a mistyped retention", async () => checkGrace(await keptOpen(GRACE_SETTINGS)));

test("what a rule leaves out is no dead letter when its table is refused", async () => {
  const runtime = await testRuntime({
    events: { sources: [WEB], rules: [{ max_tables: 1, except: { events: ["Noise"] } }] },
  });
  const calls = [call("1"), call("2", { type: "extra" }), call("3", { type: "extra", event: "Noise" })];
  await write(
    runtime,
    calls.map((content) => collected(content)),
  );
  await loadEvents(runtime);
  expect(
    (await collect(listDeadLetters(runtime.lake))).map(({ data }) => JSON.parse(atob(data)).messageId),
  ).toEqual(["2"]);
});

test.each([false, true])(
  "a changed prefix is warned of until table_prefix restores it (older tables: %s)",
  async (older) => {
    const events = (more = {}) => ({ sources: [{ ...WEB, ...more }, MOBILE], rules: [{ source: "web" }] });
    const runtime = await testRuntime({ events: events() });
    const warnings = async () => (await checkStreams(runtime)).warnings;
    const dropped = expect.stringContaining("no rule takes the source mobile");
    await write(runtime, [collected(call("1")), collected(call("2", { type: "app.install" }))]);
    await loadEvents(runtime);
    if (older) await query(runtime, `UPDATE martsync_internal.event_tables SET made_by = '{"source":"web"}'`);
    await loadEvents(runtime);
    expect(await warnings()).toEqual([dropped]);

    runtime.config.events = eventsSettings.parse(events({ name: "Web" }));
    expect(await warnings()).toEqual([dropped, expect.stringContaining("set its table_prefix to web_app ")]);
    await loadEvents(runtime);
    expect(runtime.logs.filter(({ event }) => event === "table_prefix_changed")).toHaveLength(1);

    runtime.config.events = eventsSettings.parse(events({ name: "Web", table_prefix: "web_app" }));
    await write(runtime, [collected(call("3"))]);
    await loadEvents(runtime);
    expect(await warnings()).toEqual([dropped]);
    expect(await readIds(runtime)).toEqual({ web_app_tracks: ["1", "3"], web_app_app_installs: ["2"] });
  },
);

test("--full removes the rows that a rule no longer takes, where the log still has their calls", async () =>
  checkNarrowing(await keptOpen(NARROWING_SETTINGS)));
