import * as z from "zod";
import { counts, pageOf, paging } from "./common.js";

const place = { table: z.string(), event: z.string().nullable(), path: z.string() };

const field = z.object({
  ...place,
  types: counts.describe("How many of the sampled records have it as each type"),
  share: z.number().describe("Of the sampled records, from 0 to 1"),
  first_seen: z.string(),
  last_seen: z.string(),
  drift: z.string().nullable().describe("How it has changed, in the last week"),
});
export type Field = z.infer<typeof field>;

export const fieldQuery = paging.extend({ table: z.string().optional() });
export const fieldPage = pageOf(field).extend({
  tables: z.array(z.string()).describe("All that were sampled"),
});
export type FieldPage = z.infer<typeof fieldPage>;
