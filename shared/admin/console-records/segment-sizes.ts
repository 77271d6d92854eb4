// Counting reads the whole of the segments' history, so the counts are kept in the bucket.
import * as z from "zod";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { ControlObject } from "../../lake/control.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { MERGE } from "../../tables/memory/checkpoints.js";
import { readCheckpoints } from "../../tables/run/checkpoints.js";
import { ownedNames } from "../../tables/run/public-names.js";
import { lastMerge } from "./last-merge.js";

const NAME = "console/segment-sizes.json";
const VIEW = { area: "public", name: "user_segment_daily" } as const;
const DAYS = 90;
const SEGMENTS = 100;

const stored = z.object({
  counted_at: z.string(),
  /** The last merge before the count. */
  merge: z.string().nullable(),
  days: z.array(z.string()),
  /** The largest first. `members` has a number for each of `days`. */
  segments: z.array(z.object({ segment_id: z.string(), members: z.array(z.number()) })),
});
type Counted = z.infer<typeof stored>;

export interface SegmentSizes extends Pick<Counted, "days" | "segments"> {
  readonly counted_at: string | null;
  /** They were never counted, or a merge has run since. */
  readonly stale: boolean;
}

export async function readSegmentSizes(runtime: Runtime): Promise<SegmentSizes> {
  const counted = await new ControlObject(runtime.lake, NAME, stored).read();
  if (!counted) return { counted_at: null, stale: true, days: [], segments: [] };
  const { merge, ...sizes } = counted;
  return { ...sizes, stale: merge !== (await lastMerge(runtime)) };
}

/** Nothing until a merge has finished, since the view is made last. */
async function querySizes(warehouse: Warehouse): Promise<Pick<Counted, "days" | "segments"> | undefined> {
  const checkpoints = await readCheckpoints(warehouse);
  if (!checkpoints.get(MERGE).finished_at) return undefined;
  if (!ownedNames(checkpoints).includes(VIEW.name)) return { days: [], segments: [] };
  if (!(await warehouse.listTables(VIEW.area)).includes(VIEW.name)) return undefined;
  const sql = sqlTemplate(warehouse.dialect)`
    SELECT "day", "segment_id", "members" FROM (
      SELECT "day", "segment_id", "members", DENSE_RANK() OVER (ORDER BY "peak" DESC, "segment_id") AS "place"
      FROM (
        SELECT "day", "segment_id", "members", MAX("members") OVER (PARTITION BY "segment_id") AS "peak"
        FROM (
          SELECT "day", "segment_id", "members", DENSE_RANK() OVER (ORDER BY "day" DESC) AS "age" FROM ${VIEW}
        ) AS "aged"
        WHERE "age" <= ${DAYS}
      ) AS "recent"
    ) AS "ranked"
    WHERE "place" <= ${SEGMENTS}
    ORDER BY "place"`;
  const rows = await queryRows(warehouse, { step: "segment_sizes", sql });
  const dayOf = (cell: unknown): string => String(cell).slice(0, 10);
  const days = [...new Set(rows.map(([day]) => dayOf(day)))].sort();
  const bySegment = new Map<string, number[]>();
  for (const [day, segment, count] of rows) {
    const members = bySegment.get(String(segment)) ?? days.map(() => 0);
    members[days.indexOf(dayOf(day))] = Number(count);
    bySegment.set(String(segment), members);
  }
  return { days, segments: [...bySegment].map(([segment_id, members]) => ({ segment_id, members })) };
}

export async function countSegmentSizes(runtime: Runtime): Promise<SegmentSizes> {
  const merge = await lastMerge(runtime);
  const sizes = await withWarehouse(runtime, querySizes);
  if (!sizes) return readSegmentSizes(runtime);
  const counted_at = new Date(runtime.wallClock()).toISOString();
  await new ControlObject(runtime.lake, NAME, stored).write({ counted_at, merge, ...sizes });
  return { counted_at, stale: false, ...sizes };
}
