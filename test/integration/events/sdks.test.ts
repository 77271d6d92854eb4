import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Rudder from "@rudderstack/rudder-sdk-node";
import { Analytics } from "@segment/analytics-node";
import { expect, test } from "vitest";
import { readEvents } from "../../support/calls.js";
import { eventually, post, startDev } from "../../support/processes.js";
import { tempDir, testRuntime } from "../../support/workspace.js";
import { openPage, servePage } from "./sdk-page.js";

// Read as a form, which is how RudderStack labels it, this is too long and too deep.
const PROPERTIES = { query: "a=b&".repeat(1200), path: "[x]".repeat(1200), total: 12.5 };
const EXPECTED = {
  tracks: [{ user_id: "u1", event: "Ordered", properties: PROPERTIES, server_ip: "127.0.0.1" }],
  identifies: [{ user_id: "u1", traits: { plan: "team" } }],
  pages: [{ name: "Pricing" }],
  screens: [{ name: "Home" }],
  groups: [{ group_id: "g1", traits: { seats: 5 } }],
  alias: [{ user_id: "u2", properties: { previous_id: "u1" } }],
};

async function loaded(url: string, dir: string) {
  expect((await post(`${url}/merge?only=events`)).status).toBe(200);
  const tables = Object.entries(await readEvents(await testRuntime({}, dir)));
  return Object.fromEntries(tables.map(([name, rows]) => [name.replace("signalsmith_events.", ""), rows]));
}

function sendEachType(client: Analytics | Rudder) {
  client.track({ userId: "u1", event: "Ordered", properties: PROPERTIES });
  client.identify({ userId: "u1", traits: { plan: "team" } });
  client.page({ anonymousId: "a1", name: "Pricing" });
  client.screen({ userId: "u1", name: "Home" });
  client.group({ userId: "u1", groupId: "g1", traits: { seats: 5 } });
  client.alias({ userId: "u2", previousId: "u1" });
}

test("Segment's Node SDK delivers", async () => {
  const dir = tempDir();
  const { url } = await startDev(dir);
  const client = new Analytics({ writeKey: "dev", host: url, httpRequestTimeout: 90_000 });
  sendEachType(client);
  await client.closeAndFlush({ timeout: 90_000 });
  expect(await loaded(url, dir)).toMatchObject(EXPECTED);
});

test("RudderStack's Node SDK delivers", async () => {
  const dir = tempDir();
  const { url } = await startDev(dir);
  const client = new Rudder("dev", { dataPlaneUrl: url, logLevel: "error", axiosConfig: { proxy: false } });
  sendEachType(client);
  await client.flush();
  await eventually(async () => expect(await loaded(url, dir)).toMatchObject(EXPECTED));
});

test("Segment's browser SDK delivers from an allowed origin, and from no other", async () => {
  const dir = tempDir();
  const origin = await servePage({ AnalyticsBrowser: "@segment/analytics-next" });
  const sources = [
    { id: "web", name: "Web", write_keys: ["web-key"], allowed_origins: [origin] },
    { id: "other", name: "Other", write_keys: ["other-key"], allowed_origins: ["https://example.com"] },
  ];
  writeFileSync(join(dir, "config.json"), JSON.stringify({ events: { sources } }));
  const { url } = await startDev(dir, ["--config", join(dir, "config.json")]);
  const { page, strays, preflights } = await openPage(origin, url);

  await page.evaluate(
    async ([cdnURL, properties]) => {
      const [analytics] = await window.AnalyticsBrowser.load({ writeKey: "web-key", cdnURL });
      await analytics.page("Docs", "Pricing");
      await analytics.identify("u1", { plan: "team" });
      await analytics.track("Ordered", properties);
      await analytics.screen("Home");
      await analytics.group("g1", { seats: 5 });
      // This SDK sends its current user as an alias's userId, whatever it is given.
      analytics.user().id("u2");
      await analytics.alias("u2", "u1");
      const deliveryStrategy = { strategy: "batching", config: { size: 1 } };
      const options = { integrations: { "Segment.io": { deliveryStrategy } } };
      const [batching] = await window.AnalyticsBrowser.load({ writeKey: "web-key", cdnURL }, options);
      await batching.page("Docs", "Pricing");
    },
    [url, PROPERTIES],
  );
  const refused = await page.evaluate(
    (cdnURL) => window.AnalyticsBrowser.load({ writeKey: "other-key", cdnURL }).then(() => "loaded", String),
    url,
  );
  expect(refused).toContain("Failed to fetch");
  const pricing = { name: "Pricing", category: "Docs" };
  await eventually(async () =>
    expect(await loaded(url, dir)).toMatchObject({ ...EXPECTED, pages: [pricing, pricing] }),
  );
  expect(preflights).toContain("/v1/t");
  expect(strays).toEqual([]);
});

test.each([
  ["requests", false, "/v1/track"],
  ["beacons", true, "/beacon/v1/batch"],
])("RudderStack's browser SDK delivers by %s", async (_, useBeacon, route) => {
  const dir = tempDir();
  // This build holds its plug-ins, which the default one fetches from RudderStack.
  const origin = await servePage({ RudderAnalytics: "@rudderstack/analytics-js/bundled" });
  const { url } = await startDev(dir);
  const { page, strays, paths } = await openPage(origin, url);
  await page.evaluate(
    async ([url, useBeacon, properties]) => {
      const analytics = new window.RudderAnalytics();
      const urls = { configUrl: url, destSDKBaseURL: url, pluginsSDKBaseURL: url, polyfillIfRequired: false };
      analytics.load("dev", url, { ...urls, useBeacon, beaconQueueOptions: { flushQueueInterval: 200 } });
      await new Promise((resolve) => analytics.ready(resolve));
      analytics.page("Docs", "Pricing");
      analytics.identify("u1", { plan: "team" });
      analytics.track("Ordered", properties);
      analytics.group("g1", { seats: 5 });
      analytics.alias("u2", "u1");
    },
    [url, useBeacon, PROPERTIES],
  );
  const { screens: _none, ...expected } = EXPECTED;
  await eventually(async () => expect(await loaded(url, dir)).toMatchObject(expected));
  expect(paths).toEqual(expect.arrayContaining(["/sourceConfig/", route]));
  expect(strays).toEqual([]);
});
