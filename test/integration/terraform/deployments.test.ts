// Runs terraform/tests/ once, then holds what each run applied against the rest of the project.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { compile } from "../../../scripts/bundle/compile.js";
import { DEPLOYED } from "../../../shared/admin/estimate/deployment.js";
import { configuredSchema } from "../../../shared/ingest/create-intake.js";
import { STREAMS_OBJECT } from "../../../shared/lake/stored-streams.js";
import { trackingEvent } from "../../../shared/model/calls/record.js";
import { DOCUMENT_TYPES, foldName } from "../../../shared/model/documents/registry.js";
import { findConfig, parseConfig } from "../../../shared/runtime/config/load.js";
import { EXPECTED_GRANTS } from "./expected-grants.js";
import { copyTerraform, type Deployment, grantsOf, ofType } from "./terraform.js";

const terraform = await copyTerraform();
const { status, diagnostics, deployments } = await terraform.test();
afterAll(terraform.remove);

const source = readdirSync("terraform")
  .filter((name) => name.endsWith(".tf"))
  .map((name) => readFileSync(join("terraform", name), "utf8"))
  .join("\n");
const functionsOf = (deployment: Deployment) => ofType(deployment, "google_cloudfunctions2_function");
const configOf = (run: string) => parse(deployments[run].outputs.config);
const seconds = (duration: string) => Number.parseInt(duration, 10);

async function parse(text: string) {
  const found = await findConfig({ MARTSYNC_CONFIG: text });
  if (!found) throw new Error("no configuration");
  return parseConfig(found);
}

it("passes terraform test", () => {
  expect(status, diagnostics.join("\n")).toBe(0);
  expect(Object.keys(deployments)).toEqual(expect.arrayContaining(Object.keys(EXPECTED_GRANTS)));
});

it("sees each refusal given at least once", async () => {
  const given = [...diagnostics, ...(await terraform.testExamples()).diagnostics].join("\n");
  const refusals = [...source.matchAll(/error_message = "([^$\\"]+)/g)].map(([, start]) => start);
  expect(refusals.length).toBeGreaterThan(30);
  expect(refusals.filter((refusal) => !given.includes(refusal))).toEqual([]);
});

describe.each(Object.entries(deployments))("%s", (_, deployment) => {
  it("gives the command and each function a configuration that names what was made", async () => {
    const { scheduler, pubsub, ...rest } = await parse(deployment.outputs.config);
    const named = (type: string, prefix: string) =>
      ofType(deployment, type).map(({ project, region, name }) =>
        `projects/${project}/${prefix}/${name}`.replace("<region>", region),
      );
    expect([scheduler?.merge_job, ...(scheduler?.other_jobs ?? [])].sort()).toEqual(
      // Erasures go on while a replication is paused.
      named("google_cloud_scheduler_job", "locations/<region>/jobs")
        .filter((job) => !/-erase-\d+$/.test(job))
        .sort(),
    );
    const subscriptions = [
      pubsub?.subscription,
      pubsub?.events_subscription,
      pubsub?.dead_letter_subscription,
      rest.forward?.subscription,
    ];
    expect(subscriptions.filter(Boolean).sort()).toEqual(
      named("google_pubsub_subscription", "subscriptions").sort(),
    );

    for (const { template } of ofType(deployment, "google_cloud_run_v2_service")) {
      const { value } = template[0].containers[0].env.find(({ name }) => name === "MARTSYNC_CONFIG");
      expect(value).toBe(deployment.outputs.config);
    }
    for (const { name, service_config } of functionsOf(deployment)) {
      if (name.endsWith("-console-image")) continue;
      const own = await parse(service_config[0].environment_variables.MARTSYNC_CONFIG);
      expect(own).toMatchObject(rest);
      expect({ ...own.pubsub, push: Boolean(own.pubsub?.push) }).toEqual({
        ...pubsub,
        push: Boolean(pubsub?.push),
      });
    }
  });

  it("opens nothing but collect to the public, grants no basic role, and shares no account", () => {
    const grants = grantsOf(deployment);
    const collects = Boolean(deployment.outputs.collect_url);
    expect(grants.allUsers).toEqual(
      collects && !deployment.outputs.collect_command ? ["run.invoker on function collect"] : undefined,
    );
    expect(grants.allAuthenticatedUsers).toBeUndefined();
    expect(
      Object.values(grants)
        .flat()
        .filter((grant) => /^(owner|editor|viewer) /.test(grant)),
    ).toEqual([]);
    for (const { build_config, service_config } of functionsOf(deployment)) {
      const name = build_config[0].entry_point;
      expect(service_config[0].service_account_email).toBe(deployment.outputs.service_accounts[name]);
      expect(service_config[0].ingress_settings).toBe(
        name === "collect" ? "ALLOW_ALL" : "ALLOW_INTERNAL_ONLY",
      );
      expect(build_config[0].runtime).toBe("nodejs24");
    }
  });
});

