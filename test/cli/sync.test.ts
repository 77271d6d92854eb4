import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { merge } from "../../shared/tables/merge/merge.js";
import { martsync } from "../support/command.js";
import { ingest, testRuntime } from "../support/workspace.js";
import { canonical, readState } from "../tables/state/histories.js";

test("the sample, synchronised through a file and published, gives the same state", async () => {
  const [source, copy] = [await testRuntime(), await testRuntime()];
  await ingest(source, readFileSync("examples/sample.jsonl", "utf8").trim().split("\n"));
  await merge(source);
  const file = join(source.dir, "current.jsonl");
  const args = ["sync", "--dir", source.dir, "--output", file];
  const { status, stdout, stderr } = await martsync([...args, "--json"]);
  const lines = readFileSync(file, "utf8").trim().split("\n").length;
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { messages: lines, sent: lines }]);
  expect(stderr).toContain(`${lines} messages in all`);
  expect(await martsync([...args, "--force"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Overwrite"),
  });

  expect((await martsync(["publish", file, "--dir", copy.dir])).status).toBe(0);
  await merge(copy);
  expect(canonical(await readState(copy))).toEqual(canonical(await readState(source)));
});
