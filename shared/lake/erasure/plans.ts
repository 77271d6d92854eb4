// What is left to do for confirmed requests. A plan says where their people are, and its parts are the
// folders that have yet to be rewritten. Any process may take any part, and two that take the same do no harm.
import { randomBytes } from "node:crypto";
import * as z from "zod";
import { ControlObject, listControl, readControlFolder } from "../control.js";
import type { Lake } from "../lake.js";
import { openRequests } from "./requests.js";

const PLANS = "erase-plans/";
const PARTS = "erase-parts/";
/** Format 2 kept how far it had read the log here, and nothing about where the people were. */
const OLDER_BOOKMARK = "erase-unfinished.json";

const place = z.object({ recordName: z.string(), folder: z.string() });

const planShape = z.object({
  id: z.string(),
  requests: z.array(z.string()),
  /** Where the log tables had their rows. Absent when every file has to be read. */
  folders: z.array(place).optional(),
  /** Those among them that it took over from another process. */
  resumed: z.array(z.string()),
  /** Set once all its parts are stored, and the warehouse is clean. */
  ready: z.object({ version: z.int() }).optional(),
});
export type StoredPlan = z.infer<typeof planShape>;

const partShape = z.array(
  place.extend({
    /** The identities of the files to clean. Absent for all of them. */
    files: z.array(z.string()).optional(),
    /** Those among them that a merge has read through. */
    sound: z.array(z.string()),
  }),
);
export type Part = z.infer<typeof partShape>;

export function newId(): string {
  return randomBytes(8).toString("hex");
}

export function planOf(lake: Lake, id: string): ControlObject<StoredPlan> {
  return new ControlObject(lake, `${PLANS}${id}.json`, planShape);
}

export async function readPlans(lake: Lake): Promise<StoredPlan[]> {
  return [...(await readControlFolder(lake, PLANS, planShape)).values()];
}

export function olderBookmark(lake: Lake): ControlObject<unknown> {
  return new ControlObject(lake, OLDER_BOOKMARK, z.unknown());
}

/** How often the schedule has begun a plan since one was last ready, and when it last did. */
export function planAttempts(lake: Lake): ControlObject<{ count: number; at: number }> {
  return new ControlObject(lake, "erase-attempts.json", z.object({ count: z.int(), at: z.number() }));
}

export async function addPart(lake: Lake, part: Part): Promise<void> {
  await new ControlObject(lake, `${PARTS}${newId()}.json`, partShape).create(part);
}

/** A part is deleted when it is done. */
export async function listParts(lake: Lake): Promise<ControlObject<Part>[]> {
  return (await listControl(lake, PARTS)).map((name) => new ControlObject(lake, name, partShape));
}

export async function erasureIsUnfinished(lake: Lake): Promise<boolean> {
  return (
    (await openRequests(lake)).length > 0 ||
    (await listControl(lake, PLANS)).length > 0 ||
    (await olderBookmark(lake).read()) !== undefined
  );
}
