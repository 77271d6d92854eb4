import * as z from "zod";
import { time } from "./common.js";

const names = z.array(z.string());
const origin = { defined_in: z.enum(["configuration", "bucket"]), revision: z.number().nullable() };

export const source = z
  .object({
    id: z.string(),
    name: z.string(),
    table_prefix: z.string(),
    allowed_origins: names.optional(),
    allowed_types: names.optional(),
    ...origin,
    keys: z.array(z.object({ id: z.string(), created_at: time.nullable(), revoked_at: time.nullable() })),
    rules: names,
  })
  .meta({ id: "Source" });
export type Source = z.infer<typeof source>;

export const sourceWithKey = source.extend({ write_key: z.string().describe("Shown this once") });
export type SourceWithKey = z.infer<typeof sourceWithKey>;

export const newSource = z.strictObject({
  id: z
    .string()
    .trim()
    .regex(/^\w[\w-]{0,62}$/, "must be 1 to 63 letters, digits, _ and -"),
  name: z.string().trim().min(1, "is needed"),
  allowed_origins: names.optional(),
  allowed_types: names.optional(),
});

export const changedSource = newSource
  .omit({ id: true })
  .extend({ revision: z.int().describe("The one that was edited") });

export const collectAddress = z.object({
  url: z.string().describe("Empty if collect isn't deployed"),
  listening: z.boolean().nullable().describe("Whether martsync dev runs there. Null for a deployment."),
});
export type CollectAddress = z.infer<typeof collectAddress>;

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const path = z.string();
const condition = z.discriminatedUnion("op", [
  z.object({ path, op: z.enum(["eq", "ne"]), value: scalar }),
  z.object({ path, op: z.literal("in"), value: z.array(scalar) }),
  z.object({ path, op: z.literal("exists"), value: z.boolean().optional() }),
  z.object({ path, op: z.enum(["gt", "lt"]), value: z.number("must be a number") }),
]);
export type Condition = z.infer<typeof condition>;

const filter = z
  .object({ types: names.optional(), events: names.optional(), where: z.array(condition).optional() })
  .meta({ id: "Filter" });
export type Filter = z.infer<typeof filter>;

const partitionColumn = z.enum(["timestamp", "received_at", "sent_at"]);

export const ruleSettings = z.strictObject({
  id: z.string().optional(),
  source: z.string().optional().describe("Default: every source"),
  schema: z.string().optional(),
  table: z.string().optional(),
  partition_column: partitionColumn.optional(),
  only: filter.optional(),
  except: filter.optional(),
  require_consent: names.optional(),
  retention_days: z.number("must be a whole number of days").optional(),
});
export type RuleSettings = z.infer<typeof ruleSettings>;

export const changedRule = ruleSettings.extend({ revision: z.int().describe("The one that was edited") });

export const rule = z
  .object({
    ...ruleSettings.shape,
    id: z.string(),
    schema: z.string(),
    partition_column: partitionColumn,
    ...origin,
    defined_in: z.enum(["configuration", "bucket", "default"]),
  })
  .meta({ id: "Rule" });
export type Rule = z.infer<typeof rule>;

export const rulePreview = z.object({
  tables: z.array(z.object({ table: z.string(), types: names })),
  other_types: z.boolean(),
  left_out_stored_by: names.describe("The other rules that may still store what this one leaves out"),
  partition_column: partitionColumn,
  columns: z.array(z.object({ name: z.string(), type: z.string() })).readonly(),
});
export type RulePreview = z.infer<typeof rulePreview>;

export const callQuery = z.object({
  source: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
  find: z.enum(["true", "false"]).optional().describe("Ask a cloud warehouse where they are, which bills"),
});

export const call = z.object({
  id: z.string(),
  source: z.string(),
  type: z.string(),
  event: z.string().nullable(),
  user_id: z.string().nullable(),
  anonymous_id: z.string().nullable(),
  received_at: time,
  stored_in: names
    .nullable()
    .describe("The tables that have its row. Null if the warehouse wasn't asked, or is in use."),
  taken_by: z.array(z.object({ rule: z.string(), table: z.string() })).describe("By today's rules"),
  left_out_by: z.array(
    z.object({
      rule: z.string(),
      reason: z.enum(["source", "only", "except", "require_consent", "retention_days"]),
    }),
  ),
});
export type Call = z.infer<typeof call>;

export const removal = z.object({
  revision: z.coerce.number().int().optional().describe("Refuses if it has changed since"),
});
export const removed = z.object({ removed: z.string() });
