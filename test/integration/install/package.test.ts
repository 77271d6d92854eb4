import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { eventually, startNode } from "../../support/processes.js";
import { tempDir } from "../../support/workspace.js";

async function run(cwd: string, program: string, ...args: string[]) {
  // Without what "npm run" sets, as in a user's own shell.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)));
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

async function installAndRun(source: string, folder: string) {
  writeFileSync(join(folder, "package.json"), "{}");
  await run(folder, "npm", "install", "--prefer-offline", "--no-audit", source);
  const martsync = join(folder, "node_modules/.bin/martsync");
  const result = await run(folder, martsync, "run", "node_modules/martsync/examples/sample.jsonl", "--json");
  const { files, warnings } = JSON.parse(
    await run(folder, martsync, "init", "--project", "acme-data", "--json"),
  );
  expect(files[0].content).toContain('source = "./node_modules/martsync/terraform"');
  expect(warnings.join()).not.toContain("archive");
  expect(readdirSync(join(folder, "node_modules/martsync/terraform"))).toEqual(
    readdirSync("terraform").filter((name) => name.endsWith(".tf")),
  );
  return { ...JSON.parse(result), version: (await run(folder, martsync, "--version")).trim() };
}

async function expectConsoleToServe(folder: string) {
  const martsync = join(folder, "node_modules/.bin/martsync");
  const { output } = startNode([martsync, "console", "--dir", join(folder, ".martsync"), "--port", "0"]);
  await eventually(() => expect(output.stdout, output.stderr).toContain("http:"));
  const url = /http:\S+/.exec(output.stdout)[0];
  const [script] = /\/assets\/main-\w+\.js/.exec(await (await fetch(url)).text());
  expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");
}

async function expectLibraryToWork(folder: string) {
  cpSync("test/integration/install/consumer.mts", join(folder, "consumer.mts"));
  const strict = ["--strict", "--exactOptionalPropertyTypes", "--module", "nodenext", "--target", "es2022"];
  await run(folder, resolve("node_modules/.bin/tsc"), ...strict, "--types", "node", "consumer.mts");
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["consumer.mjs"], { cwd: folder });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    written: 400,
    complete: true,
    progress: true,
    rows: [{ one: 1 }],
    typed: true,
    segment: "7",
  });
}

const WORKING = {
  written: 400,
  complete: true,
  version: JSON.parse(readFileSync("package.json", "utf8")).version,
};

test("the packed package runs in an empty folder, as a command, a console and a library", async () => {
  // A copy, since packing builds anew under the feet of other tests.
  const copy = tempDir();
  for (const name of ["package.json", "README.md", "dist", "docs", "examples", "terraform"])
    cpSync(name, join(copy, name), { recursive: true });
  await run(".", process.execPath, "dist/scripts/bundle.js", join(copy, "build"));
  await run(copy, "npm", "pkg", "delete", "scripts.prepare");
  const [{ filename }] = JSON.parse(await run(copy, "npm", "pack", "--json"));
  const folder = tempDir();
  expect(await installAndRun(join(copy, filename), folder)).toMatchObject(WORKING);
  await expectConsoleToServe(folder);
  await expectLibraryToWork(folder);

  const importFunctions = `
    process.env.MARTSYNC_CONFIG = "{storage: {type: folder, path: b}, warehouse: {type: duckdb, path: w}}";
    import("martsync").then(() => console.log(require("martsync/package.json").version));`;
  expect(await run(folder, process.execPath, "-e", importFunctions)).toBe(`${WORKING.version}\n`);
});

test("the last commit installs from a git URL, and its command, console and library run", async () => {
  const commit = (await run(".", "git", "rev-parse", "HEAD")).trim();
  const folder = tempDir();
  expect(await installAndRun(`git+${pathToFileURL(resolve("."))}#${commit}`, folder)).toMatchObject(WORKING);
  await expectConsoleToServe(folder);
  await expectLibraryToWork(folder);
});
