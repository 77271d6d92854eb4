import * as z from "zod";
import { counts, outcome, problem, time } from "./common.js";

const status = z.enum(["ACTIVE", "PAUSED", "ERROR"]);

export const replication = z
  .object({
    id: z.string(),
    name: z.string(),
    type: z
      .enum(["duckdb", "bigquery", "snowflake", "databricks"])
      .nullable()
      .describe("Null while its configuration can't be used"),
    status,
    bucket: z.string().nullable(),
    config_file: z.string().nullable(),
    documents: z.array(z.string()),
    checked_at: time.nullable().describe("Null while the first check is still running"),
    problems: z.array(problem),
    warnings: z.array(z.string()),
    last_arrival: time.nullable(),
    last_merge: time.nullable(),
    warehouse_known: z.boolean().describe("If not, a null last_merge means unknown, and not never"),
    next_merge: time.nullable(),
    next_sync: time.nullable().describe("Set while the weekly limit holds a synchronization back"),
    waiting: z.object({ files: z.number(), oldest: time.nullable() }).nullable(),
    dead_letters: z.object({ count: z.number(), more: z.boolean(), by_code: counts }).nullable(),
    quarantined_files: z.number().nullable(),
    event_tables: z.array(z.object({ table: z.string(), rows: z.number() })),
    tables: z.array(
      z.object({
        table: z.string(),
        state_rows: z.number().nullable(),
        merged_at: time.nullable().describe("The last merge that brought it up to date"),
        files: z.number(),
        files_estimated: z.boolean(),
        last_arrival: time.nullable(),
        files_by_hour: z.array(z.number()).describe("The last 24 hours, ending with that of checked_at"),
      }),
    ),
  })
  .meta({ id: "Replication" });
export type Replication = z.infer<typeof replication>;

export const switched = outcome.extend({
  id: z.string(),
  status,
  backlog_kept_until: time.nullable().default(null),
});
export type Switched = z.infer<typeof switched>;

export const mergeRun = z.object({
  started_at: time,
  seconds: z.number(),
  outcome: z.enum(["complete", "unfinished", "failed"]),
  files_read: z.number(),
  rows_changed: z.number(),
  bytes_billed: z.number(),
});
export type MergeRun = z.infer<typeof mergeRun>;

export const segmentSizes = z.object({
  counted_at: time.nullable(),
  stale: z.boolean().describe("They were never counted, or a merge has run since"),
  days: z.array(z.string()),
  segments: z.array(
    z.object({
      segment_id: z.string(),
      name: z.string().nullable().describe("From martsync names"),
      members: z.array(z.number()),
    }),
  ),
});
export type SegmentSizes = z.infer<typeof segmentSizes>;

const needed = z.string("is needed").trim().min(1, "is needed").max(200, "is too long");
const documents = z
  .array(z.string())
  .min(1, "choose at least one")
  .optional()
  .describe("Default: every type");
const secretId = needed.regex(/^[\w-]+$/, "must be the id of a secret in Secret Manager, not its value");

const readerAccount = z
  .email("must be a service account's address")
  .optional()
  .describe("The Google account that the warehouse reads the bucket as");

export const newReplication = z.strictObject({
  name: needed.max(60, "may have 60 characters at most"),
  documents,
});

export const cloudReplication = z.strictObject({
  name: needed,
  project: needed,
  region: needed,
  delivery: z.enum(["push", "pull"]).default("push"),
  documents,
  storage: z
    .strictObject({
      type: z.enum(["gcs_hmac", "s3"]),
      bucket: needed.regex(/^[a-z\d][a-z\d_.-]+[a-z\d]$/, "must be a bucket's name, without gs:// or s3://"),
      region: needed.optional().describe("For s3"),
      access_key_id_secret: secretId,
      secret_access_key_secret: secretId,
    })
    .optional()
    .describe("A bucket of your own. Default: Terraform makes one."),
  snowflake: z
    .strictObject({
      account: needed.regex(
        /^(?!.*snowflakecomputing)[\w-]+(\.[\w-]+)*$/,
        "must be like myorg-myaccount, not a URL",
      ),
      user: needed,
      warehouse: needed,
      database: needed,
      storage_integration: needed,
      service_account: readerAccount,
      private_key_secret: secretId,
    })
    .optional(),
  databricks: z
    .strictObject({
      host: needed.regex(/^https:\/\/[^/\s]+\/?$/, "must be the workspace's URL, starting with https://"),
      warehouse_id: needed,
      catalog: needed,
      client_id: needed,
      service_account: readerAccount,
      client_secret_secret: secretId,
    })
    .optional(),
});
export type CloudReplication = z.infer<typeof cloudReplication>;

export const terraformRoot = z.object({
  files: z.array(z.object({ name: z.string(), content: z.string() })),
  commands: z.array(z.string()),
  warnings: z.array(z.string()),
});
export type TerraformRoot = z.infer<typeof terraformRoot>;

export const estimateQuery = z.object({
  warehouse: z.enum(["bigquery", "snowflake", "databricks"]).default("bigquery"),
  messages_per_second: z.coerce.number().positive().max(100_000).default(100),
  message_bytes: z.coerce.number().min(1).max(10_000_000).default(1000),
});

const bill = z.object({
  lines: z.array(z.object({ item: z.string(), quantity: z.string(), dollars: z.number() })),
  total: z.number(),
  needs: z.array(z.string()).describe("The Terraform settings that this rate needs"),
});
export const estimate = z.object({
  push: bill,
  pull: bill,
  choose: z.enum(["push", "pull"]),
  note: z.string(),
  not_included: z.array(z.string()),
});
export type Estimate = z.infer<typeof estimate>;

export const newSync = z.strictObject({
  replications: z.array(z.string()).min(1, "choose at least one"),
  destination: z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("topic"),
      topic: needed.regex(
        /^projects\/[^/\s]+\/topics\/[^/\s]+$/,
        "must be like projects/PROJECT/topics/NAME",
      ),
    }),
    z.strictObject({ type: z.literal("event_hub"), event_hub: needed.describe("The hub's name") }),
    z.strictObject({
      type: z.literal("replication"),
      replication: needed,
      leave_out: z
        .array(z.string())
        .optional()
        .describe("The types that it lacks, to agree that they are dropped"),
    }),
    z.strictObject({ type: z.literal("file") }),
  ]),
});
export type NewSync = z.infer<typeof newSync>;
