// What the event load leaves for `status` and `rules list`, which don't open the warehouse.
import * as z from "zod";
import { ControlObject } from "./control.js";
import type { Lake } from "./lake.js";

const NAME = "event-load.json";

const leftOut = z.object({
  rule: z.string(),
  taken: z.number(),
  only: z.number(),
  except: z.number(),
  require_consent: z.number(),
  retention_days: z.number(),
});

const eventLoadRecord = z.object({
  /** The prefixes that the tables of each source's rules were made with. */
  prefixes: z.array(z.object({ schema: z.string(), source: z.string(), prefix: z.string() })),
  /** For each rule with a filter, the counts of the last load that brought it calls. */
  counts: z.array(leftOut.extend({ at: z.string() })),
});

/** How many calls a rule took in one load, and how many each of its settings left out. */
export type RuleCounts = z.infer<typeof leftOut>;
export type EventLoadRecord = z.infer<typeof eventLoadRecord>;
export type MadePrefix = EventLoadRecord["prefixes"][number];

export async function readEventLoadRecord(lake: Lake): Promise<EventLoadRecord> {
  return (await new ControlObject(lake, NAME, eventLoadRecord).read()) ?? { prefixes: [], counts: [] };
}

export function writeEventLoadRecord(lake: Lake, record: EventLoadRecord): Promise<void> {
  return new ControlObject(lake, NAME, eventLoadRecord).write(record);
}
