import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UsageError } from "../../../shared/base/errors.js";
import { type ConfigSource, findConfig, parseConfig } from "../../../shared/runtime/config/load.js";
import { tempDir, testRuntime } from "../../support/workspace.js";

const YAML =
  "storage: {type: folder, path: data}\nwarehouse:\n  type: duckdb\n  path: w.duckdb\nreplication:\n  id: 7\n";

test("a file's paths are relative to the file", async () => {
  const dir = tempDir();
  writeFileSync(join(dir, "c.yaml"), `\ufeff${YAML}`);
  const config = parseConfig(
    (await findConfig({ MARTSYNC_CONFIG_FILE: join(dir, "c.yaml") })) as ConfigSource,
  );
  expect(config).toMatchObject({
    replication: { id: "7" },
    storage: { path: join(dir, "data") },
    ingest: { max_wait_seconds: 30 },
  });
});

test("a file may be in UTF-16, and end its lines in CR", async () => {
  const path = join(tempDir(), "c.yaml");
  writeFileSync(path, Buffer.from(`\ufeff# a note\n${YAML}`.replaceAll("\n", "\r"), "utf16le").swap16());
  expect((await findConfig({}, path))?.settings.replication).toEqual({ id: 7 });
});

test.each([
  ["Windows-1252", Buffer.from("events: {workspace_id: café}", "latin1")],
  ["UTF-16 without a byte order mark", Buffer.from(YAML, "utf16le")],
  ["UTF-16 that is cut short", Buffer.from(`\ufeff${YAML}`, "utf16le").subarray(0, -1)],
])("a file in %s is refused", async (_, bytes) => {
  const path = join(tempDir(), "c.yaml");
  writeFileSync(path, bytes);
  const error = await findConfig({}, path).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(`${path}: it is not UTF-8`);
});

test("an empty file or name is refused, and doesn't stand for the local folder", async () => {
  const path = join(tempDir(), "deployment.json");
  for (const text of ["", "\n# nothing\n"]) {
    writeFileSync(path, text);
    await expect(findConfig({}, path)).rejects.toThrow(`${path} is empty`);
  }
  await expect(findConfig({}, "")).rejects.toThrow("name of the configuration file is empty");
});

test("the environment may hold the configuration itself", async () => {
  expect((await findConfig({ MARTSYNC_CONFIG: YAML }))?.settings.replication).toEqual({ id: 7 });
  await expect(findConfig({ MARTSYNC_CONFIG: "a: caf\ufffd" })).rejects.toThrow("not UTF-8");
  await expect(findConfig({ MARTSYNC_CONFIG: "a: [" })).rejects.toThrow(
    "MARTSYNC_CONFIG is neither JSON nor YAML",
  );
});

test.each([
  [{ merge: { keep_expird: true } }, "merge.keep_expird: no such key"],
  [{ ingest: { max_messages: "many" } }, "ingest.max_messages: "],
  [{ replication: { documents: ["UserSegment", "Users"] } }, "replication.documents.1: must be one of"],
  [{ replication: { path: "../up" } }, "replication.path: "],
  [{ warehouse: { type: "oracle" } }, "warehouse.type: "],
])("%j is refused by name", async (settings, message) => {
  await expect(testRuntime(settings)).rejects.toThrow(message);
});
