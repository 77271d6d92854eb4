import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSubjects } from "../../shared/api/person-ids.js";
import { tempDir, testRuntime } from "../support/workspace.js";

async function read(text: string, encoding: BufferEncoding = "utf8") {
  const path = join(tempDir(), "ids.txt");
  writeFileSync(path, text, encoding);
  return (await readSubjects({ file: [path] }, await testRuntime())).flatMap(({ ids, identifiers }) => [
    ...ids,
    ...identifiers,
  ]);
}

test("an id may hold commas and quotes", async () => {
  const ids = await read('user-id:a,b\r\nuser_id,"c,""d"""\nanonymous_id\tRené');
  expect(ids.map(({ id }) => id)).toEqual(["a,b", 'c,"d"', "René"]);
});

test.each(["user_id,u-1,", 'user_id,"u-1","asked by mail"', "user_id\tu-1\tdone", "user-id:u-1\0"])(
  "%j is refused, since it would erase nobody",
  (line) => expect(read(line)).rejects.toThrow("ids.txt:1: the line holds more than an id"),
);

test.each([
  "user-id:customer-1,",
  "user-id:customer-1;",
  "user-id:customer-2 # asked on the 3rd",
  "user-id:customer-2 (by mail)",
  "user-id:customer-1, customer-2",
  "user-id:a user-id:b",
  "user-id:'customer-1'",
  "user-id:“customer-1”",
  "user-id:<a@example.com>",
  "user-id:customer-1\u200b",
  "user-id:1.23457E+11",
])("%j is refused by its line's number", (line) =>
  expect(read(`# requests\n${line}`)).rejects.toThrow("ids.txt:2: "),
);

test("in double quotes, all of it is the id", async () => {
  const ids = await read('user-id:"a # b,"\nuser-id:order#7\nuser-id:Ann O\'Neil');
  expect(ids.map(({ id }) => id)).toEqual(["a # b,", "order#7", "Ann O'Neil"]);
});

test("a file in a legacy encoding is refused", () =>
  expect(read("user-id:René", "latin1")).rejects.toThrow("save the file as UTF-8"));

test("identifiers are lines of a file too", async () => {
  const lines = [
    "email: Ann@Example.com",
    "bob@example.com",
    "E-mail_hash=AB12",
    "account,007:a:b",
    '"device";"mum:7"',
    ";",
  ];
  expect(await read(lines.join("\n"))).toMatchObject([
    { kind: "email", value: "ann@example.com" },
    { kind: "email", value: "bob@example.com" },
    { kind: "email_hash", value: "AB12" },
    { kind: "account", value: "7:a:b" },
    { kind: "device", value: "mum:7" },
  ]);
});

test.each([
  ["email:Ann ann@example.com", "one e-mail address"],
  ["a@example.com,b@example.com", "one e-mail address"],
  ["mailto:ann@example.com", "one e-mail address"],
  ["ann@example.com.", "one e-mail address"],
  ["account:customer-38", "COMPARTMENT:ID"],
  ["account:7:1.23457E+11", "a spreadsheet has rounded"],
  ["account:7:a device:mum:7", "more than an id"],
  ["device:net:tablet", "the registry id"],
])("%j is refused with its cause", (line, cause) => expect(read(line)).rejects.toThrow(cause));

async function fromTable(content: string) {
  const path = join(tempDir(), "requests.csv");
  writeFileSync(path, content);
  const ignored: string[] = [];
  const logger = { warn: (_, text: string) => ignored.push(`(${text.split(": ").at(-1)})`) };
  const people = await readSubjects({ file: [path] }, { ...(await testRuntime()), logger });
  return [
    ...people.map(({ ids, identifiers }) =>
      [...identifiers, ...ids].map(({ id, value }) => id ?? value).join(" & "),
    ),
    ...ignored,
  ];
}

test.each([
  [
    "\ufeffTicket,E-mail,USER ID\r\nT-1,ann@example.org,\r\n,,\r\nT-2,,c-2\r\n",
    ["ann@example.org", "c-2", "(Ticket)"],
  ],
  [
    '"Email Address";"Name";"user_id"\n"ann@example.org";"Lee, Ann";"c;1"\n',
    ["ann@example.org & c;1", "(Name)"],
  ],
  ["Email,Name\nann@example.org,Ann\n", ["ann@example.org", "(Name)"]],
  ["sep=;\nRequests, week 12\n\nTicket;Email\nT-1;ann@example.org\n", ["ann@example.org", "(Ticket)"]],
  ["email\nann@example.org\n", ["ann@example.org"]],
  ["user-id,ann\nuser-id,bob\n", ["ann", "bob"]],
])("a table is read by its header: %j", async (content, expected) => {
  expect(await fromTable(content)).toEqual(expected);
});

test.each([
  ["bob@example.org\nTicket,Email\nT-1,ann@example.org\n", "requests.csv:2: "],
  ["Requests\nTicket,Email\nT-1,\n", "requests.csv:3: the row names nobody"],
  ["Ticket,Email\nT-1,\n", "requests.csv:2: the row names nobody in Email"],
  ["Ticket,Email\nT-1,Lee,ann@example.org\n", "more cells than the header"],
  ['Ticket,Email\nT-1,"ann@example.org\n', "never closed"],
  ["Email,Name;User ID\nann@example.org,Ann;c-1\n", "more than one separator"],
  ["Ticket,User ID\nT-1,4.82E+14\n", "rounded"],
])("a table that can't be read one way is refused: %j", async (content, cause) => {
  await expect(fromTable(content)).rejects.toThrow(cause);
});
