// Before an apply: whether the project, the caller and the organisation allow it.
import { type GoogleProject, openProject, ProjectCallFailed } from "../../connectors/google-project.js";
import { type Advice, type Checklist, failed, outcomeOf, passed, skipped } from "./checklist.js";
import type { Feature, Outcome } from "./report.js";
import { POLICIES, type Policy, ROLES } from "./requirements.js";

export interface ProjectOptions {
  readonly project: string;
  readonly uses: readonly Feature[];
  readonly endpoint: string | undefined;
}

const SIGN_IN = 'run "gcloud auth login --update-adc", and check your connection';
const adviceFor = (right: string): Advice => ({ fix: SIGN_IN, right });

class ProjectChecks {
  inOrganisation = true;

  constructor(
    private readonly google: GoogleProject,
    private readonly options: ProjectOptions,
  ) {}

  needs({ onlyFor }: { onlyFor?: readonly Feature[] }): boolean {
    return onlyFor?.some((feature) => this.options.uses.includes(feature)) ?? true;
  }

  /** An API that only a check needs is no fault of the project's. */
  unlessDisabled(error: unknown, outcome: typeof skipped): Outcome {
    if (!(error instanceof ProjectCallFailed && error.disabledApi)) throw error;
    const api = `${error.disabledApi}.googleapis.com`;
    return outcome(
      `${api} is not enabled`,
      `gcloud services enable ${api} --project ${this.options.project}`,
    );
  }

  async exists(): Promise<Outcome> {
    const { project } = this.options;
    try {
      const { state, inOrganisation } = await this.google.describe();
      this.inOrganisation = inOrganisation;
      if (state === "ACTIVE") return passed(`${project} is active`);
      return failed(`${project} is ${state}`, `gcloud projects undelete ${project}`);
    } catch (error) {
      // Google doesn't tell these two apart.
      if (error instanceof ProjectCallFailed && !error.disabledApi && [403, 404].includes(error.status ?? 0))
        return failed(
          `${project} doesn't exist, or you have no access to it`,
          `check its id with "gcloud projects list", or run "gcloud projects create ${project}"`,
        );
      return this.unlessDisabled(error, failed);
    }
  }

  async billing(): Promise<Outcome> {
    if (await this.google.hasBilling()) return passed("it has a billing account");
    const fix = `gcloud billing projects link ${this.options.project} --billing-account ACCOUNT`;
    return failed("it has no billing account, so most APIs can't be enabled", fix);
  }

  /** The module reads the project and its storage agent while planning, before it has enabled anything. */
  async apis(): Promise<Outcome> {
    const enabled = await this.google.enabledApis();
    const on = (api: string): boolean => enabled.includes(`${api}.googleapis.com`);
    // Cloud Storage's JSON API goes by either name.
    const off = [
      ...(on("serviceusage") ? [] : ["serviceusage"]),
      ...(on("storage") || on("storage-api") ? [] : ["storage"]),
    ];
    if (off.length === 0)
      return passed("Service Usage and Cloud Storage are enabled, and Terraform enables the rest");
    const names = off.map((api) => `${api}.googleapis.com`);
    return failed(
      `Terraform needs ${names.join(" and ")} before it can enable the rest`,
      `gcloud services enable ${names.join(" ")} --project ${this.options.project}`,
    );
  }

  async permissions(): Promise<Outcome> {
    const { project, uses } = this.options;
    const elsewhere = uses.includes("snowflake") || uses.includes("databricks");
    const roles = ROLES.filter(
      (entry) => this.needs(entry) && !(elsewhere && entry.role === "bigquery.admin"),
    );
    const granted = await this.google.granted(roles.flatMap(({ permissions }) => permissions));
    const lacking = roles
      .map(({ role, permissions }) => ({
        role,
        lacks: permissions.filter((name) => !granted.includes(name)),
      }))
      .filter(({ lacks }) => lacks.length > 0);
    const others = ROLES.filter((entry) => !this.needs(entry)).map(
      ({ role, onlyFor }) => `roles/${role} (${onlyFor?.join(", ")})`,
    );
    const unchecked = others.length > 0 ? `. Checked only with --uses: ${others.join(", ")}` : "";
    if (lacking.length === 0)
      return passed(`you have the main permissions of all ${roles.length} roles${unchecked}`);
    const grant = (role: string): string =>
      `gcloud projects add-iam-policy-binding ${project} --condition None --member user:YOU --role roles/${role}`;
    return failed(
      `you lack ${lacking.flatMap(({ lacks }) => lacks).join(", ")}${unchecked}`,
      `have an owner run: ${lacking.map(({ role }) => grant(role)).join(" && ")}`,
    );
  }

  async policy({ constraints, forbids, wayRound, closedBy }: Policy): Promise<Outcome> {
    if (!this.inOrganisation) return passed("the project is in no organisation");
    const results = await Promise.allSettled(constraints.map((name) => this.google.restricts(name)));
    const enforced = constraints.filter((_, index) => Object(results[index]).value === true);
    if (enforced.length > 0) {
      const resets = enforced.map(
        (name) => `gcloud org-policies reset ${name} --project ${this.options.project}`,
      );
      const exception = `have an Organization Policy Administrator run: ${resets.join(" && ")}`;
      const cause = `${enforced.join(" and ")} forbids ${forbids}`;
      // The check has failed already, so a constraint that can't be read only qualifies the advice.
      const closed = closedBy && (await this.google.restricts(closedBy).catch(() => "unknown" as const));
      if (closed === true) return failed(`${cause}, and ${closedBy} the way round`, exception);
      const doubt = closed === "unknown" ? `, unless ${closedBy} is enforced` : "";
      return failed(cause, wayRound ? `${wayRound}${doubt}; or ${exception}` : exception);
    }
    const unread = results.find((result) => result.status === "rejected");
    if (unread) throw unread.reason;
    return passed(`nothing forbids ${forbids}`);
  }
}

export async function checkProject(list: Checklist, options: ProjectOptions): Promise<void> {
  let project: ProjectChecks;
  try {
    project = new ProjectChecks(await openProject(options.project, options.endpoint), options);
  } catch (error) {
    return list.add("project", outcomeOf(error, adviceFor("roles/browser")));
  }
  const policies = POLICIES.filter((policy) => project.needs(policy));
  const checks: [name: string, right: string, check: () => Promise<Outcome>][] = [
    ["billing", "roles/browser", () => project.billing()],
    ["APIs", "roles/serviceusage.serviceUsageViewer", () => project.apis()],
    ["permissions", "roles/browser", () => project.permissions()],
    ...policies.map((policy): (typeof checks)[number] => [
      `policy on ${policy.name}`,
      "roles/orgpolicy.policyViewer",
      () => project.policy(policy),
    ]),
  ];
  if (!(await list.run("project", adviceFor("roles/browser"), () => project.exists())))
    return list.skipAfter("project", ...checks.map(([name]) => name));
  for (const [name, right, check] of checks) {
    await list.run(name, adviceFor(right), () =>
      check().catch((error: unknown) => project.unlessDisabled(error, name === "APIs" ? failed : skipped)),
    );
  }
}
