import { expect, test } from "vitest";
import { localConsole } from "../../console/client.js";
import { eventually, post, startDev } from "../../support/processes.js";
import {
  card,
  cells,
  field,
  fill,
  hasFocus,
  isAtFault,
  LOCAL,
  looksRight,
  MARKUP,
  press,
  sees,
  visit,
} from "./browser.js";

test("a source's key sends calls to dev, and the live view shows what a new rule makes of each", async () => {
  const { link, dir, config, mart } = await localConsole();
  const { page } = await visit(link, `${LOCAL}/streams`, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await sees(page, "No sources yet");
  await press(page, "New source");
  await fill(page, { Name: "Web App", Id: "web", "Allowed origins": "https://shop.example, shop" });
  await press(page, "Add the source");
  await isAtFault(field(page, "Allowed origins"), "must be like https://shop.example.com");
  await fill(page, { "Allowed origins": "https://shop.example" });
  await press(page, "Add the source");
  await press(page, "Copy Write key");
  const key = await page.evaluate(() => navigator.clipboard.readText());
  await sees(page, `writeKey: "${key}"`);
  await looksRight(page);
  await page.keyboard.press("Escape");
  await press(page, "Back to the key");
  await press(page, "Done");
  await hasFocus(page.getByRole("button", { name: "New source" }));
  await sees(card(page, "Web App"), "https://shop.example");
  expect(await page.content()).not.toContain(key);
  await looksRight(page);

  await press(page, "Forwarding rules");
  await press(page, "Create Forwarding Rule");
  await sees(card(page, "Preview"), "Choose a source, a schema or a table name.");
  await fill(page, { "Rule id": "big", "Schema name": "shop", "Required consent": "marketing" });
  await page.getByLabel("Source", { exact: true }).selectOption("web");
  await sees(card(page, "Preview"), "shop.web_app_tracks");
  await sees(card(page, "Preview"), "change config-0 too");
  await press(card(page, "Take only"), "Add a condition");
  await page.getByLabel("Test").selectOption("gt");
  await fill(page, { Field: "properties.total", Value: "many" });
  await press(page, "Save");
  await isAtFault(field(page, "Value"), "Value must be a number");
  await fill(page, { Value: "100" });
  await sees(card(page, "Preview"), "shop.web_app_tracks");
  await looksRight(page);
  await press(page, "Save");
  await sees(page, "Only if properties.total is greater than 100");
  await looksRight(page);
  expect((await mart.rules.list()).at(-1)).toMatchObject({
    ...{ id: "big", source: "web", schema: "shop", require_consent: ["marketing"] },
    only: { where: [{ path: "properties.total", op: "gt", value: 100 }] },
  });

  await press(page, "Live");
  await sees(page, "Waiting for a call");
  const dev = await startDev(dir, ["--config", config]);
  for (const marketing of [true, false]) {
    const call = {
      userId: "u1",
      event: MARKUP,
      properties: { total: 120 },
      context: { consent: { marketing } },
    };
    expect((await post(`${dev.url}/v1/track`, call, { "x-write-key": key })).status).toBe(200);
  }
  await eventually(async () =>
    expect((await cells(page, "Calls")).map(([call, , , rules]) => [call, rules])).toEqual([
      [`${MARKUP} track u1`, expect.stringContaining("big needs consent that wasn't given")],
      [`${MARKUP} track u1`, expect.stringContaining("big would put it in shop.web_app_tracks")],
    ]),
  );
  await looksRight(page);

  await press(page, "Sources");
  await page.getByRole("button", { name: "Revoke the key" }).click();
  await sees(page.getByRole("alertdialog"), "It is this source's last working key.");
  await press(page.getByRole("alertdialog"), "Revoke the key");
  await sees(card(page, "Web App"), "Revoked");
  await eventually(async () =>
    expect(await page.evaluate(() => document.activeElement.tagName)).not.toBe("BODY"),
  );
  expect((await mart.sources.list())[0].keys[0].revoked_at).not.toBeNull();

  await page.getByRole("button", { name: "Add a key" }).dblclick();
  await sees(page, `cdnURL: "${dev.url}"`);
  await press(page, "Done");
  await press(page, "Edit Web App");
  await fill(page, { "Allowed types": "page" });
  await press(page, "Save");
  await sees(page, "Web App was saved");
  await hasFocus(page.getByRole("button", { name: "Edit Web App" }));
  expect(await mart.sources.list()).toMatchObject([{ allowed_types: ["page"], keys: [{}, {}] }]);
});

test("editing a rule asks before rows are deleted, and doesn't overwrite someone else's change", async () => {
  const { link, mart } = await localConsole();
  const except = { where: [{ path: "properties.zip", op: "in", value: ["75001", 75002, "a, b"] }] };
  await mart.rules.add({ id: "zips", schema: "shop", except });
  const stored = async () => (await mart.rules.list()).find(({ id }) => id === "zips");
  const { page } = await visit(link, `${LOCAL}/streams/rules/zips`);
  await fill(page, { "Retention in days": "30" });
  await press(page, "Save");
  await sees(page, "Delete rows that are older than 30 days?");
  await press(page, "Save, and delete older rows");
  await sees(page.getByRole("table", { name: "Forwarding rules" }), "30 days");
  expect(await stored()).toMatchObject({ except, retention_days: 30 });

  await press(page, "Edit zips");
  await fill(page, { "Custom table name": "mine" });
  await mart.rules.remove("zips");
  await mart.rules.add({ id: "zips", schema: "shop", except, retention_days: 30, require_consent: ["ads"] });
  await page.keyboard.press("Enter");
  await press(page, "Save, and delete older rows");
  await sees(page.getByRole("alert"), "Required consent was nothing, and is now ads.");
  await eventually(async () => {
    const { y, height } = await page.getByRole("alert").boundingBox();
    expect(y > 0 && y + height < page.viewportSize().height).toBe(true);
  });
  expect((await stored()).table).toBeUndefined();
  await press(page, "Keep my changes");
  await press(page, "Save");
  await press(page, "Save, and delete older rows");
  await sees(page.getByRole("table", { name: "Forwarding rules" }), "shop.mine");
  expect(await stored()).toMatchObject({ table: "mine", require_consent: ["ads"] });

  await press(page, "Remove zips");
  await press(page, "Remove the rule");
  await sees(page, "The rule zips was removed");
  expect(await stored()).toBeUndefined();

  await press(page, "Edit config-0");
  await fill(page, { "Custom table name": "everything" });
  await press(page, "Save");
  await sees(page.getByRole("table", { name: "Forwarding rules" }), "signalsmith_events.everything");
});
