import { messageOf } from "../../../base/errors.js";
import type { TableRef } from "../dialect.js";
import type { TableAdmin } from "../warehouse.js";
import type { Api } from "./api.js";
import { datasetOf } from "./quoting.js";
import type { BigQuerySettings } from "./settings.js";

interface Policy {
  readonly bindings?: readonly {
    role: string;
    members: readonly string[];
    condition?: Record<string, string>;
  }[];
}

// Earlier versions of a policy leave out its conditions.
const POLICY_VERSION = 3;

export function bigqueryTableAdmin(api: Api, settings: BigQuerySettings): TableAdmin {
  const pathOf = ({ area, name }: TableRef): string =>
    `datasets/${encodeURIComponent(datasetOf(settings, area))}/tables/${encodeURIComponent(name)}`;
  return {
    bytes: async ({ area, name }) =>
      Number((await api.table(datasetOf(settings, area), name))?.numBytes ?? 0),

    async restrictions(table) {
      const fields = (await api.table(datasetOf(settings, table.area), table.name))?.schema?.fields;
      if (!fields) return [];
      const tagged = fields.filter(({ policyTags }) => policyTags?.names?.length);
      const { rowAccessPolicies = [] } = await api.get<{ rowAccessPolicies?: unknown[] }>(
        `${pathOf(table)}/rowAccessPolicies`,
      );
      return [
        ...tagged.map(({ name }) => `a policy tag on ${name}`),
        ...(rowAccessPolicies.length > 0 ? ["row access policies"] : []),
      ];
    },

    async grants(table) {
      const options = { requestedPolicyVersion: POLICY_VERSION };
      const { bindings = [] } = await api.request<Policy>(
        "POST",
        `${pathOf(table)}:getIamPolicy`,
        {},
        { options },
      );
      return bindings.flatMap(({ role, members, condition }) =>
        members.map((grantee) => ({ privilege: role, grantee, terms: condition })),
      );
    },

    async grant(view, grants) {
      const bindings = grants.map(({ privilege, grantee, terms }) => ({
        role: privilege,
        members: [grantee],
        condition: terms,
      }));
      await api.request(
        "POST",
        `${pathOf(view)}:setIamPolicy`,
        {},
        { policy: { version: POLICY_VERSION, bindings } },
      );
    },

    refusedToReplace: (error) => messageOf(error).includes("bigquery.datasets.update"),
  };
}
