// An identifier travels only in the body of a POST, so that it is in no address and no access log.
import * as z from "zod";
import { counts, outcome, pageOf, paging, time } from "./common.js";

const identifier = z.strictObject({
  kind: z.enum(["email", "email_hash", "account", "device", "user_point", "user_id", "anonymous_id"]),
  value: z
    .string("is needed")
    .trim()
    .min(1, "is needed")
    .max(1000, "is too long")
    .describe("An account is COMPARTMENT:ID"),
});
export type Identifier = z.infer<typeof identifier>;

export const who = identifier.extend({
  more: z.array(identifier).max(100).optional().describe("Further identifiers of the same request"),
});
export type Who = z.infer<typeof who>;

const personId = z.object({ kind: z.enum(["user_point", "user", "anonymous", "device"]), id: z.string() });

export const person = outcome.extend({
  found: z.boolean(),
  taken: z.array(personId.extend({ reason: z.string() })).describe("What an export or an erasure takes"),
  doubtful: z
    .array(
      z.object({
        kind: z.enum([...personId.shape.kind.options, "dead_letter"]),
        id: z.string(),
        reason: z.string(),
      }),
    )
    .describe("It may be someone else's, so it is left alone unless it is named"),
  not_found: z.array(z.string()),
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
  table: z.string().optional(),
  text: z.string().trim().max(200).optional().describe("Only records whose key or explanation has it"),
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
export const timeline = pageOf(timelineEntry).extend({
  total: z.number(),
  tables: z.array(z.string()).describe("Whatever the filter"),
});
export type Timeline = z.infer<typeof timeline>;

const byTable = z.record(z.string(), z.array(z.looseObject({})));
export const personExport = z
  .looseObject({ exported_at: time, state: byTable, history: byTable, events: byTable, log: byTable })
  .describe("What martsync person --export writes");

export const dryRun = who.extend({
  confirmed: z
    .array(personId)
    .optional()
    .describe("The taken ids of a search. Exactly these go, whatever has changed since."),
});

export const erasure = dryRun.extend({
  reference: z.string().trim().max(200, "is too long").optional().describe("Such as a ticket's number"),
});
export type Erasure = z.infer<typeof erasure>;

export const unfinishedErasure = z.object({
  id: z.string(),
  reference: z.string().nullable(),
  by: z.string().nullable().default(null),
  requested_at: time,
});
export type UnfinishedErasure = z.infer<typeof unfinishedErasure>;

export const receiptQuery = paging.extend({
  reference: z.string().trim().optional().describe("A part of it, in any case"),
});

export const receipt = z
  .object({
    id: z.string(),
    action: z.string(),
    reference: z.string().nullable(),
    by: z.string().nullable().default(null).describe("Null if it was not erased in a console"),
    resumed: z
      .boolean()
      .describe("The counts may include other or interrupted work of the run that finished it"),
    doubtful: z.number().default(0).describe("Ids that were left alone"),
    requested_at: time,
    finished_at: time,
    ids: z.array(z.object({ kind: z.string(), digest: z.string() })),
    people: counts.describe("Ids by kind"),
    removed: counts.describe("Rows by table, and records in the bucket"),
  })
  .meta({ id: "Receipt" });
export type Receipt = z.infer<typeof receipt>;
