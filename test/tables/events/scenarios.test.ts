import { test } from "vitest";
import { testRuntime, withOneConnection } from "../../support/workspace.js";
import { CONSENT_SETTINGS, checkConsentQuery } from "./consent-query.js";
import { EVENT_SCENARIOS, playEventScenario } from "./scenarios.js";

test.each(EVENT_SCENARIOS)("$name", async (scenario) => {
  await playEventScenario(await withOneConnection(await testRuntime({ events: scenario.events })), scenario);
});

test("the documented consent query runs", async () => {
  await checkConsentQuery(await testRuntime(CONSENT_SETTINGS));
});
