import { describe, expect, test } from "vitest";
import { queryRows, UnsettledStatement } from "../../../../shared/connectors/warehouse/warehouse.js";
import { listLeases } from "../../../../shared/lake/lease.js";
import { merge } from "../../../../shared/tables/merge/merge.js";
import { eventually } from "../../../support/processes.js";
import { testRuntime } from "../../../support/workspace.js";
import { onBigQuery } from "./loopback.js";
import { type Answer, JobError, LOCATION, type Outcome, PROJECT, refusal, startServer } from "./server.js";

const STATEMENT = { step: "merge_User_segment", sql: "MERGE '{{projectId}}'" };

/** Jobs end with these outcomes, in turn, and then with the last one. */
async function setUp(outcomes: (Outcome | Error)[] = [{ rowsChanged: 3 }], settings = {}, config = {}) {
  const server = await startServer({
    tables: () => ({}),
    run() {
      const outcome = outcomes.length > 1 ? outcomes.shift() : outcomes[0];
      if (outcome instanceof Error) throw outcome;
      return outcome;
    },
  });
  const runtime = onBigQuery(await testRuntime(config), server.endpoint, settings);
  const warehouse = await runtime.openWarehouse();
  const inserts = () => server.requests.filter(({ path }) => path === "jobs").map(({ body }) => body);
  const ids = () => inserts().map((job) => job.jobReference.jobId);
  return { server, runtime, warehouse, inserts, ids, run: () => warehouse.execute(STATEMENT) };
}

test("a job carries its location, limits and labels, and the SQL untouched", async () => {
  const outcome = { rowsChanged: 3, bytesBilled: 10_485_760 };
  const { server, run, inserts } = await setUp([outcome], { max_bytes_billed: 5e12 });
  expect(await run()).toEqual(outcome);
  expect(inserts()).toEqual([
    {
      jobReference: {
        projectId: PROJECT,
        location: LOCATION,
        jobId: expect.stringMatching(/^martsync_merge_/),
      },
      configuration: {
        jobTimeoutMs: "14400000",
        labels: { app: "martsync", step: "merge_user_segment" },
        query: {
          query: STATEMENT.sql,
          useLegacySql: false,
          useQueryCache: false,
          defaultDataset: { projectId: PROJECT, datasetId: "mart" },
          maximumBytesBilled: "5000000000000",
        },
      },
    },
  ]);
  expect(server.requests[0].headers.authorization).toBeUndefined();
});

test("the same statement twice is two jobs", async () => {
  const { server, run } = await setUp();
  await run();
  await run();
  expect(server.statements).toHaveLength(2);
});

describe("a request that fails", () => {
  test.each<[string, Answer]>([
    ["a 503", refusal(503, "backendError")],
    ["a proxy's page", { status: 502, body: "<html>Bad Gateway</html>" }],
    ["a page in place of JSON", { status: 200, body: "<html></html>" }],
    ["a broken connection", "reset"],
    ["silence", "silence"],
  ])("with %s after the job began attaches to that job", async (_, fault) => {
    const { server, runtime, run, ids } = await setUp();
    const patient = runtime.pacing.requestTimeoutMs;
    if (fault === "silence") runtime.pacing.requestTimeoutMs = 1;
    runtime.pacing.sleep = async () => {
      runtime.pacing.requestTimeoutMs = patient;
      await eventually(() => expect(server.statements).toHaveLength(1));
    };
    server.runsFor = 2;
    server.intercept = async (_, serve) => {
      server.intercept = (_, next) => next();
      await serve();
      return fault;
    };
    expect(await run()).toMatchObject({ rowsChanged: 3 });
    expect(ids()).toEqual([ids()[0], ids()[0]]);
    expect(server.statements).toHaveLength(1);
  });

  test.each([refusal(403, "rateLimitExceeded"), refusal(429, "other")])(
    "on a rate limit is sent again after longer and longer waits",
    async (limit) => {
      const { server, runtime, run } = await setUp();
      const times: number[] = [];
      server.intercept = (_, serve) => (times.push(runtime.pacing.elapsed) < 5 ? limit : serve());
      await run();
      const waits = times.slice(1).map((time, i) => time - times[i]);
      expect(waits).toEqual(waits.toSorted((a, b) => a - b));
      expect(times.at(-1)).toBeGreaterThan(10_000);
      expect(server.statements).toHaveLength(1);
    },
  );

  test.each([
    ["accessDenied", 1],
    ["quotaExceeded", 1],
    ["rateLimitExceeded", 8],
  ])("with %s for good is a plain failure after %i attempts", async (reason, attempts) => {
    const { server, run } = await setUp();
    server.intercept = () => refusal(403, reason);
    const error = await run().catch((caught) => caught);
    expect(error.message).toBe(reason);
    expect(error).not.toBeInstanceOf(UnsettledStatement);
    expect(server.requests).toHaveLength(attempts);
  });

  test("while a slow job is watched changes nothing", async () => {
    const { server, run } = await setUp();
    server.runsFor = 20;
    server.intercept = (_, serve) =>
      server.requests.length % 3 === 0 ? refusal(500, "internalError") : serve();
    expect(await run()).toMatchObject({ rowsChanged: 3 });
    expect(server.statements).toHaveLength(1);
  });
});

