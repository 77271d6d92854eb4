import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../cli/program.js";
import { martsync, queryJson } from "../support/command.js";
import { A, iso, NOW, T, update } from "../support/messages.js";
import { martsyncProcess } from "../support/processes.js";
import { query, tempDir, testRuntime } from "../support/workspace.js";

test("the sample fills every table, and a second run changes nothing", async () => {
  const dir = tempDir();
  const first = await martsyncProcess(["run", "examples/sample.jsonl", "--dir", dir]);
  expect(first).toMatchObject({ status: 0, stderr: "" });
  expect(first.stdout.match(/^user_\w+ +[1-9]\d* +[1-9]/gm)).toHaveLength(13);
  expect(await queryJson(dir, /query "(.*)"/.exec(first.stdout)?.[1] as string)).toHaveLength(5);
  const second = JSON.parse(
    (await martsync(["run", "examples/sample.jsonl", "--dir", dir, "--json"])).stdout,
  );
  expect(second.tables.map((line) => line.rows_changed)).toEqual(Array(13).fill(0));
});

test("sample is seeded, and made the example", async () => {
  const [same, other] = await Promise.all([
    martsync(["sample", "-n", "400"]),
    martsync(["sample", "-n", "400", "--seed", "2"]),
  ]);
  expect(same.stdout).toBe(readFileSync("examples/sample.jsonl", "utf8"));
  expect(other.stdout).not.toBe(same.stdout);
});

test("bad lines in a folder are listed with their place, and the rest goes through", async () => {
  const [dir, inputs] = [tempDir(), tempDir()];
  mkdirSync(join(inputs, "day"));
  writeFileSync(join(inputs, ".DS_Store"), "junk");
  writeFileSync(join(inputs, "day", "a.jsonl"), `${JSON.stringify(update("UserPoint", A))}\n\x1b[2Joops\n`);
  const ingested = await martsync(["--dir", dir, "ingest", inputs, "--json"]);
  expect([ingested.status, JSON.parse(ingested.stdout)]).toEqual([
    3,
    { received: 2, written: 1, filtered: 0, dead_letters: 1 },
  ]);
  const listed = await martsync(["dead-letters", "list", "--dir", dir]);
  expect(listed.stdout).toContain("a.jsonl:2: not a JSON object\n    \\u001b[2Joops");
  expect(JSON.parse((await martsync(["dead-letters", "list", "--dir", dir, "--json"])).stdout)).toMatchObject(
    [{ place: { line: 2 }, code: "bad_json", data: btoa("\x1b[2Joops") }],
  );
});

test("query prints exact values as JSON, as CSV and as a table", async () => {
  const dir = tempDir();
  const input = JSON.stringify(
    update("UserProfile", `${A}:-4503599627370497:=1+1`, T, '{"n":\n 9007199254740993}'),
  );
  await martsync(["run", "-", "--dir", dir, "--now", iso(NOW)], { input });
  const sql =
    "SELECT compartment_id AS c, user_account_id AS a, data, ts, NULL AS x, '' AS y FROM user_profile";
  const output = async (...flags: string[]) =>
    (await martsync(["query", sql, "--dir", dir, ...flags])).stdout;
  expect(await output("--json")).toBe(
    `[\n{"c":"-4503599627370497","a":"=1+1","data":{"n":9007199254740993},"ts":"${iso(T)}","x":null,"y":""}\n]\n`,
  );
  expect(await output("--csv")).toBe(
    `c,a,data,ts,x,y\n-4503599627370497,'=1+1,"{""n"":9007199254740993}",${iso(T)},,""\n`,
  );
  const signed = "SELECT '+4915112345678' AS a, '-1.5e3' AS b, '+SUM(1)' AS c, '+1+1' AS d";
  expect((await martsync(["query", signed, "--dir", dir, "--csv"])).stdout).toBe(
    "a,b,c,d\n+4915112345678,-1.5e3,'+SUM(1),'+1+1\n",
  );
  expect(await output()).toMatch(/^-4503599627370497 {2}=1\+1 {2}\{"n":9007199254740993\} .* NULL$/m);
  expect(await martsync(["query", "FROM nothing", "--dir", dir])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("nothing"),
  });
});

test("sql prints statements that run, and touches nothing", async () => {
  const dir = join(tempDir(), "unused");
  const { stdout } = await martsync(["sql", "--dialect", "duckdb", "--dir", dir]);
  expect(existsSync(dir)).toBe(false);
  expect(new Set(stdout.match(/^INSERT INTO "\w+"\."(base_)?user_\w+(?<!_history)"/gm)).size).toBe(13);
  // One file is recorded for each document type, and one for the tracking events.
  expect(
    await query(await testRuntime(), `${stdout} SELECT count(*) AS n FROM martsync_internal.merged_files`),
  ).toEqual([{ n: "14" }]);
});

test.each([
  [["frobnicate"], 2, "unknown command"],
  [["ingest"], 2, "missing required argument"],
  [["ingest", "no-such-file"], 2, "no-such-file: no such file"],
  [["ingest", "-", "--schema", "package.json"], 2, "not a valid Avro schema"],
  [["merge", "--now", "tomorrow"], 2, "time with a zone"],
  [["merge", "--config", "no-such.yaml"], 2, "can't read the configuration"],
  [["sql", "--dialect", "oracle"], 2, "Allowed choices"],
  [["query", "SELECT 1"], 1, "no warehouse"],
])("%j exits with %i", async (args, status, message) => {
  expect(await martsync([...args, "--dir", tempDir()])).toMatchObject({
    status,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("every command's help shows examples", () => {
  const program = createProgram();
  for (const command of [
    program,
    ...program.commands,
    ...program.commands.flatMap(({ commands }) => commands),
  ]) {
    let help = "";
    command
      .configureOutput({
        writeOut: (text) => {
          help += text;
        },
      })
      .outputHelp();
    expect(help, command.name()).toMatch(/Examples:\n.*martsync /);
  }
});
