// What a first apply needs of its project.
import type { Feature } from "./report.js";

/** Each role that the deployment guide lists, with permissions that show the caller has it or its like. */
export const ROLES: readonly { role: string; permissions: string[]; onlyFor?: Feature[] }[] = [
  {
    role: "serviceusage.serviceUsageAdmin",
    permissions: ["serviceusage.services.enable", "serviceusage.services.use"],
  },
  { role: "resourcemanager.projectIamAdmin", permissions: ["resourcemanager.projects.setIamPolicy"] },
  {
    role: "iam.serviceAccountAdmin",
    permissions: ["iam.serviceAccounts.create", "iam.serviceAccounts.setIamPolicy"],
  },
  { role: "iam.serviceAccountUser", permissions: ["iam.serviceAccounts.actAs"] },
  { role: "iam.serviceAccountKeyAdmin", permissions: ["iam.serviceAccountKeys.create"] },
  { role: "iam.roleAdmin", permissions: ["iam.roles.create"] },
  { role: "workloadidentity.admin", permissions: ["workloadidentity.serviceAgents.create"] },
  { role: "pubsub.admin", permissions: ["pubsub.topics.create", "pubsub.subscriptions.setIamPolicy"] },
  { role: "storage.admin", permissions: ["storage.buckets.create"] },
  { role: "bigquery.admin", permissions: ["bigquery.datasets.create", "bigquery.connections.setIamPolicy"] },
  { role: "cloudfunctions.admin", permissions: ["cloudfunctions.functions.create"] },
  { role: "run.admin", permissions: ["run.services.setIamPolicy"] },
  { role: "eventarc.admin", permissions: ["eventarc.triggers.create"] },
  {
    role: "artifactregistry.admin",
    permissions: ["artifactregistry.repositories.create", "artifactregistry.repositories.setIamPolicy"],
  },
  { role: "cloudscheduler.admin", permissions: ["cloudscheduler.jobs.create"] },
  { role: "logging.configWriter", permissions: ["logging.logMetrics.create", "logging.exclusions.create"] },
  {
    role: "monitoring.editor",
    permissions: ["monitoring.alertPolicies.create", "monitoring.dashboards.create"],
  },
  {
    role: "secretmanager.admin",
    permissions: ["secretmanager.secrets.setIamPolicy"],
    onlyFor: ["platform-files", "snowflake", "databricks"],
  },
  { role: "storage.hmacKeyAdmin", permissions: ["storage.hmacKeys.create"], onlyFor: ["platform-files"] },
  { role: "iap.admin", permissions: ["iap.webServices.setIamPolicy"], onlyFor: ["console"] },
];

export interface Policy {
  readonly name: string;
  /** Any of them is in the way. The older spelling comes first, since it can be read in a new project. */
  readonly constraints: readonly string[];
  readonly forbids: string;
  readonly onlyFor?: readonly Feature[];
  readonly wayRound?: string;
  /** The constraint that forbids the way round too. */
  readonly closedBy?: string;
}

const MEMBERS = ["iam.allowedPolicyMemberDomains", "iam.managed.allowedPolicyMembers"];

export const POLICIES: readonly Policy[] = [
  {
    name: "service accounts",
    constraints: ["iam.disableServiceAccountCreation", "iam.managed.disableServiceAccountCreation"],
    forbids: "the functions' accounts",
  },
  {
    name: "keys",
    constraints: ["iam.disableServiceAccountKeyCreation", "iam.managed.disableServiceAccountKeyCreation"],
    forbids: "the platform's key, and HMAC keys",
    wayRound: "keep the topic and its key in a project that allows one, and set topic.existing",
  },
  {
    name: "HMAC requests",
    constraints: ["storage.restrictAuthTypes"],
    forbids: "requests that are signed with the platform's HMAC key",
    onlyFor: ["platform-files"],
  },
  {
    name: "public access",
    constraints: MEMBERS,
    forbids: "opening collect to allUsers",
    onlyFor: ["events"],
    wayRound: 'set collect_access = "no_invoker_check", which needs no exception',
    closedBy: "run.managed.requireInvokerIam",
  },
  {
    name: "outside accounts",
    constraints: MEMBERS,
    forbids: "letting the warehouse's account read the bucket",
    onlyFor: ["snowflake", "databricks"],
    wayRound: "have the vendor's organisation added to the policy's allowed values",
  },
];
