// What Google says about a project as a whole. Every call only reads.
import { GoogleAuth, PassThroughClient } from "google-auth-library";
import * as z from "zod";
import { messageOf } from "../base/errors.js";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const CALL_MS = 20_000;
// Pub/Sub's metrics are sampled each minute, and show up to two minutes later.
const METRIC_AGE_MS = 5 * 60_000;

const names = z.array(z.string()).default([]);
const values = z.object({ allowedValues: names, deniedValues: names, allValues: z.string().optional() });
const ANSWERS = {
  project: z.object({ lifecycleState: z.string(), parent: z.object({}).optional() }),
  billing: z.object({ billingEnabled: z.boolean().default(false) }),
  services: z.object({
    services: z.array(z.object({ name: z.string() })).default([]),
    nextPageToken: z.string().optional(),
  }),
  permissions: z.object({ permissions: names }),
  olderPolicy: z.object({
    booleanPolicy: z.object({ enforced: z.boolean().optional() }).optional(),
    listPolicy: values.optional(),
  }),
  metric: z.object({
    timeSeries: z
      .array(z.object({ points: z.array(z.object({ value: z.object({ int64Value: z.coerce.number() }) })) }))
      .default([]),
  }),
  managedPolicy: z.object({
    spec: z.object({ rules: z.array(z.object({ enforce: z.boolean().optional() })).default([]) }).optional(),
  }),
};

/** Replaces the client's error, which holds the request and its token. */
export class ProjectCallFailed extends Error {
  constructor(
    message: string,
    readonly status: number | undefined,
    /** The API that must be enabled for the call. */
    readonly disabledApi: string | undefined,
  ) {
    super(message);
  }
}

export interface GoogleProject {
  describe(): Promise<{ state: string; inOrganisation: boolean }>;
  hasBilling(): Promise<boolean>;
  enabledApis(): Promise<string[]>;
  /** Those of the permissions that the caller has on the project. */
  granted(permissions: readonly string[]): Promise<string[]>;
  /** Whether the policy that is in effect for this constraint forbids anything. */
  restricts(constraint: string): Promise<boolean>;
  /** The newest value of the integer gauge that this Cloud Monitoring filter names, if it has a recent one. */
  latest(filter: string): Promise<number | undefined>;
}

/** With an `endpoint`, every service is a folder of that server, and no credentials are looked up. */
export async function openProject(id: string, endpoint?: string): Promise<GoogleProject> {
  const client = endpoint
    ? new PassThroughClient()
    : await new GoogleAuth({ projectId: id, scopes: SCOPE }).getClient();
  const project = `projects/${id}`;

  async function call<T>(service: string, path: string, answer: z.ZodType<T>, data?: object): Promise<T> {
    const origin = endpoint
      ? `${endpoint.replace(/\/$/, "")}/${service}`
      : `https://${service}.googleapis.com`;
    // It refuses a person's credentials without a project to count the call against.
    const headers = service === "orgpolicy" ? { "x-goog-user-project": id } : undefined;
    const request = { url: `${origin}/${path}`, method: data ? "POST" : "GET", data, headers };
    const response = await client
      .request({ ...request, timeout: CALL_MS, retry: true })
      .catch((error: { status?: number; response?: { data?: unknown } }) => {
        const disabled = JSON.stringify(error.response?.data ?? "").includes("SERVICE_DISABLED");
        throw new ProjectCallFailed(messageOf(error), error.status, disabled ? service : undefined);
      });
    const parsed = answer.safeParse(response.data);
    if (!parsed.success) throw new Error(`${origin} gave an answer that is not the API's`);
    return parsed.data;
  }

  return {
    async describe() {
      const found = await call("cloudresourcemanager", `v1/${project}`, ANSWERS.project);
      return { state: found.lifecycleState, inOrganisation: found.parent !== undefined };
    },
    hasBilling: async () =>
      (await call("cloudbilling", `v1/${project}/billingInfo`, ANSWERS.billing)).billingEnabled,
    async enabledApis() {
      const enabled: string[] = [];
      let pageToken = "";
      do {
        const query = new URLSearchParams({ filter: "state:ENABLED", pageSize: "200", pageToken });
        const page = await call("serviceusage", `v1/${project}/services?${query}`, ANSWERS.services);
        enabled.push(...page.services.map(({ name }) => name.slice(name.lastIndexOf("/") + 1)));
        pageToken = page.nextPageToken ?? "";
      } while (pageToken);
      return enabled;
    },
    async granted(permissions) {
      const path = `v1/${project}:testIamPermissions`;
      return (await call("cloudresourcemanager", path, ANSWERS.permissions, { permissions })).permissions;
    },
    async latest(filter) {
      const now = Date.now();
      const query = new URLSearchParams({
        filter,
        "interval.startTime": new Date(now - METRIC_AGE_MS).toISOString(),
        "interval.endTime": new Date(now).toISOString(),
      });
      const { timeSeries } = await call("monitoring", `v3/${project}/timeSeries?${query}`, ANSWERS.metric);
      // Points come newest first.
      return timeSeries[0]?.points[0]?.value.int64Value;
    },
    async restricts(constraint) {
      // Only the newer API knows managed constraints, but it is off in a new project.
      if (constraint.includes(".managed.")) {
        const path = `v2/${project}/policies/${constraint}:getEffectivePolicy`;
        const { spec } = await call("orgpolicy", path, ANSWERS.managedPolicy);
        return spec?.rules.some(({ enforce }) => enforce) ?? false;
      }
      const { booleanPolicy, listPolicy: list } = await call(
        "cloudresourcemanager",
        `v1/${project}:getEffectiveOrgPolicy`,
        ANSWERS.olderPolicy,
        { constraint: `constraints/${constraint}` },
      );
      if (!list) return booleanPolicy?.enforced ?? false;
      return list.allValues === "DENY" || list.allowedValues.length + list.deniedValues.length > 0;
    },
  };
}
