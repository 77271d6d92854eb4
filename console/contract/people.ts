// An identifier travels only in the body of a POST, so that it is in no address and no access log.
import * as z from "zod";
import { counts, pageOf, time } from "./common.js";

export const who = z.strictObject({
  kind: z.enum(["email", "email_hash", "account", "device", "user_point", "user_id", "anonymous_id"]),
  value: z
    .string("is needed")
    .trim()
    .min(1, "is needed")
    .max(1000, "is too long")
    .describe("An account is COMPARTMENT:ID"),
});
export type Who = z.infer<typeof who>;

export const person = z.object({
  found: z.boolean(),
  people: z
    .array(z.object({ survivor: z.string(), user_points: z.array(z.string()) }))
    .describe("One for each survivor, with every id that was merged into it"),
  merges: z.array(z.object({ from: z.string(), into: z.string(), at: time.nullable() })),
  tables: z.array(
    z.object({
      table: z.string(),
      columns: z.array(z.string()),
      rows: z.array(z.array(z.string().nullable())).describe("The first 500, as text"),
      total: z.number(),
    }),
  ),
});
export type Person = z.infer<typeof person>;

export const timelineRequest = who.extend({
  offset: z.int().min(0).default(0),
  limit: z.int().min(1).max(1000).default(50),
});

const timelineEntry = z.object({
  number: z.number().describe("From 1. An explanation names other records by it."),
  ts: time,
  table: z.string(),
  op: z.string(),
  user_point_id: z.string().describe("Empty for a tracking call"),
  key: z.string(),
  fate: z.string().describe("Such as state, superseded, deleted, expired or not_merged"),
  explanation: z.string(),
});
export type TimelineEntry = z.infer<typeof timelineEntry>;
export const timeline = pageOf(timelineEntry).extend({ total: z.number() });
export type Timeline = z.infer<typeof timeline>;

const byTable = z.record(z.string(), z.array(z.looseObject({})));
export const personExport = z
  .looseObject({ exported_at: time, state: byTable, history: byTable, events: byTable, log: byTable })
  .describe("What martsync person --export writes");

export const erasure = who.extend({
  reference: z.string().trim().max(200, "is too long").optional().describe("Such as a ticket's number"),
});
export type Erasure = z.infer<typeof erasure>;

export const receipt = z
  .object({
    id: z.string(),
    action: z.string(),
    reference: z.string().nullable(),
    requested_at: time,
    finished_at: time,
    ids: z.array(z.object({ kind: z.string(), digest: z.string() })),
    people: counts.describe("Ids by kind"),
    removed: counts.describe("Rows by table, and records in the bucket"),
  })
  .meta({ id: "Receipt" });
export type Receipt = z.infer<typeof receipt>;
