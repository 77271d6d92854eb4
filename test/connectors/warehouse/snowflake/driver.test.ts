import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { openSnowflake } from "../../../../shared/connectors/warehouse/snowflake/driver.js";
import {
  JsonText,
  queryRows,
  UnsettledStatement,
} from "../../../../shared/connectors/warehouse/warehouse.js";
import { collect, testRuntime } from "../../../support/workspace.js";
import {
  type Engine,
  instantTimer,
  lostAnswer,
  refusal,
  SqlError,
  warehouseContext,
} from "../remote/loopback.js";
import { startSnowflake } from "./server.js";

const CHANGE = { step: "change", sql: "MERGE INTO t" };
const READ = { step: "read", sql: "SELECT 1" };
const SUBMIT = /^POST \S+requestId/;

const merged: Engine = () => ({
  columns: ["inserted", "updated", "deleted", "multi-joined"].map((verb) => ({
    name: `number of rows ${verb}`,
    type: "fixed",
  })),
  rows: [["1", "20", "300", "4000"]],
});

async function open(engine = merged, settings = {}) {
  const timer = instantTimer();
  const server = await startSnowflake(engine, timer.now);
  const runtime = await testRuntime({ merge: { statement_timeout_seconds: 100 } });
  const connect = (env: NodeJS.ProcessEnv) =>
    openSnowflake({ ...server.settings, ...settings }, warehouseContext(runtime, env), timer);
  return { server, timer, connect, warehouse: connect(server.env) };
}

test("a statement goes with its time-out and names as Snowflake stores them, and its rows are counted", async () => {
  const { server, warehouse } = await open(merged, { warehouse: '"small"', database: "my-db" });
  expect(await warehouse.execute(CHANGE)).toEqual({ rowsChanged: 321 });
  expect(JSON.parse(server.requests[0].body.toString())).toEqual({
    statement: "MERGE INTO t",
    timeout: 100,
    database: "my-db",
    schema: "MARTSYNC",
    warehouse: "small",
    role: "LOADER",
    parameters: { timezone: "UTC", query_tag: "martsync:change" },
  });
});

test("a change that comes back without a count is an error, not 0", async () => {
  const { warehouse } = await open(() => ({ columns: [{ name: "status", type: "text" }], rows: [["done"]] }));
  await expect(warehouse.execute(CHANGE)).rejects.toThrow("did not count");
  expect(await warehouse.execute({ step: "create", sql: "CREATE TABLE t" })).toEqual({ rowsChanged: 0 });
});

test("the token leaves out the account's region, and is renewed before it runs out", async () => {
  const { warehouse, timer } = await open(merged, { account: "myorg-main.us-east-2.aws" });
  await warehouse.execute(CHANGE);
  await timer.sleep(3_600_000);
  expect(await warehouse.execute(CHANGE)).toEqual({ rowsChanged: 321 });
});

test("a key that is missing, unusable or unknown is a clear error that doesn't show it", async () => {
  const { connect, server } = await open();
  const withKey = (key: unknown) => connect({ MARTSYNC_SNOWFLAKE_PRIVATE_KEY: String(key) });
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const short = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey;
  const pem = { type: "pkcs8", format: "pem" } as const;
  expect(() => connect({})).toThrow("MARTSYNC_SNOWFLAKE_PRIVATE_KEY is not set");
  expect(() => withKey("hunter2")).toThrow(
    /^MARTSYNC_SNOWFLAKE_PRIVATE_KEY is not an RSA private key in PEM$/,
  );
  expect(() => withKey(privateKey.export({ ...pem, cipher: "aes-256-cbc", passphrase: "x" }))).toThrow(
    "is encrypted",
  );
  expect(() => withKey(short.export(pem))).toThrow("is a key of 1024 bits; Snowflake needs at least 2048");
  await expect(withKey(privateKey.export(pem)).execute(CHANGE)).rejects.toThrow(
    /HTTP 401: JWT token is invalid.*public key$/,
  );
  expect(server.requests).toHaveLength(1);
  await withKey(server.env.MARTSYNC_SNOWFLAKE_PRIVATE_KEY.replaceAll("\n", "\\n")).execute(CHANGE);
});

test("a running statement is polled through 429, 503 and a dropped connection", async () => {
  const { server, warehouse } = await open();
  server.behaviour.polls = 3;
  for (const fault of [refusal(429), refusal(503), lostAnswer]) server.inject(/^GET/, fault);
  expect(await warehouse.execute(CHANGE)).toEqual({ rowsChanged: 321 });
  expect(server.ran).toHaveLength(1);
});

