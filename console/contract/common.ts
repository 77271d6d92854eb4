// The files of this folder are the API's shapes. The server checks requests and answers against them, and
// drops from an answer whatever they don't name. The pages take their types from them.
import * as z from "zod";

export const time = z.string().describe("ISO 8601, in UTC");
export const counts = z.record(z.string(), z.number());

export const problem = z
  .object({ part: z.string(), cause: z.string(), fix: z.string() })
  .meta({ id: "Problem" });
export type Problem = z.infer<typeof problem>;

export const outcome = z.object({
  outcome: z.enum(["done", "partly_done", "nothing_done"]),
  warnings: z.array(z.string()),
});
export type Outcome = z.infer<typeof outcome>;

export const failure = z
  .object({
    error: z.string(),
    fields: z
      .record(z.string(), z.string())
      .optional()
      .describe("What is wrong with each field, by its path"),
    problems: z.array(problem).optional(),
    job: z.string().optional().describe("The id of the job that is doing this already"),
  })
  .meta({ id: "Failure" });
export type Failure = z.infer<typeof failure>;

export const paging = z.object({
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(100).default(20),
});

export interface Page<Item> {
  items: Item[];
  more: boolean;
}

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), more: z.boolean() });
}

export const session = z.object({
  user: z.string(),
  role: z.enum(["viewer", "operator"]),
  local: z.boolean().describe("Whether it can keep replications and files of its own"),
  dir: z.string().nullable().describe("A local console's --dir"),
  document_types: z.array(z.string()),
  collect_url: z.string().describe("Where SDKs send their calls. Empty if collect isn't deployed."),
});
export type Session = z.infer<typeof session>;
export type User = Pick<Session, "user" | "role">;

export const change = z
  .object({ id: z.string(), at: time, by: z.string(), action: z.string(), job: z.string().optional() })
  .meta({ id: "Change" });
export type Change = z.infer<typeof change>;
