// doctor on a deployment: Pub/Sub's emulator, the real functions, and loopback servers for the rest.
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Analyze, startAnalyzer } from "../../../bench/billing/analyzer.js";
import { Meter } from "../../../bench/billing/meter.js";
import { Checklist } from "../../../shared/admin/doctor/checklist.js";
import { DRY_RUN_CHECKS } from "../../../shared/admin/doctor/dry-runs.js";
import { checkEventarc } from "../../../shared/admin/doctor/eventarc.js";
import { openService } from "../../../shared/connectors/pubsub/client.js";
import { GcsStorage } from "../../../shared/lake/storage/gcs/gcs-storage.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { examine } from "../../admin/doctor/outcomes.js";
import { CONNECTION, warehouseAt } from "../../connectors/warehouse/bigquery/loopback.js";
import { JobError, refusal } from "../../connectors/warehouse/bigquery/server.js";
import { V2_SCHEMA } from "../../support/avsc.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { eventually, freePort, startFunction } from "../../support/processes.js";
import { collect, testRuntime } from "../../support/workspace.js";
import { startBigQuery } from "../bigquery/runtime.js";
import { type Emulator, startEmulator } from "../pubsub/emulator.js";

let emulator: Emulator;
let analyze: Analyze;
let stopAnalyzer: (() => void) | undefined;
beforeAll(async () => {
  emulator = await startEmulator();
  analyze = await startAnalyzer((stop) => {
    stopAnalyzer = stop;
  });
});
afterAll(async () => {
  stopAnalyzer?.();
  await emulator.stop();
});

/** Has the billing meter run what concerns the partitioned tables, since it knows BigQuery's rules for pruning. */
async function meterPartitions({ engine, server }: Awaited<ReturnType<typeof startBigQuery>>) {
  const instance = await DuckDBInstance.create(":memory:");
  const db = await instance.connect();
  onTestFinished(() => {
    db.closeSync();
    instance.closeSync();
  });
  const meter = await Meter.open(db, analyze);
  const [run, tables] = [engine.run.bind(engine), engine.tables.bind(engine)];
  engine.tables = (dataset) => {
    const paths = [...meter.catalog.tables.keys()].map((path) => path.split("."));
    const metered = paths.filter((path) => path[1] === dataset).map((path) => [path[2], {}]);
    return { ...tables(dataset), ...Object.fromEntries(metered) };
  };
  engine.run = async (sql, ...rest) => {
    if (!/doctor_\w+_(state|memory)/.test(sql)) return run(sql, ...rest);
    const { read, rewritten, page } = await meter.run({ step: "doctor", sql });
    const fields = page?.columns.map((name) => ({ name, type: "STRING" }));
    return {
      bytesBilled: read + rewritten,
      fields,
      rows: page?.rows.map((row) => ({ f: row.map((v) => ({ v: String(v) })) })),
    };
  };
  server.intercept = async (_, serve) => {
    const answer = await serve();
    const statistics = Object(answer).body?.statistics?.query;
    if (statistics) statistics.totalBytesProcessed = statistics.totalBytesBilled;
    return answer;
  };
}

const PROOFS = [
  "external table",
  "folder filter",
  "state's partitions",
  "memory's partitions",
  "replacing a view",
  "policies and grants",
];
const AUTHORISED = {
  dataset: { dataset: { projectId: "test-project", datasetId: "mart" }, targetTypes: ["VIEWS"] },
};

async function onBigQuery(settings = {}) {
  const gcs = await startGcsServer();
  const { engine, server } = await startBigQuery(new GcsStorage(gcs.settings));
  await meterPartitions({ engine, server });
  const access: object[] = [{ role: "OWNER" }, AUTHORISED];
  const refused = new Set<string>();
  const metered = server.intercept;
  server.intercept = (request, serve) => {
    const call = request.path.split(/[:/]/).at(-1);
    if (refused.has(call)) return refusal(403, "accessDenied", `Access Denied: ${call}`);
    if (request.path === "datasets/mart_internal") return { status: 200, body: { access } };
    return call === "setIamPolicy" ? { status: 200, body: {} } : metered(request, serve);
  };
  const warehouse = warehouseAt(server.endpoint, { connection: CONNECTION });
  const runtime = await testRuntime({ storage: gcs.settings, warehouse, ...settings });
  const run = engine.run.bind(engine);
  return {
    gcs,
    server,
    access,
    /** The calls to answer with 403, by the end of their paths. */
    refused,
    runtime,
    /** Has BigQuery run something else in place of each statement. */
    misread(change: (sql: string) => string) {
      engine.run = (sql, ...rest) => run(change(sql), ...rest);
    },
    leftBehind() {
      return [
        ...gcs.objects.keys(),
        ...Object.keys({ ...engine.tables("mart"), ...engine.tables("mart_internal") }),
      ];
    },
  };
}

