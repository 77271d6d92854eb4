import { createHmac } from "node:crypto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { redactMessage } from "../../../shared/ingest/events/redact-message.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { collected, WEB } from "../../support/calls.js";

beforeEach(() => void vi.stubEnv("TEST_HASH_SECRET", "pepper"));
afterEach(() => void vi.unstubAllEnvs());

const hashed = (text: string) => createHmac("sha256", "pepper").update(text).digest("hex");

function redacted(redact: object, content: object, metadata = {}) {
  const settings = eventsSettings.parse({
    hash_secret_env: "TEST_HASH_SECRET",
    sources: [{ ...WEB, redact }],
  });
  const once = redactMessage(settings, settings.sources[0], collected(content, metadata));
  expect(redactMessage(settings, settings.sources[0], once)).toEqual(once);
  return JSON.parse(once.data.toString());
}

const SEARCH = "?utm_term=tea&token=t1";
const URL = `https://shop.test/reset${SEARCH}`;
const PAGE = {
  url: URL,
  tab_url: URL,
  path: "/reset",
  search: SEARCH,
  title: "Reset",
  referrer: "https://mail.test/inbox?id=m1",
  referring_domain: "mail.test",
};
const VIEW = { type: "page", properties: PAGE, context: { page: PAGE, campaign: { term: "tea" } } };
const gone = undefined;

test.each(["traits.phone", "context.traits.phone", "context.traits"])("%s covers both copies", (path) => {
  const traits = { phone: "555" };
  const batch = { context: { traits }, batch: [{ type: "identify", traits, context: { traits } }] };
  for (const how of ["drop", "hash"])
    expect(JSON.stringify(redacted({ [how]: [path] }, batch))).not.toContain('"555"');
});

test.each([
  ["title", { title: gone }, true],
  ["url", { url: gone, tab_url: gone, search: gone, referrer: "https://mail.test/inbox" }, false],
  [
    "search",
    {
      url: "https://shop.test/reset",
      tab_url: "https://shop.test/reset",
      search: gone,
      referrer: "https://mail.test/inbox",
    },
    false,
  ],
  [
    "path",
    {
      url: `https://shop.test/${SEARCH}`,
      tab_url: `https://shop.test/${SEARCH}`,
      path: gone,
      referrer: "https://mail.test/?id=m1",
    },
    true,
  ],
  ["referrer", { referrer: gone, referring_domain: gone }, true],
  ["referring_domain", { referrer: gone, referring_domain: gone }, true],
])("a page's %s goes wherever it is repeated, under either name", (key, changes, keepsCampaign) => {
  const page = { ...PAGE, ...changes };
  const context = { page, campaign: keepsCampaign ? VIEW.context.campaign : gone };
  for (const parent of ["properties", "context.page"])
    expect(redacted({ drop: [`${parent}.${key}`] }, VIEW)).toEqual({
      type: "page",
      properties: page,
      context,
    });
});

test("a hash reaches the copies, and a part that is hashed by name stays", () => {
  const { properties, context } = redacted({ hash: ["context.page.url", "properties.search"] }, VIEW);
  expect(properties).toMatchObject({ url: hashed(URL), tab_url: hashed(URL), search: hashed(SEARCH) });
  expect(context.page).toEqual(properties);
});

test("the whole of context.page takes a page's properties with it, except its own", () => {
  const view = { ...VIEW, properties: { ...PAGE, variant: "b" } };
  expect(redacted({ drop: ["context.page"] }, view)).toEqual({
    type: "page",
    properties: { variant: "b" },
    context: {},
  });
});

test("a campaign's member is cut from the URL that it came from", () => {
  expect(redacted({ drop: ["context.campaign.term"] }, VIEW).properties).toMatchObject({
    url: "https://shop.test/reset?token=t1",
    search: "?token=t1",
  });
});

test("other calls keep the properties and the campaign that are their own", () => {
  const track = {
    properties: { url: "https://shop.test/tea" },
    context: { page: { url: "x" }, campaign: { name: "a" } },
  };
  const drop = ["context.page.url"];
  expect(redacted({ drop }, track, { type: "track" })).toEqual({
    ...track,
    context: { ...track.context, page: {} },
  });
  expect(redacted({ drop }, track, { type: "page" }).properties).toEqual({});
  expect(redacted({ drop }, track).properties).toEqual({});
});

test("a view's name goes from the call too, where it is the same", () => {
  const screen = {
    type: "screen",
    name: "Ann",
    event: "Ann",
    category: "Chat",
    properties: { name: "Ann", category: "Other" },
  };
  expect(redacted({ drop: ["properties.name", "properties.category"] }, screen)).toEqual({
    type: "screen",
    category: "Chat",
    properties: {},
  });
  expect(redacted({ hash: ["properties.name"] }, screen).name).toBe(hashed("Ann"));
});

test("an accent matches however it is composed", () => {
  const traits = { ["téléphone".normalize("NFD")]: "555" };
  expect(redacted({ drop: ["traits.téléphone"] }, { type: "identify", traits }).traits).toEqual({});
});

test("a path inside a field that is no URL after all is still redacted", () => {
  const view = { type: "page", properties: { referrer: { email: "a@x.test", id: 1 } } };
  const drop = ["properties.search", "properties.referrer.email"];
  expect(redacted({ drop }, view).properties).toEqual({ referrer: { id: 1 } });
});