it.each(Object.entries(EXPECTED_GRANTS))("grants in %s just what each holder needs", (run, expected) => {
  const grants = grantsOf(deployments[run]);
  const holders = run === "push_by_default" ? Object.keys({ ...grants, ...expected }) : Object.keys(expected);
  for (const holder of holders) expect(grants[holder], holder).toEqual(expected[holder]?.toSorted());
});

it("passes each variable on to its configuration key", async () => {
  expect(await configOf("pull_from_an_existing_topic")).toMatchObject({
    replication: {
      id: "77",
      path: "replication=77",
      documents: ["UserSegment", "USER_PROFILE"],
      technical_id_prefixes: { ctv: { registry_type: "TV_ADVERTISING_ID" } },
    },
    storage: { type: "gcs", bucket: "acme-data-crm-eu" },
    warehouse: {
      dataset: "crm",
      location: "EU",
      connection: "acme-data.eu.crm-eu",
      metadata_cache: false,
      max_bytes_billed: 1e12,
    },
    pubsub: { topic: "projects/elsewhere/topics/mics" },
    ingest: { max_messages: 200, max_wait_seconds: 5 },
    drain: { idle_seconds: 20, first_message_seconds: 60 },
    refresh: { min_interval_seconds: 120 },
    merge: {
      keep_expired: true,
      slice_bytes: 1e6,
      statement_timeout_seconds: 7200,
      retention_days: { UserActivity: 400 },
    },
    compact: { log_expiry_days: 90 },
  });
  expect((await configOf("pull_from_an_existing_topic")).pubsub?.push).toBeUndefined();
  const schemas = { schema: "state", internal_schema: "memory" };
  expect((await configOf("snowflake")).warehouse).toMatchObject({
    type: "snowflake",
    role: "MARTSYNC",
    ...schemas,
  });
  expect((await configOf("databricks")).warehouse).toMatchObject({ type: "databricks", ...schemas });
  expect((await configOf("snowflake_on_s3")).storage).toEqual({
    type: "s3",
    bucket: "acme-lake",
    region: "eu-west-3",
  });
  expect((await configOf("bigquery_by_hmac")).storage).toEqual({ type: "gcs_hmac", bucket: "acme-lake" });

  const { events, pubsub, replication, compact } = await configOf("active_with_events");
  expect(compact).toEqual({ log_expiry_days: 400 });
  expect(events).toMatchObject({
    workspace_id: "acme",
    proxy_hops: 1,
    user_id_compartment: "1201",
    sources: [
      { allowed_origins: ["https://example.com"], allowed_types: ["track"] },
      { max_events_per_second: 50 },
    ],
    rules: [
      { schema: "signalsmith_events" },
      { source: "web", table: "hits", partition_column: "received_at", max_tables: 5 },
    ],
  });
  expect(pubsub?.events_topic).toBe("projects/acme-data/topics/martsync-events");
  expect(await configuredSchema(replication)).toBeDefined();
});

it("makes merge before the other functions, and in the same way", () => {
  const block = (name: string) =>
    new RegExp(`"google_cloudfunctions2_function" "${name}" {\\n.*\\n([\\s\\S]*?)\\n}`).exec(source)?.[1] ??
    "";
  const [first, others] = [block("first").split("  lifecycle")[0], block("function")];
  expect(first).toContain("service_config");
  expect(others.split('  dynamic "event_trigger"')[0]).toBe(first);
  expect(others).toContain("depends_on = [google_cloudfunctions2_function.first]");
});

it("leaves out the merge's settings that aren't set, so that they take the code's defaults", () => {
  expect(JSON.parse(deployments.push_by_default.outputs.config).merge).toEqual({});
});

