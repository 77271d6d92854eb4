// Drift: a path that was common is gone from the latest records, or has another type in them.
import { DAY_MS } from "../../base/time.js";
import { type CatalogueField, dateOf, daysSeen, type Group, typesOf, valueTypesOf } from "./catalogue.js";
import { ANY, ITEMS, type JsonType } from "./paths.js";

const COMMON_DAYS = 3;
const LATEST = 200;
/** Fewer records without a common path, at a day's end, may be chance. */
const LEAST_ABSENCE = 20;
const NAMED_MS = 7 * DAY_MS;

export interface Drift {
  readonly table: string;
  readonly event: string | null;
  readonly path: string;
  readonly change: "missing" | "type";
  /** The type that it used to have. */
  readonly was: JsonType;
  /** The other types that it has now. None if it is missing. */
  readonly now: JsonType[];
  /** The day, in UTC. */
  readonly since: string;
  /** Of a missing path: the paths that have appeared since, one of which may be its new name. */
  readonly new_paths: string[];
  /** As `status` says it. */
  readonly message: string;
}

/** Ends the group's day, which may make paths common, and begins a later one. */
export function beginDay(group: Group, day: number): void {
  if (day <= group.day) return;
  for (const field of group.fields) {
    const types = valueTypesOf(field).sort(([, a], [, b]) => b.today - a.today);
    const records = types.reduce((sum, [, { today }]) => sum + today, 0);
    // What stands for many keys or event names has no usual shape.
    const isPooled = group.event === ANY || field.path.includes(ANY);
    if (records >= group.today / 2 && !isPooled && ++field.usual_days === COMMON_DAYS)
      field.usual = types.map(([type]) => type);
    for (const [, count] of typesOf(field)) count.today = 0;
  }
  [group.day, group.today] = [day, 0];
}

function judge(field: CatalogueField, group: Group, added: number, now: number): void {
  const [main, ...others] = field.usual ?? [];
  if (!main) return;
  const types = valueTypesOf(field);
  const absentFor = group.records - Math.max(...types.map(([, { latest }]) => latest));
  const isAbsent = absentFor >= Math.min(added, LEAST_ABSENCE);
  field.absent_since = isAbsent ? (absentFor >= added && field.absent_since) || group.day : undefined;
  const wasMissing = field.drift?.now_as.length === 0;
  if (absentFor >= LATEST) {
    if (!wasMissing) field.drift = { now_as: [], since: field.absent_since ?? group.day, noticed_at: now };
    return;
  }
  if (wasMissing) field.drift = undefined;
  const recent = types.filter(([, { latest }]) => group.records - latest < LATEST);
  // A type that it always had now and then is news only once it has taken over.
  const hasMain = recent.some(([type]) => type === main);
  const strange = recent.filter(([type]) => type !== main && !(hasMain && others.includes(type)));
  if (strange.length === 0 || field.drift) return;
  const since = Math.min(
    ...strange.map(([type, { first_day }]) => (others.includes(type) ? group.day : first_day)),
  );
  field.drift = { now_as: strange.map(([type]) => type), since, noticed_at: now };
}

/** Call after adding `added` records. A path whose drift has been named for a week is learnt anew. */
export function noticeDrift(group: Group, added: number, now: number): void {
  for (const field of group.fields) {
    if (field.drift && now - field.drift.noticed_at >= NAMED_MS)
      Object.assign(field, { drift: undefined, usual: undefined, absent_since: undefined, usual_days: 0 });
    judge(field, group, added, now);
  }
}

function describeDrift({
  table,
  event,
  path,
  change,
  was,
  now,
  since,
  new_paths,
}: Omit<Drift, "message">): string {
  const field = `the field ${path} of ${table}${event === null ? "" : ` (${event})`}`;
  if (change === "type")
    return `${field} has changed type since ${since}, from ${was} to ${now.join(" and ")}`;
  const appeared = new_paths.length > 0 ? `; new since then: ${new_paths.slice(0, 3).join(", ")}` : "";
  return `${field} has been missing since ${since}${appeared}`;
}

export function driftOf({ table, event, fields }: Group, now: number): Drift[] {
  const drifting = fields.filter(({ drift }) => drift && now - drift.noticed_at < NAMED_MS);
  const isInside = (inner: string, outer: string): boolean =>
    inner.startsWith(`${outer}.`) || inner.startsWith(outer + ITEMS);
  const isLeaf = ({ path }: CatalogueField): boolean => !fields.some((other) => isInside(other.path, path));
  return drifting.flatMap(({ path, drift, usual: [was] = [] }): Drift[] => {
    if (!drift || !was) return [];
    const missing = drift.now_as.length === 0;
    // Its members say it better.
    if (missing && drifting.some((other) => isInside(other.path, path))) return [];
    const appeared = fields.filter(
      (field) =>
        missing && !field.path.includes(ANY) && daysSeen(field).first >= drift.since && isLeaf(field),
    );
    const found = {
      table,
      event,
      path,
      change: missing ? "missing" : "type",
      was,
      now: drift.now_as,
      since: dateOf(drift.since),
      new_paths: appeared.map((field) => field.path),
    } as const;
    return [{ ...found, message: describeDrift(found) }];
  });
}
