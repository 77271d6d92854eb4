// The built pages in Chromium. A test fails if its page throws, breaks the content security policy or asks another host.
import { readFile } from "node:fs/promises";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../../support/processes.js";
import { launchChromium } from "../chromium.js";
import { perFile } from "../per-file.js";

export const LOCAL = "/replications/local";
const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };
/** Other people's text. As markup it would be an element that `looksRight` finds. */
export const MARKUP = '<img class="foreign" src="x">';

const browser = perFile(async (onStop) => {
  const launched = await launchChromium();
  onStop(() => launched.close());
  return launched;
});

/** `link` is the one that the console printed. */
export async function visit(link: string, path: string, options = {}) {
  const { origin: url, searchParams } = new URL(link);
  // Drawing an animation costs more than all the rest.
  const context = await (await browser()).newContext({
    baseURL: url,
    viewport: DESKTOP,
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const faults: string[] = [];
  const addresses: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  page.on("request", (request) => addresses.push(request.url()));
  page.on("framenavigated", (frame) => addresses.push(frame.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
    expect(addresses.filter((address) => new URL(address).origin !== url)).toEqual([]);
  });
  const first = new URL(path, url);
  for (const [name, value] of searchParams) first.searchParams.set(name, value);
  await page.goto(first.href);
  return { page, addresses };
}

export function press(within: Page | Locator, name: string) {
  const options = { name, exact: true };
  return within.getByRole("button", options).or(within.getByRole("link", options)).first().click();
}

export async function fill(within: Page | Locator, values: Record<string, string>) {
  for (const [name, value] of Object.entries(values)) await field(within, name).fill(value);
}

export function field(within: Page | Locator, name: string) {
  return within.getByRole("textbox", { name: new RegExp(`^${name}( \\(optional\\))?$`) });
}

export function card(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

export function sees(within: Page | Locator, text: string | RegExp) {
  return within.getByText(text).filter({ visible: true }).first().waitFor();
}

/** The text of each cell of a table's body. */
export async function cells(page: Page, name: string) {
  const table = page.getByRole("table", { name, exact: true });
  return table.evaluate(({ tBodies }) =>
    [...tBodies[0].rows].map((row) =>
      // biome-ignore lint/performance/useDomNodeTextContent: it parts lines as a reader sees them
      [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, " ").trim()),
    ),
  );
}

export function hasFocus(locator: Locator) {
  return eventually(async () =>
    expect(await locator.evaluate((one) => one === document.activeElement)).toBe(true),
  );
}

/** The field is marked, has the focus, and a screen reader reads the fault with it. */
export async function isAtFault(input: Locator, fault: string) {
  await hasFocus(input);
  const described = await input.evaluate((one) => [
    one.getAttribute("aria-invalid"),
    document.getElementById(one.getAttribute("aria-describedby")).textContent,
  ]);
  expect(described).toEqual(["true", expect.stringContaining(fault)]);
}

export async function downloaded(page: Page, button: string) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
}

async function violations(page: Page, options: axe.RunOptions) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const found = await page.evaluate(
    async (options) =>
      (await window.axe.run({ ...options, resultTypes: ["violations"], preload: false })).violations,
    options,
  );
  return found.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

/** Every rule of axe in light on a desktop; contrast and scrolling again in dark on a phone, which it must fit. */
export async function looksRight(page: Page) {
  await page.locator("h1").waitFor();
  await page.waitForFunction(() => !document.querySelector(".loading, .spinner"));
  expect(await page.locator(".foreign").count()).toBe(0);
  expect(await violations(page, {})).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  await eventually(async () =>
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width),
  );
  expect(await violations(page, { runOnly: ["color-contrast", "scrollable-region-focusable"] })).toEqual([]);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(DESKTOP);
}