describe("a job that is DONE with an error", () => {
  test.each([0, 3])("fails the statement, and is named (%i looks)", async (looks) => {
    const { server, run, ids } = await setUp([new JobError("invalidQuery", "Unrecognized name: x")]);
    server.runsFor = looks;
    const error = await run().catch((caught) => caught);
    expect(ids()).toHaveLength(1);
    expect(error.message).toBe(`BigQuery job ${ids()[0]} failed (invalidQuery): Unrecognized name: x`);
  });

  test.each([
    ["rateLimitExceeded", "Exceeded rate limits: too many table update operations for this table"],
    ["backendError", "Error encountered during execution. Retrying may solve the problem."],
    ["invalidQuery", "Could not serialize access to table t due to concurrent update"],
  ])("that passes (%s) is run again under a new id, in the time that is left", async (reason, message) => {
    const { run, ids, inserts } = await setUp([new JobError(reason, message), { rowsChanged: 1 }]);
    expect(await run()).toMatchObject({ rowsChanged: 1 });
    expect(new Set(ids()).size).toBe(2);
    expect(Number(inserts()[1].configuration.jobTimeoutMs)).toBeLessThan(4 * 3_600_000);
  });

  test("again and again is given up", async () => {
    const { run, ids } = await setUp([new JobError("internalError", "fault")]);
    await expect(run()).rejects.toThrow("fault");
    expect(ids()).toHaveLength(14);
  });

  test("is not run again if it is a script", async () => {
    const { warehouse, ids } = await setUp([new JobError("backendError", "fault"), {}]);
    await expect(warehouse.execute({ step: "query", sql: "INSERT a; INSERT b" })).rejects.toThrow("fault");
    expect(ids()).toHaveLength(1);
  });

  test("for its bytes names the setting", async () => {
    const { run } = await setUp([{ bytesBilled: 101 }], { max_bytes_billed: 100 });
    await expect(run()).rejects.toThrow("warehouse.max_bytes_billed");
  });
});

describe("a job that outlasts the time-out", () => {
  // The default of four hours would take thousands of polls.
  const setUpHurried = () => setUp(undefined, {}, { merge: { statement_timeout_seconds: 60 } });

  test("is cancelled", async () => {
    const { server, run } = await setUpHurried();
    server.runsFor = Infinity;
    await expect(run()).rejects.toThrow(/stopped after 60 s .*merge.statement_timeout_seconds/);
  });

  test("counts if it succeeds all the same", async () => {
    const { server, run } = await setUpHurried();
    server.runsFor = 1;
    server.cancels = false;
    const cancelled = () => server.requests.some(({ path }) => path.endsWith("/cancel"));
    server.intercept = ({ method }, serve) =>
      method === "GET" && !cancelled() ? { status: 200, body: { status: { state: "PENDING" } } } : serve();
    expect(await run()).toMatchObject({ rowsChanged: 3 });
    expect(cancelled()).toBe(true);
  });

  test("and won't end stays noted on the merge's lease", async () => {
    const { server, runtime } = await setUpHurried();
    server.runsFor = Infinity;
    server.cancels = false;
    await expect(merge(runtime)).rejects.toThrow(UnsettledStatement);
    expect(server.statements).toHaveLength(1);
    expect(await listLeases(runtime.lake, Date.now())).toMatchObject([{ statement: "create_meta" }]);
    expect(await listLeases(runtime.lake, Date.now() + 5 * 3_600_000)).toEqual([]);
  });
});

test("a job that may have begun, and can't be found out about, is unsettled", async () => {
  const { server, run } = await setUp();
  server.intercept = () => "reset";
  await expect(run()).rejects.toThrow(UnsettledStatement);
});

test.each(["request", "job"])("a failed %s logs no SQL and no address", async (what) => {
  const message = "ann@example.com lacks a permission";
  const { server, runtime, warehouse } = await setUp([new JobError("accessDenied", message)]);
  if (what === "request") server.intercept = () => refusal(403, "accessDenied", message);
  await warehouse
    .execute({ step: "erase", sql: "DELETE 'private'" })
    .catch((err) => runtime.logger.error({ err }));
  const logged = JSON.stringify(runtime.logs);
  expect(logged).toContain("lacks a permission");
  expect(logged).not.toMatch(/private|example\.com/);
});

test("a query's result gets the dataset's key, where BigQuery takes one", async () => {
  const { server, warehouse, inserts } = await setUp();
  server.kmsKeyName = "projects/p/locations/eu/keyRings/r/cryptoKeys/k";
  for (const sql of [
    "-- why\nSELECT ';';",
    "WITH a AS (SELECT 1) FROM a",
    "SELECT 1; SELECT 2",
    "DROP TABLE t",
  ])
    await queryRows(warehouse, { step: "query", sql });
  const keys = inserts().map(
    ({ configuration }) => configuration.query.destinationEncryptionConfiguration?.kmsKeyName,
  );
  expect(keys).toEqual([server.kmsKeyName, server.kmsKeyName, undefined, undefined]);
});
