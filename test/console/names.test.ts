import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { A, HOUR, NOW, remove, update } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";
import { feed, LOCAL, localConsole, SEGMENTS_ONLY } from "./client.js";

test("segments have their names in the sizes and in a person's timeline", async () => {
  const { get, post, mart, dir } = await localConsole(SEGMENTS_ONLY, tempDir(), NOW);
  const joined = [7, 8].map((id) => update("UserSegment", `${A}:${id}`, NOW - 96 * HOUR));
  await feed(mart, [...joined, remove("UserSegment", `${A}:7`, NOW - 48 * HOUR)]);
  await mart.merge();
  writeFileSync(join(dir, "names.csv"), "id,name\n7,Loyal buyers\n");
  await mart.importNames(join(dir, "names.csv"), { kind: "segment" });
  await vi.waitFor(
    async () =>
      expect((await get(`${LOCAL}/segments`)).segments).toMatchObject([
        { name: "Loyal buyers" },
        { name: null },
      ]),
    { timeout: 60_000 },
  );
  const { items } = await post(`${LOCAL}/people/timeline`, { kind: "user_point", value: A, text: "loyal" });
  expect(items).toMatchObject([
    { explanation: expect.stringContaining("they left segment 7 (Loyal buyers) on") },
  ]);
});
