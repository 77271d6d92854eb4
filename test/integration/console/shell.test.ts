import { expect, onTestFinished, test } from "vitest";
import { loopbackAccess, proxyAccess } from "../../../console/server/access.js";
import { builtPages, listen } from "../../../console/server/listen.js";
import { Replications } from "../../../console/server/replications.js";
import { feed, localConsole } from "../../console/client.js";
import { startProxy } from "../../console/proxy.js";
import { update } from "../../support/messages.js";
import { downloaded, hasFocus, LOCAL, looksRight, PHONE, press, sees, visit } from "./browser.js";

test("a page says that it is loading, that it failed, and that what it shows is old", async () => {
  const { link, stop } = await localConsole();
  const { page } = await visit(link, `${LOCAL}/nowhere`);
  await sees(page, "This console has no such page");
  const held = new Promise((resolve) => page.route("**/api/**/changes?*", resolve, { times: 1 }));
  await press(page, "Changes");
  await sees(page.getByRole("status"), "Loading the changes");
  await (await held).fulfill({ status: 500, contentType: "text/html", body: "<p>A proxy's error" });
  await sees(page.getByRole("alert"), "The answer was HTTP 500.");
  await press(page, "Try again");
  await sees(page, "Nothing has been changed yet");

  await page.goto("/replications/other/jobs");
  await sees(page, "This console has no such replication");
  await page.goto(`${LOCAL}/jobs?page=9`);
  await press(page, "Go to the first page");
  await sees(page, "No jobs yet");
  await press(page, "Overview");
  await sees(page, "No merge has run yet");
  await stop();
  await press(page, "Check again");
  await sees(page, /Showing the replication as of/);
  await sees(page, "The console doesn't answer");
  await looksRight(page);
});

test("the keyboard reaches the page, the theme is kept, and a phone has a menu", async () => {
  const { page } = await visit((await localConsole()).link, "/");
  await sees(page, "DuckDB");
  await page.keyboard.press("Tab");
  await hasFocus(page.getByRole("link", { name: "Skip to the page" }));
  for (const key of ["Enter", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await hasFocus(page.getByRole("main"));
  expect(await page.title()).toBe("New Replication · martsync");

  expect(page.url()).not.toContain("token");
  expect(JSON.parse((await downloaded(page, "OpenAPI document")).text)).toHaveProperty("paths");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press(page, "Dark theme");
  await page.reload();
  await sees(page, "Destination");
  expect(await background()).not.toBe(light);

  await page.setViewportSize(PHONE);
  const menu = page.getByRole("navigation", { name: "Console" });
  expect(await menu.isVisible()).toBe(false);
  await press(page, "Menu");
  await press(page, "Jobs");
  await sees(page, "No jobs yet");
  expect(await menu.isVisible()).toBe(false);
});

test("a viewer sees no control that changes anything, and no personal data", async () => {
  const { mart, config } = await localConsole({
    replication: { documents: ["UserSegment"] },
    storage: { type: "folder", path: "bucket" },
    warehouse: { type: "duckdb", path: "warehouse.duckdb" },
  });
  await feed(mart, [update("UserSegment", "customer-38:7")]);
  await mart.sources.add({ id: "web", name: "Web App" });
  await mart.rules.add({
    id: "web",
    source: "web",
    except: { where: [{ path: "user_id", op: "eq", value: "customer-38" }] },
  });
  const proxy = await startProxy();
  // Here no proxy ends TLS, so the pages' origin is that of loopback.
  const access = { ...proxyAccess(proxy.settings), originOf: loopbackAccess("unused").originOf };
  const replications = await Replications.open({ configs: [config] });
  const server = await listen({ replications, access, pages: builtPages(), collectUrl: "" }, 0, "127.0.0.1");
  onTestFinished(() => server.stop());
  const { page } = await visit(server.url, "/", {
    extraHTTPHeaders: await proxy.headerFor("viewer@example.com"),
  });
  const refused: string[] = [];
  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));

  const expected = [
    ["/", "1 dead letter", []],
    [LOCAL, "No jobs yet", ["Check again", "Time", "Rows", "Bytes billed", "All jobs"]],
    [`${LOCAL}/dead-letters`, "For operators only", []],
    [`${LOCAL}/streams`, "Working", ["Snippet"]],
    [`${LOCAL}/streams/rules`, "user_id is [hidden]", []],
    ...["/new-replication", "/new-synchronization"].map((path) => [path, "For operators only", []]),
    ...["streams/live", "streams/rules/web", "people", "people/receipts"].map((path) => [
      `${LOCAL}/${path}`,
      "For operators only",
      [],
    ]),
  ];
  for (const [path, text, controls] of expected) {
    await page.evaluate((path) => history.pushState(null, "", path), path);
    await sees(page.getByRole("main"), text);
    const found = await page
      .locator("main :is(button, .button, input, select)")
      .evaluateAll((all) => all.map((one) => one.ariaLabel ?? one.textContent));
    expect(found, path).toEqual(controls);
    expect(await page.content()).not.toContain("customer-38");
  }
  expect(await page.getByRole("link", { name: "People" }).count()).toBe(0);
  expect(refused).toEqual([]);
});
