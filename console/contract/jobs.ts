import * as z from "zod";
import { counts, outcome, time } from "./common.js";

const common = z.object({
  id: z.string(),
  replication: z.string(),
  by: z.string(),
  state: z
    .enum(["running", "succeeded", "findings", "failed", "interrupted"])
    .describe("findings: it ran to its end, and left something undone or to look at"),
  outcome: outcome.shape.outcome.nullable().default(null).describe("Set once it has run to its end"),
  warnings: outcome.shape.warnings.default([]),
  started_at: time,
  updated_at: time.describe("Its last sign of life, or its end"),
  progress: z.object({ step: z.string(), done: z.number(), total: z.number() }).nullable(),
  summary: z.string().nullable(),
  error: z.string().nullable(),
});

// Jobs are stored where erasure doesn't look, so a result names no field that could hold a person's id.
function kind<Kind extends string, Result extends z.ZodRawShape>(name: Kind, result: Result) {
  return common.extend({ kind: z.literal(name), result: z.object(result).nullable() });
}

const number = z.number();
const erased = {
  found: z.boolean(),
  ids: counts.describe("By kind, those that the given one leads to included"),
  tables: counts.describe("Rows by table"),
  bucket: counts,
  other_replications: z.array(z.string()).describe("They share the bucket, and are not cleaned"),
};

export const job = z
  .discriminatedUnion("kind", [
    kind("merge", {
      tables: z.array(
        z.object({ table: z.string(), files_read: number, rows_changed: number, bytes_billed: number }),
      ),
    }),
    kind("verify", {
      tables: z.array(
        z.object({
          table: z.string(),
          same: number,
          missing: number,
          extra: number,
          duplicate: number,
          differing: number,
        }),
      ),
    }),
    kind("doctor", {
      checks: z.array(
        z.object({
          name: z.string(),
          status: z.enum(["passed", "failed", "skipped"]),
          cause: z.string(),
          fix: z.string().nullable(),
        }),
      ),
    }),
    kind("sync", { to: z.string(), sent: number, by_type: counts }),
    kind("replay", { received: number, written: number, filtered: number, dead_letters: number }),
    kind("discard", { discarded: number }),
    kind("count_segments", { segments: number.optional() }),
    kind("erase_preview", erased),
    kind("erase", { ...erased, receipts: z.array(z.string()) }),
  ])
  .meta({ id: "Job" });
export type Job = z.infer<typeof job>;
export type JobKind = Job["kind"];
export type JobResult<Kind extends JobKind> = NonNullable<Extract<Job, { kind: Kind }>["result"]>;