test("BigQuery passes each proof, and nothing is left behind", async () => {
  const { runtime, leftBehind } = await onBigQuery();
  const { by } = await examine(runtime);
  expect(PROOFS.map((name) => by[name])).toMatchObject(PROOFS.map(() => ({ status: "passed" })));
  expect(leftBehind()).toEqual([]);
});

test.each<[string, string, (sql: string) => string]>([
  ["external table", "Unknown option", (sql) => sql.replace("enable_logical_types", "logical_types")],
  ["external table", "was written", (sql) => sql.replace("`hour` = 8", "`hour` = 0")],
  ["folder filter", "opened a file in hour=09", (sql) => sql.replace("`hour` = 8", "`hour` >= 8")],
  ["state's partitions", "a MERGE for one day", (sql) => sql.replace(/ AND \(+t\.ts >=[^)]*\)/, "")],
  [
    "state's partitions",
    "should hold",
    (sql) => sql.replace("VALUES (s.id, s.ts", "VALUES (s.id, TIMESTAMP '2021-01-01 00:00:00+00'"),
  ],
  [
    "memory's partitions",
    "a SELECT for one day",
    (sql) => sql.replace(/(?<=_memory.*)PARTITION BY DATE\(ts\)/, ""),
  ],
])("%s fails with %j on a BigQuery that differs", async (name, cause, change) => {
  const { runtime, leftBehind, misread } = await onBigQuery();
  misread(change);
  const { failed, by } = await examine(runtime);
  expect(failed).toEqual([name]);
  expect(by[name].cause).toContain(cause);
  expect(leftBehind()).toEqual([]);
});

test("the caller's lack of a right skips a proof, and the connection's fails it", async () => {
  const { runtime, server, misread } = await onBigQuery();
  misread((sql) => {
    if (!sql.includes("EXTERNAL TABLE")) return sql;
    throw new JobError("accessDenied", "Access Denied: Permission denied while globbing file pattern");
  });
  expect((await examine(runtime)).by["external table"]).toMatchObject({
    status: "failed",
    fix: expect.stringContaining("roles/storage.objectViewer"),
  });
  const usual = server.intercept;
  server.intercept = (request, serve) =>
    /^CREATE/.test(request.body?.configuration?.query?.query)
      ? refusal(403, "accessDenied")
      : usual(request, serve);
  expect(await examine(runtime)).toMatchObject({
    ok: true,
    skipped: ["schema", ...PROOFS, ...DRY_RUN_CHECKS],
  });
});

test("a missing authorisation, and each right that dataEditor lacks, fails with its fix", async () => {
  const { runtime, access, refused, leftBehind } = await onBigQuery();
  access.pop();
  for (const call of ["rowAccessPolicies", "setIamPolicy"]) {
    refused.clear();
    refused.add(call);
    const { failed, by } = await examine(runtime);
    expect(failed).toEqual(["views' authorisation", "policies and grants"]);
    expect(by["policies and grants"]).toMatchObject({
      cause: expect.stringContaining(call),
      fix: expect.stringContaining("bigquery.rowAccessPolicies.list"),
    });
  }
  expect(leftBehind()).toEqual([]);
});

test("a BigQuery that won't replace a view passes, since the merge then makes it anew", async () => {
  const { runtime, misread, leftBehind } = await onBigQuery();
  misread((sql) => {
    if (/^CREATE OR REPLACE VIEW/.test(sql) && leftBehind().some((name) => name.endsWith("_view")))
      throw new JobError("accessDenied", "Permission bigquery.datasets.update denied");
    return sql;
  });
  expect((await examine(runtime)).by["replacing a view"]).toMatchObject({
    status: "passed",
    cause: expect.stringContaining("drops it"),
  });
  expect(leftBehind()).toEqual([]);
});

