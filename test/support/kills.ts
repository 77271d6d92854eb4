import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { type TestRuntime, tempDir, withOverrides } from "./workspace.js";

function fingerprint(dir: string) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name)).sort();
  return paths.map((path) => [path, statSync(path).size, statSync(path).mtimeMs]).join();
}

/**
 * The folders that `kill -9` would leave just before or after each statement of `work`, which runs only once.
 * A statement that changes nothing on disk, such as one on a temporary table, adds no folder.
 */
export async function foldersLeftByKills(
  runtime: TestRuntime,
  work: (runtime: TestRuntime) => Promise<unknown>,
) {
  const folders = new Map<string, string>();
  function copyFolder() {
    const content = fingerprint(runtime.dir);
    if (folders.has(content)) return;
    const copy = tempDir();
    cpSync(runtime.dir, copy, { recursive: true, preserveTimestamps: true });
    folders.set(content, copy);
  }
  // Statements that ended together would share one folder, and a copy could meet another's write halfway.
  const inTurn = pLimit(1);
  await work(
    withOverrides(runtime, (real) => ({
      execute: (statement) =>
        inTurn(async () => {
          copyFolder();
          const result = await real.execute(statement);
          copyFolder();
          return result;
        }),
    })),
  );
  return [...folders.values()];
}
