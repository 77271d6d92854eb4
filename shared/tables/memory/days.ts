// The partitions of activities and events. BigQuery lets a job change 4,000, and a `ts` can be any time.
// So ten years have a partition for each day, the years around them one for 32 days, and the two ends take the rest.
import { fragment, joined, type Sql } from "../../base/sql.js";
import { DAY_MS, toMicros } from "../../base/time.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";

const DAY = toMicros(DAY_MS);
const BLOCK = 32n * DAY;
// From December 2009, December 2023, February 2034 and August 2044. That makes 3,993 partitions.
const FIRST = 456n * BLOCK;
const DAYS_FROM = 616n * BLOCK;
const DAYS_UNTIL = 732n * BLOCK;
const LAST = 852n * BLOCK;
// Keeps a statement's filter short when its days are scattered.
const MAX_RANGES = 400;

/** Whole partitions, up to but not including `until`. An absent end is open. */
export interface DayRange {
  readonly from?: bigint;
  readonly until?: bigint;
}

/** The ten years that have a partition for each day, and the times around them. */
export const DAILY: readonly DayRange[] = [{ from: DAYS_FROM, until: DAYS_UNTIL }];
export const OUTLYING: readonly DayRange[] = [{ until: DAYS_FROM }, { from: DAYS_UNTIL }];

function widthAt(micros: bigint): bigint {
  return micros >= DAYS_FROM && micros < DAYS_UNTIL ? DAY : BLOCK;
}

/** The start of a time's partition. */
export function dayOf(micros: bigint): bigint {
  const within = micros < FIRST ? FIRST : micros > LAST ? LAST : micros;
  return within - (within % widthAt(within));
}

/** `dayOf` in SQL. */
export function dayOfSql(dialect: Dialect, ts: Sql): Sql {
  const micros = dialect.epochMicros(ts);
  const within = fragment`LEAST(GREATEST(${micros}, ${FIRST}), ${LAST})`;
  const width = fragment`CASE WHEN ${micros} >= ${DAYS_FROM} AND ${micros} < ${DAYS_UNTIL} THEN ${DAY} ELSE ${BLOCK} END`;
  return dialect.fromMicros(fragment`${within} - MOD(${within}, ${width})`);
}

/** The partitions from the one that holds this time on. */
function daysFrom(micros: bigint): DayRange {
  return dayOf(micros) === FIRST ? {} : { from: dayOf(micros) };
}

/** Ranges that cover these partitions, given by their starts. */
export function rangesOf(days: readonly bigint[]): DayRange[] {
  const sorted = days.toSorted((a, b) => Number(a - b));
  for (let gap = 0n; ; gap = 2n * gap + DAY) {
    const ranges: { from: bigint; until: bigint }[] = [];
    for (const day of sorted) {
      const open = ranges.at(-1);
      if (open && day - open.until <= gap) open.until = day + widthAt(day);
      else ranges.push({ from: day, until: day + widthAt(day) });
    }
    if (ranges.length <= MAX_RANGES)
      return ranges.map(({ from, until }) => ({
        ...daysFrom(from),
        until: until > LAST ? undefined : until,
      }));
  }
}

/** Compares a bare column with constants, since nothing else lets a warehouse skip partitions. */
export function inDays(dialect: Dialect, column: Sql, ranges: readonly DayRange[]): Sql {
  const terms = ranges.map(({ from, until }) => {
    const ends = [
      ...(from === undefined ? [] : [fragment`${column} >= ${dialect.timestamp(from)}`]),
      ...(until === undefined ? [] : [fragment`${column} < ${dialect.timestamp(until)}`]),
    ];
    return joined(ends, " AND ") || "TRUE";
  });
  return fragment`(${joined(terms, "\n  OR ") || "FALSE"})`;
}

/** Whether the two have a time in common. */
export function overlap(a: DayRange, b: DayRange): boolean {
  const startsBeforeEnd = ({ from }: DayRange, { until }: DayRange): boolean =>
    from === undefined || until === undefined || from < until;
  return startsBeforeEnd(a, b) && startsBeforeEnd(b, a);
}
