// Consent and redaction, on what the real SDKs send.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Rudder from "@rudderstack/rudder-sdk-node";
import { Analytics } from "@segment/analytics-node";
import { expect, test } from "vitest";
import { readEvents } from "../../support/calls.js";
import { eventually, post, startDev } from "../../support/processes.js";
import { tempDir, testRuntime } from "../../support/workspace.js";
import { openPage, servePage } from "./sdk-page.js";

const events = {
  sources: [
    {
      id: "web",
      name: "Web",
      write_keys: ["key"],
      redact: { drop: ["properties.url", "properties.name", "context.traits.phone"] },
    },
  ],
  rules: [{ table: "everything" }, { table: "ads", require_consent: ["marketing"] }],
};
const TRAITS = { phone: "SECRET-phone", plan: "team" };

async function start() {
  const dir = tempDir();
  writeFileSync(join(dir, "config.json"), JSON.stringify({ events }));
  const { url } = await startDev(dir, ["--config", join(dir, "config.json")]);
  /** Once `count` calls are in, none has a secret, and `ads` has only the one that was granted. */
  async function check(count: number) {
    const tables = await eventually(async () => {
      expect((await post(`${url}/merge?only=events`)).status).toBe(200);
      const read = await readEvents(await testRuntime({}, dir));
      expect(read["signalsmith_events.everything"]).toHaveLength(count);
      return read;
    });
    const all = tables["signalsmith_events.everything"];
    expect(JSON.stringify(all)).not.toContain("SECRET");
    expect(all).toContainEqual(expect.objectContaining({ traits: { plan: "team" } }));
    expect(all.find(({ event }) => event === "Refused").consent_categories).toMatchObject({
      marketing: false,
    });
    expect(tables["signalsmith_events.ads"].map(({ event }) => event)).toEqual(["Granted"]);
    return all;
  }
  return { url, check };
}

// The Node SDKs have no consent API. These are the contexts that their docs give.
function sendCalls(client: Analytics | Rudder, contextFor: (granted: boolean) => object) {
  const url = "https://shop.test/reset?token=SECRET";
  client.identify({ userId: "u1", traits: TRAITS });
  client.page({ userId: "u1", name: "Reset", properties: { url }, context: { page: { url } } });
  client.track({ userId: "u1", event: "Refused", context: contextFor(false) });
  client.track({ userId: "u1", event: "Granted", context: contextFor(true) });
}

test("Segment's Node SDK", async () => {
  const { url, check } = await start();
  const client = new Analytics({ writeKey: "key", host: url, httpRequestTimeout: 90_000 });
  sendCalls(client, (marketing) => ({ consent: { categoryPreferences: { marketing } } }));
  await client.closeAndFlush({ timeout: 90_000 });
  await check(4);
});

test("RudderStack's Node SDK", async () => {
  const { url, check } = await start();
  const client = new Rudder("key", { dataPlaneUrl: url, logLevel: "error", axiosConfig: { proxy: false } });
  sendCalls(client, (granted) => ({
    allowedConsentIds: granted ? ["marketing"] : [],
    deniedConsentIds: granted ? [] : ["marketing"],
    provider: "custom",
  }));
  await client.flush();
  await check(4);
});

/** The page's URL and its referrer each have a secret in their query. */
async function openResetPage(imports: Record<string, string>, url: string) {
  const origin = await servePage(imports);
  const opened = await openPage(origin, url);
  await opened.page.goto(`${origin}/reset?token=SECRET&utm_term=SECRET#SECRET`, {
    referer: `${origin}/mail?id=SECRET`,
  });
  return opened;
}

test("Segment's browser SDK, with its consent wrapper", async () => {
  const { url, check } = await start();
  const imports = {
    AnalyticsBrowser: "@segment/analytics-next",
    createWrapper: "@segment/analytics-consent-tools",
  };
  const { page, strays } = await openResetPage(imports, url);
  await page.evaluate(
    async ([cdnURL, traits]) => {
      let marketing = false;
      const analytics = new window.AnalyticsBrowser();
      window.createWrapper({ getCategories: () => ({ marketing, functional: true }) })(analytics);
      analytics.load({ writeKey: "key", cdnURL });
      await analytics.identify("u1", traits);
      await analytics.page("Account", "SECRET-name");
      await analytics.track("Refused");
      marketing = true;
      await analytics.track("Granted");
    },
    [url, TRAITS],
  );
  for (const { context } of await check(4))
    expect(context.page).toMatchObject({ path: "/reset", referrer: expect.stringMatching(/\/mail$/) });
  expect(strays).toEqual([]);
});

test("RudderStack's browser SDK, with its consent API", async () => {
  const { url, check } = await start();
  const { page, strays } = await openResetPage({ RudderAnalytics: "@rudderstack/analytics-js/bundled" }, url);
  await page.evaluate(
    async ([url, traits]) => {
      const analytics = new window.RudderAnalytics();
      const urls = { configUrl: url, destSDKBaseURL: url, pluginsSDKBaseURL: url, polyfillIfRequired: false };
      const refusing = { allowedConsentIds: ["functional"], deniedConsentIds: [" marketing"] };
      analytics.load("key", url, {
        ...urls,
        consentManagement: { enabled: true, provider: "custom", ...refusing },
      });
      await new Promise((resolve) => analytics.ready(resolve));
      analytics.identify("u1", traits);
      analytics.page("Account", "SECRET-name");
      analytics.track("Refused");
      const granting = { allowedConsentIds: ["functional", "marketing "], deniedConsentIds: [] };
      analytics.consent({ consentManagement: { provider: "custom", ...granting } });
      analytics.track("Granted");
    },
    [url, TRAITS],
  );
  for (const { context } of await check(4))
    expect(context.page).toMatchObject({ path: "/reset", referrer: expect.stringMatching(/\/mail$/) });
  expect(strays).toEqual([]);
});
