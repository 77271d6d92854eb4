import { type Field, fieldPage, fieldQuery } from "../../contract/fields.js";
import { ifNoBucket } from "../refusal.js";
import type { Router } from "../router.js";

function keyOf({ table, event, path }: Pick<Field, "table" | "event" | "path">): string {
  return JSON.stringify([table, event, path]);
}

export function addFieldRoutes(router: Router): void {
  router.add(
    "get",
    "/replications/{id}/fields",
    {
      summary: "The JSON paths that merges have sampled, those that drift first",
      query: fieldQuery,
      answer: fieldPage,
    },
    async ({ replication, query: { table, offset, limit } }) => {
      const { fields, drift } = await replication.mart.fields().catch(ifNoBucket({ fields: [], drift: [] }));
      const changes = new Map(drift.map((one) => [keyOf(one), one.message]));
      const chosen = fields
        .filter((field) => !table || field.table === table)
        .map((field) => ({ ...field, drift: changes.get(keyOf(field)) ?? null }))
        .sort((a, b) => Number(b.drift !== null) - Number(a.drift !== null));
      return {
        items: chosen.slice(offset, offset + limit),
        more: chosen.length > offset + limit,
        tables: [...new Set(fields.map((field) => field.table))],
      };
    },
  );
}
