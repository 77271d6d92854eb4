import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { expect, test } from "vitest";
import { askTheRest } from "../../../cli/init-questions.js";
import { open } from "../../../shared/api.js";
import { martsync } from "../../support/command.js";
import { CLI } from "../../support/processes.js";
import { tempDir } from "../../support/workspace.js";

async function init(answers: object, options = {}) {
  return (await open({ dir: tempDir(), ...options })).init({ project: "acme-data", ...answers });
}

test("the method gives the files and writes none, and users' text stays text", async () => {
  const folder = join(tempDir(), "root");
  const { files, warnings } = await init({ folder, operators: ["user:$" + '{x}"@example.com'] });
  const main = files.find(({ name }) => name === "main.tf").content;
  expect(existsSync(folder)).toBe(false);
  expect(resolve(folder, /source = "(\.\.?\/.*)"/.exec(main)[1])).toBe(resolve("terraform"));
  expect(main).toContain('["user:$$' + '{x}\\"@example.com"]');
  expect(warnings.join()).toContain("no Version 2 schema");
});

test("the root hands on every output of the module", async () => {
  const names = (text: string) => [...text.matchAll(/^output "(\w+)"/gm)].map(([, name]) => name);
  const { content } = (await init({})).files.find(({ name }) => name === "outputs.tf");
  expect(names(content)).toEqual(names(readFileSync("terraform/outputs.tf", "utf8")));
});

test.each([
  [{ project: undefined }, "--project is needed"],
  [{ region: "EU" }, "--region must be a region"],
  [{ documents: ["Segments"] }, "--documents must be among UserPoint,"],
  [{ operators: ["ann@example.com"] }, "--operators must be like user:"],
  [{ stateBucket: "gs://state" }, "--state-bucket must be"],
])("%j is refused", async (answers, message) => {
  await expect(init(answers)).rejects.toThrow(message);
});

test("a schema that the functions would refuse is refused", async () => {
  const config = { replication: { schema: { type: "record", name: "Operation", fields: [] } } };
  await expect(init({}, { config })).rejects.toThrow("has no field ts");
});

test("it asks for what the flags left out, and again after a slip", async () => {
  const output = new PassThrough();
  const input = Readable.from([
    "Acme Data\n acme-data \npull\nUserSegment, UserProfile\nnope.avsc\nop.avsc\n\nann@example.com\n",
  ]);
  const schemaFault = async (file: string) => (file === "op.avsc" ? undefined : "is not there");
  expect(await askTheRest({ region: "us-east1" }, { input, output }, schemaFault)).toEqual({
    project: "acme-data",
    region: "us-east1",
    delivery: "pull",
    documents: ["UserSegment", "UserProfile"],
    schema: "op.avsc",
    operators: [],
    alertEmails: ["ann@example.com"],
  });
  expect(String(output.read())).toMatch(/That must be a project's id[\s\S]*That is not there/);
  await expect(askTheRest({}, { input: Readable.from([]), output })).rejects.toThrow("nothing was written");
});

test("the command writes the root, adds to a .gitignore, and overwrites nothing", async () => {
  const folder = tempDir();
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  writeFileSync(join(folder, ".gitignore"), "mine");
  const args = ["init", folder, "--schema", "examples/operation.avsc", "--project"];
  expect(await martsync([...args, "acme-data"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("terraform apply"),
  });
  expect(read(".gitignore")).toMatch(/^mine\n[\s\S]*^platform-key\.json$/m);
  expect(read("operation.avsc")).toBe(readFileSync("examples/operation.avsc", "utf8"));
  expect(await martsync([...args, "other-data"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("main.tf exists"),
  });
  expect(read("main.tf")).toContain('"acme-data"');
});

test("beside a deployment's configuration, a command must say which of the two it means", () => {
  const cwd = tempDir();
  writeFileSync(join(cwd, "deployment.json"), "{}");
  const activate = (...args: string[]) =>
    spawnSync(process.execPath, [CLI, "activate", ...args], { cwd, encoding: "utf8" });
  expect(activate()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--config deployment.json"),
  });
  expect(existsSync(join(cwd, ".martsync"))).toBe(false);
  expect(activate("--dir", ".martsync").status).toBe(0);
  expect(activate("--config", "deployment.json").status).toBe(0);
});

test("the guide leads to the first query in eight commands at most", () => {
  const [steps] = readFileSync("docs/get-started/deployment.md", "utf8").split("## Organisation policies");
  const commands = [...steps.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) => block.split("\n"));
  expect(commands.at(-1)).toContain("martsync query");
  expect(commands.length).toBeLessThanOrEqual(8);
});
