import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

const ROOT = "shared/tables";
const PATH = [
  "run",
  "memory",
  "families",
  "state",
  "history",
  "feeds",
  "typed",
  "events",
  "views",
  "log",
  "migrations",
  "merge",
];

test("a folder of tables/ imports only from those before it", () => {
  // The files at the top come last.
  const placeOf = (file: string) => (file.includes("/") ? PATH.indexOf(file.split("/")[0]) : PATH.length);
  const files = readdirSync(ROOT, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts"),
  );
  expect(files.filter((file) => placeOf(file) < 0)).toEqual([]);
  const backwards = files.flatMap((file) =>
    [...readFileSync(join(ROOT, file), "utf8").matchAll(/(?:from |import\()"(\..+?)"/g)]
      .map(([, path]) => relative(ROOT, join(ROOT, dirname(file), path)))
      .filter((target) => !target.startsWith("..") && placeOf(target) > placeOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(backwards).toEqual([]);
});