it("passes on redaction and filters with their types, and gives collect the secret", async () => {
  const { events } = await configOf("in_a_strict_organisation");
  expect(events).toMatchObject({
    live_changes: true,
    sources: [
      { table_prefix: "site", correct_clock_skew: true, redact: { hash: ["traits.email"], ip: "drop" } },
    ],
    rules: [
      { id: "big", only: { where: [{ value: 100 }, { value: ["1", 2] }] } },
      { except: { types: ["page"] }, require_consent: ["analytics"], retention_days: 90 },
    ],
  });
  const collect = functionsOf(deployments.in_a_strict_organisation).find(
    ({ name }) => name === "martsync-collect",
  );
  expect(collect.service_config[0].secret_environment_variables).toMatchObject([
    { key: events.hash_secret_env, secret: "pepper", version: "1" },
  ]);
  expect(source).toContain(`control/${STREAMS_OBJECT}`);
});

it("has activate set the push that an active deployment starts with", async () => {
  const [pushed] = ofType(deployments.active_with_events, "google_pubsub_subscription").flatMap(
    (each) => each.push_config,
  );
  expect((await configOf("push_by_default")).pubsub?.push).toEqual({
    endpoint: pushed.push_endpoint,
    audience: pushed.oidc_token[0].audience,
    service_account: pushed.oidc_token[0].service_account_email,
  });
});

it("leaves the code's default limits room to run out first", async () => {
  const deployment = deployments.active_with_events;
  const { ingest, drain, refresh, merge } = await configOf("active_with_events");
  const size = Object.fromEntries(
    functionsOf(deployment).map((each) => [each.build_config[0].entry_point, each.service_config[0]]),
  );
  expect(size.ingest.max_instance_request_concurrency).toBeGreaterThanOrEqual(ingest.max_messages);
  expect(3000 / size.ingest.max_instance_count).toBeGreaterThanOrEqual(ingest.max_messages);
  expect(size.ingest.timeout_seconds).toBeGreaterThan(ingest.max_wait_seconds + 120);
  expect(size.drain.timeout_seconds).toBeGreaterThan(drain.max_seconds);
  expect(size.refresh.timeout_seconds).toBeGreaterThan(2 * refresh.min_interval_seconds);
  expect(size.merge.timeout_seconds).toBeGreaterThan(merge.deadline_seconds);
});

it.each(["active_with_events", "pull_from_an_existing_topic"])(
  "has %s try the daily merge for longer than a statement may run",
  async (run) => {
    const { merge, scheduler } = await configOf(run);
    const job = ofType(deployments[run], "google_cloud_scheduler_job").find(({ name }) =>
      scheduler?.merge_job.endsWith(name),
    );
    // The statement may have begun at the very end of a call.
    expect(seconds(job?.retry_config[0].max_retry_duration)).toBeGreaterThan(
      seconds(job?.attempt_deadline) + merge.statement_timeout_seconds,
    );
  },
);

it.each([
  ["push", "push_by_default"],
  ["pull", "pull_by_default"],
])("deploys %s with the sizes and schedules that estimate takes", (delivery, run) => {
  const { memoryGib, everySeconds, ingestInstances } = DEPLOYED;
  for (const { build_config, service_config } of functionsOf(deployments[run])) {
    const name = build_config[0].entry_point;
    expect(service_config[0], name).toMatchObject({
      available_cpu: "1",
      available_memory: `${memoryGib[name][delivery] ?? memoryGib[name]}Gi`,
      min_instance_count: 0,
      ...(name === "ingest" && { max_instance_count: ingestInstances }),
    });
  }
  const jobs = ofType(deployments[run], "google_cloud_scheduler_job");
  for (const [job, every] of Object.entries(everySeconds)) {
    const { schedule } = jobs.find(
      ({ name, http_target }) => name === `martsync-${job}` || http_target?.[0]?.uri.endsWith(`=${job}`),
    );
    const [, minutes] = /^(\S+) \* \* \* \*$/.exec(schedule) ?? [];
    const apart = minutes.startsWith("*/") ? Number(minutes.slice(2)) : 60 / minutes.split(",").length;
    expect(apart * 60, job).toBe(every[delivery] ?? every);
  }
});

it("asks after a Databricks statement well within the 15 minutes that it is kept for", () => {
  const job = ofType(deployments.databricks, "google_cloud_scheduler_job").find(
    ({ name }) => name === "martsync-merge",
  );
  expect(seconds(job?.retry_config[0].max_backoff_duration)).toBeLessThanOrEqual(300);
});

