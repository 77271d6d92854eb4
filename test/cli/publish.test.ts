import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { asVersion2 } from "../support/avsc.js";
import { martsync } from "../support/command.js";
import { A, update } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";

const SEGMENT = update("UserSegment", `${A}:1`);

test("Version 2 goes into a file as push bodies, and a broken line is skipped with its place", async () => {
  const dir = tempDir();
  const output = join(dir, "pushes.jsonl");
  const args = ["publish", "-", "--dir", dir, "--format", "v2", "--json"];
  const input = `${JSON.stringify(SEGMENT)}\noops\n`;
  expect(await martsync(args, { input })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("needs a schema"),
  });
  const { status, stdout, stderr } = await martsync(
    [...args, "--schema", "examples/operation.avsc", "-o", output],
    { input },
  );
  expect([status, stderr, JSON.parse(stdout)]).toEqual([
    3,
    "stdin:2: not a JSON object\n",
    { received: 2, sent: 1, skipped: 1, to: output, version: 2 },
  ]);
  expect(JSON.parse(readFileSync(output, "utf8"))).toEqual({
    message: { data: asVersion2(SEGMENT).toString("base64"), attributes: { doc_type: "UserSegment" } },
  });
});

test("publish asks before it overwrites a file", async () => {
  const dir = tempDir();
  const file = join(dir, "kept.txt");
  writeFileSync(file, "precious");
  const args = ["publish", "examples/sample.jsonl", "--dir", dir, "--output", file];
  expect(await martsync(args)).toMatchObject({ status: 2, stderr: expect.stringContaining("Overwrite") });
  expect(readFileSync(file, "utf8")).toBe("precious");
  expect((await martsync([...args, "--yes"])).status).toBe(0);
  expect(readFileSync(file, "utf8")).toContain("doc_type");
});
