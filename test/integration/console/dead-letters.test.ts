import { expect, test } from "vitest";
import { feed, localConsole } from "../../console/client.js";
import { A, update } from "../../support/messages.js";
import { collect } from "../../support/workspace.js";
import { hasFocus, LOCAL, looksRight, MARKUP, press, sees, visit } from "./browser.js";

test("dead letters are read by code and page, replayed, and discarded after a question", async () => {
  const { link, mart } = await localConsole();
  const { page } = await visit(link, `${LOCAL}/dead-letters`);
  await sees(page, "No dead letters");

  const badIds = Array.from({ length: 21 }, (_, n) => update("UserSegment", `customer-${n}:7`));
  const badOp = `{"ts":1,"doc_type":"UserSegment","doc_id":"${A}:7","op":${JSON.stringify(MARKUP)},"value":{"n":9007199254740993}}`;
  await feed(mart, [badOp, ...badIds]);
  await page.reload();
  await sees(page, '"n": 9007199254740993');
  await sees(page.locator("pre"), "<img class=");
  await looksRight(page);

  await page.getByRole("link", { name: "bad_id 21" }).click();
  await press(page, "Next");
  await sees(page, "customer-20:7");
  await page.reload();
  await sees(page, "customer-20:7");
  expect(await page.locator(".letter").count()).toBe(1);
  await press(page, "Replay these");
  await sees(page, "21 dead letters: 0 written, 0 filtered, 21 still refused.");

  const [discard, dialog] = [
    page.getByRole("button", { name: "Discard these" }),
    page.getByRole("alertdialog"),
  ];
  await discard.press("Enter");
  await sees(dialog, "This destroys 21 dead letters of local for good");
  await hasFocus(dialog.getByRole("button", { name: "Cancel" }));
  await looksRight(page);
  await page.keyboard.press("Escape");
  await hasFocus(discard);
  expect(await collect(mart.deadLetters.list())).toHaveLength(22);

  await discard.press("Enter");
  await press(dialog, "Discard 21 dead letters");
  await sees(page, "21 dead letters discarded.");
  expect((await collect(mart.deadLetters.list())).map(({ code }) => code)).toEqual(["bad_field"]);
});
