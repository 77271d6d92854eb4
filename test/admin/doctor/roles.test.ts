// Holds the deployer's roles, in the guide and in doctor, against what Terraform makes.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROLES } from "../../../shared/admin/doctor/requirements.js";
import { projectFile } from "../../../shared/admin/init/root-files.js";

/** Each kind of resource or data source, without `google_`, under the role that may make or read it. */
const KINDS = {
  "artifactregistry.admin": ["artifact_registry_repository", "artifact_registry_repository_iam_member"],
  "bigquery.admin": [
    "bigquery_connection",
    "bigquery_connection_iam_member",
    "bigquery_dataset",
    "bigquery_dataset_access",
    "bigquery_dataset_iam_member",
    "bigquery_default_service_account",
  ],
  "billing.costsManager": ["billing_budget"],
  "cloudfunctions.admin": ["cloudfunctions2_function"],
  "cloudkms.admin": ["kms_crypto_key_iam_member"],
  "cloudscheduler.admin": ["cloud_scheduler_job"],
  "iam.roleAdmin": ["project_iam_custom_role"],
  "iam.serviceAccountAdmin": ["service_account", "service_account_iam_member"],
  "iap.admin": ["iap_web_cloud_run_service_iam_member"],
  "logging.configWriter": ["logging_metric", "logging_project_exclusion"],
  "monitoring.editor": ["monitoring_alert_policy", "monitoring_dashboard", "monitoring_notification_channel"],
  "pubsub.admin": [
    "pubsub_schema",
    "pubsub_schema_iam_member",
    "pubsub_subscription",
    "pubsub_subscription_iam_member",
    "pubsub_topic",
    "pubsub_topic_iam_member",
  ],
  "resourcemanager.projectIamAdmin": ["project", "project_iam_member"],
  "run.admin": ["cloud_run_service_iam_member", "cloud_run_v2_service", "cloud_run_v2_service_iam_member"],
  "secretmanager.admin": [
    "secret_manager_secret",
    "secret_manager_secret_iam_member",
    "secret_manager_secret_version",
  ],
  "serviceusage.serviceUsageAdmin": ["project_service"],
  "storage.admin": [
    "storage_bucket",
    "storage_bucket_iam_member",
    "storage_bucket_object",
    "storage_project_service_account",
  ],
  "storage.hmacKeyAdmin": ["storage_hmac_key"],
  "workloadidentity.admin": ["workload_identity_service_agent"],
};

/** Granted on a billing account or a key, where doctor doesn't look. */
const NOT_ON_THE_PROJECT = ["billing.costsManager", "cloudkms.admin"];

const checked = ROLES.map(({ role }) => role);

test("every kind of resource, in the module and in the root that init writes, has its role", () => {
  const source = readdirSync("terraform")
    .filter((name) => name.endsWith(".tf"))
    .map((name) => readFileSync(`terraform/${name}`, "utf8"))
    .concat(projectFile({ name: "crm" }))
    .join("\n");
  const used = [...source.matchAll(/^(?:resource|data) "(?!terraform_data")(?:google_)?(\w+)"/gm)];
  expect(new Set(used.map(([, kind]) => kind))).toEqual(new Set(Object.values(KINDS).flat()));
});

test("doctor checks each of those roles that is on the project", () => {
  expect(Object.keys(KINDS).filter((role) => !checked.includes(role))).toEqual(NOT_ON_THE_PROJECT);
});

test("the guide lists every role", () => {
  const guide = readFileSync("docs/get-started/deployment.md", "utf8");
  expect([...checked, ...Object.keys(KINDS)].filter((role) => !guide.includes(`\`${role}\``))).toEqual([]);
});