it("gives the custom roles what the code calls, and nobody the right to share a dataset", () => {
  const roles = ofType(deployments.with_a_console, "google_project_iam_custom_role");
  const permissions = Object.fromEntries(roles.map(({ role_id, permissions }) => [role_id, permissions]));
  expect(permissions).toEqual({
    martsync_tables: [
      "bigquery.rowAccessPolicies.list",
      "bigquery.tables.getIamPolicy",
      "bigquery.tables.setIamPolicy",
    ],
    martsync_job_reader: ["bigquery.jobs.get"],
    martsync_operator: [
      "bigquery.jobs.create",
      "bigquery.jobs.get",
      "cloudscheduler.jobs.enable",
      "cloudscheduler.jobs.get",
      "cloudscheduler.jobs.pause",
      "cloudscheduler.jobs.run",
      "monitoring.timeSeries.list",
    ],
  });
});

it("names entry points, log events and secrets that are in the bundle", async () => {
  const { files } = await compile(process.cwd());
  const bundle = Object.values(files)
    .map((bytes) => Buffer.from(bytes).toString())
    .join("\n");
  const registered = [...bundle.matchAll(/\b(http|cloudEvent)\(\s*"(\w+)",\s*lazily/g)].map(
    ([, kind, name]) => `${kind} ${name}`,
  );
  const functions = Object.values(deployments).flatMap(functionsOf);
  const named = functions.map(
    (each) => `${each.event_trigger.length ? "cloudEvent" : "http"} ${each.build_config[0].entry_point}`,
  );
  // The console has an archive of its own, which its tests start.
  expect(new Set(named)).toEqual(new Set([...registered, "http console"]));

  // The configuration itself names the variable of the hashing secret.
  const secrets = functions.flatMap(({ service_config: [service] }) =>
    service.secret_environment_variables
      .map(({ key }) => key)
      .filter(
        (key) => key !== JSON.parse(service.environment_variables.MARTSYNC_CONFIG).events.hash_secret_env,
      ),
  );
  const events = ofType(deployments.push_by_default, "google_logging_metric").map(
    ({ filter }) => /event=("\w+")/.exec(filter)?.[1],
  );
  expect([...new Set([...secrets, ...events])].filter((name) => !bundle.includes(name))).toEqual([]);
});

it("charts and alerts on metrics that exist, within the 25 hours that an alert can see", () => {
  const deployment = deployments.in_a_strict_organisation;
  const series = ofType(deployment, "google_logging_metric").flatMap(({ name, value_extractor }) =>
    value_extractor ? [`${name}_sum`, `${name}_count`] : [name],
  );
  const alerts = ofType(deployment, "google_monitoring_alert_policy").map(({ conditions }) => conditions[0]);
  const queries = JSON.stringify([alerts, ofType(deployment, "google_monitoring_dashboard")]);
  const used = [...queries.matchAll(/logging_googleapis_com:user_(\w+)/g)].map(([, name]) => name);
  expect(used.length).toBeGreaterThan(8);
  expect(series).toEqual(expect.arrayContaining(used));
  for (const {
    condition_prometheus_query_language: [{ query, duration }],
  } of alerts) {
    const hours = Number(/\[(\d+)h\]/.exec(query)?.[1] ?? 1);
    expect(hours + seconds(duration) / 3600).toBeLessThan(25);
  }
  expect(alerts).toHaveLength(8);
  expect(queries).toContain(`table!=\\"${trackingEvent.table}\\"`);
});

it("points each alert at a section of the runbook", () => {
  const runbook = readFileSync("docs/guides/runbook.md", "utf8");
  for (const { conditions } of ofType(
    deployments.forwarding_by_connection_string,
    "google_monitoring_alert_policy",
  )) {
    expect(runbook).toContain(`# ${conditions[0].display_name}\n`);
  }
});

it("accepts every document type, and documents every variable and output", () => {
  for (const type of DOCUMENT_TYPES) {
    for (const name of [type.docType, type.table]) expect(source).toContain(`"${foldName(name)}"`);
  }
  const page = readFileSync("docs/reference/terraform.md", "utf8");
  for (const [, name] of source.matchAll(/^(?:variable|output) "(\w+)"/gm))
    expect(page).toMatch(new RegExp(`\`${name}[.\`]`));
});
