import { expect, test } from "vitest";
import { asVersion2 } from "../support/avsc.js";
import { martsync } from "../support/command.js";
import { A, update } from "../support/messages.js";
import { ingest, tempDir, testRuntime } from "../support/workspace.js";

test("replay writes what it can, and discard asks before it removes the rest", async () => {
  const runtime = await testRuntime();
  await ingest(runtime, [asVersion2(update("UserPoint", A)), update("UserHat", A), "{broken"]);
  const run = (...args: string[]) => martsync(["dead-letters", ...args, "--dir", runtime.dir]);
  expect(await run("replay", "--schema", "examples/operation.avsc")).toMatchObject({
    status: 3,
    stdout: "3 dead letters: 1 written, 0 filtered, 2 kept\n",
  });
  expect(await run("discard")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/2 dead letters.*--yes/),
  });
  expect((await run("discard", "--code", "bad_json", "--yes", "--json")).stdout).toBe('{"discarded":1}\n');
  expect(JSON.parse((await run("list", "--json")).stdout)).toMatchObject([{ code: "unknown_type" }]);
  expect((await run("list", "--code", "bad_json")).stdout).toBe("No dead letters with the code bad_json.\n");
});

test("a mistyped folder doesn't pass for one without dead letters", async () => {
  expect(await martsync(["dead-letters", "list", "--dir", tempDir()])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("there is no bucket at"),
  });
});
