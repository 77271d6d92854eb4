import { expect, test } from "vitest";
import { BadInput } from "../../shared/base/errors.js";
import { createLogger, type Logger } from "../../shared/base/logger.js";
import { JobFailed } from "../../shared/connectors/warehouse/bigquery/failures.js";
import { query, testRuntime } from "../support/workspace.js";

function logged(log: (logger: Logger) => void) {
  const lines: string[] = [];
  log(createLogger({ write: (text) => lines.push(text) }));
  const line = lines.join("");
  return { line, entry: JSON.parse(line) };
}

const failure = (err: unknown) => logged((logger) => logger.error({ event: "failed", err }, "it failed"));

test("an entry is Cloud Logging's JSON, with its counts and names as they were", () => {
  const fields = {
    event: "e",
    count: 3,
    name: "a=1/data_1.avro",
    revision: "schemas/s@1a2b",
    list: [{ n: 1 }],
  };
  expect(logged((logger) => logger.warn(fields, "can't")).entry).toEqual({
    ...fields,
    severity: "WARNING",
    message: "can't",
    time: expect.stringMatching(/^\d{4}-.*Z$/),
  });
});

test("of a client's error, only its type, words, code, frames and cause are kept", () => {
  const cause = Object.assign(new TypeError("Permission 'storage.objects.get' denied"), {
    code: 403,
    config: { headers: { authorization: "PRIVATE" }, body: "PRIVATE" },
    errors: [{ message: "PRIVATE" }],
  });
  const { line, entry } = failure(new Error("couldn't write gs://b/a=1/x.json: denied", { cause }));
  expect(line).not.toContain("PRIVATE");
  expect(entry.err).toEqual({
    type: "Error",
    message: "couldn't write gs://b/a=1/x.json: denied",
    stack: expect.stringContaining("logger.test.ts"),
    cause: {
      type: "TypeError",
      message: "Permission storage.objects.get denied",
      code: 403,
      stack: expect.any(String),
    },
  });
});

test.each([
  ["Bad int64 value: PRIVATE", "Bad int64 value:"],
  ["Invalid timestamp: 'PRIVATE'", "Invalid timestamp:"],
  ["Numeric value 'it' PRIVATE 's' is not recognized", "Numeric value"],
  ['Duplicate row detected\nRow Values: ["PRIVATE"]', "Duplicate row detected"],
  ["Error parsing JSON: PRIVATE", "Error parsing JSON:"],
  ["Malformed {name: PRIVATE}", "Malformed"],
  ["no access for PRIVATE@example.com here", "no access for"],
  ["sent Bearer PRIVATE.abc", "sent Bearer"],
  ["request to https://user:PRIVATE@host/path?sig=PRIVATE failed", "host/path"],
  ["refused client_secret=PRIVATE", "refused"],
  ["bad -----BEGIN PRIVATE KEY----- abc", "bad"],
  [
    new JobFailed("j_1", { reason: "invalidQuery", message: "No date in PRIVATE" }).message,
    "j_1 failed (invalidQuery)",
  ],
  [new JobFailed("j_1", { reason: "accessDenied", message: "Access Denied: Table t" }).message, "Table t"],
  [
    "merge_x failed on Snowflake: Cannot read PRIVATE (a) (code 100038, query 01-a)",
    "(code 100038, query 01-a)",
  ],
  [
    "merge_x failed on Databricks: [CAST_OVERFLOW] PRIVATE overflows (statement s-1)",
    "[CAST_OVERFLOW] [hidden] (statement s-1)",
  ],
  ["f.avro is sound, but could not be copied into x_log: bad PRIVATE", "into x_log"],
  ["first\n    at PRIVATE:1:1", "first"],
])("an error that says %j keeps only its harmless part", (words, kept) => {
  for (const err of [new Error(words), words, { message: words }]) {
    const { line, entry } = failure(err);
    expect(line).not.toContain("PRIVATE");
    expect(entry.err.message).toContain(kept);
  }
});

test("bad input is logged by its code alone", () => {
  const { line, entry } = failure(new BadInput("bad_id", "PRIVATE is no id"));
  expect([line.includes("PRIVATE"), entry.err.code]).toEqual([false, "bad_id"]);
});

test.each(["CAST('PRIVATE' AS INT)", "error('no such thing as PRIVATE')"])(
  "DuckDB's own words about %s don't reach the log",
  async (value) => {
    const error = await query(await testRuntime(), `SELECT ${value}`).catch((thrown) => thrown);
    expect(error.message).toContain("PRIVATE");
    expect(failure(error).line).not.toContain("PRIVATE");
  },
);

test.each<[string, (logger: Logger) => void]>([
  ["as the only argument", (logger) => logger.error(new Error("'PRIVATE'"))],
  ["without a text", (logger) => logger.error({ err: new Error("'PRIVATE'") })],
  ["repeated in the text", (logger) => logger.warn({ err: new Error("bad 'PRIVATE'") }, "x: bad 'PRIVATE'")],
  ["under another key", (logger) => logger.error({ all: [new Error("'PRIVATE'")] }, "x")],
  ["as an address in the text", (logger) => logger.error({}, "for PRIVATE@example.com")],
  ["as an address in a field", (logger) => logger.error({ a: { b: "PRIVATE@example.com" } }, "x")],
  ["as bytes", (logger) => logger.error({ data: Buffer.from("PRIVATE") }, "x")],
])("nothing private gets through %s", (_, log) => {
  expect(logged(log).line).not.toMatch(/PRIVATE|80,82,73/);
});
