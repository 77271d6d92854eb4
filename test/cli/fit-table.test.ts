import { expect, test } from "vitest";
import { fitTable } from "../../cli/output/fit-table.js";

const HEADER = ["id", "name"];
const ROWS = [
  ["1", "Ada\x1b"],
  ["2", ""],
];

test("a table that just fits stays a table", () => {
  expect(fitTable(HEADER, ROWS, 13)).toBe("id  name\n--  ---------\n 1  Ada\\u001b\n 2");
});

test("a wider one becomes a block for each row", () => {
  expect(fitTable(HEADER, ROWS, 12)).toBe("-- row 1\nid    1\nname  Ada\\u001b\n-- row 2\nid    2\nname");
});