test("Eventarc's deadline is checked for this replication's functions alone", async () => {
  const { runtime } = await onBigQuery();
  const queue = await emulator.createQueue();
  const scheduler = {
    merge_job: "projects/test-project/locations/europe-west1/jobs/crm-merge",
    other_jobs: [],
  };
  async function check() {
    const list = new Checklist(() => {});
    await checkEventarc(list, { ...runtime.config, pubsub: { ...emulator.connection, ...queue }, scheduler });
    return list.checks;
  }
  const nameOf = (id: string) => `projects/test-project/subscriptions/eventarc-${id}-123456-sub-789`;
  const make = (id: string, ackDeadlineSeconds: number) =>
    emulator.subscriber.createSubscription({ name: nameOf(id), topic: queue.topic, ackDeadlineSeconds });
  await make("europe-west1-web-crm-refresh", 10);
  await make("europe-west1-crm-drain", 600);
  expect(await check()).toMatchObject([
    { status: "skipped", cause: expect.stringMatching(/for crm-refresh$/) },
  ]);
  await make("eu-crm-refresh", 10);
  expect(await check()).toMatchObject([
    {
      status: "failed",
      fix: `gcloud pubsub subscriptions update ${nameOf("eu-crm-refresh")} --ack-deadline 600`,
    },
  ]);
  await emulator.subscriber.deleteSubscription({ subscription: nameOf("eu-crm-refresh") });
  await make("eu-crm-refresh", 600);
  expect(await check()).toMatchObject([{ status: "passed" }]);
});

test("the canary says where it stopped, and arrives once every function runs", async () => {
  const schemas = await openService(emulator.connection, "SchemaServiceClient");
  const schema = { type: "AVRO" as const, definition: JSON.stringify(V2_SCHEMA) };
  const [{ name }] = await schemas.createSchema({
    parent: "projects/test-project",
    schemaId: "canary",
    schema,
  });
  await schemas.close();
  const push = { endpoint: `http://127.0.0.1:${await freePort()}/`, service_account: "push@example.com" };
  const queue = await emulator.createQueue({
    topic: { schemaSettings: { schema: name, encoding: "BINARY" } },
    subscription: { pushConfig: { pushEndpoint: push.endpoint } },
  });
  const { runtime } = await onBigQuery({
    pubsub: { ...emulator.connection, ...queue, push },
    ingest: { max_wait_seconds: 0.1 },
    refresh: { min_interval_seconds: 0 },
  });
  const stopped = await examine(runtime, { canary: true, waitSeconds: 0.3 });
  expect(stopped).toMatchObject({
    failed: ["canary in the bucket"],
    skipped: [...DRY_RUN_CHECKS, "canary in the log table"],
  });
  expect(stopped.by["canary in the bucket"].fix).toContain("push@example.com");

  await startFunction("ingest", runtime.config, { port: Number(new URL(push.endpoint).port) });
  let report: Awaited<ReturnType<typeof examine>>;
  const examining = examine(runtime, { canary: true, waitSeconds: 80 }).then((done) => {
    report = done;
  });
  // In Eventarc's place.
  const refresher = new Refresher(runtime);
  await eventually(async () => {
    for (const object of await collect(runtime.lake.storage.list(""))) await refresher.fileArrived(object);
    expect(report).toBeDefined();
  });
  await examining;
  expect(report).toMatchObject({ ok: true, skipped: DRY_RUN_CHECKS });
  expect(report.passed.slice(-3)).toEqual(["canary sent", "canary in the bucket", "canary in the log table"]);
});

test("a canary that becomes a dead letter is reported at once", async () => {
  const { runtime, gcs } = await onBigQuery({
    pubsub: { ...emulator.connection, ...(await emulator.createQueue()) },
  });
  const examining = examine(runtime, { canary: true, waitSeconds: 80 });
  const { data } = await eventually(async () => {
    const [message] = await emulator.takeAll(runtime.config.pubsub.subscription);
    expect(message).toBeDefined();
    return message;
  });
  gcs.put(
    runtime.lake.layout.deadLetterName(Date.now(), "1", 0),
    Buffer.from(JSON.stringify({ data: data.toString("base64") })),
  );
  expect((await examining).by["canary in the bucket"]).toMatchObject({
    status: "failed",
    cause: expect.stringContaining("dead letter"),
  });
});