test("a request that is sent again doesn't run its statement twice", async () => {
  const { server, warehouse, timer } = await open();
  server.inject(SUBMIT, refusal(429, { "retry-after": "7" }));
  server.inject(SUBMIT, lostAnswer);
  server.inject(SUBMIT, () => ({ body: '{"data": [' }));
  expect(await warehouse.execute(CHANGE)).toEqual({ rowsChanged: 321 });
  expect([server.requests.length, server.ran.length, timer.waited >= 7000]).toEqual([4, 1, true]);
  await warehouse.execute(CHANGE);
  expect(server.ran).toHaveLength(2);
});

test.each([
  ["every answer is lost", SUBMIT, lostAnswer, CHANGE, true],
  ["polling never gets through", /^GET/, refusal(503), CHANGE, true],
  ["polling is refused", /^GET/, refusal(403), CHANGE, true],
  ["it ignores being cancelled", /cancel/, () => ({ body: {} }), CHANGE, true],
  ["it is turned away each time", SUBMIT, refusal(429), CHANGE, false],
  ["it only reads", SUBMIT, lostAnswer, READ, false],
])("whether a statement is unsettled when %s", async (_, pattern, fault, statement, unsettled) => {
  const { server, warehouse } = await open();
  server.behaviour.polls = Infinity;
  server.inject(pattern, fault, Infinity);
  const error = await warehouse.execute(statement).catch((error) => error);
  expect([error instanceof Error, error instanceof UnsettledStatement]).toEqual([true, unsettled]);
});

test("a statement past its time-out is cancelled, unless Snowflake has stopped it", async () => {
  const { server, warehouse, timer } = await open();
  server.behaviour.polls = Infinity;
  await expect(warehouse.execute(CHANGE)).rejects.toThrow(
    "change failed on Snowflake: SQL execution canceled",
  );
  expect(timer.waited).toBeGreaterThan(100_000);
  server.inject(/^GET/, () => ({
    status: 408,
    body: { code: "000630", message: "Statement reached its timeout" },
  }));
  await expect(warehouse.execute(CHANGE)).rejects.toThrow("change was stopped after 100 s");
});

test.each([
  ["Object 'T' does not exist", "42S02", "Object 'T' does not exist"],
  ["Numeric value 'ann@example.com' is not recognized", "22018", "Numeric value … is not recognized"],
  ['Duplicate row detected\nRow Values: ["ann@example.com"]', "42P18", "Duplicate row detected"],
])("an SQL error is reported without data: %s", async (message, state, shown) => {
  const { server, warehouse } = await open(() => Promise.reject(new SqlError(message, state)));
  await expect(warehouse.execute(CHANGE)).rejects.toThrow(
    `change failed on Snowflake: ${shown} (code 002003, query `,
  );
  expect(server.requests).toHaveLength(1);
});

test("a result is read through all its compressed partitions, or not at all", async () => {
  const rows = ["1", "2", "3", "4", "5"].map((n) => [n]);
  const columns = ["USER_ID", "Mixed"].map((name) => ({ name, type: "fixed" }));
  const { server, warehouse } = await open(() => ({ columns, rows }));
  server.behaviour.partitionRows = 2;
  server.inject(/partition=1/, refusal(429));
  const pages = await collect(warehouse.query(READ));
  expect(pages.map((page) => page.rows.map(([n]) => n).join())).toEqual(["1,2", "3,4", "5"]);
  expect(pages[2].columns).toEqual(["user_id", "Mixed"]);
  server.inject(/partition=2/, refusal(404));
  await expect(queryRows(warehouse, READ)).rejects.toThrow("could not read part 3 of 3");
});

test("values are exact", async () => {
  const cases = [
    ["fixed", "-9223372036854775808", "-9223372036854775808"],
    ["real", "1.5", 1.5],
    ["real", "inf", "inf"],
    ["boolean", "false", false],
    ["text", null, null],
    ["date", "-1", "1969-12-31"],
    ["time", "3661.500000000", "01:01:01.500"],
    ["timestamp_ntz", "253402300799.999999000", "9999-12-31T23:59:59.999999Z"],
    ["timestamp_ntz", "-0.000001000", "1969-12-31T23:59:59.999999Z"],
    ["timestamp_tz", "1616173619.000000000 1500", "2021-03-19T17:06:59.000Z"],
    ["variant", '{\n  "n": 9007199254740993\n}', new JsonText('{\n  "n": 9007199254740993\n}')],
    ["array", '[\n  undefined,\n  "undefined"\n]', new JsonText('[\n  null,\n  "undefined"\n]')],
  ] as const;
  const { warehouse } = await open(() => ({
    columns: cases.map(([type]) => ({ name: "C", type })),
    rows: [cases.map(([, text]) => text)],
  }));
  expect(await queryRows(warehouse, READ)).toEqual([cases.map(([, , cell]) => cell)]);
});
