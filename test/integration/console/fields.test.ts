import { expect, test } from "vitest";
import { open } from "../../../shared/api.js";
import { feed, localConsole } from "../../console/client.js";
import { A, HOUR, NOW, update } from "../../support/messages.js";
import { eventually } from "../../support/processes.js";
import { tempDir } from "../../support/workspace.js";
import { cells, looksRight, press, sees, visit } from "./browser.js";

const DAY = 24 * HOUR;

test("silence and drift are named in the list and the overview, and a table's fields are listed", async () => {
  const settings = { replication: { documents: ["UserProfile"] } };
  const { link, dir, config } = await localConsole(settings, tempDir(), NOW + 6 * DAY);
  for (const [day, data] of [{ tier: 1 }, { tier: 1 }, { tier: 1 }, { level: "gold" }].entries()) {
    const now = NOW + day * DAY;
    const mart = await open({ dir, config, now });
    await feed(
      mart,
      Array.from({ length: 210 }, (_, n) =>
        update("UserProfile", `${A.slice(0, -3)}${100 + n}:1`, now, data),
      ),
    );
    await mart.merge();
  }
  const { page } = await visit(link, "/");
  for (const next of ["local", "Fields"]) {
    await sees(page.getByRole("main"), "user_profile is silent");
    await sees(page.getByRole("main"), /tier/);
    await press(page, next);
  }
  await page.getByLabel("Table", { exact: true }).selectOption("user_profile");
  await eventually(async () =>
    expect((await cells(page, "Fields")).map((row) => row.slice(0, 4))).toEqual([
      [expect.stringMatching(/^tier Drift/), "user_profile", expect.any(String), "75%"],
      ["level", "user_profile", "string", "25%"],
    ]),
  );
  await looksRight(page);
  await press(page, "Overview");
  await looksRight(page);
});
