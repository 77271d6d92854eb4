import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { POLICIES } from "../../../shared/admin/doctor/requirements.js";
import { martsync } from "../../support/command.js";
import { tempDir, testRuntime } from "../../support/workspace.js";
import { examine } from "./outcomes.js";

const HEALTHY = {
  project: { lifecycleState: "ACTIVE", parent: { type: "organization", id: "1" } },
  billingEnabled: true,
  apis: ["logging", "serviceusage", "storage"],
  lacks: [],
  enforced: [],
  /** By service, the reason for a 403. */
  refused: {},
};

/** The calls that doctor makes of Resource Manager, Billing, Service Usage and Organization Policy. */
async function startGoogle(changes = {}) {
  const { project, billingEnabled, apis, lacks, enforced, refused } = { ...HEALTHY, ...changes };
  function answer(route: string, query: URLSearchParams, body, headers) {
    const managed = /^GET orgpolicy\/v2\/P\/policies\/(.+):getEffectivePolicy$/.exec(route)?.[1];
    if (managed && headers["x-goog-user-project"] === "acme-data")
      return { spec: { rules: [{ enforce: enforced.includes(managed) }] } };
    const page = Number(query.get("pageToken"));
    const on = enforced.includes(body.constraint?.replace("constraints/", ""));
    return {
      "GET cloudresourcemanager/v1/P": project,
      "GET cloudbilling/v1/P/billingInfo": billingEnabled ? { billingEnabled } : {},
      "GET serviceusage/v1/P/services": {
        services: [{ name: `projects/1234/services/${apis[page]}.googleapis.com` }],
        nextPageToken: apis[page + 1] && String(page + 1),
      },
      "POST cloudresourcemanager/v1/P:testIamPermissions": {
        permissions: body.permissions?.filter((name) => !lacks.includes(name)),
      },
      "POST cloudresourcemanager/v1/P:getEffectiveOrgPolicy": /disable/.test(body.constraint)
        ? { booleanPolicy: on ? { enforced: true } : {} }
        : { listPolicy: on ? { allowedValues: ["C0123"] } : { allValues: "ALLOW" } },
    }[route];
  }
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const route = `${request.method} ${pathname.slice(1).replace("projects/acme-data", "P")}`;
    const found = answer(route, searchParams, JSON.parse((await text(request)) || "{}"), request.headers);
    const reason = refused[pathname.split("/")[1]];
    const code = reason ? 403 : found ? 200 : 404;
    response.writeHead(code, { "content-type": "application/json" });
    response.end(
      JSON.stringify(code === 200 ? found : { error: { code, message: "no", details: [{ reason }] } }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function check(changes = {}, uses: string[] = []) {
  return examine(await testRuntime(), { project: "acme-data", uses, endpoint: await startGoogle(changes) });
}

const EVERYTHING = ["events", "console", "platform-files", "snowflake"];
const ALL_POLICIES = POLICIES.flatMap(({ constraints }) => constraints);

test("a project that is ready passes every check", async () => {
  const { ok, passed, by } = await check({}, EVERYTHING);
  expect(ok).toBe(true);
  expect(passed).toEqual(Object.keys(by));
  expect(passed).toHaveLength(9);
});

test.each([
  ["project", { project: { lifecycleState: "DELETE_REQUESTED" } }, "gcloud projects undelete acme-data"],
  ["project", { refused: { cloudresourcemanager: "IAM_PERMISSION_DENIED" } }, "gcloud projects list"],
  [
    "project",
    { refused: { cloudresourcemanager: "SERVICE_DISABLED" } },
    "enable cloudresourcemanager.googleapis.com",
  ],
  ["project", { project: "<html>" }, "check your connection"],
  ["billing", { billingEnabled: false }, "gcloud billing projects link acme-data"],
  ["APIs", { apis: ["serviceusage"] }, "gcloud services enable storage.googleapis.com --project acme-data"],
  ["permissions", { lacks: ["iam.serviceAccountKeys.create"] }, "--role roles/iam.serviceAccountKeyAdmin"],
  [
    "permissions",
    { lacks: ["workloadidentity.serviceAgents.create"] },
    "--role roles/workloadidentity.admin",
  ],
  [
    "policy on public access",
    { enforced: ["iam.managed.allowedPolicyMembers"] },
    'collect_access = "no_invoker_check"',
  ],
  [
    "policy on keys",
    { enforced: ["iam.managed.disableServiceAccountKeyCreation"] },
    "gcloud org-policies reset iam.managed.disableServiceAccountKeyCreation --project acme-data",
  ],
])("%s fails for %j, with its fix", async (name, changes, fix) => {
  const { ok, failed, by } = await check(changes, ["events"]);
  expect({ ok, failed }).toEqual({ ok: false, failed: [name] });
  expect(by[name].fix).toContain(fix);
});

test("a way round that another policy forbids is not advised", async () => {
  const enforced = ["iam.allowedPolicyMemberDomains", "run.managed.requireInvokerIam"];
  const advice = async (changes: object) =>
    (await check(changes, ["events"])).by["policy on public access"].fix;
  expect(await advice({ enforced })).toMatch(/^have an Organization Policy Administrator/);
  expect(await advice({ enforced, refused: { orgpolicy: "SERVICE_DISABLED" } })).toMatch(
    /no_invoker_check.*unless run.managed.requireInvokerIam is enforced/,
  );
});

test("a policy or a role counts only where it is needed", async () => {
  const strict = { enforced: ALL_POLICIES, lacks: ["storage.hmacKeys.create"] };
  expect((await check(strict)).failed).toEqual(["policy on service accounts", "policy on keys"]);
  expect((await check(strict, EVERYTHING)).failed).toHaveLength(1 + POLICIES.length);
  expect((await check({ enforced: ALL_POLICIES, project: { lifecycleState: "ACTIVE" } })).failed).toEqual([]);
});

test("what can't be read is skipped, unless the readable part already fails", async () => {
  const refused = { orgpolicy: "SERVICE_DISABLED", serviceusage: "IAM_PERMISSION_DENIED" };
  const { skipped, failed, by } = await check({
    refused,
    enforced: ["iam.disableServiceAccountKeyCreation"],
  });
  expect({ skipped, failed }).toEqual({
    skipped: ["APIs", "policy on service accounts"],
    failed: ["policy on keys"],
  });
  expect(by.APIs.fix).toContain("roles/serviceusage.serviceUsageViewer");
  expect(by["policy on service accounts"].fix).toContain("enable orgpolicy.googleapis.com");
});

test("the command exits with 3 on a failure, and shows the fix", async () => {
  const endpoint = await startGoogle({ billingEnabled: false });
  const args = ["doctor", "--dir", tempDir(), "--project", "acme-data", "--endpoint", endpoint];
  const { status, stdout } = await martsync(args);
  expect(status).toBe(3);
  expect(stdout).toMatch(/FAILED +billing: .*\n +Fix: gcloud billing[\s\S]*5 passed, 1 failed, 0 skipped/);
});

test("the console's role is asked for with the console, and otherwise only named", async () => {
  const lacks = ["iap.webServices.setIamPolicy"];
  expect((await check({ lacks }, ["console"])).by.permissions.fix).toContain("--role roles/iap.admin");
  expect((await check({ lacks })).by.permissions).toMatchObject({
    status: "passed",
    cause: expect.stringContaining("roles/iap.admin (console)"),
  });
});
