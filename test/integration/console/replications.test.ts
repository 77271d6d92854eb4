import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { feed, localConsole } from "../../console/client.js";
import { A, B, HOUR, update } from "../../support/messages.js";
import { eventually } from "../../support/processes.js";
import { collect } from "../../support/workspace.js";
import {
  card,
  cells,
  downloaded,
  field,
  fill,
  isAtFault,
  LOCAL,
  looksRight,
  MARKUP,
  press,
  sees,
  visit,
} from "./browser.js";

function memberships() {
  const ts = Date.now() - 72 * HOUR;
  return [`${A}:7`, `${B}:7`, `${B}:8`].map((id) => update("UserSegment", id, ts));
}

test("a local replication is created PAUSED, activated, and sent another's state once a week", async () => {
  const { link, mart } = await localConsole();
  await feed(mart, memberships());
  await mart.merge();
  const { page } = await visit(link, "/");
  await press(page, "New Replication");
  await fill(page, { Name: "local" });
  await press(page, "Select none");
  await press(page, "Save Replication");
  await sees(page, "Document types: choose at least one");
  await page.getByLabel("UserSegment").check();
  await press(page, "Save Replication");
  await isAtFault(field(page, "Name"), "another replication has this name");
  expect(await page.getByLabel("UserSegment").isChecked()).toBe(true);
  await looksRight(page);

  await fill(page, { Name: MARKUP });
  await page.keyboard.press("Enter");
  await sees(page.getByRole("heading", { level: 1 }), MARKUP);
  await sees(page.locator(".page-header"), "PAUSED");
  await sees(card(page, "Feed it"), /martsync run .* --config .*config.json/);
  await press(page, "Activate");
  await sees(page.locator(".page-header"), "ACTIVE");

  await press(page, "Replications");
  await sees(page, "0 files waiting");
  expect((await cells(page, "Replications")).map((row) => row.slice(0, 3))).toEqual([
    ["local", "ACTIVE", "DuckDB"],
    [MARKUP, "ACTIVE", "DuckDB"],
  ]);
  await looksRight(page);
  await press(page, "New Initial Synchronization");
  await page.getByRole("checkbox", { name: "local 3 rows in state" }).check();
  await fill(page, { Topic: "operations" });
  await press(page, "Execute Initial Synchronization");
  await isAtFault(field(page, "Topic"), "Topic must be like projects/");
  await looksRight(page);
  await page.getByLabel("Another replication").check();
  await page.getByLabel("Receiving replication").selectOption({ label: MARKUP });
  await press(page, "Execute Initial Synchronization");
  await sees(page, "3 messages sent");
  await page.goto("/new-synchronization?replication=local");
  const again = page.getByRole("checkbox", { name: "local Once a week at most" });
  expect([await again.isDisabled(), await again.isChecked()]).toEqual([true, false]);
});

test("a cloud replication's form is checked, and gives the files that init writes", async () => {
  const { link, mart, get } = await localConsole();
  const { page } = await visit(link, "/new-replication");
  await page.getByRole("radio", { name: "Snowflake Deployed" }).check();
  const answers = {
    Name: "shop",
    "Project id": "acme-data",
    Account: "https://acme.snowflakecomputing.com",
    User: "MARTSYNC",
    Warehouse: "WH",
    Database: "MART",
    "Storage integration": "LAKE",
    "Reference to the private key": "snowflake-key",
  };
  await fill(page, answers);
  await fill(page, { "Messages per second": "2000" });
  const { pull } = await get("/api/estimate?warehouse=snowflake&messages_per_second=2000");
  await sees(
    card(page, "Monthly estimate"),
    pull.total.toLocaleString("en-US", { minimumFractionDigits: 2 }),
  );
  await press(page, "Check and show the files");
  await isAtFault(field(page, "Account"), "Account must be like myorg-myaccount");
  await looksRight(page);
  await fill(page, { Account: "acme-eu" });
  await press(page, "Check and show the files");
  await sees(page, /private_key_secret += "snowflake-key"/);
  const [main] = (await mart.init({ name: "shop", project: "acme-data" })).files;
  expect(await downloaded(page, "Download main.tf")).toEqual({ name: "main.tf", text: main.content });
  await looksRight(page);
  await page.goBack();
  expect(await field(page, "Database").inputValue()).toBe("MART");
});

test("a replication is merged, verified, examined and paused, and each is listed as a change", async () => {
  const { link, mart } = await localConsole();
  await feed(mart, memberships());
  const { page } = await visit(link, LOCAL);
  await sees(page, "No jobs yet");
  await page.getByRole("button", { name: "Merge now" }).dblclick();
  await page.waitForURL(/job=/);
  await page.reload();
  await sees(page.locator("[aria-live=polite]"), "Merge: succeeded");
  await eventually(async () =>
    expect((await cells(page, "Tables")).find(([name]) => name === "user_segment")?.[1]).toBe("3"),
  );
  expect((await cells(page, "Segments")).map((row) => row.slice(0, 2))).toEqual([
    ["7", "2"],
    ["8", "1"],
  ]);

  await press(page, "Rows");
  await card(page, "Merges").getByRole("application", { name: "Rows of each merge" }).focus();
  await sees(card(page, "Merges"), /complete/);
  expect(await card(page, "Merges").locator(".tooltip p").innerText()).toMatch(/^\s*Rows\s+3$/);
  await looksRight(page);

  await press(page, "Verify");
  await sees(page, "State matches the log");
  await press(page, "Doctor");
  await sees(page, "Doctor: succeeded");
  await press(page, "Details");
  expect((await cells(page, "Checks")).map((row) => row[1])).toContain("Passed");
  await looksRight(page);
  await press(page, "Jobs");
  await sees(page, "Running and past jobs");
  expect((await cells(page, "Jobs")).map((row) => row.slice(0, 2).join(" "))).toEqual([
    "Doctor Succeeded",
    "Verification Succeeded",
    "Merge Succeeded",
  ]);

  await press(page, "Overview");
  await press(page, "Pause");
  await sees(page, "local is PAUSED");
  expect((await mart.status()).status).toBe("PAUSED");
  await press(page, "Changes");
  expect((await cells(page, "Changes")).map(([change]) => change)).toEqual([
    "Paused the replication",
    "Started the doctor's checks",
    "Started a verification",
    "Started a merge",
  ]);
  await looksRight(page);
});

test("an ERROR shows its cause and a fix that works, and activating it says which check failed", async () => {
  const { link, mart, dir } = await localConsole();
  await feed(mart, memberships());
  const file = join(dir, "warehouse.duckdb");
  writeFileSync(file, "not a database, but long enough to be taken for one");
  const cause = "not a valid DuckDB database";
  const { page } = await visit(link, "/");
  await sees(page.getByRole("table"), "ERROR");
  await sees(page.getByRole("table"), cause);
  await press(page, "local");
  await sees(page.getByRole("alert"), cause);
  await sees(
    page.getByRole("alert"),
    `restore ${file} from a backup, or move it away and run "martsync merge"`,
  );
  await press(page, "Activate");
  await sees(page, "A check failed, so nothing was changed.");
  await looksRight(page);
  renameSync(file, join(dir, "spoilt"));
  await press(page, "Merge now");
  await sees(page, "Merge: succeeded");
  await eventually(async () => expect(await page.getByRole("alert").count()).toBe(0));
  expect(await collect(mart.query("FROM user_segment"))).toHaveLength(3);
});
