import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../../shared/api.js";
import { collect, tempDir } from "../../support/workspace.js";

async function setUp() {
  const dir = tempDir();
  const mart = await open({ dir, config: { replication: { documents: ["UserEmail"] } } });
  const give = (content: string | Buffer, kind = "segment") => {
    writeFileSync(join(dir, "names"), content);
    return mart.importNames(join(dir, "names"), { kind } as never);
  };
  return { mart, give };
}

test.each([
  [
    "the API's answer",
    '{"status":"ok","data":[{"id":"1","name":"Gäste, VIP","type":"x"},{"id":2,"name":"B"}],"count":2}',
  ],
  ["a list", '\ufeff[{"id":"1","name":"Gäste, VIP"},{"id":"2","name":"B"}]'],
  ["commas", 'id,name\n1,"Gäste, VIP"\n2,B'],
  ["semicolons and empty rows", "\ufeff\r\n;;\r\nName;Size;ID\r\nGäste, VIP;3;1\r\n;;\r\n\r\n B ;4; 2.0\r\n"],
  ["Excel's hint", "sep=;\rSegment ID;Segment Name\r1;Gäste, VIP\r2;B\r3;\r"],
  ["a title above the header", '"Segments, by name\n# 2026-07-01\n\n"ID";"Name"\n1;Gäste, VIP\n2;B'],
  ["UTF-16 with tabs", Buffer.from("\ufeffID\tNAME\r\n1\tGäste, VIP\r\n2\tB\r\n", "utf16le")],
])("reads %s", async (_, content) => {
  const { mart, give } = await setUp();
  expect(await give(content)).toMatchObject({ added: 2 });
  expect(await mart.names()).toEqual([
    { kind: "segment", id: "1", name: "Gäste, VIP" },
    { kind: "segment", id: "2", name: "B" },
  ]);
});

test.each([
  ["1,A\n2,B", "must name an id and a name column"],
  ["id,name\n1,A\n2,Gäste, VIP", "row 3 has more cells"],
  ["id;name\n1;A\n1,23457E+15;B", "row 3: .* is no segment id"],
  ["id,name\n1,A\n1,B", "an earlier one"],
  ['id,name\n1,"A\n2,B', "Quote Not Closed"],
  ["id,name\n", "holds no names"],
  ['{"status":"error","error":"Unauthorized"}', "give the API's answer"],
  ['{"data":[{"id":9007199254740993,"name":"A"}]}', "item 1"],
  [Buffer.from("id,name\n1,Gäste", "latin1"), "save the file as UTF-8"],
])("refuses %j whole", async (content, reason) => {
  const { mart, give } = await setUp();
  await expect(give(content)).rejects.toThrow(new RegExp(reason));
  expect(await mart.names()).toEqual([]);
});

test("a later file updates the names that it has, and the next merge shows them", async () => {
  const { mart, give } = await setUp();
  await give("id,name\n1,A\n2,B\n3,C");
  await give("id,name\n1,Shop", "channel");
  await mart.merge();
  expect(await give("id,name\n1,New\n2,\n4,D")).toMatchObject({ added: 1, changed: 1, without_name: 1 });
  await expect(give("id,name\n1,A", "segments")).rejects.toThrow("--kind must be one of");
  await mart.merge();
  const rows = await collect(mart.query("SELECT name FROM martsync_names ORDER BY kind, id"));
  expect(rows.map(({ name }) => name)).toEqual(["Shop", "New", "B", "C", "D"]);
});
