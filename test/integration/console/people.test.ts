import { expect, test } from "vitest";
import { feed, localConsole } from "../../console/client.js";
import { A, B, C, link, remove, T, update } from "../../support/messages.js";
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

test("a person is found, explained, exported and erased, and is in no address", async () => {
  const documents = ["UserPointParent", "UserSegment", "UserAccount"];
  const { link: address, mart, logs } = await localConsole({ replication: { documents } });
  await feed(mart, [
    ...Array.from({ length: 20 }, (_, n) => update("UserSegment", `${A}:${100 + n}`, T + n)),
    update("UserAccount", `${B}:1:${MARKUP}`, T + 20),
    link(B, A, T + 21),
    remove("UserSegment", `${A}:100`, T + 22),
    update("UserSegment", `${C}:100`),
  ]);
  await mart.merge();
  const { page, addresses } = await visit(address, `${LOCAL}/people`);
  await sees(page, "Search for a person");
  await page.getByLabel("Search by").selectOption("user_point");
  await fill(page, { Identifier: "customer-38" });
  await press(page, "Search");
  await isAtFault(field(page, "Identifier"), "UUID");
  await page.getByLabel("Search by").selectOption("account");
  await fill(page, { Identifier: `1:${MARKUP}` });
  await press(page, "Search");
  await sees(card(page, `1:${MARKUP}`), A);
  await press(page, "user_account (1)");
  await page.reload();
  expect(await cells(page, "Rows of user_account")).toEqual([expect.arrayContaining([A, MARKUP])]);
  await looksRight(page);

  await press(page, "Merges (1)");
  expect((await cells(page, "Merges")).map((row) => row.slice(1))).toEqual([[B, A]]);
  await press(page, "Timeline");
  expect((await cells(page, "Timeline"))[0].join(" ")).toMatch(
    /^Record 1 .* UPDATE user_segment .* Deleted .*record 23/,
  );
  await looksRight(page);
  await press(page, "Next");
  await sees(page, "Page 2");
  expect(await cells(page, "Timeline")).toHaveLength(3);
  await fill(page, { Contains: "left segment" });
  await press(page, "Filter");
  await sees(page, "1 record in the log");
  await sees(page, "because the platform removed them from it");
  expect(JSON.parse((await downloaded(page, "Export")).text).state.user_segment).toHaveLength(19);

  await press(page, "Erase…");
  await sees(page.getByRole("dialog"), "would be erased");
  await sees(page.getByRole("figure", { name: "Rows" }), /^user_segment19$/);
  await fill(page, { Reference: "DSR-112" });
  await page.keyboard.press("Enter");
  await looksRight(page);
  expect(addresses.filter((address) => address.endsWith("/erase"))).toEqual([]);
  await press(page, "Erase for good");
  await sees(card(page, "Receipt"), "DSR-112");
  await looksRight(page);
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  const left = await collect(mart.query("SELECT user_point_id FROM user_segment"));
  expect(left).toEqual([{ user_point_id: C }]);

  await press(page, "Search");
  await sees(page, "Nobody has this identifier");
  await press(page, "Erasure receipts");
  await page.getByRole("table", { name: "Receipts" }).getByRole("link").click();
  expect(JSON.parse((await downloaded(page, "Download")).text)).toMatchObject({ reference: "DSR-112" });
  expect([...addresses, ...logs].join("\n")).not.toMatch(new RegExp(`${A}|${B}|foreign|customer-38`));
});

test("a late export says whose it is, and doubtful ids are taken one by one", async () => {
  const { link: address, mart } = await localConsole({ replication: { documents: ["UserEmail"] } });
  const holders = { [A]: "home@example.com", [B]: "home@example.com", [C]: "carl@example.com" };
  await feed(
    mart,
    Object.entries(holders).map(([id, email]) => update("UserEmail", `${id}:h`, T, { email })),
  );
  await mart.merge();
  const { page } = await visit(address, `${LOCAL}/people`);
  await fill(page, { Identifier: "carl@example.com" });
  await press(page, "Search");
  const held = new Promise((resolve) => page.route("**/people/export", resolve, { times: 1 }));
  await press(page, "Export");
  await fill(page, { Identifier: "home@example.com" });
  await press(page, "Search");
  await sees(page.getByRole("table", { name: "Doubtful ids" }), B);
  const [download] = await Promise.all([page.waitForEvent("download"), (await held).continue()]);
  expect(download.suggestedFilename()).toBe("person-carl@example.com.json");
  await sees(page, "Export of carl@example.com: succeeded");
  await looksRight(page);

  await press(page, "Erase…");
  const dialog = page.getByRole("dialog");
  await sees(dialog, "Dry run: nothing done");
  await press(dialog, `Take ${A}`);
  await sees(dialog.getByRole("table", { name: "Ids that are taken" }), A);
  await sees(dialog, "Dry run: partly done");
  await looksRight(page);
  await dialog.getByRole("button", { name: "Erase for good" }).dblclick();
  await sees(page, "Erasure: partly done");
  await eventually(async () =>
    expect(await page.evaluate(() => document.activeElement.tagName)).not.toBe("BODY"),
  );
  const left = await collect(mart.query("SELECT user_point_id FROM user_email ORDER BY 1"));
  expect(left.map(({ user_point_id }) => user_point_id)).toEqual([B, C]);
  expect(await mart.erasureReceipts()).toHaveLength(1);
});
